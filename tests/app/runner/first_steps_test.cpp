#include "app/async/wakeup.h"
#include "app/health/health_store.h"
#include "app/health/take_probe.h"
#include "app/platform/platform.h"
#include "models/common/text.h"
#include "models/schedule/step_words.h"
#include "tests/app/runner/launchable_server.h"
#include "tests/support/run_program.h"
#include "tests/support/run_sweep.h"
#include "tests/support/scripted_server.h"
#include "tests/support/test_main.h"

#include <QDir>
#include <QTest>

namespace twinbench::test {

/// The steps before the first trial. One that is to be skipped would never end by itself.
class FirstStepsTest : public QObject {
    Q_OBJECT

    static Task<ProbeRecord> endlessProbe(ProbeOptions)
    {
        Wakeup never;
        co_await never.wait();
        co_return ProbeRecord();
    }

    static QStringList activitiesOf(const QList<TimedStep>& steps)
    {
        QStringList activities;
        for (const TimedStep& step : steps)
            activities << step.activity + (step.skipped ? ", skipped" : "");
        return activities;
    }

    /// Runs the plan, skips the steps of that name, and returns those before the first trial.
    static QStringList runSkipping(SweepRun& sweep, const Plan& plan, const QString& activity)
    {
        QStringList steps;
        sweep.request.progressMs = 0;
        sweep.onProgress = [&](SweepJob& job, const Progress& progress) {
            steps = activitiesOf(progress.steps);
            if (progress.activity == activity)
                job.skip(progress.skippable);
        };
        sweep.run(plan);
        return steps;
    }

private slots:
    void init() { QVERIFY(QDir(healthFolder()).removeRecursively()); }

    void eachStepIsNamedInOrder()
    {
        const ScriptedServer server;
        SweepRun sweep;
        QStringList steps = runSkipping(sweep, planFor(server.url()), "Nothing");
        QCOMPARE(steps.removeOne("Waking the GPU"), platform::macRoot().has_value());
        VERIFY_FINISHED(sweep);
        QCOMPARE(steps, QStringList({"Checking the plan", "Finding the servers and models", "Loading the model",
                                     "Sending a first request", "Warming up"}));
        QVERIFY(!hasCode(sweep.cell(256).findings, FindingCode::WarmUpSkipped));
        QVERIFY(!hasCode(sweep.cell(256).findings, FindingCode::CheckSkipped));
    }

    void aSkippedCheckMarksTheFigures()
    {
        const ScriptedServer server;
        SweepRun sweep;
        sweep.request.probe = true;
        sweep.request.prober = endlessProbe;
        const QStringList steps = runSkipping(sweep, planFor(server.url()), "Checking the hardware");
        VERIFY_FINISHED(sweep);
        QVERIFY(steps.contains("Checking the hardware, skipped"));
        const Session stored = loadSession(sweep.request.sessionPath)->session;
        QVERIFY(stored.machineLog().probes.isEmpty());
        QCOMPARE(stored.cell({"r1", 256})->roundsAccepted, 1);
        QVERIFY(hasCode(stored.cell({"r1", 256})->findings, FindingCode::CheckSkipped));
    }

    void aSkippedWarmUpMarksTheFigures()
    {
        const ScriptedServer server({.alter = [](const Completion& completion, Reply& reply) {
            if (completion.promptTokens >= 512) {
                reply.pieces.clear();
                reply.finish = Reply::Finish::StaySilent;
            }
        }});
        SweepRun sweep;
        Plan plan = planFor(server.url());
        plan.modes = {Mode::Uncached};
        const QStringList steps = runSkipping(sweep, plan, "Warming up");
        VERIFY_FINISHED(sweep);
        QCOMPARE(steps.last(), "Warming up, skipped");
        QCOMPARE(sweep.cell(256).roundsAccepted, 1);
        QVERIFY(hasCode(sweep.cell(256).findings, FindingCode::WarmUpSkipped));
    }

    void aLateSkipDoesNotHitTheNextStep()
    {
        const ScriptedServer server({.prefillTps = 8000});
        SweepRun sweep;
        sweep.request.probe = true;
        sweep.request.prober = endlessProbe;
        int check = 0;
        sweep.onProgress = [&](SweepJob& job, const Progress& progress) {
            if (progress.activity == "Checking the hardware")
                check = progress.skippable;
            job.skip(check);
        };
        sweep.run(planFor(server.url()));
        VERIFY_FINISHED(sweep);
        QVERIFY(!hasCode(sweep.cell(256).findings, FindingCode::WarmUpSkipped));
    }

    void theReferenceModelIsAnnouncedWithItsSizeAndPlace()
    {
        const ReferenceModel model{ReferenceSize::Small, ReferenceQuant::Q4};
        const QString path = referenceModelPath(model);
        QFile::remove(path);
        Plan plan = launchPlan();
        plan.servers.first().env["PLAYED_MODEL"] = "{model}";
        plan.rows[0].id = model.id();
        QStringList notices;
        for (int run = 0; run < 2; ++run) {
            SweepRun sweep;
            sweep.onProgress = [&](SweepJob&, const Progress& progress) {
                if (!progress.detail.isEmpty() && !notices.contains(progress.detail))
                    notices << progress.detail;
            };
            sweep.run(plan);
            VERIFY_FINISHED(sweep);
            QVERIFY(!noticeOfWriting(model));
        }
        QCOMPARE(notices.size(), 1);
        QVERIFY2(notices[0].contains(text("(%1) to %2", sizeText(QFileInfo(path).size()), path)),
                 qPrintable(notices[0]));
    }

    void theCommandLineNamesTheStepsAndCanLeaveTheWarmUpOut()
    {
        const ScriptedServer server;
        const QTemporaryDir folder;
        const QString path = folder.filePath("s.twinbench");
        const ProgramRun run = runTwinbench({"run", "--url", server.url(), "--contexts", "256", "--trials", "1",
                                             "--output-tokens", "4", "--no-probe", "--no-warm-up", "-o", path});
        QVERIFY2(run.exitCode == 0, qPrintable(run.err));
        QVERIFY2(run.err.contains("Sending a first request…\n"), qPrintable(run.err));
        QVERIFY2(run.err.contains("Ready after "), qPrintable(run.err));
        for (const Completion& completion : server.completions())
            QVERIFY(completion.promptTokens < 512);
        QVERIFY(hasCode(loadSession(path)->session.cell({"r1", 256})->findings, FindingCode::WarmUpSkipped));
    }

    void theSummaryLeavesOutStepsThatTookNoTime()
    {
        QCOMPARE(
            preparationText({{"Checking the plan", 0.01}, {"Checking the hardware", 1.2, true}, {"Warming up", 2.3}}),
            "Ready after 3.5 s: checking the hardware skipped after 1.2 s, warming up 2.3 s.");
        QCOMPARE(runningStepText("Loading the model", 75.9), "Loading the model · 1 min 15 s");
    }
};

TWINBENCH_SUITE(FirstStepsTest)

} // namespace twinbench::test

#include "first_steps_test.moc"
