#include "models/compare/launch_history.h"
#include "models/compare/launch_ratio.h"
#include "tests/support/test_main.h"

#include <QTest>

#include <cmath>

using namespace twinbench;

class RatioStatisticsTest : public QObject {
    Q_OBJECT

    /// Alternating launches with these speeds, whose trials scatter by `trialSpread`.
    static LaunchSeries launchesAt(const std::vector<double>& speeds, double trialSpread = 0.005)
    {
        LaunchSeries series{.trials = {trialSpread * trialSpread, 8}, .trialError = trialSpread * trialSpread / 2};
        for (const double speed : speeds)
            series.logs[{1, static_cast<int>(series.logs.size()) + 1, true}] = std::log(speed);
        return series;
    }

    static LaunchEvidence paired(const std::vector<double>& a, const std::vector<double>& b)
    {
        LaunchEvidence evidence{.a = launchesAt(a), .b = launchesAt(b), .onOneMachine = true};
        pairLaps(evidence, {});
        return evidence;
    }

private slots:
    void welchMatchesAWorkedExample()
    {
        // Of 1, 2, 3 and 3, 5, 7: the error is √(1/3 + 4/3), with 50/17 degrees of freedom.
        const LogRatio ratio = welchRatio(3, {1.0 / 3, 2}, {4.0 / 3, 2});
        QCOMPARE(ratio.standardError, std::sqrt(5.0 / 3));
        QCOMPARE(ratio.degreesOfFreedom, 50.0 / 17);
        QVERIFY(std::abs(ratio.pValue(ratio.interval().high) - 0.05) < 1e-9);
    }

    void pairsMatchAWorkedExampleWhateverTheDrift()
    {
        // The differences are 0.1, 0.2, 0.3, 0.4 and 0.5, with a variance of 0.025.
        const std::vector<double> a{100, 80, 64, 51, 41};
        std::vector<double> b;
        for (const double speed : a)
            b.push_back(speed * std::exp(0.1 * static_cast<double>(b.size() + 1)));
        const LaunchRatio ratio = *launchRatio(paired(a, b));
        QCOMPARE(ratio.cautious.mean, 0.3);
        QCOMPARE(ratio.cautious.standardError, std::sqrt(0.025 / 5));
        QCOMPARE(ratio.cautious.degreesOfFreedom, 4.0);
        QCOMPARE(ratio.plain.standardError, ratio.cautious.standardError);
        QCOMPARE(ratio.basis, Basis::Launches);
    }

    void onlyLapsThatBothSidesTookInTurnArePaired()
    {
        LaunchEvidence evidence{.a = launchesAt({100, 101, 99}), .b = launchesAt({110, 111})};
        evidence.a.logs[{0, 1}] = evidence.b.logs[{0, 1}] = 0;
        pairLaps(evidence, {});
        QVERIFY(evidence.isPaired);
        QCOMPARE(launchRatio(evidence)->launches, 2);
        QVERIFY(std::abs(launchRatio(evidence)->cautious.mean - std::log(1.1)) < 0.001);
    }

    void oneLaunchNeedsSomeSignOfItsSteadiness()
    {
        LaunchEvidence evidence{.a = launchesAt({10}), .b = launchesAt({5})};
        QCOMPARE(launchRatio(evidence)->basis, Basis::Assumed);
        evidence.b.trials = {};
        QVERIFY(!launchRatio(evidence));
        evidence.a.history = evidence.b.history = {0.01, 5};
        QCOMPARE(launchRatio(evidence)->basis, Basis::History);
    }

    void aSecondLaunchDoesNotLoseAWedgedTwin()
    {
        LaunchEvidence evidence = paired({377, 370}, {118, 124});
        evidence.unfinishedPlanOf = 5;
        QVERIFY(launchRatio(evidence)->cautious.pValue() < 0.001);
    }

    void twoLaunchesThatAgreeByChanceProveNoSmallGap()
    {
        QVERIFY(launchRatio(paired({100, 100}, {109, 111}))->cautious.pValue() > firstLookRate);
    }

    void discoveriesFollowTheStepUpRule()
    {
        // The second misses its own step, and is carried by the third.
        QCOMPARE(discoveryCutoff({0.9, 0.018, 0.001, 0.015}), 0.01875);
        QVERIFY(discoveryCutoff({0.01, 0.5, 0.6, 0.7}) < 0);
    }

    void rowsThatCancelDoNotPoolToSame()
    {
        QVERIFY(!pooledLogRatio({{0.2, 0.001, 4}, {-0.2, 0.001, 4}})->isWithin(0.03));
        QVERIFY(pooledLogRatio({{0.002, 0.008, 4}, {-0.002, 0.008, 4}})->isWithin(0.03));
    }

    void aSmallerGapNeedsMoreLaunchesAndOneAtTheMarginCannotBeSettled()
    {
        const auto needed = [](double speed) {
            return launchesToResolve({.a = launchesAt({100}, 0.02), .b = launchesAt({speed}, 0.02)}, 0.03, 0.01);
        };
        QCOMPARE(needed(200), 4);
        QVERIFY(needed(106).value() > needed(112).value());
        QVERIFY(!needed(102.9));
    }

    void aBrokenDayIsNoPartOfTheUsualSpread()
    {
        const std::vector<double> usual{0, 0.01, -0.01, 0.02, -0.02};
        std::vector<double> withBroken = usual;
        withBroken.push_back(std::log(0.3));
        QCOMPARE(usualSpreadOf(withBroken).variance, usualSpreadOf(usual).variance);
        QCOMPARE(usualSpreadOf({0, 0.3, -0.3, 0.5, -0.45}).degreesOfFreedom, 4.0);
    }

    void aCellsIntervalCoversItsLaunchesAndHoldsItsMedian()
    {
        const std::vector<double> samples{100, 100.1, 110, 110.1, 90, 90.1};
        QVERIFY(estimate(samples)->interval->high < 111);
        QVERIFY(estimate(samples, {1, 1, 2, 2, 3, 3})->interval->high > 125);

        std::vector<double> twoLevels(14, 100);
        twoLevels.resize(24, 50);
        QCOMPARE(estimate(twoLevels)->interval->high, 100.0);
    }
};

TWINBENCH_SUITE(RatioStatisticsTest)
#include "ratio_statistics_test.moc"
