#include "models/analysis/capacity.h"
#include "models/views/answers.h"
#include "models/views/play_tables.h"
#include "tests/models/schedule/played_agents.h"
#include "tests/support/test_main.h"

#include <QTest>

namespace twinbench::test {

class CapacityTest : public QObject {
    Q_OBJECT

    static Plan planOfLadder(const QList<int>& agents, double maxWaitS)
    {
        Plan plan = PlayedAgents::planOfWorkload(WorkloadKind::Agent, maxWaitS < 2 ? 512 : 1024);
        plan.concurrency = agents;
        plan.trials = 3;
        plan.play.limits.maxWaitS = maxWaitS;
        return plan;
    }

    static TurnLimits limitsOf(const PlayedAgents& run) { return run.session().plan().play.limits; }

private slots:
    void theSearchFindsACountThatWasNotPlanned()
    {
        PlayedAgents run(planOfLadder({1, 2, 8}, 5));
        run.cachedPrompts = 3;
        run.play();
        QList<int> order;
        for (const RoundRequest& request : std::as_const(run.sent)) {
            if (plays(request.cell.mode) && !order.contains(request.cell.concurrency))
                order << request.cell.concurrency;
        }
        QCOMPARE(order.mid(0, 4), (QList{1, 2, 8, 5}));
        QCOMPARE(answersOf(run.session()).at(0).sentences.first(),
                 "It carries 3 agents at a wait of 5 s. With 4, they push each other out of the cache.");
        const Table table = agentsTable(run.session());
        QCOMPARE(table.at(2, "agents"), Value(3));
        QCOMPARE(table.at(2, "meets"), Value("yes"));
        QCOMPARE(table.at(3, "gives_way"), Value("cache"));
    }

    void whatGivesWayIsNamed_data()
    {
        QTest::addColumn<int>("slotCount");
        QTest::addColumn<double>("tokenMs");
        QTest::addColumn<double>("decodeMs");
        QTest::addColumn<QString>("bottleneck");
        QTest::newRow("slots") << 1 << 0.05 << 80.0 << "slots";
        QTest::newRow("prefill") << 8 << 2.0 << 5.0 << "prefill";
    }

    void whatGivesWayIsNamed()
    {
        QFETCH(int, slotCount);
        QFETCH(double, tokenMs);
        QFETCH(double, decodeMs);
        QFETCH(QString, bottleneck);
        PlayedAgents run(planOfLadder({6}, 3));
        std::tie(run.slotCount, run.tokenMs, run.decodeMs) = std::tie(slotCount, tokenMs, decodeMs);
        run.play();
        QCOMPARE(nameOf(attainmentOf(run.cell(6), limitsOf(run)).givesWay.value()), bottleneck);
    }

    void tooFewTurnsAreUnresolved()
    {
        PlayedAgents run(planOfLadder({1, 4}, 3));
        Plan plan = run.session().plan();
        plan.trials = 1;
        plan.play.turns = 8;
        run.resume(plan);
        run.play();
        QCOMPARE(agentsTable(run.session()).rows.size(), 2U);
        QCOMPARE(attainmentOf(run.cell(1), limitsOf(run)).meets, Meets::Unresolved);
        QVERIFY(answersOf(run.session())
                    .at(0)
                    .sentences.first()
                    .contains("0 of 7 turns missed the limits, which is too few"));
    }

    void aFailedTurnIsAMiss()
    {
        PlayedAgents run(planOfLadder({2}, 30));
        run.alterTurn = [](TrialRecord& trial) {
            if (trial.cell.concurrency == 2 && trial.turn->number % 4 == 0) {
                trial.ending = Ending::ServerError;
                trial.httpStatus = 503;
                trial.events = {};
            }
        };
        run.play();
        QCOMPARE(attainmentOf(run.cell(2), limitsOf(run)).misses, 36);
        QCOMPARE(attainmentOf(run.cell(2), limitsOf(run)).givesWay, Bottleneck::Errors);
        QCOMPARE(codesOf(run.cell(2).findings), QStringList{"turns-failed"});
        QVERIFY(!run.cell(2).playMs);
    }

    void aRequestThatWasSentLateWaitedFromWhenItWasDue()
    {
        PlayedAgents run(planOfLadder({2}, 3));
        run.alterTurn = [](TrialRecord& trial) {
            trial.turn->lateUs = trial.cell.concurrency == 2 ? 4'000'000 : 0;
            trial.offsetUs += trial.turn->lateUs;
        };
        run.play();
        QVERIFY(run.cell(2).ttftMs->median > 4000);
        QCOMPARE(attainmentOf(run.cell(2), limitsOf(run)).meets, Meets::No);
    }

    void aKnownCapacityLiesWithinTheAnswer_data()
    {
        QTest::addColumn<double>("maxWaitS");
        QTest::newRow("a tight limit") << 1.0;
        QTest::newRow("a loose limit") << 1.6;
    }

    void aKnownCapacityLiesWithinTheAnswer()
    {
        QFETCH(double, maxWaitS);
        const auto played = [](const Plan& plan, quint64 seed, auto read) {
            PlayedAgents run(plan, seed);
            run.noise = 0.4;
            run.slotCount = 3;
            run.play();
            return read(run);
        };
        // The truth is the share of misses in many plays, without any statistics.
        int truth = 0;
        for (bool meets = true; meets; truth += meets) {
            Plan many = planOfLadder({truth + 1}, maxWaitS);
            many.trials = 30;
            const TurnLimits limits = std::exchange(many.play.limits, {});
            const Attainment all =
                played(many, 1000, [&](const PlayedAgents& run) { return attainmentOf(run.cell(truth + 1), limits); });
            meets = all.misses <= allowedMissShare * all.turns;
        }
        QVERIFY(truth >= 2);
        constexpr int runs = 40;
        int within = 0;
        int bounded = 0;
        for (quint64 seed = 1; seed <= runs; ++seed) {
            const Capacity found = played(planOfLadder({1, 8}, maxWaitS), seed, [](const PlayedAgents& run) {
                return capacityOf(agentLadderOf(run.session().result("r1"), 512), limitsOf(run));
            });
            within += found.met <= truth && truth < found.missed.value_or(100);
            bounded += found.missed && *found.missed - found.met <= 4;
        }
        qInfo("A capacity of %d lay within %d of %d answers, of which %d spanned at most 4 counts.", truth, within,
              runs, bounded);
        QVERIFY(within >= 0.95 * runs);
        // An answer that spans every count would be right too.
        QVERIFY(bounded >= runs / 2);
    }
};

TWINBENCH_SUITE(CapacityTest)

} // namespace twinbench::test

#include "capacity_test.moc"
