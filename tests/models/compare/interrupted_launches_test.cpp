#include "models/compare/gate.h"
#include "models/compare/settlement.h"
#include "models/export/export_source.h"
#include "models/plan/revision.h"
#include "tests/support/test_main.h"
#include "tests/support/twin_sessions.h"

#include <QTest>

namespace twinbench::test {

/// Two rows that were to take turns, in a session that did not go as planned.
class InterruptedLaunchesTest : public QObject {
    Q_OBJECT

    Plan m_plan;
    std::optional<SessionBuilder> m_builder;
    SkewedNoise m_noise{1};

    void measure(const char* row, int firstLaunch, int lastLaunch, double speed = 1)
    {
        for (int launch = firstLaunch; launch <= lastLaunch; ++launch) {
            for (int count = 0; count < m_plan.trials; ++count) {
                const double luck = speed * m_noise.next(0.005);
                TrialRecord trial = trialOf({row, 1024}, 3000 / luck, 30 * luck, m_plan.outputTokens);
                trial.laterLaunch = launch > 1 ? std::optional(launch) : std::nullopt;
                m_builder->addTrial(trial);
            }
        }
    }

    SessionComparison compared() const
    {
        const auto sides = sidesOfQuestion(m_builder->session());
        return compareSides(sides.first(), sides.last());
    }

private slots:
    void init()
    {
        m_plan = uncachedPlanOf({"m-Q4_0", "m-Q8_0"}, {1024});
        m_plan.launches = 5;
        m_plan.trials = 2;
        m_builder.emplace(m_plan);
    }

    void launchesOfDifferentRunsAreNoPairs()
    {
        measure("r1", 1, 5);
        measure("r2", 1, 1);
        RunRecord resumed = m_builder->session().runs().first();
        resumed.startedAt = resumed.startedAt.addDays(1);
        m_builder->add(resumed);
        m_builder->add(ServerRecord(m_builder->session().result("r2").visit->server));
        measure("r2", 2, 5, 0.87);
        const SessionComparison comparison = compared();
        QVERIFY(!comparison.cells.front().isPaired);
        QVERIFY2(!comparison.headline.contains("taken in turn"), qPrintable(comparison.headline));
    }

    void launchesThatAreOnlyPlannedChangeNoVerdict()
    {
        measure("r1", 1, 5);
        measure("r2", 1, 5, 1.08);
        const QString before = compared().headline;
        m_plan.launches = 11;
        m_builder->add(PlanRecord{m_plan});
        QCOMPARE(compared().headline, before);

        measure("r1", 6, 7);
        measure("r2", 6, 7, 1.08);
        QVERIFY(compared().headline.endsWith("until all planned launches are measured."));
        measure("r1", 8, 11);
        measure("r2", 8, 11, 1.08);
        QVERIFY(compared().headline.endsWith("added after a first look."));
    }

    void settlingCountsTheLaunchesThatAreStillPlanned()
    {
        measure("r1", 1, 2);
        const auto launchesAfterAdding = [&](int more) {
            const Plan revised = withExtraLaunches(m_builder->session(), {{"r1", {{1024, more}}}});
            return revised.launchesOf(revised.rows.first(), 1024);
        };
        QCOMPARE(launchesAfterAdding(2), 5);
        QCOMPARE(launchesAfterAdding(6), 8);
    }

    void aBuildThatCrashesInALaterLaunchTripsTheGate()
    {
        measure("r1", 1, 5);
        measure("r2", 1, 3, 1.25);
        QCOMPARE(applyGate(compared(), 0.9).outcome, GateResult::Outcome::Passes);
        m_builder->add(SkipRecord{{"r2", 1024}, "server-error", "It did not start."});
        const SessionComparison comparison = compared();
        QVERIFY2(comparison.headline.contains("Some launches failed on m Q8_0."), qPrintable(comparison.headline));
        QVERIFY(comparison.cells.front().reasons.contains("Some launches failed on m Q8_0."));
        QCOMPARE(applyGate(comparison, 0.9).outcome, GateResult::Outcome::Trips);
    }

    void launchesThatHaveEndedTakeNoMoreTrials()
    {
        Plan revised = m_plan;
        revised.trials = 3;
        QVERIFY(checkRevision(m_plan, {}, revised));
        QCOMPARE(checkRevision(m_plan, m_plan.rows, revised).error().remedy, "Raise the number of launches instead.");
    }

    void anExportGivesTheSameAnswer()
    {
        measure("r1", 1, 5);
        measure("r2", 1, 5, 1.08);
        ExportSource source;
        source.sessions.emplace_back(m_builder->session());
        QCOMPARE(source.comparisons(defaultMargin).at(0).headline, compared().headline);
    }
};

TWINBENCH_SUITE(InterruptedLaunchesTest)

} // namespace twinbench::test

#include "interrupted_launches_test.moc"
