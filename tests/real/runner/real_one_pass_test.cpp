#include "models/plan/default_plan.h"
#include "tests/real/servers/mlx_test_model.h"
#include "tests/support/real_ollama.h"
#include "tests/support/run_sweep.h"
#include "tests/support/test_main.h"

namespace twinbench::test {

class RealOnePassTest : public QObject {
    Q_OBJECT

    static Plan passOf(const QString& url, const QString& model, const QList<int>& tiers)
    {
        Plan plan = planFor(url, tiers, model);
        plan.modes = {Mode::OnePass};
        plan.outputTokens = 17;
        return plan;
    }

    static Plan launchedPass(const QStringList& arguments, const QList<int>& tiers)
    {
        Plan plan = passOf({}, referenceFile(), tiers);
        plan.servers["server"] = launchedLlamaServer();
        plan.rows[0].setup.args = QStringList{"-t", "1"} + arguments;
        return plan;
    }

    /// On a busy machine a step may be dropped as buffered, so the steps are not counted exactly.
    static void verifyClimb(const SweepRun& sweep, int mostReadAgain)
    {
        VERIFY_FINISHED(sweep);
        const RowResult& row = sweep.session.result("r1");
        int kept = 0;
        for (const PassStep& step : row.steps) {
            const TrialRecord& trial = *step.trial.record;
            if (trial.expectedCachedTokens == 0 || !step.counts)
                continue;
            ++kept;
            const int readAgain =
                *trial.expectedCachedTokens - row.round(trial.round)->streams[0].figures.cachedTokens.value_or(0);
            QVERIFY2(readAgain <= mostReadAgain, qPrintable(QString("%1 at %2").arg(readAgain).arg(step.place())));
        }
        QVERIFY2(kept >= 2, qPrintable(sweep.warnings));
        const CellResult top = sweep.cell(sweep.session.plan().contexts.last(), Mode::OnePass);
        QVERIFY2(top.ttftMs, qPrintable(codesOf(top.findings).join(' ')));
        QVERIFY(top.marginalPrefillTps);
        QVERIFY(top.cacheProof <= CacheProof::Log);
    }

private slots:
    void llamaServerReadsNoTokenTwiceButTheLastOfEachReply()
    {
        REQUIRE_FOUND(findProgram(llamaServerName));
        const SweepRun sweep(launchedPass({}, {256, 2048}));
        verifyClimb(sweep, 1);
        QCOMPARE(sweep.cell(2048, Mode::OnePass).rounds.back().first().usage.promptTokens, 2048);
        QCOMPARE(sweep.trials.last().promptKind, PromptKind::TokenIds);
        QVERIFY(sweep.trialsAs(Role::Step).first().prefill.tokensLeft.size() >= 2);
    }

    void llamaServerWithoutItsCacheFallsBack()
    {
        REQUIRE_FOUND(findProgram(llamaServerName));
        Plan plan = launchedPass({}, {256, 1024});
        plan.rows[0].setup.request = R"({"cache_prompt":false})";
        const SweepRun sweep(plan);
        QVERIFY2(hasCode(sweep.cell(1024, Mode::OnePass).findings, FindingCode::PrefixNotKept),
                 qPrintable(sweep.warnings));
        QVERIFY(sweep.cell(1024, Mode::OnePass).ttftMs);
    }

    // The random models write text that does not split into the same tokens again, so a reply may be read anew.
    void ollama()
    {
        REQUIRE_FOUND(findProgram("ollama"));
        const RealOllama ollama;
        QVERIFY(ollama.create("reference", referenceFile()));
        Plan plan = passOf(ollama.server.url(), "reference", {256, 2048});
        plan.servers["server"].log = ollama.server.log();
        verifyClimb(SweepRun(plan), 20);
    }

    void mlxServerSurvivesTheEmptyStepsOfARealModel()
    {
        REQUIRE_FOUND(findProgram(mlxServerName));
        REQUIRE_FOUND(inspectModel(mlxTestModel()));
        // MLX is slow on a CPU, so the window is narrowed to keep the warm-up small.
        const QTemporaryDir folder;
        QVERIFY(copyMlxTestModel(folder, ": 8192", ": 176"));
        Plan plan = passOf({}, folder.path(), {32, 140});
        plan.servers["server"] = launchedMlxServer();
        plan.outputTokens = 7;
        const SweepRun sweep(plan);
        VERIFY_FINISHED(sweep);
        QVERIFY(!sweep.trialsAs(Role::EmptyStep).isEmpty());
        // Now and then even a real reply splits into other tokens as part of a prompt, and is read again.
        const int mostReadAgain = plan.outputTokens + 3;
        for (const TrialRecord& step : sweep.trialsAs(Role::EmptyStep) + sweep.trialsAs(Role::Measure))
            QVERIFY2(step.usage.cachedTokens >= *step.expectedCachedTokens - mostReadAgain, qPrintable(step.error));
        QVERIFY(sweep.cell(140, Mode::OnePass).rounds.back().first().expectedCachedTokens > 32);
    }

    void mlxServer()
    {
        REQUIRE_FOUND(findProgram(mlxServerName));
        REQUIRE_FOUND(inspectModel(mlxTestModel()));
        const QTemporaryDir folder;
        const ProgramRun written = writeSmallMlxModel(folder.path());
        QVERIFY2(written.exitCode == 0, qPrintable(written.err));
        Plan plan = passOf({}, folder.path(), {256, 2048});
        plan.servers["server"] = launchedMlxServer();
        verifyClimb(SweepRun(plan), 20);
    }
};

TWINBENCH_SUITE(RealOnePassTest)

} // namespace twinbench::test

#include "real_one_pass_test.moc"
