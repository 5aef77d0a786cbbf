#include "models/compare/comparison_figure.h"
#include "models/compare/comparison_tables.h"
#include "models/compare/headline.h"
#include "models/views/quant_order.h"
#include "tests/support/test_main.h"
#include "tests/support/twin_sessions.h"

#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

class ComparisonFigureTest : public QObject {
    Q_OBJECT

    static SideBySide twinsOf(const QStringList& models, const QList<int>& tiers = {1024, 4096})
    {
        const Plan plan = uncachedPlanOf(models, tiers);
        return setSideBySide({SharedSession(twinSession(plan, "north").session()),
                              SharedSession(twinSession(plan, "south", {.prefillTps = 118}).session())},
                             {});
    }

private slots:
    void eachModelHasAPanelAndEachMachineAHue()
    {
        const SideBySide twins = twinsOf({"alpha-Q4_K_M", "beta-Q4_K_M"});
        QCOMPARE(readableScope(twins), ComparedScope::AllModels);
        const auto chart = std::get<ChartSpec>(comparisonFigure(twins, {.metric = Metric::Ttft}));
        QCOMPARE(chart.panels, (QStringList{"alpha Q4_K_M", "beta Q4_K_M"}));
        QCOMPARE(chart.seriesNames(), (QStringList{"north", "south"}));
        for (const ChartSeries& series : chart.series)
            QCOMPARE(series.colour, series.name == "north" ? 0 : 1);
        QVERIFY(chart.y.isDuration);
        QVERIFY(!chart.caption.contains('\n'));
    }

    void thePointsAreTheFiguresThatTheRatiosRestOn()
    {
        Plan plan = uncachedPlanOf({"alpha-Q4_K_M"}, {1024, 4096});
        plan.launches = 5;
        const SideBySide twins =
            setSideBySide({SharedSession(twinSession(plan, "north", {.noise = 0.2}).session()),
                           SharedSession(twinSession(plan, "south", {.noise = 0.2, .seed = 2}).session())},
                          {});
        const auto chart = std::get<ChartSpec>(comparisonFigure(twins, {.metric = Metric::Decode}));
        const CellRatio& first = *twins.comparison()->ratiosOf(baselineMode, Metric::Decode).front();
        QCOMPARE(chart.series[0].points[0].y, first.a->median);
        QCOMPARE(chart.series[1].points[0].y, first.b->median);
    }

    void manyQuantsGetAPanelForEachMachineAndTheirRamp()
    {
        const SideBySide twins = twinsOf({"alpha-Q4_K_M", "beta-Q2_K", "beta-Q4_K_M", "beta-Q8_0"});
        QCOMPARE(readableScope(twins), ComparedScope::OneModel);
        const auto chart = std::get<ChartSpec>(comparisonFigure(twins, {.scope = ComparedScope::OneModel, .row = 2}));
        QCOMPARE(chart.title, "beta on north and south: decode speed by context");
        QCOMPARE(chart.panels, (QStringList{"north", "south"}));
        QCOMPARE(chart.seriesNames(), (QStringList{"Q2_K", "Q4_K_M", "Q8_0"}));
        QVERIFY(chart.panelsShareY);
        for (const ChartSeries& series : chart.series)
            QCOMPARE(series.colour, chartColour::shade(*quantStep(series.name)));
    }

    void oneTierIsDrawnAsBars()
    {
        const auto bars =
            std::get<BarSpec>(comparisonFigure(twinsOf({"alpha-Q4_K_M"}, {4096}), {.metric = Metric::Prefill}));
        QCOMPARE(bars.bars.size(), 2U);
        QCOMPARE(bars.bars[1].label, "south");
        QVERIFY(std::abs(bars.bars[1].value / 118 - 1) < 0.05);
        QVERIFY(bars.subtitle.startsWith("4K context"));
    }

    void differencesAreSpelledWithoutCodes()
    {
        const SessionComparison comparison{.differences = {{"findings", "none", "machine-busy"}, {"window", "1", "2"}}};
        QCOMPARE(differencesSentence(comparison), "What differs: context window (2 against 1).");
        QCOMPARE(differencesTable(comparison).rows[0][2].display(), headingOf(FindingCode::MachineBusy));
    }

    void aSpeedThatIsTheSameOnlyOnAverageSaysSo()
    {
        SessionComparison comparison = *twinsOf({"alpha-Q4_K_M"}).comparison();
        QVERIFY(!headlineOf(comparison).contains("only on average"));
        for (CellRatio& cell : comparison.cells) {
            if (cell.metric == Metric::Decode)
                cell.verdict = RatioVerdict::Unresolved;
        }
        QVERIFY2(headlineOf(comparison).contains("Decode is the same only on average: taken one by one, 2 of its 2"),
                 qPrintable(headlineOf(comparison)));
    }
};

TWINBENCH_SUITE(ComparisonFigureTest)
#include "comparison_figure_test.moc"
