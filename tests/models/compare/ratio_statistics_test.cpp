#include "models/compare/headline.h"
#include "models/compare/verdicts.h"
#include "tests/support/test_main.h"
#include "tests/support/twin_sessions.h"

#include <QTest>

#include <algorithm>

using namespace twinbench;
using namespace twinbench::test;

class RatioStatisticsTest : public QObject {
    Q_OBJECT

    static std::vector<double> rates(SkewedNoise& noise, double truth, double size, int trials)
    {
        std::vector<double> samples;
        for (int trial = 0; trial < trials; ++trial)
            samples.push_back(truth / noise.next(size));
        return samples;
    }

    /// Each cell has the three metrics of a real one, with TTFT and prefill from the same times.
    static SessionComparison simulate(SkewedNoise& noise, int cells, double speed, double size, int trials)
    {
        SessionComparison comparison;
        for (int row = 0; row < 4; ++row)
            comparison.rows << ComparedRow{{"a", "b"}, {"model " + QString::number(row)}};
        const auto add = [&](int cell, Metric metric, const std::vector<double>& a, const std::vector<double>& b) {
            comparison.cells.push_back({{Mode::Uncached, metric},
                                        cell % 4,
                                        1024 << (cell / 4),
                                        1,
                                        Estimate{*median(a), {}, a},
                                        Estimate{*median(b), {}, b}});
        };
        for (int cell = 0; cell < cells; ++cell) {
            auto a = rates(noise, 377, size, trials);
            auto b = rates(noise, 377 * speed, size, trials);
            add(cell, Metric::Prefill, a, b);
            for (auto* side : {&a, &b})
                std::transform(side->begin(), side->end(), side->begin(), [](double rate) { return 1e6 / rate; });
            add(cell, Metric::Ttft, a, b);
            a = rates(noise, 30, size, trials);
            add(cell, Metric::Decode, a, rates(noise, 30 * speed, size, trials));
        }
        judgeRatios(comparison);
        return comparison;
    }

    static void addTrialCounts()
    {
        QTest::addColumn<int>("trials");
        for (const int trials : {3, 5, 10})
            QTest::addRow("%d trials", trials) << trials;
    }

    static void report(const char* what, double share) { qInfo("%s: %.1f%%", what, share * 100); }

private slots:
    void welchMatchesAWorkedExample()
    {
        // The logarithms are 1, 2, 3 and 3, 5, 7: the error is √(1/3 + 4/3), with 50/17 degrees of freedom.
        const auto ratio = welchRatio(logSample({std::exp(1), std::exp(2), std::exp(3)}),
                                      logSample({std::exp(3), std::exp(5), std::exp(7)}));
        QCOMPARE(ratio->mean, 3.0);
        QCOMPARE(ratio->standardError, std::sqrt(5.0 / 3));
        QCOMPARE(ratio->degreesOfFreedom, 50.0 / 17);
        QVERIFY(std::abs(ratio->pValue(ratio->interval().high) - 0.05) < 1e-9);
    }

    void oneTrialHasNoIntervalAndEqualTrialsHaveANarrowOne()
    {
        QVERIFY(!welchRatio(logSample({10}), logSample({10, 11})));
        const auto ratio = welchRatio(logSample({10, 10, 10}), logSample({5, 5, 5}));
        QVERIFY(ratio->interval().low > 0.4999);
        QVERIFY(ratio->interval().high < 0.5001);
        QVERIFY(welchRatio(logSample({10, 10}), logSample({10, 10}))->isWithin(0.03));
    }

    void discoveriesFollowTheStepUpRule()
    {
        // The second misses its own step, and is carried by the third.
        QCOMPARE(discoveryCutoff({0.9, 0.036, 0.001, 0.03}), 0.0375);
        QVERIFY(discoveryCutoff({0.02, 0.5, 0.6, 0.7}) < 0);
    }

    void cellsThatCancelDoNotPoolToSame()
    {
        QVERIFY(!pooledLogRatio({{0.2, 0.001, 4}, {-0.2, 0.001, 4}})->isWithin(0.03));
        QVERIFY(pooledLogRatio({{0.002, 0.008, 4}, {-0.002, 0.008, 4}})->isWithin(0.03));
    }

    void theTrialsAskedForAreJustEnough()
    {
        const LogSample a{0, 0.03 * 0.03, 3};
        const LogSample b{0.005, 0.03 * 0.03, 3};
        const int more = *trialsToResolve(a, b, 0.03, 0.05);
        const auto after = [&](int added) {
            return welchRatio({a.mean, a.variance, 3.0 + added}, {b.mean, b.variance, 3.0 + added})->isWithin(0.03);
        };
        QVERIFY(after(more));
        QVERIFY(!after(more - 1));
        QVERIFY(!trialsToResolve(a, {0.0295, b.variance, 3}, 0.03, 0.05));
    }

    void intervalsCoverTheTruth_data() { addTrialCounts(); }
    void intervalsCoverTheTruth()
    {
        QFETCH(int, trials);
        constexpr int runs = 10'000;
        SkewedNoise noise(trials);
        double cells = 0;
        double ratios = 0;
        for (int run = 0; run < runs; ++run) {
            const auto a = rates(noise, 377, 0.05, trials);
            const Interval cell = *estimate(a)->interval;
            const Interval ratio = welchRatio(logSample(a), logSample(rates(noise, 118, 0.05, trials)))->interval();
            cells += cell.low <= 377 && 377 <= cell.high;
            ratios += ratio.low <= 118.0 / 377 && 118.0 / 377 <= ratio.high;
        }
        report("cell coverage", cells / runs);
        report("ratio coverage", ratios / runs);
        QVERIFY(cells / runs >= 0.93);
        QVERIFY(ratios / runs >= 0.93);
        QVERIFY(ratios / runs < 0.99);
    }

    void identicalMachinesRarelyRaiseAnAlarm_data() { addTrialCounts(); }
    void identicalMachinesRarelyRaiseAnAlarm()
    {
        QFETCH(int, trials);
        constexpr int runs = 400;
        SkewedNoise noise(100 + trials);
        double alarms = 0;
        for (int run = 0; run < runs; ++run) {
            // So much noise that the margin hides no alarm.
            const SessionComparison comparison = simulate(noise, 40, 1, 0.1, trials);
            const auto differs = [](const JudgedRatio& ratio) { return ratio.differs(); };
            alarms += std::any_of(comparison.cells.begin(), comparison.cells.end(), differs) ||
                      std::any_of(comparison.pooled.begin(), comparison.pooled.end(), differs);
        }
        report("false alarms", alarms / runs);
        QVERIFY(alarms / runs <= 0.05);
    }

    void aTenPercentGapIsFoundAtThreeTrials()
    {
        SkewedNoise noise(7);
        double found = 0;
        double all = 0;
        for (int run = 0; run < 50; ++run) {
            for (const CellRatio& cell : simulate(noise, 40, 0.9, 0.01, 3).cells) {
                found += cell.verdict == RatioVerdict::Slower;
                ++all;
            }
        }
        report("found", found / all);
        QVERIFY(found / all >= 0.8);
    }

    void healthyTwinsAreTheSame_data() { addTrialCounts(); }
    void healthyTwinsAreTheSame()
    {
        QFETCH(int, trials);
        constexpr int runs = 100;
        SkewedNoise noise(200 + trials);
        for (const int cells : {4, 40}) {
            double same = 0;
            for (int run = 0; run < runs; ++run)
                same += overallVerdict(simulate(noise, cells, 1, 0.01, trials)) == RatioVerdict::Same;
            report(cells == 4 ? "same over 4 cells" : "same over 40 cells", same / runs);
            QVERIFY(same / runs >= 0.9);
        }
    }

    void theGateSparesIdenticalMachinesEvenWhenTight()
    {
        SkewedNoise noise(9);
        int tripped = 0;
        for (int run = 0; run < 100; ++run)
            tripped += !cellsShownBelow(simulate(noise, 40, 1, 0.03, 3), 0.99).empty();
        QVERIFY(tripped <= 5);
    }
};

TWINBENCH_SUITE(RatioStatisticsTest)
#include "ratio_statistics_test.moc"
