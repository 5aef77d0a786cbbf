#include "models/figures/figure_offers.h"
#include "models/figures/picture.h"
#include "models/views/session_tables.h"
#include "tests/support/imported.h"
#include "tests/support/quant_grid.h"
#include "tests/support/test_main.h"

#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

class FigureForms : public QObject {
    Q_OBJECT

    template <class Form>
    static Form drawn(const Session& session, const Figure& figure = {})
    {
        const auto picture = pictureOf(sourceRowsOf({{&session}}), figure);
        if (!picture)
            throw std::runtime_error(picture.error().message().toStdString());
        return std::get<Form>(*picture);
    }

    static QStringList labelsOf(const BarSpec& spec)
    {
        QStringList labels;
        for (const Bar& bar : spec.bars)
            labels << (bar.group.isEmpty() ? bar.label : bar.group + '/' + bar.label);
        return labels;
    }

    static SessionBuilder twoModels(const QList<int>& tiers = {1024, 4096, 131072})
    {
        return measuredQuantGrid(quantGridPlan(2, {"Q4_K_M", "F16", "Q8_0"}, tiers));
    }

private slots:
    void importedFiguresKeepTheirDigitsAndTheirDoubtInEveryTable()
    {
        const Session exact = importedSession("model,context,decode_tps\nQ,1K,9.8\n");
        QCOMPARE(cellsTable(exact).at(0, "decode_tps").display(), "9.8");
        QCOMPARE(cellsTable(exact).at(0, "decode_tps").number(), 9.8);
        const Session rough = importedSession("model,context,prefill_tps\nQ,1K,~345\nQ,8K,~333\n");
        QCOMPARE(cellsTable(rough).at(0, "prefill_tps").display(), "~345");
    }

    void aGridAcrossATagTakesARatio()
    {
        // The corner stands last, as after moving a column in a spreadsheet.
        const Session session = importedSession(
            "\"Qwen 27B, decode tok/s\"\nDFlash\tplain\tworkers \\ speculation\n80\t20\t1\n120\t40\t3\n",
            {.context = 1024});
        const Figure figure{.chart = ChartKind::Grid,
                            .slice = {.ratio = GridRatio::FirstOverLast},
                            .across = Across::Tag,
                            .tag = "speculation"};
        const Table table = std::get<FigureGrid>(*pictureOf(sourceRowsOf({{&session}}), figure)).table;
        QCOMPARE(table.at(0, "DFlash / plain").display(), "4.00×");
        QCOMPARE(table.at(1, "DFlash / plain").display(), "3.00×");
        QVERIFY2(table.title.startsWith("Qwen 27B"), qPrintable(table.title));
    }

    void eachModelHasAPanelAndEachQuantOneColour()
    {
        const auto chart = drawn<ChartSpec>(twoModels().session());
        QCOMPARE(chart.title, "Alpha and Beta on studio-a: decode speed by context");
        QCOMPARE(chart.panels, QStringList({"Alpha", "Beta"}));
        QCOMPARE(chart.seriesNames(), QStringList({"F16", "Q8_0", "Q4_K_M"}));
        for (size_t quant = 0; quant < 3; ++quant)
            QCOMPARE(chart.series.at(quant).colour, chart.series.at(quant + 3).colour);
        QVERIFY(chart.series[0].colour > chart.series[1].colour);
        QVERIFY(chart.series[1].colour > chart.series[2].colour);
        QVERIFY(!chart.caption.contains('\n'));
        QVERIFY(drawn<ChartSpec>(twoModels().session(), {.panels = Panels::None}).panels.isEmpty());
    }

    void timeAxesReadInSecondsAndMinutes()
    {
        const auto chart = drawn<ChartSpec>(twoModels().session(), {.slice = {{{Metric::Ttft}}}});
        QCOMPARE(axisText(chart.y, 500), "500 ms");
        QCOMPARE(axisText(chart.y, 30'000), "30 s");
        QCOMPARE(axisText(chart.y, 1'800'000), "30 min");
        QCOMPARE(axisText(chart.y, 140'000), "2 min 20 s");
    }

    void oneTierIsDrawnAsBarsGroupedByModel()
    {
        const auto bars = drawn<BarSpec>(twoModels({1024}).session());
        QCOMPARE(labelsOf(bars),
                 QStringList({"Alpha/F16", "Alpha/Q8_0", "Alpha/Q4_K_M", "Beta/F16", "Beta/Q8_0", "Beta/Q4_K_M"}));
        QCOMPARE(bars.bars[0].note, "20.0");
    }

    void aMarkOnEveryCellIsSaidOnceAndMarksNone()
    {
        SessionBuilder builder(uncachedPlanOf({"a"}, {1024, 2048}), "m", false);
        for (const int tier : {1024, 2048}) {
            TrialRecord blind = trialOf({"r1", tier}, tier);
            blind.usage.cachedTokens.reset();
            builder.addTrial(blind);
        }
        const auto chart = drawn<ChartSpec>(builder.session());
        QVERIFY(!chart.series.at(0).points.at(0).hollow);
        QCOMPARE(chart.caption.count(headingOf(FindingCode::CacheUnproven)), 1);
        const auto grid = drawn<FigureGrid>(builder.session(), {ChartKind::Grid});
        QCOMPARE(grid.table.at(0, "1K").display(), "100");
        QCOMPARE(grid.caption.count(headingOf(FindingCode::CacheUnproven)), 1);
    }

    void modesAreSeparateCurvesAndOnlyUnprovenPointsHollow()
    {
        SessionBuilder builder(planOf({"a"}, {1024, 2048}), "m", false);
        for (const double ms : {100, 110, 120}) {
            TrialRecord blind = trialOf({"r1", 1024}, ms);
            blind.usage.cachedTokens.reset();
            builder.addTrial(blind);
            builder.addTrial(trialOf({"r1", 1024, Mode::Cached}, 5));
        }
        const auto chart = drawn<ChartSpec>(builder.session(), {.slice = {{{Metric::Ttft}}}, .singleTrials = true});
        QCOMPARE(chart.seriesNames(), QStringList({"new prompt", "repeated prompt"}));
        QCOMPARE(chart.series[0].points.at(0).y, 110);
        QVERIFY(chart.series[0].points[0].hollow);
        QCOMPARE(chart.series[1].points.size(), 6U);
        QVERIFY(chart.series.at(2).dash != chart.series[0].dash);
        QVERIFY(!chart.series[2].points.at(0).hollow);
    }

    void theFooterCountsWhatIsNotDrawn()
    {
        SessionBuilder builder(uncachedPlanOf({"m"}, {1024, 2048}));
        builder.addTrial(trialOf({"r1", 1024}, 100));
        builder.add(SkipRecord{{"r1", 2048}, "too-slow"});
        QCOMPARE(drawn<BarSpec>(builder.session()).caption,
                 "One trial each. Not shown: 1 cell that failed or had to be skipped.");
    }

    void twinsDifferByHue()
    {
        const Plan plan = quantGridPlan(1, {"Q4_K_M"}, {1024, 4096});
        const SessionBuilder a = measuredQuantGrid(plan);
        const SessionBuilder b = measuredQuantGrid(plan, {}, "studio-b");
        const auto chart =
            std::get<ChartSpec>(*pictureOf(sourceRowsOf({{&a.session(), "studio-a"}, {&b.session(), "studio-b"}}), {}));
        QCOMPARE(chart.seriesNames(), QStringList({"studio-a", "studio-b"}));
        QVERIFY(chart.series[0].colour != chart.series[1].colour);
    }

    void tagsMakeGroupsAndColumnsInTheirNaturalOrder()
    {
        const Session session =
            importedSession("model,context,workers,draft,decode_tps\nM,1K,10,plain,30\nM,1K,10,fast,90\n"
                            "M,1K,1,plain,10\nM,1K,1,fast,40\nM,1K,2,plain,18\n");
        QCOMPARE(
            labelsOf(drawn<BarSpec>(session, {.across = Across::Tag, .tag = "workers"})),
            QStringList({"1 worker/plain", "1 worker/fast", "2 workers/plain", "10 workers/plain", "10 workers/fast"}));
        const auto grid =
            drawn<FigureGrid>(session, {.chart = ChartKind::Grid, .across = Across::Tag, .tag = "workers"});
        QCOMPARE(grid.table.at(1, "10 workers").display(), "90");
    }

    void anImportedFigureGainsNoDigits()
    {
        const Session session =
            importedSession("model,quant,context,decode_tps\nM,F16,1K,9.8\nM,F16,4K,9\nM,Q4,1K,31.25\n");
        const auto grid = drawn<FigureGrid>(session, {ChartKind::Grid});
        QCOMPARE(grid.table.at(0, "1K").display(), "9.8");
        QCOMPARE(grid.table.at(0, "4K").display(), "9");
        QCOMPARE(grid.caption, "Imported figures, not measured by Twinbench.");
    }

    void aRankingTakesFiftyMachinesAndNoMore()
    {
        QByteArray table = "machine,model,context,decode_tps\n";
        for (int machine = 1; machine <= 50; ++machine)
            table += QString("mac-%1,M,1K,%2\n").arg(machine).arg(10 + machine * 37 % 50).toUtf8();
        const auto bars = drawn<BarSpec>(importedSession(table), {ChartKind::Ranking});
        QCOMPARE(bars.bars.size(), 50U);
        QCOMPARE(bars.bars.front().label, "mac-27");
        QCOMPARE(bars.bars.back().label, "mac-50");
        const Session tooMany = importedSession(table + "mac-51,M,1K,5\n");
        QVERIFY(pictureOf(sourceRowsOf({{&tooMany}}), {ChartKind::Ranking}).error().cause.contains("up to 50"));
    }

    void theBestTradeOffsAreJoined()
    {
        const Session session = importedSession("model,context,decode_tps,ttft_ms\nquick,1K,10,100\nbeaten,1K,15,900\n"
                                                "middle,1K,20,500\nfast,1K,40,2000\n");
        const auto chart = drawn<ChartSpec>(session, {.x = Metric::Ttft});
        const auto joined = std::find_if(chart.series.begin(), chart.series.end(),
                                         [](const ChartSeries& series) { return series.kind == SeriesKind::Trace; });
        QVERIFY(joined != chart.series.end());
        QList<double> speeds;
        for (const ChartPoint& point : joined->points)
            speeds << point.y;
        std::sort(speeds.begin(), speeds.end());
        QCOMPARE(speeds, QList<double>({10, 20, 40}));
    }

    void aWaitIsSplitIntoPartsThatAddUp()
    {
        SessionBuilder builder(uncachedPlanOf({"a"}, {1024}));
        builder.addTrial(trialOf({"r1", 1024}, 2000, 64, 65));
        const Bar bar = drawn<BarSpec>(builder.session(), {ChartKind::Wait}).bars.at(0);
        QCOMPARE(bar.value, 3000);
        QCOMPARE(bar.parts.size(), 2U);
        QCOMPARE(bar.parts[0].value, 2000);
        QCOMPARE(bar.parts[1].value, 1000);
        QCOMPARE(builder.cell({"r1", 1024}).effectiveTps->median, 65.0 / 3);
    }

    void aColdStartIsSetAgainstTheWarmWait()
    {
        Plan plan = planOf({"a"}, {1024});
        plan.modes = {Mode::Uncached, Mode::ColdStart};
        SessionBuilder builder(plan);
        builder.addTrial(trialOf({"r1", 1024}, 100));
        for (const double ms : {900, 300, 400})
            builder.addTrial(trialOf({"r1", 1024, Mode::ColdStart}, ms));
        const Bar bar = drawn<BarSpec>(builder.session(), {ChartKind::ColdStartPenalty}).bars.at(0);
        QCOMPARE(bar.value, 4);
        QVERIFY2(bar.tip.contains("9.0×, 3.0×, 4.0×"), qPrintable(bar.tip));
    }

    void onlyFormsWithFiguresAreOffered()
    {
        const auto titles = [](const Session& session) {
            QStringList all;
            for (const FigureOffer& offer : figureOffers(sourceRowsOf({{&session}})))
                all << offer.title;
            return all;
        };
        QCOMPARE(titles(SessionBuilder(planOf({"a"}, {1024})).session()), QStringList());
        QCOMPARE(titles(importedSession("model,quant,context,decode_tps\nM,F16,1K,9.8\nM,Q4,4K,30\n")),
                 QStringList({"by context", "by quant"}));
        const Session session = twoModels().session();
        QVERIFY(pictureOf(sourceRowsOf({{&session}}), {.across = Across::Tag, .tag = "workers"})
                    .error()
                    .cause.contains("workers"));
    }
};

TWINBENCH_SUITE(FigureForms)
#include "figure_forms_test.moc"
