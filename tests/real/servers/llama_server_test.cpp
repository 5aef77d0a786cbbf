#include "models/plan/default_plan.h"
#include "models/predict/memory_need.h"
#include "tests/app/servers/met_server.h"
#include "tests/support/real_servers.h"
#include "tests/support/run_sweep.h"
#include "tests/support/test_main.h"

#include <QDir>
#include <QFileInfo>

namespace twinbench::test {

class RealLlamaServerTest : public QObject {
    Q_OBJECT

    /// One thread, so that other work on a small machine slows it only in proportion.
    static LaunchCommand llama(const QStringList& more)
    {
        return {QStringList{*findProgram(llamaServerName), "-t", "1", "--host", "127.0.0.1", "--port", "{port}"} +
                more};
    }

    static Plan launchedPlan(const QStringList& arguments = {})
    {
        Plan plan = defaultPlan();
        plan.rows = {plan.rows.last()};
        plan.rows[0].setup.args = QStringList{"-t", "1", "-c", "1024"} + arguments;
        plan.contexts = {128};
        plan.trials = 1;
        plan.outputTokens = 16;
        return plan;
    }

    /// Keeps asking from a second connection for as long as Twinbench is measuring.
    static Task<int> intrude(HttpClient& client)
    {
        while (true) {
            co_await client.post("/v1/completions", R"({"prompt":[500,501,502],"max_tokens":2,"ignore_eos":true})",
                                 60'000);
            co_await sleepFor(40);
        }
    }

private slots:
    void initTestCase() { REQUIRE_FOUND(findProgram(llamaServerName)); }

    void replayIsMarkedWhereNgramsArePooled()
    {
        const RealServer server(llama({"-m", referenceFile(), "-c", "1024", "-np", "1", "--spec-type", "ngram-mod"}));
        VERIFY_READY(server);
        Plan plan = planFor(server.url(), {128});
        plan.outputTokens = 129;
        const SweepRun sweep(plan);
        const CellResult replay = sweep.cell(128, Mode::Cached);
        QVERIFY2(hasCode(replay.findings, FindingCode::DraftedReplay), qPrintable(codesOf(replay.findings).join(' ')));
        QVERIFY(!hasCode(sweep.cell(128).findings, FindingCode::DraftedReplay));
    }

    void identityOutlastsANewAliasAndNotNewWeights()
    {
        const auto identityOf = [](const QStringList& arguments) {
            const RealServer server(llama(QStringList{"-c", "256"} + arguments));
            return MetServer(server.url()).identity();
        };
        const TextMap first = identityOf({"-m", referenceFile()});
        QCOMPARE(first["weights"], QFileInfo(referenceFile()).canonicalFilePath());
        QCOMPARE(identityOf({"-m", referenceFile(), "--alias", "renamed"}), first);
        QVERIFY(identityOf({"-m", referenceFile(ReferenceQuant::Q8)})["size in bytes"] != first["size in bytes"]);
    }

    void countsAgreeInTwoRunsAgainstOneProcess()
    {
        const RealServer server(llama({"-m", referenceFile(), "-c", "2048", "-np", "1"}));
        VERIFY_READY(server);
        Plan plan = planFor(server.url(), {128, 256, 4096});
        plan.outputTokens = 65;
        plan.trials = 2;
        plan.modes << Mode::FollowUp;
        std::vector<double> ratios;
        for (int run = 0; run < 2; ++run) {
            const SweepRun sweep(plan);
            VERIFY_FINISHED(sweep);
            QCOMPARE(sweep.server().label, (ModelLabel{"Reference 10M", "Q4_0"}));
            QVERIFY(sweep.server().dialect == "llama-server");
            QVERIFY(!sweep.server().version.isEmpty());
            QCOMPARE(sweep.cell(4096).skip->code, FindingCode::TooBig);
            for (const TrialRecord& trial : sweep.trialsAs(Role::Measure)) {
                const int tier = trial.cell.context;
                const Mode mode = trial.cell.mode;
                QCOMPARE(trial.usage.promptTokens, tier + (mode == Mode::FollowUp ? 512 : 0));
                QCOMPARE(trial.usage.cachedTokens, mode == Mode::Uncached ? 0 : mode == Mode::Cached ? tier - 1 : tier);
                QCOMPARE(trial.usage.outputTokens, 65);
                const TrialResult result = sweep.session.result(trial.cell.row).round(trial.round)->streams[0];
                QCOMPARE(result.cacheProof, CacheProof::Counter);
                if (result.status == Status::Accepted)
                    ratios.push_back(*result.figures.decodeTps / *result.figures.serverDecodeTps);
            }
        }
        qInfo("Our decode rate over the server's: median %.4f in %zu trials", median(ratios).value_or(0),
              ratios.size());
        QVERIFY(ratios.size() == 24);
        QVERIFY(std::abs(*median(ratios) - 1) < 0.03);
    }

    void secondClientIsSeenAndAQuietServerIsNotBlamed_data()
    {
        QTest::addColumn<QStringList>("flags");
        QTest::newRow("by its counters") << QStringList{"--metrics", "--no-slots"};
        QTest::newRow("by its slots") << QStringList{"--slots"};
    }

    void secondClientIsSeenAndAQuietServerIsNotBlamed()
    {
        QFETCH(QStringList, flags);
        RealServer server(llama(QStringList{"-m", referenceFile(), "-c", "2048", "-np", "2"} + flags));
        VERIFY_READY(server);
        Plan plan = planFor(server.url(), {32});
        plan.trials = 50;
        plan.modes = {Mode::Uncached};
        const CellResult quiet = SweepRun(plan).cell(32);
        QVERIFY(quiet.roundsAccepted == 50);
        QVERIFY(!hasCode(quiet.findings, FindingCode::Contended));
        QVERIFY(quiet.rounds.back().streams[0].trafficChecked);

        QObject intruder;
        spawn(intrude(server.client), &intruder, [](int) {});
        plan.trials = 1;
        plan.outputTokens = 200;
        const CellResult shared = SweepRun(plan).cell(32);
        QVERIFY(shared.hasFailed());
        QVERIFY(shared.rounds.size() == 3);
        for (const RoundResult& round : shared.rounds)
            QVERIFY(hasCode(round.findings(), FindingCode::Contended));
    }

    void oneSlotServesFourStreamsInTurn()
    {
        Plan plan = launchedPlan({"-np", "1"});
        plan.modes = {Mode::Uncached};
        plan.contexts = {512};
        plan.concurrency = {1, 4};
        const SweepRun sweep(plan);
        const CellResult four = sweep.cell(512, Mode::Uncached, 4);
        QVERIFY(four.overlap);
        QVERIFY(*four.overlap <= 1);
        QVERIFY(hasCode(four.findings, FindingCode::RanInTurn));
        QVERIFY(four.aggregateTps->median <= sweep.cell(512).aggregateTps->median);
    }

    void theLoggedCacheIsRecordedAndAgreesWithTheEstimate_data()
    {
        QTest::addColumn<QStringList>("arguments");
        QTest::newRow("one slot") << QStringList();
        QTest::newRow("two quantised slots") << QStringList{"-np", "2", "-fa", "on", "-ctk", "q8_0", "-ctv", "q4_0"};
    }

    void theLoggedCacheIsRecordedAndAgreesWithTheEstimate()
    {
        QFETCH(QStringList, arguments);
        const SweepRun sweep(launchedPlan(arguments + QStringList{"-lv", "4"}));
        VERIFY_FINISHED(sweep);
        const ServerRecord server = sweep.server();
        QCOMPARE(server.loggedMemory.cacheTokens, 1024);
        QVERIFY(server.loggedMemory.bufferBytes > 0);
        const double estimate = kvCacheBytes(server.shape, 1024, server.arguments).value();
        // The log rounds to a hundredth of a MiB.
        QCOMPARE_LT(std::abs(estimate - static_cast<double>(server.loggedMemory.cacheBytes.value())), 0.01 * (1 << 20));
    }

    void setupIsReadBackAndADraftModelIsDetected()
    {
        const SweepRun sweep(launchedPlan({"-ctk", "q8_0", "-md", referenceFile(ReferenceQuant::Q8), "--spec-type",
                                           "draft-simple", "--spec-draft-p-min", "0", "-lv", "4"}));
        VERIFY_FINISHED(sweep);
        QCOMPARE(sweep.server().settings["cache_type_k"], "q8_0");
        QCOMPARE(sweep.server().loggedMemory.cacheBytes.value_or(0) >> 10, 1566);
        QCOMPARE(sweep.server().contextLimit, 1024);
        QVERIFY(sweep.cell(128).draftAcceptance);
        QVERIFY(hasCode(sweep.cell(128).findings, FindingCode::SyntheticPrompt));
    }

    void coldStartsAreResidentOrEvicted()
    {
        // Not under the temporary folder, which may lie in memory.
        const QTemporaryDir disk(QCoreApplication::applicationDirPath() + "/evict");
        QVERIFY(QFile::copy(referenceFile(), disk.filePath("m.gguf")));
        Plan plan = launchedPlan();
        plan.modes = {Mode::ColdStart};
        plan.rows[0].id = disk.filePath("m.gguf");
        plan.rows << plan.rows[0];
        plan.rows[1].key = "evicted";
        plan.rows[1].setup.evict = true;
        const SweepRun sweep(plan);
        const CellResult resident = sweep.cell(128, Mode::ColdStart);
        QVERIFY(resident.loadMs);
        QVERIFY(resident.firstPrefillMs);
        QVERIFY(resident.cacheProof != CacheProof::None);
        QVERIFY(resident.rounds.back().first().residentShare > 0.9);
        const CellResult evicted = sweep.cell(128, Mode::ColdStart, 1, 1);
        QCOMPARE(evicted.roundsAccepted, 1);
        QVERIFY(evicted.rounds.back().first().residentShare.value_or(1) < 0.05);
    }

    void routerLoadsOnlyWhatIsMeasuredAndUnloadsIt()
    {
        const QTemporaryDir models;
        QVERIFY(QFile::copy(referenceFile(), models.filePath("one-Q4_0.gguf")));
        QVERIFY(QFile::copy(referenceFile(), models.filePath("two-Q4_0.gguf")));
        LaunchCommand command = llama({"--models-dir", models.path(), "-c", "1024"});
        command.environment = {{"LLAMA_CACHE", models.path()}, {"HF_HUB_CACHE", models.path()}};
        RealServer server(command);
        VERIFY_READY(server);
        Plan plan = planFor(server.url(), {128}, "two-Q4_0");
        plan.modes << Mode::ColdStart;
        const SweepRun sweep(plan);
        VERIFY_FINISHED(sweep);
        QCOMPARE(sweep.server().dialect, "llama-router");
        QVERIFY(sweep.server().otherModels.isEmpty());
        QVERIFY(sweep.server().arguments.contains(models.filePath("two-Q4_0.gguf")));
        QCOMPARE(sweep.cell(128).cacheProof, CacheProof::Counter);
        QCOMPARE(sweep.cell(128).rounds.back().first().promptKind, PromptKind::TokenIds);
        QVERIFY(sweep.cell(128, Mode::ColdStart).loadMs);
        QCOMPARE(runToCompletion(server.client.get("/models")).body.count(R"("value":"unloaded")"), 2);
    }
};

TWINBENCH_SUITE(RealLlamaServerTest)

} // namespace twinbench::test

#include "llama_server_test.moc"
