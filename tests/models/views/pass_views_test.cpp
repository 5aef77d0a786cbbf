#include "models/compare/comparison_tables.h"
#include "models/plan/plan_check.h"
#include "models/predict/predictor.h"
#include "models/schedule/forecast.h"
#include "models/schedule/pass_cost.h"
#include "models/schedule/run_cost.h"
#include "models/views/session_tables.h"
#include "tests/models/schedule/played_pass.h"
#include "tests/support/imported.h"
#include "tests/support/test_main.h"

namespace twinbench::test::passes {

class PassViewsTest : public QObject {
    Q_OBJECT

private slots:
    void predictionsFollowTheCurveOverItsCliff()
    {
        PlayedPass run(planIn({Mode::OnePass}, {k, 32 * k}));
        run.tokenMs = [smooth = run.tokenMs](int depth) { return smooth(depth) * (depth > 20 * k ? 2 : 1); };
        run.play();
        for (const int tier : {10'000, 64 * k}) {
            const Prediction predicted = Predictor(run.builder.session()).at(run.row(), tier);
            VERIFY_WITHIN(predicted.ttftMs->median, run.trueTtftMs(tier), 0.02);
            VERIFY_WITHIN(predicted.decodeTps->median, 1000 / run.decodeMs(tier), 0.02);
        }
    }

    void theAnswerReachesAsFarAsThePass()
    {
        PlayedPass run(planIn({Mode::OnePass}, {k, 32 * k}));
        run.hasTimer = true;
        run.play(9);
        QVERIFY2(answersIn(run).startsWith("In one pass, decode falls from 30.6 tok/s at 1K to 26.7 tok/s at 8K."),
                 qPrintable(answersIn(run)));
    }

    void feedsPredictionsAndItsOwnForecast()
    {
        PlayedPass run(PlayedPass::planTo(32 * k));
        run.hasTimer = true;
        run.overheadMs = 20;
        run.play(20);
        const double forecastS = secondsLeftIn(run.builder.session()).value();
        const double beforeMs = run.busyMs;
        run.play();
        VERIFY_WITHIN(forecastS, (run.busyMs - beforeMs) / 1000, 0.25);
        VERIFY_WITHIN(Predictor(run.builder.session()).at(run.row(), top).ttftMs->median, run.trueTtftMs(top), 0.03);
    }

    void isOfferedInPlaceOfALongSweep()
    {
        PlayedPass earlier(PlayedPass::planTo(32 * k));
        earlier.play();
        const QList<SharedSession> known{SharedSession(earlier.builder.session())};
        const auto offerFor = [&](const Plan& plan) {
            return secondsAsOnePass(plan, costOfRun(plan, {}, known).seconds, {}, known);
        };
        Plan grid = PlayedPass::planTo(top, 3);
        grid.modes = {Mode::Uncached, Mode::Cached};
        VERIFY_WITHIN(offerFor(grid).value(), 1.15 * earlier.trueTtftMs(top) / 1000, 0.1);
        QVERIFY(checkPlan(*asOnePass(grid)));
        grid.concurrency = {1, 2};
        QVERIFY(!offerFor(grid));
        QVERIFY(!offerFor(planIn({Mode::Uncached}, {k, 16 * k}, 3)));
        QVERIFY(!offerFor(planIn({Mode::Uncached}, {2 * top}, 1)));
        grid.modes = {Mode::OnePass};
        QCOMPARE(checkPlan(grid).error().cause, "one-pass measures one stream at a time.");
    }

    void compareSaysWhatAPassIsBesideOrdinaryTrials()
    {
        PlayedPass climbed(PlayedPass::planTo(16 * k));
        climbed.play();
        PlayedPass ordinary(planIn({Mode::Uncached}, {16 * k}));
        ordinary.play();
        const SessionComparison comparison =
            compareSides({&ordinary.builder.session(), "a"}, {&climbed.builder.session(), "b"});
        const CellRatio& line = comparison.cells.front();
        QVERIFY(line.b);
        QVERIFY(!line.ratio);
        QVERIFY2(line.reasons.join(' ').contains("without a verdict. Against an ordinary trial at 1K"),
                 qPrintable(line.reasons.join(' ')));
        QCOMPARE(passBesideTrialsTable(comparison).rows.size(), 3U);
        const SourceRows both = sourceRowsOf({{&ordinary.builder.session(), "a"}, {&climbed.builder.session(), "b"}});
        QCOMPARE(std::get<FigureGrid>(*pictureOf(both, {.chart = ChartKind::Grid})).table.rows.size(), 2U);
        QCOMPARE(std::get<BarSpec>(*pictureOf(both, {.chart = ChartKind::Ranking})).bars.size(), 2U);
        const ChartSpec chart =
            chartOf({{&ordinary.builder.session(), "a"}, {&climbed.builder.session(), "b"}}, Metric::Decode);
        QCOMPARE(chart.series.size(), 2U);
        QVERIFY(chart.series[1].name.endsWith("one pass"));
        QVERIFY(chart.caption.contains("Against an ordinary trial"));
    }

    void importedCurvesLieOnTheSameChart()
    {
        PlayedPass run(PlayedPass::planTo(16 * k));
        run.play();
        const Session imported = importedSession(bytesOfFile(TWINBENCH_FIXTURES "/import/ds4-bench.csv"));
        for (const Metric metric : {Metric::Ttft, Metric::MarginalPrefill, Metric::Decode}) {
            const ChartSpec chart = chartOf({{&run.builder.session(), "own"}, {&imported, "theirs"}}, metric);
            QCOMPARE(chart.series.size(), 2U);
            QCOMPARE(chart.series[0].points.size() + chart.series[1].points.size(),
                     metric == Metric::Decode
                         ? 3U + std::ranges::count_if(run.row().curve.points,
                                                      [](auto& point) { return point.cell.decodeTps.has_value(); })
                         : 3U + run.row().curve.points.size());
        }
        QCOMPARE(curveTable(imported).rows.size(), 3U);
    }

    void chosenTiersKeepTheChecksAndOnlyTheirOwnCliffs()
    {
        PlayedPass run(PlayedPass::planTo(top));
        run.tokenMs = [smooth = run.tokenMs](int depth) { return smooth(depth) * (depth > 80 * k ? 2 : 1); };
        run.play();
        const auto answersAt = [&](const QList<int>& tiers) {
            return answersOf(run.builder.session(), {}, {.tiers = tiers}).value(0).sentences.join(' ');
        };
        const QString shallow = answersAt({2 * k, 16 * k});
        QVERIFY2(shallow.contains("Against an ordinary trial at 8K"), qPrintable(shallow));
        QVERIFY2(shallow.contains("Measured again"), qPrintable(shallow));
        QVERIFY2(!shallow.contains("drops"), qPrintable(shallow));
        QVERIFY2(!shallow.contains("128K"), qPrintable(shallow));
        QVERIFY(answersAt({64 * k, top}).contains("drops by"));
    }

    void aSlowStepIsMarkedInTheCurveTableAndLeftOutOfPredictions()
    {
        PlayedPass run(PlayedPass::planTo(top));
        run.then = [](TrialRecord& trial) {
            if (trial.role == Role::Step && trial.cell.context == 12 * k)
                trial.events.gapsUs.front() += 20'000'000;
        };
        run.play();
        const Table table = curveTable(run.builder.session());
        QCOMPARE(table.at(3, "depth"), Value(12 * k));
        QCOMPARE(table.at(3, "findings"), Value("slow-step"));
        QCOMPARE(table.at(2, "findings"), Value(""));
        const Prediction predicted = Predictor(run.builder.session()).at(run.row(), 14 * k);
        VERIFY_WITHIN(predicted.ttftMs->median, run.trueTtftMs(14 * k), 0.1);
    }

    void rowsThatPartOnlyAtALongContextAreTheOnesContrasted()
    {
        PlayedPass run(PlayedPass::planTo(top, 3, {"a-F16", "a-Q6_K", "a-Q4_K_M"}));
        run.tokenMs = [&](int depth) {
            const QString row = run.sent.last().cell.row;
            return (row == "r1"   ? 3
                    : row == "r2" ? 3.01
                                  : 2.99) +
                   depth / (row == "r1" ? 9'000.0 : 19'000.0) * (depth > 4 * k);
        };
        run.noise = 0.001;
        run.play();
        const QString first =
            answersOf(run.builder.session(), {}, {Metric::Ttft, Mode::OnePass}).at(0).sentences.first();
        QVERIFY2(first.contains("as fast as F16 at 128K"), qPrintable(first));
    }
};

TWINBENCH_SUITE(PassViewsTest)

} // namespace twinbench::test::passes

#include "pass_views_test.moc"
