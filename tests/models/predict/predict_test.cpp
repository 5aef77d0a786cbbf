#include "models/display/table_formats.h"
#include "models/editor/remeasure_edits.h"
#include "models/figures/picture.h"
#include "models/predict/memory_need.h"
#include "models/schedule/forecast.h"
#include "models/schedule/obstacles.h"
#include "models/schedule/run_cost.h"
#include "models/views/explanation.h"
#include "models/views/prediction_table.h"
#include "models/views/session_tables.h"
#include "tests/support/imported.h"
#include "tests/support/session_builder.h"
#include "tests/support/test_main.h"

#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

class PredictTest : public QObject {
    Q_OBJECT

    static constexpr int k = 1024;

    /// The decode rate of a simulated machine that follows the fitted formula exactly. Rows r1, r2 and r3 are Q4, Q8
    /// and F16.
    static double trueDecode(const QString& row, int context)
    {
        const double bits = row == "r1" ? 4.5 : row == "r2" ? 8.5 : 16;
        return 1000 / (5 + 5 * bits + 0.6 * context / k);
    }

    static double trueTtftMs(int context) { return context * (3 + 0.03 * context / k); }

    static Plan quantPlan(const QList<int>& tiers = {k, 4 * k, 8 * k, 16 * k, 128 * k})
    {
        Plan plan = planOf({"Tiny-Q4_0", "Tiny-Q8_0", "Tiny-F16"}, tiers);
        plan.modes = {Mode::Uncached};
        return plan;
    }

    static void measure(SessionBuilder& builder, const QString& row,
                        const QList<int>& tiers = {k, 4 * k, 8 * k, 16 * k}, double slowdown = 1)
    {
        for (const int tier : tiers)
            builder.addTrial(trialOf({row, tier}, trueTtftMs(tier) * slowdown, trueDecode(row, tier) / slowdown));
    }

    static Prediction predicted(const Session& session, const QString& row, int context)
    {
        return Predictor(session).at(session.result(row), context);
    }

    static bool isNear(const std::optional<Estimate>& figure, double truth, double share = 0.005)
    {
        return figure && std::abs(figure->median / truth - 1) < share && figure->interval->low < truth &&
               figure->interval->high > truth;
    }

    static QStringList offCurve(const Session& session)
    {
        QStringList cells;
        for (const RowSpec& row : session.rows()) {
            for (const CellResult& cell : session.result(row.key).cells) {
                if (hasCode(cell.findings, FindingCode::OffCurve))
                    cells << row.key + '@' + QString::number(cell.key.context / k);
            }
        }
        return cells;
    }

    static ServerRecord shapedServer()
    {
        return {.row = "r1",
                .dialect = "llama-server",
                .label = {"Tiny", "Q4_0"},
                .weightsBytes = 18'000'000'000,
                .shape = {.parameters = 32'000'000'000,
                          .activeParameters = 16'000'000'000,
                          .kvBytesPerToken = 262'144,
                          .attentionOps = 1'000'000}};
    }

private slots:
    void tooFewPointsGiveNoPrediction()
    {
        SessionBuilder builder(quantPlan());
        measure(builder, "r1", {k, 16 * k});
        QVERIFY(predicted(builder.session(), "r1", 128 * k).isEmpty());
        QCOMPARE(predictionTable(builder.session(), {128 * k}).at(0, "decode_tps"), Value());
        measure(builder, "r1", {4 * k});
        QVERIFY(isNear(predicted(builder.session(), "r1", 128 * k).decodeTps, trueDecode("r1", 128 * k)));
        QVERIFY(isNear(predicted(builder.session(), "r1", 128 * k).ttftMs, trueTtftMs(128 * k)));
        QVERIFY(predicted(builder.session(), "r2", k).isEmpty());
    }

    void farOrVaguePredictionsSaySoOrAreWithheld()
    {
        SessionBuilder builder(quantPlan());
        measure(builder, "r1");
        QVERIFY(predicted(builder.session(), "r1", 128 * k).caveats().isEmpty());
        QVERIFY(predicted(builder.session(), "r1", 2048 * k).caveats().join(' ').contains("128× the longest"));
        QVERIFY(predicted(importedSession("model,context,tps\na,1K,20\na,2K,25\na,4K,31\n"), "r1", 128 * k).isEmpty());
    }

    void quantsShareTheFitAndSetupsDoNot()
    {
        Plan plan = quantPlan();
        plan.rows << RowSpec{"r4", "local", "Tiny-Q8_0", {}, {}, {"other"}};
        SessionBuilder builder(plan);
        measure(builder, "r1");
        measure(builder, "r2", {k});
        measure(builder, "r4", {k});
        QVERIFY(isNear(predicted(builder.session(), "r2", 128 * k).decodeTps, trueDecode("r2", 128 * k)));
        const Prediction unmeasured = predicted(builder.session(), "r3", 32 * k);
        QVERIFY(unmeasured.fromOtherQuants);
        QVERIFY(isNear(unmeasured.decodeTps, trueDecode("r3", 32 * k)));
        QVERIFY(predicted(builder.session(), "r4", 32 * k).isEmpty());
    }

    void prefillIsLinearPlusQuadratic()
    {
        const Session session = importedSession("model,context,prefill_tps\nQwen,1K,345\nQwen,8K,333\nQwen,32K,271\n");
        QVERIFY(isNear(predicted(session, "r1", 128 * k).prefillTps, 154, 0.1));
    }

    void slidingLayersStopGrowingAtTheirWindow()
    {
        const auto rate = [](int context) {
            return 1000 / (10 + 0.1 * context / k + 0.5 * std::min(context, 4 * k) / k);
        };
        QByteArray table = "model,context,decode_tps\n";
        for (const int context : {k, 2 * k, 4 * k, 8 * k})
            table += "a," + QByteArray::number(context) + ',' + QByteArray::number(rate(context)) + '\n';
        const ModelShape shape{.kvBytesPerToken = 100, .slidingKvBytesPerToken = 500, .slidingWindow = 4 * k};
        QVERIFY(isNear(predicted(importedSession(table, {.shape = shape}), "r1", 128 * k).decodeTps, rate(128 * k)));
        QVERIFY(!isNear(predicted(importedSession(table), "r1", 128 * k).decodeTps, rate(128 * k), 0.2));
    }

    void aRunAfterAKillIsCaughtAndDoesNotBendTheFit_data()
    {
        QTest::addColumn<QList<int>>("slowTiers");
        QTest::addColumn<double>("slowdown");
        QTest::addColumn<bool>("withOtherQuants");
        QTest::newRow("first tier") << QList{k} << 10.0 << false;
        QTest::newRow("middle tier") << QList{4 * k} << 10.0 << false;
        QTest::newRow("last tier") << QList{16 * k} << 10.0 << false;
        QTest::newRow("too fast") << QList{8 * k} << 0.1 << true;
        QTest::newRow("most of a row") << QList{4 * k, 8 * k, 16 * k} << 10.0 << true;
        QTest::newRow("a whole row") << QList{k, 4 * k, 8 * k, 16 * k} << 10.0 << true;
    }

    void aRunAfterAKillIsCaughtAndDoesNotBendTheFit()
    {
        QFETCH(QList<int>, slowTiers);
        QFETCH(double, slowdown);
        QFETCH(bool, withOtherQuants);
        SessionBuilder builder(quantPlan());
        QStringList expected;
        for (const int tier : {k, 4 * k, 8 * k, 16 * k}) {
            measure(builder, "r1", {tier}, slowTiers.contains(tier) ? slowdown : 1);
            if (slowTiers.contains(tier))
                expected << "r1@" + QString::number(tier / k);
        }
        for (const QString& row : withOtherQuants ? QStringList{"r2", "r3"} : QStringList())
            measure(builder, row);
        QCOMPARE(offCurve(builder.session()), expected);
        QVERIFY(isNear(predicted(builder.session(), "r1", 128 * k).decodeTps, trueDecode("r1", 128 * k)));
        QVERIFY(isNear(predicted(builder.session(), "r1", 128 * k).ttftMs, trueTtftMs(128 * k)));
    }

    void noiseAndFixedCostsAreNotOffCurve()
    {
        SessionBuilder builder(quantPlan({16, 128, k, 4 * k, 16 * k}));
        double noise = 1.25;
        for (const int tier : builder.session().plan().contexts) {
            builder.addTrial(trialOf({"r1", tier}, 900 + trueTtftMs(tier), trueDecode("r1", tier) * noise));
            noise = 1 / noise;
        }
        QCOMPARE(offCurve(builder.session()), QStringList());
    }

    void anotherQuantCanExposeARowAndRemeasuringClearsIt()
    {
        SessionBuilder builder(quantPlan());
        measure(builder, "r1", {k, 4 * k}, 10);
        const qint64 revision = builder.session().rowRevision("r1");
        measure(builder, "r2");
        QVERIFY(builder.session().rowRevision("r1") > revision);
        const Remeasurement redo =
            remeasure(builder.session().plan(), builder.session(), {{"r1", k}, {"r1", 4 * k}}, "Slow.");
        QCOMPARE(redo.exclusions.size(), 2U);
        QCOMPARE(redo.plan.trialsOf(redo.plan.rows[0], 4 * k), 6);
        for (const auto& entry : redo.exclusions)
            builder.add(entry.second.first());
        measure(builder, "r1", {k, 4 * k});
        QCOMPARE(offCurve(builder.session()), QStringList());
    }

    void predictionsAreMarkedAndNeverExportedAsMeasured()
    {
        SessionBuilder builder(quantPlan());
        measure(builder, "r1");
        QCOMPARE(cellsTable(builder.session()).rows.size(), 4U);
        const Import again = importResults(toCsv(predictionTable(builder.session(), {128 * k})), {});
        QVERIFY(again.problem->cause.contains("predicted, not measured"));
        const auto chart = std::get<ChartSpec>(
            *pictureOf(sourceRowsOf({{&builder.session()}}), {.predictedTiers = builder.session().plan().contexts}));
        QCOMPARE(chart.series[0].points.size(), 4U);
        const ChartSeries& dashed = chart.series.at(1);
        QVERIFY(dashed.dash == Dash::Dashed);
        QVERIFY(chart.caption.contains("Dashed lines are predicted"));
        QCOMPARE(dashed.points.front().x, 16.0 * k);
        QVERIFY(dashed.points.back().interval);
        QVERIFY(dashed.points.back().tip.contains("~9.59"));
    }

    void theFilterUsesFiguresThenRanges()
    {
        SessionBuilder builder(quantPlan());
        measure(builder, "r1");
        measure(builder, "r2");
        const Session& session = builder.session();
        QCOMPARE(filterRows(session, {32 * k, 20, 200}).hidden, (QSet<QString>{"r2", "r3"}));
        QCOMPARE(filterRows(session, {32 * k, 20, 200}).summary, "1 of 3 keep 20 tok/s and 200 s at 32K");
        QCOMPARE(filterRows(session, {32 * k, 20, 30}).hidden.size(), 3);
        QVERIFY(filterRows(session, {32 * k, trueDecode("r1", 32 * k)}).summary.endsWith("1 borderline"));
        QCOMPARE(fulfilmentOf({16 * k, 26.9}, session.result("r1"), {}), Fulfilment::Meets);
        QCOMPARE(fulfilmentOf({32 * k, 1}, session.result("r1"), {}), Fulfilment::Unknown);
    }

    void theCostComesFromEarlierSessionsAndListsSlowCells()
    {
        SessionBuilder earlier(quantPlan());
        measure(earlier, "r2");
        Plan plan = planOf({"Tiny-Q8_0", "Other-Q8_0"}, {k, 128 * k});
        const RunCost cost = costOfRun(plan, {}, {SharedSession(earlier.session())});
        const double slow = 3 * (trueTtftMs(128 * k) / 1000 + 2 * 65 / trueDecode("r2", 128 * k));
        QCOMPARE(cost.costly.size(), 1);
        QVERIFY(std::abs(cost.costly[0].seconds / slow - 1) < 0.01);
        QVERIFY(cost.summary().endsWith("2 cells without a prediction"));
        plan.maxTtftS = 600;
        QVERIFY(costOfRun(plan, {}, {SharedSession(earlier.session())}).seconds < 60);
        QVERIFY(costOfRun(plan, {}, {}).summary().isEmpty());
    }

    void tooSlowNeedsALimitAndCanBeOverruled()
    {
        Plan plan = quantPlan();
        SessionBuilder builder(plan);
        measure(builder, "r1");
        measure(builder, "r2", {k});
        const CellKey cell{"r2", 128 * k};
        QVERIFY(!forecastObstacle(builder.session(), cell));
        // Scaling r2's only tier linearly would predict a TTFT under this limit. Only the curve from r1 shows that it
        // is over.
        plan.maxTtftS = 600;
        builder.add(PlanRecord{plan});
        QCOMPARE(forecastObstacle(builder.session(), cell)->code, FindingCode::TooSlow);
        builder.add(SkipRecord{cell, "too-slow"});
        QVERIFY(canRunAnyway(plan, builder.cell(cell)));
        builder.add(PlanRecord{withRunAnyway(plan, cell)});
        QVERIFY(!forecastObstacle(builder.session(), cell));
    }

    void timeLeftFollowsTheFit()
    {
        Plan plan = quantPlan();
        plan.trials = 1;
        plan.rows.removeLast();
        SessionBuilder builder(plan);
        measure(builder, "r1");
        measure(builder, "r2");
        const double truth =
            2 * trueTtftMs(128 * k) / 1000 + 65 / trueDecode("r1", 128 * k) + 65 / trueDecode("r2", 128 * k);
        QVERIFY(std::abs(*workLeftIn(builder.session()).secondsLeft / truth - 1) < 0.01);
    }

    void tooBigIsWeightsPlusCacheAgainstUsableMemory()
    {
        const Plan plan = quantPlan({k, 64 * k, 256 * k});
        SessionBuilder builder(plan);
        builder.add(shapedServer());
        QVERIFY(!forecastObstacle(builder.session(), {"r1", 128 * k}));
        QVERIFY(forecastObstacle(builder.session(), {"r1", 128 * k, Mode::Uncached, 2}));
        QCOMPARE(forecastObstacle(builder.session(), {"r1", 256 * k})->detail,
                 "18.0 GB of weights and 68.7 GB of KV cache exceed the 57.6 GB of usable memory.");
        MemoryBudget budget = budgetOf(shapedServer(), builder.session().machine());
        QCOMPARE(withFittingTiers(plan, plan.rows[0], budget).contexts->last(), 64 * k);
        budget.arguments = {"-ctk", "q8_0", "--cache-type-v=q8_0"};
        QCOMPARE(withFittingTiers(plan, plan.rows[0], budget).contexts->last(), 256 * k);
    }

    void theResultIsExplained()
    {
        SessionBuilder builder(quantPlan());
        builder.add(shapedServer());
        builder.add(
            ProbeRecord{.series = {{.microbenchmark = Microbenchmark::GpuBandwidth, .onGpu = true, .values = {700}},
                                   {.microbenchmark = Microbenchmark::GpuMatmul, .onGpu = true, .values = {25'000}}}});
        for (const char* row : {"r1", "r2", "r3"})
            measure(builder, row, {k, 4 * k, 16 * k, 64 * k});
        const Session& session = builder.session();
        const Predictor predictor(session);
        QCOMPARE(explainCell(session, predictor, session.result("r1"), 16 * k),
                 (QStringList{"Each decoded token reads about 13.3 GB, 32% of it KV cache. That is 358 GB/s; the "
                              "hardware check reached 700 GB/s on the GPU.",
                              "Prefill computes at 11.5 TFLOP/s, 20% of it attention; the hardware check reached 25.0 "
                              "TFLOP/s on the GPU.",
                              "Its files take 4.50 bits for each parameter of the language model."}));
        // The ratio of Q8's time per token to Q4's, (47.5 + 0.6 c) ÷ (27.5 + 0.6 c), falls to 1.1 at a context of c =
        // 287.5K.
        const QString quants = explainQuant(predictor, session.result("r1"), 128 * k);
        QVERIFY2(quants.startsWith("Q4_0 decodes 3.0× as fast as F16 at 1K and ~1.6× at 128K. By the fit, its lead "
                                   "over Q8_0 falls under 10% at ~29"),
                 qPrintable(quants));
    }

    void sparseAttentionIsNotSaidToReadItsWholeCache()
    {
        SessionBuilder builder(planOf({"m-Q4_0"}, {k, 4 * k, 16 * k}));
        ServerRecord server = shapedServer();
        server.shape.attentionOps.reset();
        builder.add(server);
        measure(builder, "r1", {k, 4 * k, 16 * k});
        const Session& session = builder.session();
        const QString words = explainCell(session, Predictor(session), session.result("r1"), 16 * k).join(' ');
        QVERIFY2(words.startsWith("By the fit"), qPrintable(words));
        QVERIFY2(!words.contains("TFLOP"), qPrintable(words));
    }

    void aSlowerQuantIsNotSaidToGain()
    {
        SessionBuilder builder(quantPlan());
        builder.addTrial(trialOf({"r1", k}, 100, 44));
        builder.addTrial(trialOf({"r2", k}, 100, 100));
        builder.addTrial(trialOf({"r3", k}, 100, 20));
        QCOMPARE(explainQuant(Predictor(builder.session()), builder.session().result("r1"), k),
                 "Q4_0 decodes 2.2× as fast as F16 at 1K. Though smaller, it is 56% slower than Q8_0 at 1K.");
    }

    void aLeadIsStatedOnlyAsFarAsItWasMeasured()
    {
        SessionBuilder builder(quantPlan());
        for (const char* row : {"r1", "r2", "r3"})
            measure(builder, row);
        QCOMPARE(explainQuant(Predictor(builder.session()), builder.session().result("r1"), 16 * k).section(". ", 1),
                 "It is still 1.5× as fast as Q8_0 at 16K, the longest context that both were measured at.");
    }
};

TWINBENCH_SUITE(PredictTest)
#include "predict_test.moc"
