#include "models/views/sweep_charts.h"
#include "models/views/trace_charts.h"
#include "tests/support/test_main.h"
#include "tests/support/twin_sessions.h"

#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

class SweepCharts : public QObject {
    Q_OBJECT

private slots:
    void tiersAreTickedInPowersOfFourWhenRoomIsShort()
    {
        QCOMPARE(logTicks({.scale = AxisScale::Tier}, {900, 140'000}, 4),
                 std::vector<double>({1024, 4096, 16384, 65536}));
    }

    void modesAreSeparateCurvesAndUnprovenPointsHollow()
    {
        SessionBuilder builder(planOf({"a"}, {1024}), "m", false);
        for (const double ms : {100, 110, 120}) {
            TrialRecord blind = trialOf({"r1", 1024}, ms);
            blind.usage.cachedTokens.reset();
            builder.addTrial(blind);
            builder.addTrial(trialOf({"r1", 1024, Mode::Cached}, 5));
        }
        const ChartSpec chart = curveChart(builder.session(), {.singleTrials = true});
        QCOMPARE(chart.series.size(), 3);
        QCOMPARE(chart.series[0].points.at(0).y, 110);
        QVERIFY(chart.series[0].points[0].hollow);
        QVERIFY(chart.series[0].points[0].interval);
        QCOMPARE(chart.series[1].points.size(), 6);
        QVERIFY(chart.series[2].dash != chart.series[0].dash);
        QVERIFY(!chart.series[2].points.at(0).hollow);
    }

    void eachLaunchIsAPointOfItsOwn()
    {
        Plan plan = planOf({"a"}, {1024});
        plan.modes = {Mode::Uncached, Mode::ColdStart};
        SessionBuilder builder(plan);
        builder.addTrial(trialOf({"r1", 1024}, 100));
        for (const double ms : {900, 300, 400})
            builder.addTrial(trialOf({"r1", 1024, Mode::ColdStart}, ms));
        const ChartSpec chart = modeRatioChart(builder.session(), ModeRatioKind::ColdStartPenalty);
        QCOMPARE(chart.series.at(0).points.at(0).y, 4);
        QCOMPARE(chart.series.at(1).points.size(), 3);
        QCOMPARE(modeRatioSummary(builder.session(), ModeRatioKind::ColdStartPenalty).at(0, "Each launch").display(),
                 "9.00×  3.00×  4.00×");
    }

    void aStallSurvivesTheThinningOfALongTrial()
    {
        SessionBuilder builder(uncachedPlanOf({"a"}, {1024}));
        TrialRecord trial = trialOf({"r1", 1024}, 5000, 100, 4000);
        trial.events.gapsUs[2001] = 700'000;
        builder.addTrial(trial);
        const ChartSpec chart = roundChart(builder.cell({"r1", 1024}).rounds.at(0), nullptr, 0);
        QVERIFY2(chart.title.endsWith("p50 10.0 ms · p99 10.0 ms · 1 stall"), qPrintable(chart.title));
        QVERIFY(chart.series[0].points.size() <= 400);
        QCOMPARE(chart.series[1].points.at(0).x, 2002);
    }

    void theLiveChartIsARateOrATimeline()
    {
        const TokenEvents events = trialOf({}, 1000, 50, 51).events;
        Progress progress{.cell = CellKey{"r1", 1024}, .streams = {{{}, events}}};
        QCOMPARE(liveChart(progress, 0).series.at(0).points.back().y, 50);
        progress.streams << LiveStream();
        const ChartSpec timeline = liveChart(progress, 0);
        QCOMPARE(timeline.series[0].points.at(1).interval, Interval({0, 2}));
        QCOMPARE(timeline.series[1].points.at(0).interval, Interval({1, 2}));
    }
};

TWINBENCH_SUITE(SweepCharts)
#include "sweep_charts_test.moc"
