#include "models/plan/default_plan.h"
#include "tests/real/servers/mlx_test_model.h"
#include "tests/support/real_servers.h"
#include "tests/support/run_sweep.h"
#include "tests/support/test_main.h"

#include <QDir>

namespace twinbench::test {

class RealMlxLmTest : public QObject {
    Q_OBJECT

private slots:
    void launchedWarmAndCold()
    {
        REQUIRE_FOUND(findProgram(mlxServerName));
        REQUIRE_FOUND(inspectModel(mlxTestModel()));
        // MLX is slow on a CPU, so the window is narrowed to keep the warm-up at the one small tier.
        const QTemporaryDir folder;
        QVERIFY(copyMlxTestModel(folder, ": 8192", ": 128"));

        Plan plan = planFor({}, {48, 1024}, folder.path());
        plan.servers["server"] = launchedMlxServer();
        plan.modes << Mode::ColdStart;
        plan.outputTokens = 9;
        const SweepRun sweep(plan);
        VERIFY_FINISHED(sweep);
        QVERIFY(sweep.server().dialect == "mlx-lm");
        QVERIFY(sweep.server().version.startsWith("0."));
        QCOMPARE(sweep.server().label.quant, "BF16");
        QVERIFY(sweep.server().arguments.contains("--prompt-cache-size"));
        const CellResult unseen = sweep.cell(48);
        QVERIFY2(unseen.decodeTps, qPrintable(codesOf(unseen.findings).join(' ')));
        QVERIFY2(unseen.cacheProof == CacheProof::Counter, qPrintable(codesOf(unseen.findings).join(' ')));
        QCOMPARE(unseen.rounds.back().first().usage.promptTokens, 48);
        QCOMPARE(unseen.rounds.back().first().usage.outputTokens, 9);
        QCOMPARE(sweep.cell(48, Mode::Cached).rounds.back().streams[0].figures.cachedTokens, 47);
        QCOMPARE(sweep.cell(1024).skip->code, FindingCode::TooBig);
        QVERIFY(sweep.cell(48, Mode::ColdStart).ttftMs);
        QVERIFY(!sweep.cell(48, Mode::ColdStart).loadMs);
    }

    void attachedServerThatWasStartedWithAHubIdIsNamed()
    {
        REQUIRE_FOUND(findProgram(mlxServerName));
        REQUIRE_FOUND(inspectModel(mlxTestModel()));
        const QTemporaryDir snapshot;
        QVERIFY(copyMlxTestModel(snapshot, ": 8192", ": 64"));
        const QTemporaryDir hub;
        const QString repository = hub.filePath("models--org--Small");
        QVERIFY(QDir().mkpath(repository + "/refs"));
        QVERIFY(QDir().mkpath(repository + "/snapshots"));
        const QByteArray revision(40, 'a');
        QVERIFY(writeFile(repository + "/refs/main", revision));
        QVERIFY(QFile::link(snapshot.path(), repository + "/snapshots/" + revision));
        qputenv("HF_HUB_CACHE", hub.path().toUtf8());
        const auto restore = qScopeGuard([] { qunsetenv("HF_HUB_CACHE"); });
        const RealServer server(
            {{*findProgram(mlxServerName), "--model", "org/Small", "--host", "127.0.0.1", "--port", "{port}"},
             {{"HF_HUB_OFFLINE", "1"}}});
        VERIFY_READY(server);
        Plan plan = planFor(server.url(), {32});
        plan.modes = {Mode::Uncached};
        const SweepRun sweep(plan);
        VERIFY_FINISHED(sweep);
        QCOMPARE(sweep.server().label, (ModelLabel{"Small", "BF16"}));
        QCOMPARE(sweep.server().contextLimit, 64);
        QVERIFY(!sweep.server().digest.isEmpty());
        QVERIFY(sweep.server().arguments.contains("org/Small"));
        QVERIFY(sweep.cell(32).ttftMs);
    }

    void everyStreamOfASlidingWindowModelReplaysFromTheCache()
    {
        REQUIRE_FOUND(findProgram(mlxServerName));
        REQUIRE_FOUND(inspectModel(mlxTestModel()));
        const QTemporaryDir folder;
        const QByteArray settings = R"(: 128, "sliding_window": 16, "layer_types": [)" +
                                    QByteArray(R"("sliding_attention", )").repeated(29) + R"("full_attention"])";
        QVERIFY(copyMlxTestModel(folder, ": 8192", settings));
        Plan plan = planFor({}, {32}, folder.path());
        plan.servers["server"] = launchedMlxServer();
        plan.concurrency = {2};
        plan.outputTokens = 3;
        const SweepRun sweep(plan);
        VERIFY_FINISHED(sweep);
        QList<int> redone;
        for (const TrialRecord& trial : sweep.trialsAs(Role::Measure)) {
            if (trial.cell.mode == Mode::Cached)
                redone << trial.usage.promptTokens.value_or(0) - trial.usage.cachedTokens.value_or(0);
        }
        QCOMPARE(redone, (QList{1, 1}));
    }

    void aModelThatCannotLoadEndsTheWaitAndIsExplained()
    {
        REQUIRE_FOUND(findProgram(mlxServerName));
        REQUIRE_FOUND(inspectModel(mlxTestModel()));
        const QTemporaryDir folder;
        QVERIFY(copyMlxTestModel(folder, R"("llama")", R"("too_new")"));
        Plan plan = planFor({}, {48}, folder.path());
        plan.servers["server"] = launchedMlxServer();
        const SweepRun sweep(plan);
        QCOMPARE(sweep.outcome.kind, RunOutcome::Kind::NotStarted);
        QVERIFY2(sweep.outcome.error.cause.contains("too_new not supported"), qPrintable(sweep.outcome.error.cause));
    }
};

TWINBENCH_SUITE(RealMlxLmTest)

} // namespace twinbench::test

#include "mlx_lm_test.moc"
