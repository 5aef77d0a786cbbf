#include "app/async/run_to_completion.h"
#include "app/async/time_limit.h"
#include "app/async/wakeup.h"
#include "tests/support/test_main.h"

#include <QElapsedTimer>
#include <QScopeGuard>
#include <QTest>

#include <array>

namespace twinbench::test {
namespace {

/// Three nested tasks that wait at three gates, and log what they do.
struct NestedTasks {
    std::array<Wakeup, 3> gates;
    QStringList log;

    Task<int> inner()
    {
        const auto cleanUp = qScopeGuard([this] { log << "~inner"; });
        log << "wait 1";
        co_await gates[1].wait();
        co_return 20;
    }

    Task<int> middle()
    {
        const auto cleanUp = qScopeGuard([this] { log << "~middle"; });
        const int value = co_await inner();
        log << "wait 2";
        co_await gates[2].wait(600'000);
        co_return value + 1;
    }

    Task<int> outer()
    {
        const auto cleanUp = qScopeGuard([this] { log << "~outer"; });
        log << "wait 0";
        co_await gates[0].wait();
        const int value = co_await middle();
        co_return 2 * value;
    }
};

Task<> logWaits(Wakeup& wakeup, int count, std::optional<qint64> timeoutMs, QList<bool>& outcomes)
{
    for (int index = 0; index < count; ++index) {
        const bool notified = co_await wakeup.wait(timeoutMs);
        outcomes << notified;
    }
}

Task<int> valueAtOnce(std::shared_ptr<int> value)
{
    co_return *value;
}

Task<qint64> timeOfSleep(qint64 milliseconds)
{
    QElapsedTimer timer;
    timer.start();
    co_await sleepFor(milliseconds);
    co_return timer.elapsed();
}

/// Delivers the events posted so far, and those that they post.
void deliverPostedEvents()
{
    for (int pass = 0; pass < 3; ++pass) {
        QCoreApplication::processEvents();
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    }
}

} // namespace

class TaskTest : public QObject {
    Q_OBJECT

private slots:
    void aTaskThatNeverStartsOnlyFreesItsArguments()
    {
        NestedTasks tasks;
        const auto value = std::make_shared<int>(1);
        {
            const Task<int> neverStarted = tasks.outer();
            const Task<int> holdingValue = valueAtOnce(value);
            QCOMPARE(value.use_count(), 2);
        }
        QCOMPARE(value.use_count(), 1);
        QCOMPARE(tasks.log, QStringList());
    }

    void valuesPassUpThroughNestedTasks()
    {
        NestedTasks tasks;
        for (Wakeup& gate : tasks.gates)
            gate.notify();
        QCOMPARE(runToCompletion(tasks.outer()), 42);
        QCOMPARE(tasks.log, (QStringList{"wait 0", "wait 1", "~inner", "wait 2", "~middle", "~outer"}));
    }

    void destructionCancelsAtEachSuspension_data()
    {
        QTest::addColumn<int>("gate");
        QTest::addColumn<bool>("resumptionIsPosted");
        QTest::addColumn<QStringList>("cleanUps");
        const QList<QStringList> cleanUps{{"~outer"}, {"~inner", "~middle", "~outer"}, {"~middle", "~outer"}};
        for (int gate = 0; gate < cleanUps.size(); ++gate) {
            QTest::addRow("waiting at %d", gate) << gate << false << cleanUps[gate];
            QTest::addRow("about to resume at %d", gate) << gate << true << cleanUps[gate];
        }
    }

    void destructionCancelsAtEachSuspension()
    {
        QFETCH(int, gate);
        QFETCH(bool, resumptionIsPosted);
        QFETCH(QStringList, cleanUps);
        NestedTasks tasks;
        Task<int> task = tasks.outer();
        task.start();
        for (int earlier = 0; earlier < gate; ++earlier) {
            tasks.gates[earlier].notify();
            deliverPostedEvents();
        }
        QCOMPARE(tasks.log.last(), "wait " + QString::number(gate));
        tasks.log.clear();

        if (resumptionIsPosted)
            tasks.gates[gate].notify();
        task = {};
        QCOMPARE(tasks.log, cleanUps);
        for (Wakeup& each : tasks.gates)
            each.notify();
        deliverPostedEvents();
        QCOMPARE(tasks.log, cleanUps);
    }

    void aWakeupResumesFromTheEventLoopAndOnlyOnce()
    {
        Wakeup wakeup;
        QList<bool> outcomes;
        Task<> task = logWaits(wakeup, 2, std::nullopt, outcomes);
        task.start();
        wakeup.notify();
        wakeup.notify();
        QCOMPARE(outcomes, QList<bool>());
        deliverPostedEvents();
        QCOMPARE(outcomes, QList<bool>{true});
        wakeup.notify();
        deliverPostedEvents();
        QCOMPARE(outcomes, (QList<bool>{true, true}));
    }

    void anEarlyNotificationCountsForOneWait()
    {
        Wakeup wakeup;
        QList<bool> outcomes;
        wakeup.notify();
        Task<> task = logWaits(wakeup, 2, 1, outcomes);
        task.start();
        QCOMPARE(outcomes, QList<bool>{true});
        QTRY_COMPARE(outcomes, (QList<bool>{true, false}));
    }

    void aTimeoutOutsideATimersRangeIsClamped()
    {
        QVERIFY(!runToCompletion(Wakeup().wait(-5)));
        Wakeup wakeup;
        QList<bool> outcomes;
        // As an int, this would be 0.
        Task<> task = logWaits(wakeup, 1, qint64{1} << 32, outcomes);
        task.start();
        QVERIFY(runToCompletion(timeOfSleep(20)) >= 19);
        QCOMPARE(outcomes, QList<bool>());
    }

    void aCancelledWaitLeavesNoTimerForTheNext()
    {
        Wakeup wakeup;
        QList<bool> outcomes;
        Task<> task = logWaits(wakeup, 1, 0, outcomes);
        task.start();
        task = logWaits(wakeup, 1, std::nullopt, outcomes);
        task.start();
        runToCompletion(timeOfSleep(5));
        QCOMPARE(outcomes, QList<bool>());
    }

    void aTimeLimitCancelsOnlyATaskThatIsLate()
    {
        NestedTasks late;
        late.gates[0].notify();
        QVERIFY(!runToCompletion(withinTimeLimit(1, late.outer())));
        QCOMPARE(late.log, (QStringList{"wait 0", "wait 1", "~inner", "~middle", "~outer"}));
        QCOMPARE(runToCompletion(withinTimeLimit(0, valueAtOnce(std::make_shared<int>(3)))).value_or(0), 3);
        QVERIFY(runToCompletion(withinTimeLimit(600'000, timeOfSleep(1))));
    }

    void spawnReportsFromTheEventLoopAndCleansUp()
    {
        QObject context;
        const auto value = std::make_shared<int>(7);
        QList<int> results;
        spawn(valueAtOnce(value), &context, [&](int result) { results << result; });
        QCOMPARE(results, QList<int>());
        deliverPostedEvents();
        QCOMPARE(results, QList<int>{7});
        QCOMPARE(context.children(), QObjectList());
        QCOMPARE(value.use_count(), 1);
    }

    void spawnEndsWithItsContext()
    {
        NestedTasks tasks;
        int reports = 0;
        {
            QObject context;
            spawn(tasks.outer(), &context, [&](int) { ++reports; });
            // This one has finished, and its report is on the way.
            spawn(valueAtOnce(std::make_shared<int>(1)), &context, [&](int) { ++reports; });
        }
        tasks.gates[0].notify();
        deliverPostedEvents();
        QCOMPARE(tasks.log, (QStringList{"wait 0", "~outer"}));
        QCOMPARE(reports, 0);
    }

    void theReportMayDestroyTheContext()
    {
        auto context = std::make_unique<QObject>();
        spawn(timeOfSleep(0), context.get(), [&](qint64) { context.reset(); });
        QTRY_VERIFY(!context);
        deliverPostedEvents();
    }

    void runToCompletionTakesACallbackNowOrLater()
    {
        QCOMPARE(runToCompletion<int>([](QObject*, auto done) { done(1); }), 1);
        const auto later = [](QObject* context, auto done) {
            QMetaObject::invokeMethod(
                context, [done] { done(2); }, Qt::QueuedConnection);
        };
        QCOMPARE(runToCompletion<int>(later), 2);
    }
};

TWINBENCH_SUITE(TaskTest)

} // namespace twinbench::test

#include "task_test.moc"
