#include "models/views/answers.h"
#include "models/views/session_text.h"
#include "tests/support/imported.h"
#include "tests/support/test_main.h"
#include "tests/support/twin_sessions.h"

#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

class Answers : public QObject {
    Q_OBJECT

    /// Decode speeds that guruswami-ai published for an M3 Ultra.
    static Session publishedGrid()
    {
        return importedSession(
            "model,quant,context,decode_tps\n"
            "Qwen 32B,F16,1K,10.4\nQwen 32B,F16,128K,5.5\nQwen 32B,Q8,1K,18.3\nQwen 32B,Q8,128K,7.1\n"
            "Qwen 32B,Q4,1K,31.2\nQwen 32B,Q4,128K,8.5\nQwen 32B,Q3,1K,38.1\nQwen 32B,Q3,128K,8.9\n"
            "Qwen 32B,Q2,1K,47.6\nQwen 32B,Q2,128K,9.3\n"
            "Kimi K2.5,Q4,1K,11.1\nKimi K2.5,Q4,128K,3.8\n");
    }

    static QString told(const Session& session) { return answersOf(session).value(0).sentences.join('\n'); }

    static void addTrials(SessionBuilder& builder, const CellKey& cell, double ttftMs, const QList<double>& speeds)
    {
        for (const double speed : speeds)
            builder.addTrial(trialOf(cell, ttftMs, speed));
    }

private slots:
    void eachModelHasItsOwnAnswers()
    {
        const QList<ModelAnswers> answers = answersOf(publishedGrid());
        QCOMPARE(answers.size(), 2);
        QCOMPARE(answers[0].model, "Qwen 32B");
        QCOMPARE(answers[0].sentences.join('\n'), "Q2 decodes 4.6× as fast as F16 at 1K, and 1.7× at 128K.\n"
                                                  "At 128K, going below Q3 gains less than 10%.\n"
                                                  "Decode falls from 31.2 tok/s at 1K to 8.5 tok/s at 128K (Q4).");
        QCOMPARE(answers[1], (ModelAnswers{"Kimi K2.5", {"Decode falls from 11.1 tok/s at 1K to 3.8 tok/s at 128K."}}));
    }

    void onlyTheChosenRowsAreSpokenOf()
    {
        const Session session = publishedGrid();
        const auto answers = answersOf(session, {session.rows()[1].key, session.rows()[2].key});
        QCOMPARE(answers.size(), 1);
        QCOMPARE(answers[0].sentences.first(), "Q4 decodes 1.7× as fast as Q8 at 1K, and 1.20× at 128K.");
    }

    void waitsThatQuantsDoNotChangeAreSaidToBeAlike()
    {
        QVERIFY(told(importedSession("model,quant,context,ttft\nL,Q2,16K,10.3 min\nL,Q8,16K,10.8 min\n"))
                    .startsWith("The wait for the first token is much the same for each quant at 16K: 10.3 min to "
                                "10.8 min."));
    }

    void twoEnginesAreSetAgainstEachOther()
    {
        const Session session = importedSession("model,engine,context,prefill_tps\nQ,Splash,4K,3298.2\n"
                                                "Q,Splash,256K,626.9\nQ,Lily,4K,2789.6\nQ,Lily,256K,371.1\n");
        QCOMPARE(told(session).section('\n', 0, 0), "Splash prefills 1.18× as fast as Lily at 4K, and 1.7× at 256K.");
    }

    void crossedSettingsAreNamedInWords()
    {
        const Session session = importedSession("model,context,workers,speculation,decode_tps\nQ,1K,1,plain,20\n"
                                                "Q,1K,3,plain,40\nQ,1K,1,DFlash,80\nQ,1K,3,DFlash,160\n");
        QCOMPARE(
            answersOf(session).value(0).sentences.first(3),
            (QStringList{
                "DFlash decodes 4.0× as fast as plain at 1K, all else being equal.",
                "The setup with 3 workers decodes 2.0× as fast as the setup with 1 worker at 1K, all else being equal.",
                "DFlash with 3 workers decodes 8.0× as fast as plain with 1 worker at 1K: 160 tok/s against 20 "
                "tok/s."}));
    }

    void aLeadThatChangesHandsBetweenTheEndsIsTold()
    {
        const Session session = importedSession("model,engine,context,decode_tps\nQ,X,1K,50\nQ,X,8K,20\nQ,X,32K,19\n"
                                                "Q,Y,1K,40\nQ,Y,8K,39\nQ,Y,32K,10\n");
        QCOMPARE(told(session).section('\n', 0, 0),
                 "X decodes 1.25× as fast as Y at 1K, and 1.9× at 32K. But at 8K, Y is 2.0× as fast as X.");
    }

    void theyFollowWhatTheAnalystLooksAt()
    {
        const auto first = [](const Session& session, const QStringList& rows, const AnswerFocus& focus) {
            return answersOf(session, rows, focus).value(0).sentences.value(0);
        };
        QCOMPARE(first(publishedGrid(), {}, {.tiers = {131072}}),
                 "Q2 decodes 1.7× as fast as F16 at 128K: 9.3 tok/s against 5.5 tok/s.");
        QCOMPARE(first(publishedGrid(), {"r3", "r6"}, {.arePicked = true}),
                 "Qwen 32B Q4 decodes 2.8× as fast as Kimi K2.5 Q4 at 1K, and 2.2× at 128K.");
        const Session both = importedSession("model,context,decode_tps,ttft_s\nQ,1K,30,0.7\nQ,64K,10,1806.5\n");
        QVERIFY(first(both, {}, {}).startsWith("Decode falls"));
        QCOMPARE(first(both, {}, {Metric::Ttft}),
                 "The wait for the first token rises from 0.7 s at 1K to 30.1 min at 64K.");
    }

    void streamsAreJudgedWhereTheyWaitLongest()
    {
        const QString said = told(importedSession("model,context,concurrency,ttft_s,aggregate_tps\n"
                                                  "Q,1K,1,1,50\nQ,1K,16,2,400\nQ,1K,64,3,500\n"
                                                  "Q,8K,1,8,40\nQ,8K,16,30,320\nQ,8K,64,90,128\n"));
        QVERIFY2(said.startsWith("The wait for the first token at 8K is 8 s with 1 stream, and 90 s with 64 streams."),
                 qPrintable(said));
        QVERIFY2(said.contains("to 320 tok/s with 16 streams, and falls to 128 tok/s with 64 streams."),
                 qPrintable(said));
    }

    void overlappingIntervalsAreNoDifference()
    {
        SessionBuilder builder(uncachedPlanOf({"m-Q8_0", "m-Q4_0"}, {1024}));
        addTrials(builder, {"r1", 1024}, 100, {60, 100, 140});
        addTrials(builder, {"r2", 1024}, 100, {90, 150, 200});
        QCOMPARE(told(builder.session()).section('\n', 0, 0),
                 "Q4_0 and Q8_0 were measured with too much noise to tell them apart in decode speed at 1K.");
    }

    void aSmallerQuantThatIsSlowerIsNotSaidToGain()
    {
        SessionBuilder builder(uncachedPlanOf({"m-Q8_0", "m-Q4_0"}, {1024}));
        addTrials(builder, {"r1", 1024}, 100, {99, 100, 101});
        addTrials(builder, {"r2", 1024}, 100, {49, 50, 51});
        QCOMPARE(told(builder.session()).section('\n', 0, 0),
                 "Q8_0 decodes 2.0× as fast as Q4_0 at 1K: 100 tok/s against 50.0 tok/s.");
    }

    void theCacheSavingAndTheColdStartAreGivenWithTheirTimes()
    {
        Plan plan = planOf({"m"}, {1024});
        plan.modes = {Mode::Uncached, Mode::Cached, Mode::ColdStart};
        SessionBuilder builder(plan);
        for (const double scatter : {0.99, 1.0, 1.01}) {
            builder.addTrial(trialOf({"r1", 1024}, 2000 * scatter));
            builder.addTrial(trialOf({"r1", 1024, Mode::Cached}, 20 * scatter));
            builder.addTrial(trialOf({"r1", 1024, Mode::ColdStart}, 9000 * scatter));
        }
        const QStringList sentences = answersOf(builder.session()).value(0).sentences;
        QCOMPARE(sentences.value(0),
                 "A cold start takes 9.00 s to the first token at 1K, 4.5× the 2.00 s of a warm server.");
        QCOMPARE(sentences.last(), "The cache cuts the wait for a repeated prompt 100× at 1K, from 2.00 s to 20.0 ms.");
    }

    void queueingIsPlacedAtTheFirstStreamCountThatShowsIt()
    {
        Plan plan = uncachedPlanOf({"m"}, {1024});
        plan.concurrency = {1, 4, 8};
        SessionBuilder builder(plan);
        for (const int streams : plan.concurrency) {
            std::vector<TrialRecord> round;
            for (int stream = 0; stream < streams; ++stream)
                round.push_back(trialOf({"r1", 1024, Mode::Uncached, streams}, stream < 4 ? 30 : 800));
            builder.addRound(round);
        }
        QCOMPARE(told(builder.session()).section('\n', 0, 0),
                 "Queueing begins with 8 streams at 1K: the worst wait is 800 ms, against 30.0 ms with 4.");
    }

    void aSessionWithoutFiguresHasNoAnswer()
    {
        QCOMPARE(answersOf(SessionBuilder(planOf({"m"}, {1024})).session()).size(), 0);
    }

    void theyLeadTheTextOfARun()
    {
        SessionBuilder builder(uncachedPlanOf({"m"}, {1024}));
        addTrials(builder, {"r1", 1024}, 100, {100});
        QCOMPARE(sessionText(builder.session()).section('\n', 2, 3), "m\n  Decode is 100 tok/s at 1K.");
    }
};

TWINBENCH_SUITE(Answers)
#include "answers_test.moc"
