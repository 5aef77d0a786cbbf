#include "models/conversation/trace.h"
#include "models/views/answers.h"
#include "models/views/play_tables.h"
#include "tests/models/schedule/played_agents.h"
#include "tests/support/imported.h"
#include "tests/support/test_main.h"

#include <QTest>

namespace twinbench::test {

class TurnCacheTest : public QObject {
    Q_OBJECT

    static void spoil(PlayedAgents& run, const QString& fault)
    {
        run.cachedPrompts = fault == "no cache" ? 0 : fault == "one slot" ? 1 : 100;
        run.block = fault == "small blocks" ? 16 : fault == "large blocks" ? 1024 : 1;
        run.canRewind = fault != "no rewind";
        run.rereadsWhatItCounts = fault == "lies";
        run.leastShareFetched = fault == "no short heads" ? 0.25 : 0;
        run.rereadsEdits = fault == "lies about edits";
        if (fault == "too small")
            run.mostCachedTokens = 1001;
        if (fault == "idle")
            run.dropsAfterIdleMs = 5000;
    }

    static QString answerOf(const PlayedAgents& run) { return answersOf(run.session()).value(0).sentences.join(' '); }

    static QStringList causesIn(const PlayedAgents& run)
    {
        const Table turns = turnsTable(run.session());
        QStringList causes;
        for (size_t line = 0; line < turns.rows.size(); ++line) {
            if (turns.at(line, "cause") != Value())
                causes << turns.at(line, "cause").display();
        }
        causes.removeDuplicates();
        return causes;
    }

private slots:
    void eachKindOfFaultIsNamed_data()
    {
        QTest::addColumn<QString>("fault");
        QTest::addColumn<bool>("hasCounter");
        // In the order append, idle, edit-tail, change-head, other-conversation, edit-middle, compact.
        QTest::addColumn<QString>("verdicts");
        QTest::addColumn<QString>("sentence");
        for (const bool hasCounter : {true, false}) {
            const auto row = [&](const char* fault) -> QTestData& {
                return QTest::addRow("%s, %s", fault, hasCounter ? "counted" : "timed") << fault << hasCounter;
            };
            const QString middle = hasCounter ? "kept" : "unproven";
            row("none") << "kept kept kept kept kept " + middle + " kept"
                        << "all that could be reused in";
            row("no cache") << "no-cache no-cache no-cache kept no-cache " +
                                   QString(hasCounter ? "no-cache" : "unproven") + " no-cache"
                            << "keeps no prompt cache";
            row("one slot") << "kept kept kept kept evicted " + middle + " kept"
                            << "another conversation pushed it out of the cache. Try a larger --cache-ram";
            row("idle") << "kept evicted kept kept kept " + middle + " kept"
                        << "while it was idle. Try a longer --sleep-idle";
            row("no rewind") << "kept kept cannot-rewind kept kept " +
                                    QString(hasCounter ? "cannot-rewind" : "unproven") + " cannot-rewind"
                             << "cannot rewind to an earlier place in the prompt. Try --swa-full";
        }
        QTest::newRow("too small") << "too small" << true << "evicted evicted evicted kept evicted evicted evicted"
                                   << "the cache is too small for the prompt. Try a larger --cache-ram";
        QTest::newRow("small blocks") << "small blocks" << true << "kept kept kept kept kept kept kept"
                                      << "in 7 of 7";
        QTest::newRow("large blocks") << "large blocks" << true
                                      << "kept block-size block-size kept block-size kept kept"
                                      << "keeps only whole blocks";
    }

    void eachKindOfFaultIsNamed()
    {
        QFETCH(QString, fault);
        QFETCH(bool, hasCounter);
        QFETCH(QString, verdicts);
        QFETCH(QString, sentence);
        PlayedAgents run(PlayedAgents::planOfWorkload(WorkloadKind::CacheAudit, 8192));
        run.hasCounter = hasCounter;
        spoil(run, fault);
        run.play();
        const Table audit = cacheAuditTable(run.session());
        QStringList found;
        for (size_t line = 0; line < audit.rows.size(); ++line)
            found << audit.at(line, audit.at(line, "cause") == Value() ? "verdict" : "cause").display();
        QCOMPARE(found.join(' '), verdicts);
        QVERIFY2(answerOf(run).contains(sentence), qPrintable(answerOf(run)));
        QCOMPARE(answerOf(run).startsWith("Judged by time"), !hasCounter);
    }

    void theTimeLostIsWhatTheRereadingTook_data()
    {
        QTest::addColumn<QString>("fault");
        QTest::addColumn<bool>("hasCounter");
        QTest::addColumn<QString>("cause");
        QTest::newRow("no cache") << "no cache" << true << "no-cache";
        QTest::newRow("no cache, timed") << "no cache" << false << "no-cache";
        QTest::newRow("no rewind") << "no rewind" << true << "cannot-rewind";
        QTest::newRow("no rewind, timed") << "no rewind" << false << "cannot-rewind";
        QTest::newRow("large blocks") << "large blocks" << true << "block-size";
        QTest::newRow("a counter that lies") << "lies" << true << "no-cache";
        QTest::newRow("one that lies about edits") << "lies about edits" << true << "cannot-rewind";
    }

    void theTimeLostIsWhatTheRereadingTook()
    {
        QFETCH(QString, fault);
        QFETCH(bool, hasCounter);
        QFETCH(QString, cause);
        PlayedAgents run(PlayedAgents::planOfWorkload(WorkloadKind::Agent, 8192));
        run.hasCounter = hasCounter;
        spoil(run, fault);
        run.play();
        QVERIFY2(std::abs(run.cell().lostMs.value() / run.trueLostMs - 1) <
                     (hasCounter && !fault.startsWith("lies") ? 0.02 : 0.1),
                 qPrintable(text("%1 against %2", *run.cell().lostMs, run.trueLostMs)));
        QCOMPARE(causesIn(run), QStringList{cause});
        QCOMPARE(hasCode(run.cell().findings, FindingCode::CacheMismatch), fault.startsWith("lies"));
    }

    void repliesThatLargeBlocksLoseCountForTextToo()
    {
        Plan plan = PlayedAgents::planOfWorkload(WorkloadKind::Agent, 8192);
        plan.outputTokens = 200;
        plan.play.turns = 6;
        const auto lostMs = [&](PromptKind kind) {
            PlayedAgents run(plan);
            run.block = 256;
            run.alterTurn = [kind](TrialRecord& trial) { trial.promptKind = kind; };
            run.play();
            return run.cell().lostMs.value();
        };
        QVERIFY(lostMs(PromptKind::TokenIds) > 400);
        QCOMPARE(lostMs(PromptKind::Text), lostMs(PromptKind::TokenIds));
    }

    void aSmallBatchThatIsSlowIsNoLoss()
    {
        for (const bool hasCounter : {true, false}) {
            PlayedAgents run(PlayedAgents::planOfWorkload(WorkloadKind::Agent, 1024));
            run.hasCounter = hasCounter;
            run.trace = Conversation{{{.promptTokens = 1024, .outputTokens = 16}}};
            for (const int shared : {1040, 1076, 1100})
                run.trace->add({.sharedTokens = shared, .promptTokens = shared + 20, .outputTokens = 16},
                               static_cast<int>(run.trace->turns.size()) - 1);
            run.alterTurn = [](TrialRecord& trial) { trial.events.gapsUs.front() = 1'100'000; };
            run.play();
            QCOMPARE(run.cell().roundsAccepted, 1);
            QCOMPARE(causesIn(run), QStringList());
        }
    }

    void oneSlowTurnInOneOfTwoPlaysIsNoDiagnosis()
    {
        Plan plan = PlayedAgents::planOfWorkload(WorkloadKind::Agent, 8192);
        plan.trials = 2;
        PlayedAgents run(plan);
        run.hasCounter = false;
        run.alterTurn = [](TrialRecord& trial) {
            trial.events.gapsUs.front() += trial.trial == 1 && trial.turn->number == 4 ? 20'000'000 : 0;
        };
        run.play();
        QVERIFY2(answerOf(run).contains("only 1 of 2 plays had a turn as slow"), qPrintable(answerOf(run)));
        QVERIFY(!answerOf(run).contains("Try"));
    }

    void aHundredCleanPlaysRaiseNoAlarm_data()
    {
        QTest::addColumn<bool>("hasCounter");
        QTest::addColumn<int>("block");
        QTest::newRow("counted") << true << 1;
        QTest::newRow("blocks of 16") << true << 16;
        QTest::newRow("timed") << false << 1;
    }

    void aHundredCleanPlaysRaiseNoAlarm()
    {
        QFETCH(bool, hasCounter);
        QFETCH(int, block);
        for (quint64 seed = 1; seed <= 100; ++seed) {
            PlayedAgents run(PlayedAgents::planOfWorkload(seed % 4 ? WorkloadKind::Agent : WorkloadKind::CacheAudit,
                                                          1000 + 97 * static_cast<int>(seed)),
                             seed);
            run.hasCounter = hasCounter;
            run.block = block;
            run.noise = 0.15;
            run.play();
            QVERIFY2(causesIn(run).isEmpty(), qPrintable(QString::number(seed)));
            QCOMPARE(codesOf(run.cell().findings).join(' '), hasCounter ? "" : "cache-unproven");
        }
    }

    void aSubAgentThatPushesItsParentOutIsNamed()
    {
        PlayedAgents run(PlayedAgents::planOfWorkload(WorkloadKind::Agent, 128));
        run.trace = *readTrace(bytesOfFile(TWINBENCH_FIXTURES "/traces/weka.json"));
        run.cachedPrompts = 1;
        run.play();
        QCOMPARE(causesIn(run), QStringList{"evicted"});
        QVERIFY(answerOf(run).contains("because another conversation pushed it out of the cache"));
        QCOMPARE(run.cell().reuse, 0.0);
    }

    void amongSeveralAgentsARewindIsToldFromAnEviction_data()
    {
        QTest::addColumn<QString>("fault");
        QTest::addColumn<QString>("cause");
        QTest::newRow("no rewind") << "no rewind"
                                   << "cannot-rewind";
        QTest::newRow("one slot") << "one slot"
                                  << "evicted";
        QTest::newRow("no short heads") << "no short heads"
                                        << "evicted";
    }

    void amongSeveralAgentsARewindIsToldFromAnEviction()
    {
        QFETCH(QString, fault);
        QFETCH(QString, cause);
        Plan plan = PlayedAgents::planOfWorkload(WorkloadKind::Agent, 4096);
        plan.concurrency = {3};
        PlayedAgents run(plan);
        spoil(run, fault);
        run.play();
        QCOMPARE(causesIn(run), QStringList{cause});
    }
};

TWINBENCH_SUITE(TurnCacheTest)

} // namespace twinbench::test

#include "turn_cache_test.moc"
