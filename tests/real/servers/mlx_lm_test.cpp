#include "app/platform/paths.h"
#include "app/storage/files.h"
#include "models/plan/default_plan.h"
#include "tests/support/real_servers.h"
#include "tests/support/run_sweep.h"
#include "tests/support/test_main.h"

#include <QDir>

namespace twinbench::test {

class RealMlxLmTest : public QObject {
    Q_OBJECT

    /// Fills the folder with the test model, with one change to its config.json.
    static bool copyModel(const QTemporaryDir& folder, const QByteArray& before, const QByteArray& after)
    {
        for (const QFileInfo& file : QDir(testModel()).entryInfoList(QDir::Files)) {
            if (file.fileName() != "config.json")
                QFile::link(file.filePath(), folder.filePath(file.fileName()));
        }
        return static_cast<bool>(writeFile(folder.filePath("config.json"),
                                           readFile(testModel() + "/config.json", 1 << 20)->replace(before, after)));
    }

    static QString testModel() { return toolsFolder() + "/mlx-test-model"; }

private slots:
    void launchedWarmAndCold()
    {
        REQUIRE_FOUND(findProgram(mlxServerName));
        REQUIRE_FOUND(inspectModel(testModel()));
        // MLX is slow on a CPU, so the window is narrowed to keep the warm-up at the one small tier.
        const QTemporaryDir folder;
        QVERIFY(copyModel(folder, ": 8192", ": 128"));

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

    void everyStreamOfASlidingWindowModelReplaysFromTheCache()
    {
        REQUIRE_FOUND(findProgram(mlxServerName));
        REQUIRE_FOUND(inspectModel(testModel()));
        const QTemporaryDir folder;
        const QByteArray settings = R"(: 128, "sliding_window": 16, "layer_types": [)" +
                                    QByteArray(R"("sliding_attention", )").repeated(29) + R"("full_attention"])";
        QVERIFY(copyModel(folder, ": 8192", settings));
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
        REQUIRE_FOUND(inspectModel(testModel()));
        const QTemporaryDir folder;
        QVERIFY(copyModel(folder, R"("llama")", R"("too_new")"));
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
