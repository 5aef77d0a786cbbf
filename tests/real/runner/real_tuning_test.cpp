#include "app/servers/installed_server.h"
#include "models/editor/settings_question.h"
#include "models/plan/default_plan.h"
#include "models/plan/tuning_plan.h"
#include "models/tuning/standings.h"
#include "tests/support/run_sweep.h"
#include "tests/support/test_main.h"
#include "tests/support/trained_model.h"

namespace twinbench::test {

/// What real servers offer, apply and pass over. Real gains are timed in tests/bench/tune_bench.cpp.
class RealTuningTest : public QObject {
    Q_OBJECT

    static Plan baselineOf(const ServerSpec& server, const QString& model, const QStringList& arguments = {})
    {
        Plan plan = baselinePlan({"server", server, {model}}, arguments, TuneGoal::Prefill, 128);
        plan.trials = 1;
        plan.launches = limits::minConfirmingLaunches;
        plan.outputTokens = 4;
        return plan;
    }

    static QStringList offersOf(const ServerSpec& server)
    {
        const Plan plan = baselinePlan({"server", server, {"model"}}, {}, TuneGoal::Decode, 4096);
        const auto installed = runToCompletion<Result<InstalledServer>>(
            [&](QObject* context, auto done) { askInstalledServer(plan, {}, context, done); });
        QStringList tags;
        for (const OfferedSetting& offer : installed ? offeredSettings(plan, *installed) : QList<OfferedSetting>())
            tags << offer.setting.tag;
        return tags;
    }

    static QStringList objectionsIn(const Session& session)
    {
        QStringList reasons;
        for (const std::optional<Objection>& objection : tuningOf(session).objections)
            reasons << (objection ? objection->reason.section(". ", 0, 0) : QString());
        return reasons.mid(1);
    }

private slots:
    void llamaServerSaysWhatItApplied()
    {
        REQUIRE_FOUND(findProgram("llama-server"));
        QCOMPARE(offersOf(launchedLlamaServer()),
                 (QStringList{"micro-batch", "flash attention", "cache type", "speculation"}));
        const Plan baseline = baselineOf(launchedLlamaServer(), referenceFile(), {"-t", "1"});
        QList<Setup> setups;
        for (const QString arguments :
             {"-ub 4096", "-ub 512", "-fa off -ctv q8_0", "--no-such-flag", "-ub 64 -fa off -ctk q8_0"})
            setups << Setup{.args = ("-t 1 " + arguments).split(' ')};
        for (const char* request : {R"({"num_batch":64})", R"({"top_k":7})"})
            setups << Setup{.name = request, .args = {"-t", "1"}, .request = request};
        const SweepRun sweep(*withCandidates(baseline, setups));
        VERIFY_FINISHED(sweep);
        QCOMPARE(objectionsIn(sweep.session),
                 (QStringList{"The server ran with -ub 2048, not 4096.",
                              "The server gives the baseline the same settings.", "The server failed",
                              "The server failed", "", "The server did not apply the request's num_batch.", ""}));
        QCOMPARE(unverifiedSettings(sweep.session, sweep.session.result("r6")), QStringList());
    }

    void aSettingThatChangesTheOutputGetsItsDivergence()
    {
        REQUIRE_FOUND(findProgram("llama-server"));
        REQUIRE_FOUND(findProgram("ollama"));
        const auto model = trainedGguf("Q8_0");
        REQUIRE_FOUND(model);
        Plan baseline = baselineOf(launchedLlamaServer(), *model);
        baseline.contexts = {64};
        SweepRun sweep;
        sweep.request.skipsWarmUps = true;
        sweep.run(*planOfSearch(baseline, {{SettingPlace::Args, {"-ctk", "-ctv"}, {"q4_0"}}}));
        VERIFY_FINISHED(sweep);
        const TuningResult result = tuningResultOf(sweep.session);
        const CellResult* quality = result.standingOf(1).quality;
        QVERIFY(quality);
        QVERIFY(quality->agreement);
        QCOMPARE_GT(quality->agreement->kl.median, 0.005);
        QCOMPARE(quality->agreement->reference, "r1");
    }

    void ollamaTakesItsBatchWhereverItIsWritten()
    {
        REQUIRE_FOUND(findProgram("ollama"));
        const RealOllama ollama;
        QVERIFY(ollama.create("tuned", referenceFile()));
        QCOMPARE(offersOf({.url = ollama.server.url()}), QStringList{"batch"});
        QCOMPARE(offersOf({.launch = {"ollama", "serve"}}), (QStringList{"batch", "flash attention", "cache type"}));
        const SweepRun sweep(*withCandidates(baselineOf({.url = ollama.server.url()}, "tuned"),
                                             {{.request = R"({"num_batch":48})"}, {.request = R"({"n_ubatch":48})"}}));
        VERIFY_FINISHED(sweep);
        QCOMPARE(objectionsIn(sweep.session), (QStringList{"", "The server did not apply the request's n_ubatch."}));
        QVERIFY(readFile(ollama.server.log(), 1 << 26)->contains("BatchSize:48"));
    }

    void mlxOffersItsStepAndItsCache()
    {
        REQUIRE_FOUND(findProgram("mlx_lm.server"));
        QCOMPARE(offersOf(launchedMlxServer()), (QStringList{"prefill step", "cache bits"}));
    }
};

TWINBENCH_SUITE(RealTuningTest)

} // namespace twinbench::test

#include "real_tuning_test.moc"
