#include "models/compare/comparison.h"
#include "models/schedule/forecast.h"
#include "models/schedule/run_cost.h"
#include "tests/models/schedule/played_run.h"
#include "tests/support/test_main.h"
#include "tests/support/twin_sessions.h"

#include <QTest>

#include <cmath>

namespace twinbench::test {

/// The order of launches and rows, and the check for drift across rows.
class LaunchScheduleTest : public QObject {
    Q_OBJECT

    /// Makes every round take this many times as long.
    static void slowDown(TrialRecord& trial, double factor)
    {
        for (qint64& gap : trial.events.gapsUs)
            gap = std::llround(static_cast<double>(gap) * factor);
    }

    static bool hasDrift(const PlayedRun& run, const QString& row)
    {
        return hasCode(run.builder.cell({row, 100}).findings, FindingCode::Drift);
    }

private slots:
    void launchesAlternateInAFreshOrderEachLap()
    {
        Plan plan = planIn({Mode::Uncached}, {100}, 2, {"a", "b", "c"});
        plan.launches = 6;
        PlayedRun run(plan);
        const QStringList opened = run.play().filter("open");
        QCOMPARE(opened.size(), 18);
        QSet<QStringList> orders;
        for (int lap = 0; lap < 6; ++lap) {
            QStringList rows = opened.mid(3 * lap, 3);
            orders << rows;
            rows.sort();
            QCOMPARE(joined(rows), "open r1, open r2, open r3");
        }
        QVERIFY(orders.size() >= 3);
        QCOMPARE(run.steps.count("warm up"), 18);
        QCOMPARE(run.builder.cell({"r2", 100}).launches, 6);
        QCOMPARE(run.builder.cell({"r2", 100}).roundsAccepted, 12);
        QSet<quint64> salts;
        for (const RoundRequest& request : std::as_const(run.sent))
            salts << request.salts.front();
        QCOMPARE(salts.size(), run.sent.size());
    }

    void byRowGivesEachRowAllItsLaunchesFirst()
    {
        Plan plan = planIn({Mode::Uncached}, {100}, 1, {"a", "b"});
        plan.launches = 2;
        plan.order = RowOrder::ByRow;
        QCOMPARE(joined(PlayedRun(plan).play().filter("open")), "open r1, open r1, open r2, open r2, reopen r1");
    }

    void aResumeFinishesTheLapThatWasCutShort()
    {
        Plan plan = planIn({Mode::Uncached}, {100}, 2, {"a", "b"});
        plan.launches = 3;
        PlayedRun run(plan);
        run.play(7);
        run.resume(plan);
        run.play();
        QList<int> launches;
        for (const RoundRequest& request : std::as_const(run.sent)) {
            if (request.role == Role::Measure)
                launches << request.launch;
        }
        QCOMPARE(launches, QList({1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3}));
    }

    void addedLaunchesAlternateForTheirRowsAndTiersAlone()
    {
        Plan plan = planIn({Mode::Uncached}, {100, 200}, 1, {"a", "b", "c"});
        PlayedRun run(plan);
        run.play();
        plan.rows[0].moreLaunches[200] = plan.rows[1].moreLaunches[200] = 2;
        run.resume(plan);
        QCOMPARE(run.play().filter("#"), QStringList(4, "uncached 200 #1"));
        QVERIFY(!run.steps.contains("open r3"));

        // The next launch is a's fourth and c's second, and they still make a pair.
        plan.rows[0].moreLaunches[200] = 3;
        plan.rows[2].moreLaunches[200] = 1;
        run.resume(plan);
        QCOMPARE(run.play().filter("open").size(), 2);
        const Laps& laps = run.builder.session().laps();
        QCOMPARE(laps.lapOf({"r1", 200}, 4), laps.lapOf({"r3", 200}, 2));
        QCOMPARE(laps.lookOf({"r1", 200}, plan.launchesOf(plan.rows[0], 200)), 3);
        QCOMPARE(laps.lookOf({"r1", 200}, 1), 1);
    }

    void finishByLeavesOutWholeLateLaps()
    {
        Plan plan = planIn({Mode::Uncached}, {100}, 1, {"a", "b"});
        plan.launches = 9;
        plan.finishBy = SessionBuilder(plan).session().runs().last().startedAt.toLocalTime().time().addSecs(35 * 60);
        PlayedRun run(plan);
        run.secondsPerTrial = 10 * 60;
        QCOMPARE(run.play().last(), "finish out of time");
        QCOMPARE(run.builder.cell({"r1", 100}).launches, 2);
        QCOMPARE(run.builder.cell({"r2", 100}).launches, 2);
    }

    void aMachineThatLosesSpeedFromRowToRowHasDriftAndNoVerdict()
    {
        PlayedRun run(planIn({Mode::Uncached}, {100}, 3, {"a", "b", "c", "d"}));
        run.alter = [&](TrialRecord& trial) { slowDown(trial, std::pow(1.25, run.steps.filter("open").size())); };
        run.play();
        QCOMPARE(joined(run.steps.mid(run.steps.indexOf("reopen r1"))),
                 "reopen r1, warm up, sentinel 100, sentinel 100, sentinel 100, close, finish");
        QVERIFY(hasDrift(run, "r4"));
        const Session& session = run.builder.session();
        const SessionComparison comparison = compareSides(rowSide(session, "r1"), rowSide(session, "r4"));
        QCOMPARE(comparison.verdict, RatioVerdict::Unresolved);
        QVERIFY2(comparison.headline.contains("Speed drifted during the sweep"), qPrintable(comparison.headline));
        QCOMPARE(sessionFromBytes(run.builder.bytes()).cell({"r4", 100})->findings,
                 session.cell({"r4", 100})->findings);
    }

    void aSlowRowOnASteadyMachineIsNoDrift()
    {
        PlayedRun run(planIn({Mode::Uncached}, {100}, 3, {"a", "b"}));
        run.alter = [&](TrialRecord& trial) { slowDown(trial, trial.cell.row == "r2" ? 2 : 1); };
        run.play();
        QCOMPARE(joined(run.steps.mid(run.steps.indexOf("reopen r1"))),
                 "reopen r1, warm up, sentinel 100, close, finish");
        const Session& session = run.builder.session();
        QCOMPARE(compareSides(rowSide(session, "r1"), rowSide(session, "r2")).verdict, RatioVerdict::Slower);
    }

    void oneSlowRequestAtTheClosingCheckIsNoDrift()
    {
        PlayedRun run(planIn({Mode::Uncached}, {100}, 3, {"a", "b"}));
        run.alter = [&](TrialRecord& trial) { slowDown(trial, run.steps.count("sentinel 100") == 3 ? 2 : 1); };
        QCOMPARE(run.play().count("sentinel 100"), 4);
        QVERIFY(!hasDrift(run, "r2"));
    }

    void withoutAClosingCheckSmallLossesInEveryRowAddUp()
    {
        PlayedRun run(planIn({Mode::Uncached}, {100}, 3, {"a", "b", "c", "d"}));
        run.state.triedClosingCheck = true;
        run.alter = [&](TrialRecord& trial) { slowDown(trial, std::pow(1.05, run.sent.size())); };
        run.play();
        QVERIFY(!hasDrift(run, "r4"));
        run.builder.add(EndRecord());
        QVERIFY(hasDrift(run, "r4"));
    }

    void theEstimateCountsEveryLaunchAndItsLoad()
    {
        Plan plan = planIn({Mode::Uncached}, {100, 200, 400}, 2, {"a"});
        PlayedRun run(plan);
        run.play();
        run.builder.add(ServerRecord{.row = "r1", .openingMs = 60'000});
        TrialRecord warmUp = trialOf({"r1", 512}, 10'000, 1e6);
        warmUp.role = Role::WarmUp;
        run.builder.addTrial(warmUp);
        plan.launches = 5;
        const RunCost cost = costOfRun(plan, run.builder.session(), {});
        QCOMPARE(cost.loads, 4);
        QVERIFY(cost.seconds > 4 * 70);
        QCOMPARE(cost.summary(), "~5 min to run, with 4 loads");
        run.resume(plan);
        QVERIFY(secondsLeftIn(run.builder.session()).value() > 4 * 70);
    }
};

TWINBENCH_SUITE(LaunchScheduleTest)

} // namespace twinbench::test

#include "launches_test.moc"
