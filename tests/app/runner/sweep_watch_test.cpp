#include "app/async/clock.h"
#include "app/health/health_store.h"
#include "app/health/take_probe.h"
#include "models/compare/differences.h"
#include "models/views/provenance.h"
#include "models/views/warnings.h"
#include "tests/app/runner/launchable_server.h"
#include "tests/support/recorded_probes.h"
#include "tests/support/run_sweep.h"
#include "tests/support/scripted_server.h"
#include "tests/support/test_main.h"

#include <QDir>
#include <QTest>

#include <algorithm>
#include <atomic>

namespace twinbench::test {

class SweepWatchTest : public QObject {
    Q_OBJECT

    /// Rests take no time, and a test can make hours pass.
    struct SkippingClock : Clock {
        QDateTime now() const override { return QDateTime::currentDateTime().addSecs(skippedSeconds); }
        Task<> rest(qint64) override { co_return; }

        std::atomic<qint64> skippedSeconds = 0;
    };

    /// The slowdown of each check to come; after those, none.
    static inline QList<double> slowdowns;
    static inline int checks = 0;

    static Task<ProbeRecord> recordedProbe(ProbeOptions options)
    {
        const double slowdown = slowdowns.value(checks++, 1);
        ProbeRecord probe = studioProbe({slowdown, slowdown, slowdown}, checks + 1);
        probe.occasion = options.occasion;
        co_return probe;
    }

    static void watch(SweepRun& sweep, const QList<double>& coming)
    {
        slowdowns = coming;
        checks = 0;
        sweep.request.probe = true;
        sweep.request.prober = recordedProbe;
        sweep.request.clock = std::make_shared<SkippingClock>();
    }

    static Plan dyingPlan(const SweepRun& sweep)
    {
        Plan plan = launchPlan({"--exit-once", sweep.folder.filePath("died")}, {256, 1000});
        plan.modes = {Mode::Uncached};
        return plan;
    }

    static QStringList occasionsOf(const SweepRun& sweep)
    {
        QStringList occasions;
        for (const LoggedProbe& probe : sweep.session.machineLog().probes)
            occasions << nameOf(probe.record.occasion) + (probe.failure ? " failed" : "");
        return occasions;
    }

private slots:
    void init()
    {
        QVERIFY(QDir(healthFolder()).removeRecursively());
        QVERIFY(keepProbe(studioProbe()));
    }

    void aBadCheckWarnsAndShowsInCompareAndReports()
    {
        const ScriptedServer server;
        SweepRun sweep;
        watch(sweep, {12});
        sweep.run(planFor(server.url()));
        VERIFY_FINISHED(sweep);
        QVERIFY(sweep.warnings.contains("The hardware check says busy"));
        QCOMPARE(sweep.cell(256).roundsAccepted, 1);
        QVERIFY(provenanceOf(sweep.session).contains("hardware check: busy"));
        const Session copy = sweep.session;
        QCOMPARE(differencesBetween({&sweep.session}, {&copy}, {}).value(0).what, "hardware check");
        QCOMPARE(loadProbeHistory().size(), 2);
    }

    void theCheckIsRepeatedBetweenRowsAtMostEveryHalfHour()
    {
        SweepRun sweep;
        watch(sweep, {});
        const ScriptedServer server(
            {.models = {"a", "b", "c", "d"}, .alter = [&](const Completion& completion, Reply&) {
                 if (completion.body["model"] == "b")
                     static_cast<SkippingClock&>(*sweep.request.clock).skippedSeconds = 1800;
             }});
        Plan plan = planFor(server.url(), {256}, "a");
        for (const char* model : {"b", "c", "d"})
            plan.rows << RowSpec{.server = "server", .id = model};
        plan.assignRowKeys();
        sweep.run(plan);
        VERIFY_FINISHED(sweep);
        QCOMPARE(occasionsOf(sweep), (QStringList{"before-sweep", "between-rows"}));
    }

    void aFailedCheckEndsAnUnattendedSweepAndResumingMeasuresAgain()
    {
        SweepRun sweep;
        watch(sweep, {1, 12, 12});
        sweep.run(dyingPlan(sweep));
        QCOMPARE(sweep.outcome.kind, RunOutcome::Kind::Broken);
        QCOMPARE(occasionsOf(sweep), (QStringList{"before-sweep", "after-server-death failed"}));
        QVERIFY(hasCode(sweep.cell(256).findings, FindingCode::MachineUnhealthy));
        QVERIFY(!sweep.cell(256).ttftMs);
        sweep.resume();
        VERIFY_FINISHED(sweep);
        QCOMPARE(sweep.cell(256).roundsAccepted, 1);
        QCOMPARE(sweep.cell(256).roundsDropped, 1);
    }

    void anAttendedSweepPausesUntilTheMachineIsSound()
    {
        SweepRun sweep;
        watch(sweep, {1, 12, 12, 12, 12});
        sweep.request.canAsk = true;
        int questions = 0;
        bool connected = false;
        sweep.onTrial = [&](SweepJob& job, const TrialRecord&) {
            if (std::exchange(connected, true))
                return;
            connect(&job, &SweepJob::asked, [&] {
                ++questions;
                job.setPaused(false);
            });
        };
        sweep.run(dyingPlan(sweep));
        VERIFY_FINISHED(sweep);
        QCOMPARE(questions, 2);
        QCOMPARE(sweep.cell(256).roundsDropped, 1);
        QCOMPARE(sweep.cell(256).roundsAccepted + sweep.cell(1000).roundsAccepted, 2);
    }

    void aFailureThatDoesNotShowTwiceCostsNothing()
    {
        SweepRun sweep;
        watch(sweep, {1, 12});
        sweep.run(dyingPlan(sweep));
        VERIFY_FINISHED(sweep);
        QCOMPARE(checks, 3);
        QCOMPARE(sweep.cell(256).roundsDropped, 0);
    }

    void aSweepSamplesTheHostAndRemembersItsWarmUp()
    {
        // A warm-up is not retried. With tokens this far apart, a busy machine cannot make it look buffered.
        const ScriptedServer server({.prefillTps = 8000, .decodeTps = 100});
        SweepRun first;
        first.request.watchHost = true;
        first.run(planFor(server.url()));
        VERIFY_FINISHED(first);
        QVERIFY(first.session.machineLog().probes.isEmpty());
        QVERIFY(first.session.machineLog().host.value(0).otherCores);
        QVERIFY(!first.cell(256).peakMemoryGb);

        WarmUp usual = loadWarmUps().value(0);
        QCOMPARE(usual.tokens, 2560);
        usual.prefillTps = 30'000;
        for (int day = 0; day < 2; ++day) {
            usual.at = usual.at.addDays(-1);
            QVERIFY(keepWarmUp(usual));
        }
        SweepRun second;
        second.request.watchHost = true;
        second.run(planFor(server.url()));
        QVERIFY2(second.warnings.contains("it usually does 30,000. That changed between"), qPrintable(second.warnings));
        QVERIFY(!hasCode(first.cell(256).findings, FindingCode::SlowWarmUp));
        const Session stored = loadSession(second.request.sessionPath)->session;
        QVERIFY(hasCode(stored.cell({"r1", 256})->findings, FindingCode::SlowWarmUp));
        const QList<Warning> warnings = warningsOf(stored);
        QVERIFY(std::any_of(warnings.begin(), warnings.end(),
                            [](const Warning& warning) { return warning.code == FindingCode::SlowWarmUp; }));
    }
};

TWINBENCH_SUITE(SweepWatchTest)

} // namespace twinbench::test

#include "sweep_watch_test.moc"
