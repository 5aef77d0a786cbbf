#include "tests/models/schedule/played_run.h"
#include "tests/support/test_main.h"

#include <QRegularExpression>
#include <QTest>

#include <algorithm>

namespace twinbench::test {

class SchedulerTest : public QObject {
    Q_OBJECT

private slots:
    void warmModesShareAPromptAndColdStartsComeLast()
    {
        PlayedRun run(planIn({Mode::ColdStart, Mode::FollowUp, Mode::Cached, Mode::Uncached}, {200, 100}));
        QCOMPARE(joined(run.play()), "open r1, warm up, uncached 100 #1, cached 100 #1, follow-up 100 #1, "
                                     "uncached 200 #1, cached 200 #1, follow-up 200 #1, sentinel 100, "
                                     "cold-start 100 #1, cold-start 200 #1, close, finish");
        QCOMPARE(run.sent[1].salts, run.sent[0].salts);
        QCOMPARE(run.sent[2].salts, run.sent[0].salts);
        QVERIFY(run.sent[3].salts != run.sent[0].salts);
        QCOMPARE(run.sent[0].expectedCachedTokens, 0);
        QCOMPARE(run.sent[2].expectedCachedTokens, 100);
        QCOMPARE(run.sent[2].addedTokens, 512);
        QVERIFY(run.sent.last().startsCold);
    }

    void replayWithoutAnUncachedTrialGetsItsOwnPrimerEachTime()
    {
        Plan plan = planIn({Mode::Cached}, {100}, 2);
        plan.concurrency = {2};
        PlayedRun run(plan);
        QCOMPARE(joined(run.play()), "open r1, warm up, sentinel 100, primer 100, cached 100 #1, primer 100, "
                                     "cached 100 #2, sentinel 100, close, finish");
        QCOMPARE(run.sent[2].salts.size(), 2);
        QCOMPARE(run.sent[2].salts, run.sent[1].salts);
        QVERIFY(run.sent[4].salts != run.sent[2].salts);
    }

    void coldStartsAloneNeedNoWarmUp()
    {
        QCOMPARE(joined(PlayedRun(planIn({Mode::ColdStart}, {100})).play()),
                 "open r1, cold-start 100 #1, close, finish");
    }

    void textIsFittedOnceForEachLength()
    {
        PlayedRun run(planIn({Mode::Uncached}, {100}, 2));
        run.promptKind = PromptKind::Text;
        QCOMPARE(joined(run.play()),
                 "open r1, warm up, fit 100, uncached 100 #1, uncached 100 #2, sentinel 100, close, finish");
    }

    void laterTrialsShuffleTheTiersAndAnotherRunGoesOnInTheSameOrder()
    {
        const Plan plan = planIn({Mode::Uncached}, {100, 200, 300, 400, 500, 600}, 3);
        const QStringList whole = PlayedRun(plan).play().filter("uncached");
        QStringList second = whole.mid(6, 6);
        QVERIFY(!std::is_sorted(second.begin(), second.end()));
        second.sort();
        QCOMPARE(second, QStringList(whole.mid(0, 6)).replaceInStrings("#1", "#2"));

        PlayedRun stopped(plan);
        const QStringList before = stopped.play(8).filter("uncached");
        stopped.state.open.reset();
        QCOMPARE(before + stopped.play().filter("uncached"), whole);
    }

    void failedTrialIsTriedThreeTimesAndThenDriftIsChecked()
    {
        PlayedRun run(planIn({Mode::Uncached}, {100, 200, 300}));
        run.alter = [](TrialRecord& trial) { trial.ending = trial.cell.context == 200 ? Ending::Cut : trial.ending; };
        QCOMPARE(joined(run.play()),
                 "open r1, warm up, uncached 100 #1, uncached 200 #1, uncached 200 #1 again, "
                 "uncached 200 #1 again, sentinel 100, uncached 300 #1, sentinel 100, close, finish");
        QVERIFY(run.sent[1].salts != run.sent[2].salts);
    }

    void primerThatAlwaysFailsDoesNotLoop()
    {
        PlayedRun run(planIn({Mode::Cached}, {100}));
        run.alter = [](TrialRecord& trial) { trial.ending = Ending::Cut; };
        const QStringList steps = run.play();
        QCOMPARE(steps.filter("primer").size(), 3);
        QCOMPARE(steps.last(), "finish");
    }

    void primerThatRunsOutOfMemoryFailsItsCell()
    {
        PlayedRun run(planIn({Mode::Cached}, {100, 200, 300}));
        run.alter = [](TrialRecord& trial) {
            if (trial.cell.context == 200) {
                trial.ending = Ending::ServerError;
                trial.error = "out of memory";
            }
        };
        run.play();
        QVERIFY(run.builder.cell({"r1", 200, Mode::Cached}).hasFailed());
        QCOMPARE(run.builder.cell({"r1", 200, Mode::Cached}).skip->code, FindingCode::OutOfMemory);
        QCOMPARE(run.builder.cell({"r1", 300, Mode::Cached}).skip->code, FindingCode::TooBig);
    }

    void cellsThatDoNotFitAreLeftOutBeforeTheWarmUp()
    {
        PlayedRun run(planIn({Mode::Uncached, Mode::FollowUp}, {100, 1000}));
        run.contextLimit = 1100;
        QCOMPARE(joined(run.play().mid(0, 3)), "open r1, leave out follow-up 1,000: too-big, warm up");
    }

    void rowThatWasGivenUpLeavesItsCellsAndTheNextRowGoesOn()
    {
        PlayedRun run(planIn({Mode::Uncached}, {100, 200}, 1, {"a", "b"}));
        run.play(1);
        run.state.open->gaveUp = Error{"It died."};
        QCOMPARE(joined(run.play().mid(0, 3)), "leave out uncached 200: server-error, close, open r2");
    }

    void finishByTakesOneTrialOfEveryRowAtATime()
    {
        Plan plan = planIn({Mode::Uncached}, {100}, 9, {"a", "b"});
        plan.finishBy = SessionBuilder(plan).session().runs().last().startedAt.toLocalTime().time().addSecs(25 * 60);
        PlayedRun run(plan);
        run.secondsPerTrial = 10 * 60;
        QCOMPARE(joined(run.play().filter(QRegularExpression("open|#|finish"))),
                 "open r1, uncached 100 #1, open r2, uncached 100 #1, open r1, uncached 100 #2, finish out of time");

        PlayedRun late(plan);
        late.secondsPerTrial = 3600;
        QCOMPARE(late.play().filter("#"), QStringList({"uncached 100 #1", "uncached 100 #1"}));
    }

    void repeatUntilAddsTrialsOnlyWhereTheIntervalIsWide()
    {
        Plan plan = planIn({Mode::Uncached}, {100, 200}, 2);
        plan.repeatUntil = {5, 4};
        PlayedRun run(plan);
        run.alter = [](TrialRecord& trial) {
            trial.events.gapsUs.front() *= trial.cell.context == 200 ? trial.trial : 1;
        };
        const QStringList steps = run.play();
        QCOMPARE(steps.filter("uncached 100").size(), 2);
        QCOMPARE(steps.filter("uncached 200").size(), 4);
    }
};

TWINBENCH_SUITE(SchedulerTest)

} // namespace twinbench::test

#include "scheduler_test.moc"
