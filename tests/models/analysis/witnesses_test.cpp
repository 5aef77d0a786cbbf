#include "models/analysis/identity.h"
#include "models/views/warnings.h"
#include "tests/support/session_builder.h"
#include "tests/support/test_main.h"

#include <QTest>

namespace twinbench::test {

/// Servers whose witnesses disagree, or whose streams have an odd shape. In truth, each takes 105 ms to the first token
/// of 1,024, and then decodes at 200 tok/s.
class WitnessesTest : public QObject {
    Q_OBJECT

    static TrialRecord honest(int tokens = 65) { return trialOf({"r1", 1024}, 105, 200, tokens); }

    static TrialResult judged(const TrialRecord& trial)
    {
        SessionBuilder builder(planOf({"model"}, {1024}));
        return builder.trial(builder.addTrial(trial));
    }

    static QString codesIn(const Findings& findings) { return codesOf(findings).join(' '); }

    /// The trial as it arrives if `count` events from `first` on wait for the last of them.
    static void holdBack(TrialRecord& trial, int first, int count)
    {
        std::vector<qint64>& gaps = trial.events.gapsUs;
        for (int index = first + 1; index < std::min<int>(first + count, gaps.size()); ++index)
            gaps[first] += std::exchange(gaps[index], 30) - 30;
    }

    static CellResult cellOf(const QList<std::pair<double, double>>& ttftsAndRates)
    {
        SessionBuilder builder(planOf({"model"}, {1024}));
        for (const auto& [ttftMs, decodeTps] : ttftsAndRates)
            builder.addTrial(trialOf({"r1", 1024}, ttftMs, decodeTps));
        return builder.cell({"r1", 1024});
    }

    static QList<int> flatTiers(const QMap<int, double>& ttftsMs)
    {
        SessionBuilder builder(planOf({"model"}, ttftsMs.keys()));
        for (const int tier : ttftsMs.keys())
            builder.addTrial(trialOf({"r1", tier}, ttftsMs[tier]));
        QList<int> tiers = ttftsMs.keys();
        tiers.removeIf([&](int tier) { return !hasCode(builder.cell({"r1", tier}).findings, FindingCode::FlatTtft); });
        return tiers;
    }

private slots:
    void countThatDiffersFromTheEventsIsOverruledByTheLengthAskedFor()
    {
        for (const int count : {79, 128, 258}) {
            TrialRecord trial = honest(129);
            trial.usage.outputTokens = count;
            const TrialResult result = judged(trial);
            QCOMPARE(codesIn(result.findings), "count-mismatch");
            QCOMPARE(result.figures.decodeTps, 200.0);
            QCOMPARE(result.figures.outputTokens, 129);
        }
    }

    void countThatLeavesReasoningOutIsMended()
    {
        TrialRecord trial = honest(129);
        trial.askedTokens = *(trial.usage.outputTokens = 79);
        trial.streamedReasoning = true;
        QVERIFY(!judged(trial).figures.decodeTps);
        trial.usage.reasoningTokens = 50;
        QCOMPARE(judged(trial).figures.decodeTps, 200.0);
    }

    void countThatNothingBearsOutWithholdsDecode()
    {
        TrialRecord trial = honest(100);
        trial.askedTokens = 129;
        trial.usage.outputTokens = 79;
        const TrialResult result = judged(trial);
        QCOMPARE(codesIn(result.findings), "count-mismatch");
        QVERIFY(!result.figures.decodeTps);
        QCOMPARE(result.figures.ttftMs, 105.0);
    }

    void countBelowTheLimitThatWasReachedIsMarked()
    {
        TrialRecord trial = honest(40);
        trial.askedTokens = 129;
        trial.usage.outputTokens = 79;
        QVERIFY(hasCode(judged(trial).findings, FindingCode::CountMismatch));
        QVERIFY(!judged(trial).figures.decodeTps);
    }

    void endOfTextTokenAddsNoSpeed()
    {
        TrialRecord trial = honest(10);
        trial.askedTokens = 16;
        trial.finishReason = "stop";
        trial.usage.outputTokens = 11;
        QCOMPARE(judged(trial).figures.decodeTps, 200.0);
        QCOMPARE(judged(trial).figures.outputTokens, 11);
    }

    void unsentReasoningGivesNoFalseWaitOrRate()
    {
        for (const int count : {65, 40}) {
            TrialRecord trial = trialOf({"r1", 1024}, 105 + 25 * 5, 200, 40);
            trial.askedTokens = 65;
            trial.usage.outputTokens = count;
            trial.usage.reasoningTokens = 25;
            const TrialResult result = judged(trial);
            QCOMPARE(codesIn(result.findings), "hidden-reasoning");
            QCOMPARE(result.status, Status::Excluded);
            QVERIFY(!result.figures.ttftMs);
            QVERIFY(!result.figures.prefillTps);
            QCOMPARE(result.figures.decodeTps, 200.0);
        }
    }

    void reasoningThatIsSentIsNoFinding()
    {
        TrialRecord trial = honest();
        trial.usage.reasoningTokens = 25;
        QCOMPARE(codesIn(judged(trial).findings), "");
    }

    void smallBlocksOfAProxyAreMarked()
    {
        for (int block = 2; block < 8; ++block) {
            TrialRecord trial = honest();
            for (int first = 0; first < 65; first += block)
                holdBack(trial, first, block);
            QCOMPARE(codesIn(judged(trial).findings), "bursts");
        }
    }

    void firstSevenTokensTogetherAreMarkedUnlessADraftExplainsIt()
    {
        TrialRecord trial = honest();
        holdBack(trial, 0, 7);
        QCOMPARE(codesIn(judged(trial).findings), "bursts");
        QVERIFY(std::abs(*judged(trial).figures.decodeTps - 200) < 1);
        trial.usage.draftTokens = 50;
        QCOMPARE(codesIn(judged(trial).findings), "speculative synthetic-prompt");
    }

    void firstBurstIsNoFindingWhereTheServersTimerShowsItHarmless()
    {
        TrialRecord trial = trialOf({"r1", 1024}, 2000, 200);
        holdBack(trial, 0, 3);
        QCOMPARE(codesIn(judged(trial).findings), "bursts");
        trial.usage.prefillMs = 1995;
        QCOMPARE(codesIn(judged(trial).findings), "");
    }

    void laterBurstsThatCannotMoveAFigureAreNoFinding()
    {
        TrialRecord trial = trialOf({"r1", 1024}, 60'000, 200, 129);
        for (int first = 1; first < 129; first += 3)
            holdBack(trial, first, 3);
        QCOMPARE(codesIn(judged(trial).findings), "");
    }

    void oneLongGapIsMarked()
    {
        TrialRecord trial = honest();
        trial.events.gapsUs[30] = 2'000'000;
        const TrialResult result = judged(trial);
        QCOMPARE(codesIn(result.findings), "long-gap");
        QVERIFY2(result.findings.first().detail.startsWith("Nothing arrived for 2"),
                 qPrintable(result.findings.first().detail));
    }

    void anotherStreamsPrefillIsNoLongGap()
    {
        SessionBuilder builder(planOf({"model"}, {1024}));
        const CellKey cell{"r1", 1024, Mode::Uncached, 2};
        TrialRecord early = trialOf(cell, 105, 200);
        early.events.gapsUs[10] = 500'000;
        builder.addRound({early, trialOf(cell, 650, 200)});
        QVERIFY(!hasCode(builder.cell(cell).findings, FindingCode::LongGap));
        early.events.gapsUs[40] = 2'000'000;
        builder.addRound({early, trialOf(cell, 650, 200)});
        QVERIFY(hasCode(builder.cell(cell).findings, FindingCode::LongGap));
    }

    void blockDecodingIsNoFault()
    {
        TrialRecord trial = trialOf({"r1", 1024}, 1385, 1000 / 1280.0, 4);
        trial.askedTokens = *(trial.usage.outputTokens = 1024);
        QCOMPARE(codesIn(judged(trial).findings), "multi-token-events");
        QCOMPARE(judged(trial).figures.decodeTps, 200.0);

        trial = trialOf({"r1", 1024}, 750, 200, 1);
        trial.askedTokens = *(trial.usage.outputTokens = 129);
        const TrialResult single = judged(trial);
        QCOMPARE(codesIn(single.findings), "one-block");
        QCOMPARE(single.status, Status::Accepted);
        QVERIFY(!single.figures.prefillTps);
        QVERIFY(!single.figures.decodeTps);
        QCOMPARE(single.figures.totalMs, 750.0);
    }

    void decodeTimerThatDisagreesWithTheStreamIsMarked()
    {
        for (const double streamTps : {80.0, 260.0}) {
            TrialRecord trial = trialOf({"r1", 1024}, 105, streamTps);
            trial.usage.decodeMs = 320;
            const TrialResult result = judged(trial);
            QCOMPARE(codesIn(result.findings), "timer-mismatch");
            QVERIFY(result.findings.first().detail.endsWith("timer says 200."));
        }
        TrialRecord trial = honest();
        trial.usage.decodeMs = 325;
        QCOMPARE(codesIn(judged(trial).findings), "");
    }

    void replayAsSlowAsTheNewPromptContradictsTheCounter()
    {
        SessionBuilder builder(planOf({"model"}, {1024}));
        for (int trial = 0; trial < 2; ++trial) {
            builder.addTrial(honest());
            builder.addTrial(trialOf({"r1", 1024, Mode::Cached}, 105));
        }
        QCOMPARE(codesIn(builder.cell({"r1", 1024, Mode::Cached}).findings), "cache-mismatch");
        QCOMPARE(builder.cell({"r1", 1024, Mode::Cached}).cacheProof, CacheProof::None);
        // Its own time cannot tell at so small a tier, but the other replays do.
        const TrialResult turn = builder.trial(builder.addTrial(trialOf({"r1", 1024, Mode::FollowUp}, 155)));
        QCOMPARE(codesIn(turn.findings), "cache-mismatch");
        QVERIFY(!turn.figures.prefillTps);
    }

    void slowFollowUpAtDepthContradictsTheCounterByItself()
    {
        SessionBuilder builder(planOf({"model"}, {4096}));
        builder.addTrial(trialOf({"r1", 4096}, 405));
        QVERIFY(!builder.trial(builder.addTrial(trialOf({"r1", 4096, Mode::FollowUp}, 455))).figures.prefillTps);
        QCOMPARE(builder.trial(builder.addTrial(trialOf({"r1", 4096, Mode::FollowUp}, 64))).figures.prefillTps, 8000.0);
    }

    void waitThatDoesNotGrowIsMarked()
    {
        QCOMPARE(flatTiers({{1024, 105}, {2048, 210}, {4096, 210}, {8192, 210}, {16'384, 210}}),
                 (QList{4096, 8192, 16'384}));
        QCOMPARE(flatTiers({{2048, 210}, {16'384, 210}}), QList{16'384});
    }

    void prefillThatGainsFromLargerBatchesIsNotFlat()
    {
        QCOMPARE(flatTiers({{128, 400}, {512, 700}, {1024, 1100}, {2048, 1700}, {8192, 6000}, {32'768, 30'000}}),
                 QList<int>());
        // A fixed cost that only longer prompts pay.
        QCOMPARE(flatTiers({{1024, 505}, {4096, 810}}), QList<int>());
        // One slow cell does not put the next in doubt.
        QCOMPARE(flatTiers({{1024, 900}, {2048, 210}, {4096, 420}}), QList<int>());
        QCOMPARE(flatTiers({{1024, 105}, {2048, 900}, {4096, 420}}), QList<int>());
    }

    void replyThatIsHeldAndThenPacedOutIsOffTheCurve()
    {
        SessionBuilder builder(planOf({"model"}, {1024, 4096}));
        builder.addTrial(honest());
        builder.addTrial(trialOf({"r1", 4096}, 1050, 4920));
        QCOMPARE(codesIn(builder.cell({"r1", 1024}).findings), "");
        QCOMPARE(codesIn(builder.cell({"r1", 4096}).findings), "off-curve");
    }

    void trialsThatDisagreeAreMarked()
    {
        QCOMPARE(codesIn(cellOf({{100, 200}, {1100, 200}, {1100, 200}}).findings), "trials-disagree");
        const CellResult inTurn = cellOf({{105, 200}, {105, 150}, {105, 201}, {105, 151}});
        QCOMPARE(codesIn(inTurn.findings), "trials-disagree");
        QCOMPARE(inTurn.findings.first().detail, "Decode ran at 151 tok/s in some trials and 200 in others.");
    }

    void scatterAndOneStrayAmongManyAreNoDisagreement()
    {
        QCOMPARE(codesIn(cellOf({{500, 200}, {600, 170}, {700, 150}, {550, 185}}).findings), "");
        QCOMPARE(codesIn(cellOf({{105, 200}, {106, 200}, {1100, 200}, {104, 200}, {105, 200}}).findings), "");
        QCOMPARE(codesIn(cellOf({{2, 200}, {9, 200}}).findings), "");
    }

    void finerLabelsThanAnEarlierReleaseKnewAreTheSameWeights()
    {
        const ServerRecord now{.row = "r1", .label = {"Qwen", "4bit-DWQ"}, .identity = {{"weights", "/m/a"}}};
        QVERIFY(!weightsChange({.row = "r1", .label = {"default_model", ""}}, now));
        QVERIFY(!weightsChange({.row = "r1", .label = {"Qwen", "4bit"}}, now));
        QVERIFY(weightsChange({.row = "r1", .label = {"Qwen", "8bit"}}, now));
        QVERIFY(weightsChange({.row = "r1", .label = {"Qwen", "4bit"}, .identity = now.identity}, now));
    }

    void trialsSinceTheLastConfirmedIdentityFail()
    {
        SessionBuilder builder(planOf({"model"}, {1024}));
        builder.add(ServerRecord{.row = "r1", .identity = {{"digest", "aaa"}}});
        const qint64 confirmed = builder.addTrial(honest());
        const qint64 doubtful = builder.addTrial(honest());
        QCOMPARE(builder.cell({"r1", 1024}).roundsAccepted, 2);
        builder.add(IdentityRecord{"r1", confirmed, {{"digest", "bbb"}}});
        QCOMPARE(builder.trial(confirmed).status, Status::Accepted);
        QCOMPARE(builder.trial(doubtful).status, Status::Failed);
        QVERIFY(!builder.trial(doubtful).figures.ttftMs);
        QVERIFY(std::ranges::any_of(warningsOf(builder.session()), [](const Warning& warning) {
            return warning.example.contains("digest from “aaa” to “bbb”");
        }));
    }
};

TWINBENCH_SUITE(WitnessesTest)

} // namespace twinbench::test

#include "witnesses_test.moc"
