#include "models/views/trace_charts.h"
#include "tests/support/test_main.h"
#include "tests/support/twin_sessions.h"

#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

class TraceCharts : public QObject {
    Q_OBJECT

private slots:
    void tiersAreTickedInPowersOfFourWhenRoomIsShort()
    {
        QCOMPARE(logTicks({.scale = AxisScale::Tier}, {900, 140'000}, 4),
                 std::vector<double>({1024, 4096, 16384, 65536}));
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

TWINBENCH_SUITE(TraceCharts)
#include "trace_charts_test.moc"
