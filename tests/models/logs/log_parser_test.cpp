#include "models/display/table_formats.h"
#include "models/logs/views/log_tables.h"
#include "models/logs/views/log_words.h"
#include "tests/fuzz/logs_properties.h"
#include "tests/models/logs/log_fixtures.h"
#include "tests/support/llama_log.h"
#include "tests/support/test_main.h"

#include <QDirIterator>
#include <QStringEncoder>
#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

class LogParserTest : public QObject {
    Q_OBJECT

    static QByteArray wrapped(const QByteArray& bytes, const QByteArray& before, const QByteArray& after = {})
    {
        QByteArray all;
        for (const QByteArray& line : bytes.trimmed().split('\n'))
            all += before + line + after + '\n';
        return all;
    }

private slots:
    void recomputesTheRatesOfEveryFormat_data()
    {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("clock");
        const QByteArray plain = logFixture("llama-no-clock.log");
        const QByteArray stamped =
            LoggedRequest{.decodeSeconds = 2, .outputTokens = 41, .prefillSeconds = 0.25}.lines();
        const auto utf16 = [&](QStringConverter::Encoding encoding, QStringConverter::Flags flags) {
            return QByteArray(QStringEncoder(encoding, flags).encode(QString(wrapped(plain, {}, "\r"))));
        };
        QTest::newRow("2024") << logFixture("llama-2024.log") << "dated";
        QTest::newRow("2024 JSON") << logFixture("llama-2024-json.log") << "dated";
        QTest::newRow("no stamps") << plain << "none";
        QTest::newRow("every line stamped") << stamped << "uptime";
        QTest::newRow("Ollama") << logFixture("ollama.log") << "dated";
        QTest::newRow("LM Studio") << logFixture("lm-studio.log") << "dated";
        QTest::newRow("Splash") << logFixture("splash.log") << "time-of-day";
        QTest::newRow("journald") << wrapped(plain, "Mar  3 08:00:00 studio llama-server[40]: ") << "yearless";
        QTest::newRow("journald ISO") << wrapped(stamped, "2026-03-03T08:00:00+0100 studio llama[40]: ") << "dated";
        QTest::newRow("docker -t") << wrapped(plain, "2026-03-03T08:00:00.123456789Z ") << "dated";
        QTest::newRow("docker file") << wrapped(stamped, R"({"log":")",
                                                R"(\n","stream":"stderr","time":"2026-03-03T08:00:00.1Z"})")
                                     << "dated";
        QTest::newRow("compose and router") << wrapped(stamped, "llama-1  | [50001] ") << "uptime";
        QTest::newRow("unknown wrapper") << wrapped(stamped, "<worker 7> out: ") << "uptime";
        QTest::newRow("quoted in a post") << wrapped(logFixture("ollama.log"), "> ") << "dated";
        QTest::newRow("quoted twice") << wrapped(logFixture("llama-2024-json.log"), "> > ") << "dated";
        QTest::newRow("colours") << wrapped(stamped, "\x1b[1;34m", "\x1b[0m") << "uptime";
        QTest::newRow("CRLF and BOM") << QByteArray("\xef\xbb\xbf" + wrapped(stamped, {}, "\r")) << "uptime";
        QTest::newRow("UTF-16") << utf16(QStringConverter::Utf16LE, QStringConverter::Flag::WriteBom) << "none";
        QTest::newRow("UTF-16 BE, no BOM") << utf16(QStringConverter::Utf16BE, {}) << "none";
        QTest::newRow("stray binary") << QByteArray("start\n\xff\x01\x80" + QByteArray(50, '\0') + stamped) << "uptime";
        QTest::newRow("CR alone") << QByteArray(plain).replace('\n', '\r') << "none";
        QTest::newRow("no-break spaces") << QByteArray(stamped).replace(' ', "\xc2\xa0") << "uptime";
        QTest::newRow("decimal comma") << QByteArray(plain).replace(".00 ms", ",00 ms") << "none";
        QTest::newRow("tok/s") << QByteArray(plain).replace("tokens per second", "tok/s") << "none";
    }

    void recomputesTheRatesOfEveryFormat()
    {
        QFETCH(QByteArray, bytes);
        const LogReport report = reportOfLog(bytes);
        QCOMPARE(report.summary.requests, 1);
        QCOMPARE(report.log.requests[0].decodeTps(), 20.0);
        QCOMPARE(report.log.requests[0].prefillTps(), 400.0);
        QTEST(nameOf(report.axis.clock()), "clock");
        QCOMPARE(report.summary.delivery.has_value(), report.axis.clock() != LogClock::none);
        QCOMPARE(brokenLogProperty(bytes), nullptr);
    }

    void bytesThatDoNotDecodeAreNamedOnce()
    {
        const QByteArray plain = logFixture("llama-no-clock.log");
        QCOMPARE(reportOfLog("Müller\n" + plain).log.undecoded, QStringList());
        const LogReport report = reportOfLog("start\nM\374ller\nM\374ller\n" + plain);
        QCOMPARE(report.notes.filter("Line 2 is the first with bytes that are not UTF-8").size(), 1);
        QCOMPARE(report.log.requests.at(0).decodeTps(), 20.0);
    }

    void withoutAClockNamesTheFlagsAndInventsNoTime()
    {
        const LogReport report = reportOfLog(logFixture("llama-no-clock.log"));
        QVERIFY(report.notes.first().contains("--log-prefix --log-timestamps"));
        QVERIFY(!report.log.requests[0].time);
        QVERIFY(!report.summary.seconds);
        QCOMPARE(report.summary.cachedShare, 0.75);
        QCOMPARE(report.summary.draftAcceptance, 0.75);
    }

    void countsAnIncidentOnceWithItsCost()
    {
        const LogReport report = reportOfLog(logFixture("llama-trouble.log"));
        const Table table = logTroubleTable(report.log, report.summary);
        QStringList rows;
        for (const auto& row : table.rows)
            rows << QStringList{row[0].display(), row[1].display(), row[2].display(), row[3].display()}.join('|');
        QCOMPARE(rows, (QStringList{"Context exceeded|1|2 requests failed|20–23",
                                    "Oversize prompt|1|1 request refused, up to 5,000 tokens|25",
                                    "Truncation|1|cost unknown|14",
                                    "KV cache exhausted|1|1.00 s, 3 retry lines, batch down to 1|17–19",
                                    "Slow prefill|1|8.00 s, up to 400 ms a token|9–11",
                                    "Prompt re-processed|1|8.00 s, 20 tokens processed|6",
                                    "Slow cache update|1|700 ms|4", "Model reloaded|1|3.00 s|26–27",
                                    "Context checkpoint|2|150 MiB copied, up to 100 MiB each|7, 8"}));
        QVERIFY(table.at(3, "Try").display().contains("--ctx-size"));
        QCOMPARE(report.log.tally.cacheUpdates, 2);
        QCOMPARE(report.log.tally.untimedRequests, 2);
        QCOMPARE(logRestarts(report.log).size(), 1);
    }

    void keepsARoutersChildrenApart()
    {
        const LogReport report = reportOfLog(logFixture("router-in-journald.log"));
        QCOMPARE(*report.log.requests[0].processedTokens, 100);
        QCOMPARE(*report.log.requests[1].processedTokens, 200);
        QCOMPARE(report.summary.delivery->overlap, 2.0);
        QVERIFY(logRestarts(report.log).empty());
        QVERIFY(notesSay(report, "pool 2 server runs"));
    }

    void readsWhatOtherServersDoLog()
    {
        const LogReport ollama = reportOfLog(logFixture("ollama.log"));
        QCOMPARE(troubleCounts(ollama.summary), "truncated 1, model-reloaded 1");
        QCOMPARE(troubleCost(ollama.summary.trouble[0]), "800 tokens dropped");
        QVERIFY(troubleAdvice(LogTrouble::modelReload, ollama.log).contains("OLLAMA_KEEP_ALIVE"));
        QCOMPARE(logTimeText(LogClock::dated, *ollama.log.requests[0].time), "2026-09-01 10:00:10");
        QCOMPARE(ollama.summary.httpRequests, 2);
        QCOMPARE(ollama.summary.httpMs->max, 4500.0);

        const LogReport swap = reportOfLog(logFixture("llama-swap.log"));
        QCOMPARE(troubleCounts(swap.summary), "model-reloaded 1");
        QCOMPARE(swap.summary.failedHttpRequests, 1);

        const LogReport splash = reportOfLog(logFixture("splash.log"));
        QCOMPARE(splash.summary.seconds, 19.0);
        QCOMPARE(splash.summary.cachedShare, 0.6);
        QCOMPARE(troubleCounts(splash.summary), "oversize-prompt 1");

        const LogReport mlx = reportOfLog(logFixture("mlx-lm.log"));
        QCOMPARE(mlx.summary.prefillTps->median, 400.0);
        QVERIFY(!mlx.summary.decodeTps);
        QVERIFY(!mlx.summary.delivery);
        QVERIFY(notesSay(mlx, "neither decode times"));
    }

    void neverTakesIntervalAveragesForSpeed()
    {
        const LogReport report = reportOfLog(logFixture("vllm.log"));
        QVERIFY(!report.summary.decodeTps);
        QVERIFY(!report.summary.delivery);
        QCOMPARE(report.summary.intervalGenerationTps->median, 20.0);
        QCOMPARE(report.summary.mostRunning, 5);
        QCOMPARE(report.summary.draftAcceptance, 0.6);
        QCOMPARE(report.summary.seconds, 20.0);
        QVERIFY(notesSay(report, "not the speed of a request"));
        QCOMPARE(noTroubleText(report.log, report.summary),
                 "No trouble was found. Twinbench looked for running out of memory, oversize prompts, model reloads "
                 "and any other line that looks like an error. It reads no other trouble from this kind of log.");
    }

    void aCutLastLineNeverGivesAWrongNumber()
    {
        const QByteArray whole = LoggedRequest{.decodeSeconds = 2, .outputTokens = 1201, .cachedTokens = 300}.lines();
        int read = 0;
        for (qsizetype size = 30; size <= whole.size(); ++size) {
            const auto log = parseServerLog(whole.first(size), "cut");
            if (!log || log->requests.empty())
                continue;
            ++read;
            QCOMPARE(log->requests[0].decodeTps(), 600.0);
            QCOMPARE(log->requests[0].promptTokens().value_or(400), 400);
        }
        QVERIFY(read > 100);
    }

    void refusesWhatIsNoLog()
    {
        const auto prose = parseServerLog("Dear diary,\nthe eval time was long.\n", "notes.txt");
        QCOMPARE(prose.error().cause, "notes.txt is no known server log.");
        for (const QString& kind : namesOf<LogKind>())
            QVERIFY(prose.error().remedy.contains(kind));
        QVERIFY(!parseServerLog("INFO 01-02 10:00:00 [datasets.py:10] Sampling prompts\n", "client.log"));
        QCOMPARE(parseServerLog("", "a").error().cause, "a is empty.");
        const auto tool = parseServerLog("llama_perf_context_print: prompt eval time = 9.00 ms / 9 tokens\n", "a");
        QVERIFY(tool.error().cause.contains("command-line tool"));
        QCOMPARE(parseServerLog("x\n" + QByteArray(longestLogLine + 1, 'a'), "a").error().cause,
                 "Line 2 is longer than the limit of 16 MiB.");
    }

    void exportsNoPromptOrAddress()
    {
        for (const char* name :
             {"llama-no-clock.log", "ollama.log", "llama-swap.log", "vllm.log", "vllm-mlx.log", "mlx-lm-crash.log"}) {
            QVERIFY(logFixture(name).contains("198.51"));
            const LogReport report = reportOfLog(logFixture(name));
            const LogTimeline timeline = logTimeline(report, std::nullopt);
            const QByteArray all = logJson(report, {}) + logText(report, {}).toUtf8() + toCsv(timeline.requests.table) +
                                   toCsv(timeline.incidents.table);
            QVERIFY(!all.contains("198.51"));
            QVERIFY(!all.contains("secret"));
            QVERIFY(!all.contains("blob-a"));
        }
    }

    /// The folder also holds the inputs that the fuzzer found.
    void everyFixtureKeepsTheFuzzersProperties()
    {
        int files = 0;
        for (QDirIterator each(TWINBENCH_FIXTURES "/logs", QDir::Files, QDirIterator::Subdirectories); each.hasNext();
             ++files) {
            const char* broken = brokenLogProperty(bytesOfLog(each.next()));
            QVERIFY2(!broken, qPrintable(each.fileName() + ": " + broken));
        }
        QVERIFY(files > 10);
    }
};

TWINBENCH_SUITE(LogParserTest)
#include "log_parser_test.moc"
