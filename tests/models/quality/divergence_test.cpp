#include "models/analysis/agreement.h"
#include "models/common/random.h"
#include "models/quality/distribution.h"
#include "models/quality/text_cuts.h"
#include "models/records/record_json.h"
#include "models/session/session.h"
#include "tests/support/test_main.h"

#include <QFile>
#include <QTest>

#include <random>

namespace twinbench::test {

class DivergenceTest : public QObject {
    Q_OBJECT

    /// Pairs of an id and a probability.
    static std::vector<Alternative> listOf(std::initializer_list<std::pair<int, double>> tokens)
    {
        std::vector<Alternative> alternatives;
        for (const auto& [id, probability] : tokens)
            alternatives.push_back({.id = id, .logprob = static_cast<float>(std::log(probability))});
        return alternatives;
    }

    static bool isNear(double value, double expected) { return std::abs(value - expected) < 1e-5; }

    /// Passages differ in how hard they are, and positions within them by much more.
    static ScoredPassages simulated(std::mt19937& random, const std::vector<double>& hardness, double scale)
    {
        std::exponential_distribution<double> ofPosition(1);
        ScoredPassages passages;
        for (const double hard : hardness) {
            PassageRecord record{.cell = {"r2"}, .reference = "r1", .alternatives = 2048};
            for (int position = 0; position < 68; ++position) {
                record.positions.push_back(position);
                record.kl.push_back(scale * hard * std::pow(ofPosition(random), 2) / 2);
                record.sameTop.push_back(!std::bernoulli_distribution(0.05 * hard)(random));
            }
            record.commonKl = record.massCovered = record.kl;
            passages[static_cast<int>(passages.size()) + 1] = {0, std::make_shared<PassageRecord>(record)};
        }
        return passages;
    }

private slots:
    void tokensThatOnlyOneListHoldsGoIntoOneBucket()
    {
        const auto reference = Distribution::of(listOf({{2, 0.3}, {1, 0.5}, {3, 0.1}}));
        const auto other = Distribution::of(listOf({{2, 0.4}, {1, 0.2}, {4, 0.15}}));
        const Divergence divergence = divergenceOf(reference, other, 3);
        QVERIFY(
            isNear(divergence.kl, 0.5 * std::log(0.5 / 0.2) + 0.3 * std::log(0.3 / 0.4) + 0.2 * std::log(0.2 / 0.4)));
        QVERIFY(isNear(divergence.massCovered, 0.8));
        QVERIFY(!divergence.sameTop);
        QCOMPARE(divergenceOf(reference, other, 1).kl, 0);
        QCOMPARE(divergenceOf(reference, reference, 3).kl, 0);
    }

    void aShiftThatBfloat16CanCauseIsNoDivergence()
    {
        const auto reference = Distribution::ofRounded({{.id = 1, .logprob = 0}, {.id = 2, .logprob = -4}});
        const auto shifted = Distribution::ofRounded({{.id = 1, .logprob = -0.125}, {.id = 2, .logprob = -4.125}});
        QVERIFY(isNear(divergenceOf(reference, shifted, 11).kl, 0));
        QVERIFY(divergenceOf(Distribution::of(reference.alternatives), Distribution::of(shifted.alternatives), 11).kl >
                0.1);
        QCOMPARE(Distribution::ofRounded(listOf({{1, 0.3}})).rounding, 0);
    }

    void aTieGoesToTheLowerIdAndASpellingThatIsListedTwiceMatchesNothing()
    {
        QVERIFY(divergenceOf(Distribution::of(listOf({{7, 0.4}, {5, 0.4}})),
                             Distribution::of(listOf({{5, 0.5}, {7, 0.3}})), 2)
                    .sameTop);
        const auto spelled = Distribution::of(
            {{.spelling = 1, .logprob = -1}, {.spelling = 2, .logprob = -2}, {.spelling = 2, .logprob = -3}});
        QVERIFY(isNear(divergenceOf(spelled, spelled, 3).massCovered, std::exp(-1)));
        QVERIFY(!canMatchTokens(spelled, Distribution::of(listOf({{1, 0.5}}))));
        QVERIFY(Distribution::of({{.id = 1, .logprob = NAN}, {.id = 2, .logprob = 1}}).isEmpty());
    }

    void vocabulariesAreSpelledBackIntoBytes()
    {
        QCOMPARE(bytesOfVocabularyEntry("Ġthe"), " the");
        QCOMPARE(bytesOfVocabularyEntry("ĊĊ"), "\n\n");
        QCOMPARE(bytesOfVocabularyEntry("ĠÃ¼ber"), " über");
        QCOMPARE(bytesOfVocabularyEntry("▁über"), " über");
        QCOMPARE(bytesOfVocabularyEntry("<0x0A>"), "\n");
    }

    void textIsCutAfterWordsAndNeverInsideACharacter()
    {
        const QByteArray words = "Grün, so f(x)); 日本 end";
        QCOMPARE(wordEnds(words, 0, 99), (std::vector{5, 6, 9, 11, 13, 16, 20, 23}));
        QCOMPARE(wordEnds(words, 6, 2), (std::vector{9, 11}));
        QCOMPARE(sliceOfText(words, 3, 18), "n, so f(x)); 日");
        QCOMPARE(withoutLastWord(" so f(x) end"), " so f(x)");
        QCOMPARE(endOfBlock("one\ntwo\n  three four", 0, 7), 4);
    }

    void intervalsOverPassagesHoldTheTruthAndEqualRowsGetNoOrder()
    {
        constexpr int runs = 400;
        // The seed is fixed so that the counts below are too.
        std::seed_seq seed{7};
        std::mt19937 random(seed);
        std::uniform_real_distribution<double> hardness(0.2, 1.8);
        int klHeld = 0;
        int top1Held = 0;
        int falseOrders = 0;
        int foundOrders = 0;
        for (int run = 0; run < runs; ++run) {
            std::vector<double> passages(15);
            std::ranges::generate(passages, [&] { return hardness(random); });
            const ScoredPassages own = simulated(random, passages, 0.05);
            const Agreement agreement = agreementOver(own).value();
            klHeld += agreement.kl.interval->low < 0.05 && 0.05 < agreement.kl.interval->high;
            top1Held += agreement.top1.interval->low < 0.95 && 0.95 < agreement.top1.interval->high;
            falseOrders += pairedAgreement(own, simulated(random, passages, 0.05))->order() != 0;
            foundOrders += pairedAgreement(own, simulated(random, passages, 0.08))->order() == 1;
        }
        QVERIFY2(klHeld > 0.92 * runs, qPrintable(QString::number(klHeld)));
        QVERIFY2(top1Held > 0.92 * runs, qPrintable(QString::number(top1Held)));
        QVERIFY2(falseOrders < 0.08 * runs, qPrintable(QString::number(falseOrders)));
        QVERIFY2(foundOrders > 0.9 * runs, qPrintable(QString::number(foundOrders)));
    }

    /// Passages are drawn again and again from those of a real run, whose own means are then the truth.
    void intervalsHoldTheTruthAmongRealPassages()
    {
        QFile example(TWINBENCH_FIXTURES "/../../resources/examples/3-with-quality.twinbench");
        QVERIFY(example.open(QIODevice::ReadOnly));
        Session session;
        for (const QByteArray& line : example.readAll().split('\n')) {
            if (const auto record = parseRecord(line))
                session.apply(*record);
        }
        constexpr int draws = 1000;
        Random random(1);
        for (const char* row : {"r2", "r3", "r4", "r5"}) {
            const CellResult& real = *session.cell({row, 512, Mode::Quality});
            for (const int passages : {4, 15}) {
                int klHeld = 0;
                int top1Held = 0;
                for (int draw = 0; draw < draws; ++draw) {
                    ScoredPassages drawn;
                    for (int passage = 1; passage <= passages; ++passage)
                        drawn[passage] = real.passages.at(1 + static_cast<int>(random.below(15)));
                    const Agreement agreement = agreementOver(drawn).value();
                    const auto holds = [](const Estimate& found, const Estimate& truth) {
                        return found.interval->low <= truth.median && truth.median <= found.interval->high;
                    };
                    klHeld += holds(agreement.kl, *real.kl);
                    top1Held += holds(agreement.top1, *real.top1);
                }
                qInfo("%s, %d passages: KL held in %d, top-1 in %d", row, passages, klHeld, top1Held);
                QVERIFY(std::min(klHeld, top1Held) > 0.9 * draws);
            }
        }
    }
};

TWINBENCH_SUITE(DivergenceTest)

} // namespace twinbench::test

#include "divergence_test.moc"
