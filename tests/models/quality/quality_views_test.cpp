#include "models/anonymize/anonymizer.h"
#include "models/compare/contract.h"
#include "models/compare/quality_comparison.h"
#include "models/figures/picture.h"
#include "models/plan/plan_json.h"
#include "models/records/record_json.h"
#include "models/views/answers.h"
#include "models/views/quality_tables.h"
#include "models/views/reference_rows.h"
#include "tests/support/scored_sessions.h"
#include "tests/support/test_main.h"

#include <QTest>

namespace twinbench::test {

class QualityViewsTest : public QObject {
    Q_OBJECT

    /// F16 does not fit at 64K. Q8_0 and Q6_K keep 95%, Q5_0 may, and Q2_K does not.
    static SessionBuilder fiveQuants()
    {
        SessionBuilder builder(quantPlanOf({"F16", "Q8_0", "Q6_K", "Q5_0", "Q2_K"}, {1024, 65536}));
        int row = 0;
        for (const Scores& scores : {Scores{0, 0.0001}, {1, 0.002}, {2, 0.008}, {5, 0.03}, {30, 0.4}}) {
            const QString key = 'r' + QString::number(++row);
            addScores(builder, key, scores);
            addSpeed(builder, key, 1024, 20.0 * row);
            if (row > 1)
                addSpeed(builder, key, 65536, 10.0 * row);
        }
        builder.add(SkipRecord{{"r1", 65536}, "too-big", "It needs more memory."});
        return builder;
    }

    static QStringList answersIn(const SessionBuilder& builder)
    {
        return answersOf(builder.session()).value(0).sentences;
    }

    template <class Spec>
    static Spec drawn(const SessionBuilder& builder, const Figure& figure)
    {
        const auto picture = pictureOf(sourceRowsOf({{&builder.session()}}), figure);
        if (!picture)
            throw std::runtime_error(picture.error().message().toStdString());
        return std::get<Spec>(*picture);
    }

    static QString referencesOf(const Plan& plan)
    {
        const auto references = chooseReferences(plan, Session());
        QStringList keys;
        for (const RowSpec& row : references ? plan.rows : QList<RowSpec>())
            keys << references->value(row.key);
        return references ? keys.join(' ') : references.error().cause;
    }

private slots:
    void theAnswerIsTheFastestThatKeepsAgreementAndFits()
    {
        QCOMPARE(
            answersIn(fiveQuants()).mid(0, 6),
            (QStringList{
                "Q6_K is the fastest that keeps 95% agreement with F16 and fits at 64K: it picks the same "
                "token 98.0% (96.7 to 98.8%) of the time, at 30.0 tok/s.",
                "More positions would tell whether Q5_0 keeps 95% too.", "F16 does not fit at 64K.",
                "By KL divergence, the closest first: Q8_0 (0.00200), Q6_K (0.00800), Q5_0 (0.0300), Q2_K (0.400).",
                "Quality was scored at 1K, not at 64K. Longer contexts need your own text.",
                "This measures closeness to F16, not skill at tasks."}));
    }

    void nothingIsCalledFastestOrRankedBeyondItsEvidence()
    {
        SessionBuilder builder(quantPlanOf({"F16", "BF16", "Q8_0", "Q8_1"}));
        int row = 0;
        for (const Scores& scores : {Scores{0, 0.0001}, {0, 0.00009}, {1, 0.002}, {1, 0.002}}) {
            addScores(builder, 'r' + QString::number(++row), scores);
            addSpeed(builder, 'r' + QString::number(row), 1024, row > 2 ? 40 + row / 10.0 : 20);
        }
        const QString answers = answersIn(builder).join(' ');
        QVERIFY2(answers.startsWith("Q8_1 keeps 95% agreement with F16 at 1K: "), qPrintable(answers));
        QVERIFY(answers.contains("The passages do not tell Q8_0 from Q8_1."));
        QVERIFY(answers.contains("BF16 is not clearly further from F16 than that is from itself, and so not ranked."));
        const auto ranking = drawn<BarSpec>(builder, {.chart = ChartKind::Ranking, .slice = {{{Metric::Kl}}}});
        QCOMPARE(ranking.bars.size(), 2);
        QVERIFY2(ranking.caption.contains("Not ranked, as references or within their noise: "),
                 qPrintable(ranking.caption));
    }

    void aRowThatWasScoredOnFewerOrOtherPassagesIsNotRanked()
    {
        SessionBuilder builder(quantPlanOf({"F16", "Q8_0", "Q4_0", "Q3_K", "Q2_K"}));
        int row = 0;
        for (const Scores& scores :
             {Scores{0, 0.0001}, {10, 0.1}, {20, 0.2}, {.kl = 0.01, .text = 50}, {.kl = 0.02, .passages = 1}}) {
            addScores(builder, 'r' + QString::number(++row), scores);
            addSpeed(builder, 'r' + QString::number(row), 1024, 20.0 * row);
        }
        const QStringList answers = answersIn(builder);
        QVERIFY2(answers.first().startsWith("No row keeps 95% agreement with F16. The closest, Q8_0,"),
                 qPrintable(answers.first()));
        QCOMPARE(
            answers.mid(1, 2),
            (QStringList{"By KL divergence, the closest first: Q8_0 (0.100), Q4_0 (0.200).",
                         "Q3_K and Q2_K were scored on fewer or other passages than the rest, and so not ranked."}));
        const auto ranking = drawn<BarSpec>(builder, {.chart = ChartKind::Ranking, .slice = {{{Metric::Top1}}}});
        QCOMPARE(ranking.bars.size(), 2);
        QVERIFY2(ranking.caption.contains("Not ranked, as scored differently: Q3_K; Q2_K."),
                 qPrintable(ranking.caption));
        const auto tradeOff = drawn<ChartSpec>(builder, {.slice = {{{Metric::Top1}}}, .x = Metric::Decode});
        QCOMPARE(qRound(tradeOff.series.front().points.back().x), 60);
    }

    void theAnswerNamesItsTierAndARowThatIsWiderThanTheReference()
    {
        SessionBuilder builder(quantPlanOf({"Q4_0", "Q8_0"}, {256, 1024}));
        addScores(builder, "r2", {.misses = 30, .kl = 0.3, .tier = 256});
        addScores(builder, "r2", {20, 0.2});
        const QStringList answers = answersIn(builder);
        QVERIFY2(answers.first().endsWith(" of the time at 1K."), qPrintable(answers.first()));
        QVERIFY(answers.contains("Q8_0 is wider than the reference, so the divergence is mostly what Q4_0 has lost."));
    }

    void aRevisedPlanMayChangeOnlyWhatNothingWasScoredWith()
    {
        const auto refusal = [](const SessionBuilder& builder, const QualityOptions& options) {
            Plan revised = builder.session().plan();
            revised.quality = options;
            const Result<> checked = checkRevisionOf(builder.session(), revised);
            return checked ? QString("none") : checked.error().cause;
        };
        SessionBuilder builder(quantPlanOf({"F16", "Q4_0"}));
        addSpeed(builder, "r1", 1024, 20);
        QCOMPARE(refusal(builder, {"Q4_0", 10}), "none");
        addScores(builder, "r1", {});
        QCOMPARE(refusal(builder, {"f16", 1000}), "none");
        QCOMPARE(refusal(builder, {{}, 10}), "The session's quality was scored at 1,000 positions.");
        QCOMPARE(refusal(builder, {"Q4_0", 1000}),
                 "The session's quality was scored against another reference, toy F16.");
    }

    void divergencesAreComparedOnlyAtEqualNumbersOfAlternatives()
    {
        SessionBuilder builder(quantPlanOf({"F16", "Q4_0", "4bit"}));
        addScores(builder, "r1", {0, 0.0001});
        addScores(builder, "r2", {20, 0.2});
        addScores(builder, "r3", {25, 0.15, commonAlternatives});
        QVERIFY2(answersIn(builder).contains(
                     "By KL divergence over 11 alternatives, the closest first: Q4_0 (≥0.100), 4bit (≥0.150)."),
                 qPrintable(answersIn(builder).join('\n')));
        const auto ranking = drawn<BarSpec>(builder, {.chart = ChartKind::Ranking, .slice = {{{Metric::Kl}}}});
        QCOMPARE(ranking.bars.at(0).note, "≥0.100");
        QVERIFY(ranking.caption.contains("all rows are taken at 11"));

        const Session& session = builder.session();
        const SessionComparison comparison = compareSides(rowSide(session, "r2"), rowSide(session, "r3"));
        const Table pairs = qualityPairsTable(comparison);
        QCOMPARE(pairs.at(0, "alternatives"), Value(11));
        QCOMPARE(pairs.at(0, "ratio").display(), "1.50");
        QCOMPARE(pairs.at(0, "verdict"), Value("higher"));
        QCOMPARE(comparison.answer,
                 "toy 4bit picks the same token as F16 75.0% of the time at 1K, and toy Q4_0 80.0%.");
        QCOMPARE(qualityTable(session, "r3").at(0, "kl_is_lower_bound"), Value("yes"));
    }

    void rowsArePairedOnlyOnTheSameTextAndReference()
    {
        const auto scoredOn = [](const QString& reference, quint64 text) {
            SessionBuilder builder(quantPlanOf({reference, "Q4_0"}));
            addScores(builder, "r1", {.text = text});
            addScores(builder, "r2", {20, 0.2, 2048, text});
            return builder;
        };
        const SessionBuilder own = scoredOn("F16", 0);
        const auto verdictAgainst = [&](const SessionBuilder& other) {
            const QList<CompareSide> sides = sidesOf({&own.session(), &other.session()});
            return qualityComparisonTable(compareSides(sides[0], sides[1])).at(0, "verdict").display();
        };
        QCOMPARE(verdictAgainst(scoredOn("F16", 0)), "The passages do not tell them apart.");
        QCOMPARE(verdictAgainst(scoredOn("F16", 100)),
                 "Not comparable. They were scored on different text. Give both the same prompt file.");
        QCOMPARE(verdictAgainst(scoredOn("Q8_0", 0)), "Not comparable. The references differ.");
    }

    void theTradeOffTakesEachAxisFromItsOwnCellAndSaysSo()
    {
        const auto spec = drawn<ChartSpec>(fiveQuants(), {.slice = {{{Metric::Decode}}, {65536}}, .x = Metric::Top1});
        QCOMPARE(spec.series.size(), 5);
        QCOMPARE(spec.series.front().points.size(), 4);
        QCOMPARE(spec.series.front().points.front().x, 70);
        QCOMPARE(spec.series.front().points.front().y, 50);
        QVERIFY2(spec.caption.contains("Quality is from 1K context."), qPrintable(spec.caption));
        QVERIFY(spec.caption.contains("closeness to F16, not skill at tasks"));
        const auto byText = drawn<BarSpec>(fiveQuants(), {.chart = ChartKind::ByText});
        QCOMPARE(byText.bars.size(), 5 * 4);
        QCOMPARE(byText.bars.back().group, "German");
    }

    void theTableHasALineForEachRowWithItsFloor()
    {
        const Table table = qualityTable(fiveQuants().session());
        QCOMPARE(table.rows.size(), 5);
        QStringList line;
        for (const char* column : {"context", "reference", "positions", "kl", "top1", "kl_p99", "alternatives",
                                   "mass_covered", "kl_floor", "decode_tps"})
            line << table.at(4, column).display();
        QCOMPARE(line.join('|'), "1,024|toy F16|1,000|0.400|0.700|0.440|2,048|0.980|0.000100|100");
        QVERIFY(table.at(4, "kl_low").number() < 0.4);
        QVERIFY(table.at(0, "top1_low").number() < 1);
        QCOMPARE(qualityByTextTable(fiveQuants().session(), "r2").at(3, "text_kind"), Value("tool-calls"));
    }

    void theReferenceIsTheWidestQuantOfEachModelUnlessThePlanNamesOne()
    {
        Plan plan = planOf({"a-Q4_0", "a-Q8_0", "a-Q8_0", "b-Q4_0", "b-F16"}, {1024});
        plan.rows[1].setup.args = QStringList{"-ctk", "q4_0"};
        QCOMPARE(referencesOf(plan), "r3 r3 r3 r5 r5");
        plan.quality.reference = "q4_0";
        QCOMPARE(referencesOf(plan), "r1 r1 r1 r4 r4");
        plan.quality.reference = "r2";
        QCOMPARE(referencesOf(plan), "r2 r2 r2 r2 r2");
        plan.quality.reference = "a-Q";
        QCOMPARE(referencesOf(plan), "reference: “a-Q” fits several quants.");
        plan.quality.reference = "Q6";
        QCOMPARE(referencesOf(plan), "reference: No row is called “Q6”.");
    }

    void aPlanAsksForQualityByWorkloadOrAmongItsModes()
    {
        const auto parsed = [](const QByteArray& fields) {
            return parsePlan("{\"rows\": [\"a.gguf\"], \"contexts\": [\"256\", \"1K\"], " + fields + '}', {});
        };
        QCOMPARE(parsed("\"workload\": \"quality\"")->modes, (QList{Mode::Uncached, Mode::Quality}));
        QCOMPARE(parsed("\"workload\": \"quality\", \"modes\": \"cached\"")->modes,
                 (QList{Mode::Cached, Mode::Quality}));
        const Plan plan = *parsed("\"modes\": [\"quality\"], \"reference\": \" Q8_0\", \"positions\": 77");
        QCOMPARE(parsePlan(serializePlan(plan), {})->quality, (QualityOptions{"Q8_0", 77}));
        int positions = 0;
        for (int passage = 1; passage <= passageCount(plan, 256); ++passage)
            positions += positionsInPassage(plan, 256, passage);
        QCOMPARE(positions, 77);
        QCOMPARE(parsed("\"positions\": 77").error().cause, "positions is only for the quality workload.");
        QCOMPARE(parsed("\"workload\": \"quality\", \"positions\": 40000").error().cause,
                 "positions is 40,000, at 2 tiers.");
        QVERIFY(!parsed("\"workload\": \"agent\", \"modes\": [\"quality\"]"));
    }

    void aContractNamesTheReferenceByItsQuant()
    {
        Plan plan = quantPlanOf({"F16", "Q8_0"});
        const QString usual = contractOf(plan, {}).fingerprint();
        plan.quality.reference = "r2";
        const Contract contract = contractOf(plan, {});
        QCOMPARE(contract.quality, (QualityOptions{"Q8_0", 1000}));
        QVERIFY(contract.fingerprint() != usual);
        QCOMPARE(parseContract(serializeContract(contract))->quality, contract.quality);
    }

    void anAnonymizedCopyKeepsTheFiguresAndADamagedPassageIsNotRead()
    {
        const SessionBuilder builder = fiveQuants();
        std::vector<Records> copies(1);
        for (const QByteArray& line : builder.bytes().split('\n')) {
            if (const auto record = parseRecord(line))
                copies.front().push_back(*record);
        }
        anonymize(copies, {});
        Session copy;
        for (const Record& record : copies.front())
            copy.apply(record);
        QCOMPARE(answersOf(copy).value(0).sentences.value(0), answersIn(builder).first());
        QVERIFY(!parseRecord(
            serializeRecord({1, PassageRecord{.cell = {"r1", 64, Mode::Quality}, .positions = {0}}}).trimmed()));
    }
};

TWINBENCH_SUITE(QualityViewsTest)

} // namespace twinbench::test

#include "quality_views_test.moc"
