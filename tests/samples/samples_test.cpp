#include "models/common/json.h"
#include "models/conversation/trace.h"
#include "models/display/table_formats.h"
#include "models/health/readings/macos_text.h"
#include "models/plan/labels.h"
#include "models/predict/predictor.h"
#include "models/views/session_tables.h"
#include "models/weights/architecture.h"
#include "tests/models/logs/log_fixtures.h"
#include "tests/support/gpu_totals.h"
#include "tests/support/imported.h"
#include "tests/support/test_main.h"

#include <QDir>
#include <QFileInfo>
#include <QRegularExpression>
#include <QTest>

#include <array>
#include <cmath>
#include <map>
#include <numeric>

using namespace twinbench;
using namespace twinbench::test;

/// Runs the readers on real files, from the folder that tests/samples/run was given.
class SamplesTest : public QObject {
    Q_OBJECT

    static QDir root() { return {qEnvironmentVariable("TWINBENCH_SAMPLE_DATA")}; }
    static QStringList sampleNames(const QString& folder)
    {
        return QDir(root().filePath(folder)).entryList(QDir::Files);
    }

    /// Ends the program with the file's path if it is missing.
    static QByteArray sample(const QString& path) { return bytesOfLog(root().filePath(path)); }

    static inline const QStringList resultFolders{"grids",          "llama-bench",      "llama-benchy",
                                                  "mlx-benchmarks", "mlx-lm-benchmark", "vllm-bench"};
    static inline const QStringList logFolders{"llama-server-logs", "other-server-logs"};

    static void addRowForEachFile(const QStringList& folders)
    {
        QTest::addColumn<QString>("path");
        for (const QString& folder : folders) {
            for (const QString& name : sampleNames(folder))
                QTest::addRow("%s/%s", qPrintable(folder), qPrintable(name)) << QString(folder + '/' + name);
        }
    }

private slots:
    /// A test that goes through the files of a folder would pass on an empty one.
    void initTestCase()
    {
        QVERIFY2(!qEnvironmentVariableIsEmpty("TWINBENCH_SAMPLE_DATA"), "Start these with tests/samples/run FOLDER.");
        for (const QString& folder : resultFolders + logFolders + QStringList{"hf-configs", "macos"})
            QVERIFY2(!sampleNames(folder).isEmpty(), qPrintable(root().filePath(folder) + " is missing or empty."));
    }

    void labelsOfRealIds()
    {
        const QStringList lines = QString(sample("model-names.tsv")).split('\n', Qt::SkipEmptyParts).mid(1);
        QVERIFY(!lines.isEmpty());
        QStringList wrong;
        for (const QString& line : lines) {
            const QStringList fields = line.split('\t');
            QCOMPARE(fields.size(), 3);
            const ModelLabel label = labelFromId(fields[0]);
            // The file's base model cannot always be told from the id, so only the quant is compared with it.
            const QString quant = label.quant.isEmpty() ? "-" : label.quant;
            if (quant.compare(fields[2], Qt::CaseInsensitive) != 0 || label.model.isEmpty() ||
                (quant != "-" && label.model.contains(quant, Qt::CaseInsensitive)))
                wrong << line + " gave " + label.model + ' ' + label.quant;
        }
        QVERIFY2(wrong.isEmpty(), qPrintable(wrong.join('\n')));
    }

    void readsRealLogs()
    {
        const auto real = [](const QString& name) { return reportOfLog(sample("llama-server-logs/" + name)); };
        const LogReport exhausted = real("kv-exhaustion-context-exceeded.log");
        QCOMPARE(exhausted.summary.requests, 37);
        QCOMPARE(qRound(exhausted.summary.decodeTps->median * 100), 3152);
        QCOMPARE(exhausted.summary.find(LogTrouble::checkpoint)->count, 55);
        QCOMPARE(exhausted.summary.find(LogTrouble::contextExceeded)->count, 3);
        QCOMPARE(exhausted.log.tally.cacheUpdates, 14);
        QCOMPARE(exhausted.log.tally.kvRetryLines, 103);
        const LogReport crowded = real("16-slots-vulkan.log");
        QCOMPARE(crowded.summary.requests, 100);
        QCOMPARE(qRound(crowded.summary.decodeTps->median * 100), 1237);
        QVERIFY(!crowded.summary.delivery);
        const LogReport runner = real("llama-runner-101-requests.log");
        QCOMPARE(runner.summary.requests, 101);
        QCOMPARE(runner.summary.find(LogTrouble::reprocessing)->count, 4);
        QCOMPARE(runner.summary.find(LogTrouble::checkpoint)->count, 185);
    }

    void readsRealMacOutput()
    {
        QStringList unread = sampleNames("macos");
        const auto real = [&](const QString& name) {
            unread.removeAll(name);
            return sample("macos/" + name);
        };
        const GpuRegistry m1 = parseIoreg(real("ioreg-m1-pro.txt"));
        QVERIFY(m1.model == "Apple M1 Pro");
        QVERIFY(m1.cores == 14);
        QVERIFY(m1.utilisation == 0.23);
        QVERIFY(m1.bytesInUse == 620'167'168);
        const GpuRegistry m4 = parseIoreg(real("ioreg-m4-idle.txt"));
        QVERIFY(!m4.cores);
        QVERIFY(m4.utilisation == 0.0);
        QVERIFY(m4.bytesInUse == 763'723'776);
        QVERIFY(m4.bytesAllocated == 2'629'632'000);
        QCOMPARE(meterLine(real("macmon-m3-ultra-macos27.jsonl")), "1: 0 0 0 -");
        QCOMPARE(meterLine(real("macmon-readme-2025.jsonl")), "1: 461 0.017452 - -");
        QCOMPARE(meterLine(real("macmon-readme-2026-07.jsonl")), "1: 461 0.017452 0.09 -");
        QCOMPARE(parsePowerMode(real("pmset-g-desktop.txt")), "automatic");
        QCOMPARE(parsePowerMode(real("pmset-g-macbook-pro.txt")), "automatic");
        QCOMPARE(parsePowerSource(real("pmset-g-ps.txt")), "AC Power");
        for (const auto& [name, expected] :
             std::map<QString, QString>{{"gpu-under-load-trimmed.txt", "2: 2776 16.034 1.95 1"},
                                        {"m1-big-sur.txt", "30: 4993 0.016 0.0742 -"},
                                        {"m1-cpu_power.txt", "10: - 0.386 - -"},
                                        {"m1-max-thermal.txt", "1: 418 0.01 0.0122 0"},
                                        {"m1-pro-gpu_power.txt", "1: 389 0.014 0.0849 -"},
                                        {"m2-ultra.plist", "1: 1360.8 70.925 0.94632 0"},
                                        {"m4-max.txt", "1: 338 0.028 0.0163 -"}}) {
            const auto samples = parsePowermetrics(real("powermetrics-" + name));
            QCOMPARE(totals(samples), expected);
            QVERIFY(samples.back().at.isValid());
            QVERIFY(samples.back().spanMs > 100);
        }
        const auto profile = [&](const QString& name) {
            return parseSystemProfiler(real("system_profiler-" + name + ".txt"));
        };
        QVERIFY(profile("displays-m3-max") == (MachineIdentity{.chip = "Apple M3 Max", .gpuCores = 40}));
        QVERIFY(profile("displays-m5") == (MachineIdentity{.chip = "Apple M5", .gpuCores = 10}));
        QVERIFY(profile("hardware-macbook-pro") == (MachineIdentity{{}, "Apple M3 Max", 16, 128LL << 30}));
        const auto pages = [&](const QString& name) {
            const MemoryCounters memory = parseVmStat(real("vm_stat-" + name + ".txt"));
            return QList<qint64>{*memory.availableBytes / 16384, *memory.wiredBytes / 16384,
                                 *memory.swappedBytes / 16384};
        };
        QCOMPARE(pages("a"), (QList<qint64>{579'039, 268'246, 2'242'697}));
        QCOMPARE(pages("b"), (QList<qint64>{522'323, 173'535, 923'221}));
        QCOMPARE(pages("m5-layout-synthetic"), (QList<qint64>{590'574, 1'254'976, 4'085'858}));
        QCOMPARE(unread, QStringList());
    }

    void publishedConfigsMatchTheirModelCards()
    {
        // For each model: all parameters and active parameters in billions, and KiB of KV cache per token.
        const QMap<QString, std::array<double, 3>> cards{{"DeepSeek-V3", {671, 37, 68.625}},
                                                         {"Kimi-K2.5", {1000, 32, 68.625}},
                                                         {"Meta-Llama-3.1-405B", {405, 405, 504}},
                                                         {"Mixtral-8x7B-v0.1", {46.7, 12.9, 128}},
                                                         {"Qwen2.5-32B-Instruct", {32.5, 32.5, 256}},
                                                         {"Qwen3-30B-A3B", {30.5, 3.3, 96}},
                                                         {"Qwen3.5-27B", {27, 27, 64}},
                                                         {"Qwen3.5-35B-A3B", {35, 3, 20}},
                                                         {"gemma-4-26B-A4B", {26, 4, 20}},
                                                         {"gpt-oss-120b", {117, 5.1, 36}},
                                                         {"gpt-oss-20b", {21, 3.6, 24}}};
        for (const QString& name : cards.keys()) {
            const ModelShape shape = shapeFromConfig(parseJson(sample("hf-configs/" + name + ".json")));
            QVERIFY2(std::abs(static_cast<double>(*shape.parameters) / 1e9 / cards[name][0] - 1) < 0.03,
                     qPrintable(name));
            QVERIFY2(std::abs(static_cast<double>(*shape.activeParameters) / 1e9 / cards[name][1] - 1) < 0.09,
                     qPrintable(name));
            QCOMPARE(static_cast<double>(*shape.kvBytesPerToken) / 1024, cards[name][2]);
        }
    }

    void publishedResultsImportOrSayWhatTheyLack_data() { addRowForEachFile(resultFolders); }

    void publishedResultsImportOrSayWhatTheyLack()
    {
        QFETCH(QString, path);
        const QByteArray bytes = sample(path);
        QVERIFY(looksLikeResults(bytes, QFileInfo(path).suffix()));
        // These files hold a failed run, or a table without a context.
        const bool isIncomplete = path.contains(QRegularExpression("failed|nvidia|rtx"));
        const Import imported = importResults(bytes, {});
        QCOMPARE(imported.problem.has_value(), isIncomplete);
        if (!isIncomplete)
            QVERIFY(!toCsv(cellsTable(sessionOf(imported))).contains("off-curve"));
    }

    void publishedCurvesAndReportsGiveKnownFigures()
    {
        const Session steps = importedSession(sample("workloads/ds4-bench-m4_max.csv"));
        QCOMPARE(steps.cell({"r1", 2048, Mode::FollowUp})->prefillTps->median, 303.46);
        QCOMPARE(steps.cell({"r1", 65536, Mode::OnePass})->decodeTps->median, 22.92);
        const Session sweep = importedSession(sample("workloads/llama-sweep-bench-table.md"));
        QCOMPARE(sweep.cell({"r1", 8192, Mode::FollowUp})->prefillTps->median, 233.15);
        QCOMPARE(sweep.cell({"r1", 8192, Mode::OnePass})->decodeTps->median, 33.21);
        const Session served = importedSession(sample("guidellm/report-v2-mock-server.json"));
        QCOMPARE(qRound(served.cell({"r1", 72})->decodeTps->median), 956);
    }

    void publishedTracesShareWhatTheirHashesShare()
    {
        const auto sharedIn = [](const Conversation& trace) {
            return std::accumulate(trace.turns.begin(), trace.turns.end(), 0,
                                   [](int sum, const Turn& turn) { return sum + turn.sharedTokens; });
        };
        const Conversation alone = *readTrace(sample("workloads/weka-trace_0121.json"));
        QCOMPARE(std::ssize(alone.turns), 31);
        QCOMPARE(alone.turns.front().promptTokens, 18'502);
        QCOMPARE(alone.longestRequest(), 53'571);
        QCOMPARE(sharedIn(alone), 900'224);
        const Conversation team = *readTrace(sample("workloads/weka-trace_0277-subagents.json"));
        QCOMPARE(std::ssize(team.turns), 53);
        QCOMPARE(std::ranges::max(team.turns, {}, &Turn::conversation).conversation, 5);
        QCOMPARE(sharedIn(team), 2'248'896);
        const Conversation mini = *readTrace(sample("workloads/agentperf-aa-mini-library-01.jsonl"));
        QCOMPARE(std::ssize(mini.turns), 6);
        QVERIFY(mini.hasOwnText());
    }

    void logsAreNotTakenForResults_data() { addRowForEachFile(logFolders); }

    void logsAreNotTakenForResults()
    {
        QFETCH(QString, path);
        QVERIFY(!looksLikeResults(sample(path)));
    }

    /// The counts and limits are those of the table of accuracy in docs/predictions.md.
    void publishedGridIsPredictedFromItsShortTiers_data()
    {
        QTest::addColumn<int>("cells");
        QTest::addColumn<double>("worstError");
        QTest::newRow("Qwen") << 18 << 0.034;
        QTest::newRow("Mixtral") << 6 << 0.009;
        QTest::newRow("Llama") << 7 << 0.022;
        QTest::newRow("Kimi") << 3 << 0.144;
    }

    void publishedGridIsPredictedFromItsShortTiers()
    {
        QFETCH(int, cells);
        QFETCH(double, worstError);
        constexpr int longestFitted = 16 * 1024;
        const QByteArray all = sample("grids/m3-ultra-decode.csv");
        QByteArrayList lines = all.split('\n');
        lines.removeIf([](const QByteArray& line) { return line.split(',').value(2).toInt() > longestFitted; });
        const Session whole = importedSession(all);
        const Session shortTiers = importedSession(lines.join('\n'));
        const Predictor predictor(shortTiers);
        int checked = 0;
        for (const RowSpec& row : whole.rows()) {
            for (const CellResult& cell : whole.result(row.key).cells) {
                if (!row.model.startsWith(QTest::currentDataTag()) || cell.key.context <= longestFitted)
                    continue;
                const auto predicted = predictor.at(shortTiers.result(row.key), cell.key.context).decodeTps;
                const double published = cell.decodeTps->median;
                QVERIFY(predicted);
                QCOMPARE_LT(std::abs(predicted->median / published - 1), worstError);
                QCOMPARE_LT(predicted->interval->low, published);
                QCOMPARE_GT(predicted->interval->high, published);
                ++checked;
            }
        }
        QCOMPARE(checked, cells);
    }
};

TWINBENCH_SUITE(SamplesTest)

#include "samples_test.moc"
