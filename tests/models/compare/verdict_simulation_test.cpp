#include "models/common/text.h"
#include "models/compare/cell_evidence.h"
#include "models/compare/gate.h"
#include "models/compare/headline.h"
#include "models/compare/verdicts.h"
#include "tests/support/test_main.h"
#include "tests/support/twin_sessions.h"

#include <QTest>

#include <algorithm>
#include <cmath>

namespace twinbench::test {

/// Two sides, of which b has `speed` times a's speed.
struct Scenario {
    double speed = 1;
    double trialNoise = 0.01;
    /// A launch's luck holds for all its tiers, and for prefill and decode alike.
    double launchNoise = 0;
    /// The share of its speed that the machine loses with each launch.
    double drift = 0;
    int launches = 1;
    int trials = 3;
    int rows = 1;
    int tiers = 2;
};

/// Draws launches, and judges them as Compare does.
class SimulatedSides {
public:
    SimulatedSides(const Scenario& scenario, SkewedNoise& noise) : m_scenario(scenario), m_noise(noise)
    {
        for (int row = 0; row < scenario.rows; ++row) {
            for (const char* side : {"a", "b"})
                m_plan.rows << RowSpec{.key = side + QString::number(row)};
        }
        for (int tier = 0; tier < scenario.tiers; ++tier)
            m_plan.contexts << (1024 << tier);
        m_plan.modes = {Mode::Uncached};
        planLaunches(scenario.launches);
    }

    /// Raises the planned number, as a revision does.
    void planLaunches(int launches)
    {
        m_plan.launches = launches;
        m_session.apply({m_session.lastNumber() + 1, PlanRecord{m_plan}});
    }

    void measureLap()
    {
        ++m_laps;
        std::vector<std::pair<double, QString>> order;
        for (const RowSpec& row : std::as_const(m_plan.rows))
            order.emplace_back(m_noise.next(1), row.key);
        std::sort(order.begin(), order.end());
        for (const auto& [lot, key] : order) {
            m_machineSpeed *= 1 - m_scenario.drift;
            const double speed =
                m_machineSpeed * (key.startsWith('b') ? m_scenario.speed : 1) / m_noise.next(m_scenario.launchNoise);
            for (const int tier : std::as_const(m_plan.contexts)) {
                for (const Metric metric : {Metric::Prefill, Metric::Decode}) {
                    Estimate& figure = m_figures[{key, tier, metric}];
                    for (int trial = 0; trial < m_scenario.trials; ++trial) {
                        figure.samples.push_back(100 * speed / m_noise.next(m_scenario.trialNoise));
                        figure.launches.push_back(m_laps);
                    }
                }
            }
        }
    }

    SessionComparison measureAll()
    {
        while (m_laps < m_plan.launches)
            measureLap();
        return judge();
    }

    SessionComparison judge() const
    {
        SessionComparison comparison;
        for (int row = 0; row < m_scenario.rows; ++row) {
            const RowPair pair{text("a%1", row), text("b%1", row)};
            comparison.rows << ComparedRow{pair, {text("model %1", row)}};
            for (const int tier : m_plan.contexts) {
                for (const Metric metric : {Metric::Prefill, Metric::Decode}) {
                    comparison.cells.push_back({{Mode::Uncached, metric},
                                                row,
                                                tier,
                                                1,
                                                figureOf(pair.a, tier, metric),
                                                figureOf(pair.b, tier, metric)});
                }
            }
        }
        gatherEvidence(comparison, {&m_session}, {&m_session}, nullptr);
        for (CellRatio& cell : comparison.cells)
            cell.evidence.unfinishedPlanOf = m_laps > 1 && m_laps < m_plan.launches ? m_plan.launches : 0;
        judgeRatios(comparison);
        comparison.verdict = overallVerdict(comparison);
        return comparison;
    }

private:
    Estimate figureOf(const QString& row, int tier, Metric metric) const
    {
        Estimate figure = m_figures.at({row, tier, metric});
        figure.median = *median(figure.samples);
        return figure;
    }

    Scenario m_scenario;
    SkewedNoise& m_noise;
    Plan m_plan;
    Session m_session;
    std::map<std::tuple<QString, int, Metric>, Estimate> m_figures;
    double m_machineSpeed = 1;
    int m_laps = 0;
};

/// The figures that it prints are those of docs/comparing.md.
class VerdictSimulationTest : public QObject {
    Q_OBJECT

    static bool claimsADifference(const SessionComparison& comparison)
    {
        const auto differs = [](const JudgedRatio& ratio) { return ratio.differs(); };
        return std::any_of(comparison.cells.begin(), comparison.cells.end(), differs) ||
               std::any_of(comparison.pooled.begin(), comparison.pooled.end(), differs);
    }

    static double shareOf(int runs, const Scenario& scenario, const std::function<bool(SimulatedSides&)>& happens)
    {
        SkewedNoise noise(hashed(1, QByteArray(QTest::currentTestFunction()) + QTest::currentDataTag()));
        double count = 0;
        for (int run = 0; run < runs; ++run) {
            SimulatedSides sides(scenario, noise);
            count += happens(sides);
        }
        qInfo("%.1f%% of %d runs", 100 * count / runs, runs);
        return count / runs;
    }

    static double shareWithVerdict(int runs, const Scenario& scenario, RatioVerdict verdict)
    {
        return shareOf(runs, scenario, [&](SimulatedSides& sides) { return sides.measureAll().verdict == verdict; });
    }

private slots:
    void identicalSidesAreRarelyCalledDifferent_data()
    {
        QTest::addColumn<Scenario>("scenario");
        // Where the noise is 10% or more, the margin hides no false verdict.
        QTest::newRow("one launch, 20% between and 10% within") << Scenario{.trialNoise = 0.1, .launchNoise = 0.2};
        QTest::newRow("one launch of ten trials") << Scenario{.trialNoise = 0.1, .launchNoise = 0.2, .trials = 10};
        QTest::newRow("one launch, 2% between and 0.5% within") << Scenario{.trialNoise = 0.005, .launchNoise = 0.02};
        QTest::newRow("two launches, 10% between") << Scenario{.launchNoise = 0.1, .drift = 0.01, .launches = 2};
        QTest::newRow("three launches, 10% between") << Scenario{.launchNoise = 0.1, .drift = 0.01, .launches = 3};
        QTest::newRow("five launches, 2% between") << Scenario{.launchNoise = 0.02, .drift = 0.01, .launches = 5};
        QTest::newRow("five launches, 20% between and 10% drift")
            << Scenario{.trialNoise = 0.1, .launchNoise = 0.2, .drift = 0.1, .launches = 5};
    }
    void identicalSidesAreRarelyCalledDifferent()
    {
        QFETCH(Scenario, scenario);
        QVERIFY(shareOf(1000, scenario, [](SimulatedSides& sides) { return claimsADifference(sides.measureAll()); }) <=
                0.05);
    }

    void manyCellsRaiseNoMoreAlarms()
    {
        const Scenario scenario{.trialNoise = 0.1, .launchNoise = 0.1, .rows = 4, .tiers = 10};
        QVERIFY(shareOf(200, scenario, [](SimulatedSides& sides) { return claimsADifference(sides.measureAll()); }) <=
                0.05);
    }

    void lookingAgainUntilSomethingShowsRaisesNoMoreAlarms()
    {
        const auto showsAtSomeLook = [](SimulatedSides& sides) {
            // A look after every launch, with four more planned whenever the plan ends.
            for (int launch = 1; launch <= 21; ++launch) {
                if (launch % 4 == 2)
                    sides.planLaunches(launch + 3);
                sides.measureLap();
                if (claimsADifference(sides.judge()))
                    return true;
            }
            return false;
        };
        QVERIFY(shareOf(500, {.trialNoise = 0.1, .launchNoise = 0.2, .tiers = 1}, showsAtSomeLook) <= 0.05);
    }

    void aTenPercentGainIsFoundWithFiveLaunches()
    {
        const Scenario scenario{.speed = 1.1, .launchNoise = 0.02, .drift = 0.01, .launches = 5};
        QVERIFY(shareWithVerdict(1000, scenario, RatioVerdict::Faster) >= 0.9);
    }

    void aTenPercentGapIsFoundAtOnceOnSteadyMachines()
    {
        QVERIFY(shareWithVerdict(200, {.speed = 0.9, .launchNoise = 0.005}, RatioVerdict::Slower) >= 0.8);
    }

    void aWedgedTwinIsFoundAtOnceOnANoisyMachine()
    {
        const Scenario scenario{.speed = 1 / 3.2, .trialNoise = 0.1, .launchNoise = 0.15, .trials = 5};
        QVERIFY(shareWithVerdict(200, scenario, RatioVerdict::Slower) >= 0.9);
    }

    void stalledTrialsDoNotHideAMachineAtHalfItsSpeed()
    {
        const Scenario scenario{.speed = 0.5, .trialNoise = 0.15, .launchNoise = 0.05, .trials = 5};
        QVERIFY(shareWithVerdict(200, scenario, RatioVerdict::Slower) >= 0.7);
    }

    void healthyTwinsAreTheSame_data()
    {
        QTest::addColumn<Scenario>("scenario");
        for (const int launches : {1, 2, 3, 5}) {
            QTest::addRow("one row, %d launches", launches)
                << Scenario{.trialNoise = 0.003, .launchNoise = 0.005, .launches = launches};
        }
        QTest::newRow("4 cells, 1% within") << Scenario{.rows = 4, .tiers = 1};
        QTest::newRow("40 cells, 1% within") << Scenario{.launchNoise = 0.005, .rows = 4, .tiers = 10};
        QTest::newRow("five launches, 1% within") << Scenario{.launchNoise = 0.005, .launches = 5};
    }
    void healthyTwinsAreTheSame()
    {
        QFETCH(Scenario, scenario);
        QVERIFY(shareWithVerdict(200, scenario, RatioVerdict::Same) >= 0.9);
    }

    void intervalsCoverTheTruth_data()
    {
        QTest::addColumn<int>("launches");
        for (const int launches : {1, 3, 5, 10})
            QTest::addRow("%d launches", launches) << launches;
    }
    void intervalsCoverTheTruth()
    {
        QFETCH(int, launches);
        const auto covers = [](SimulatedSides& sides) {
            const CellRatio cell = sides.measureAll().cells.front();
            const Interval interval = *cell.interval();
            const bool holdsEstimate = interval.low <= *cell.ratio && *cell.ratio <= interval.high;
            return holdsEstimate && interval.low <= 0.8 && 0.8 <= interval.high;
        };
        const Scenario scenario{
            .speed = 0.8, .trialNoise = 0.03, .launchNoise = 0.05, .drift = 0.01, .launches = launches, .tiers = 1};
        QVERIFY(shareOf(1000, scenario, covers) >= 0.93);
    }

    void aCellsIntervalCoversItsLaunch()
    {
        constexpr int runs = 10'000;
        for (const int trials : {3, 5, 10}) {
            SkewedNoise noise(trials);
            double covered = 0;
            for (int run = 0; run < runs; ++run) {
                std::vector<double> samples(trials);
                std::generate(samples.begin(), samples.end(), [&] { return 377 / noise.next(0.05); });
                const Interval interval = *estimate(samples)->interval;
                covered += interval.low <= 377 && 377 <= interval.high;
            }
            qInfo("%d trials: %.1f%%", trials, 100 * covered / runs);
            QVERIFY(covered / runs >= 0.93);
        }
    }

    void theGateSparesIdenticalMachinesEvenWhenTight()
    {
        const auto trips = [](SimulatedSides& sides) { return !cellsShownBelow(sides.measureAll(), 0.99).empty(); };
        QVERIFY(shareOf(100, {.trialNoise = 0.03, .launchNoise = 0.03, .rows = 4, .tiers = 10}, trips) <= 0.05);
    }
};

TWINBENCH_SUITE(VerdictSimulationTest)

} // namespace twinbench::test

#include "verdict_simulation_test.moc"
