#include "app/async/offload.h"
#include "app/async/run_to_completion.h"
#include "app/async/task_thread.h"
#include "tests/support/test_main.h"

#include <QScopeGuard>
#include <QTest>

#include <future>

namespace twinbench::test {
namespace {

/// Holds another thread at one place until the test lets it go on.
class Checkpoint {
public:
    /// Called by the other thread.
    void pass()
    {
        m_reached.set_value();
        m_opened.get_future().wait();
    }
    void waitUntilReached() { m_reached.get_future().wait(); }
    void open() { m_opened.set_value(); }

private:
    std::promise<void> m_reached;
    std::promise<void> m_opened;
};

/// Work that stops at a checkpoint, and then notes whether it has been cancelled.
struct HeldWork {
    Checkpoint checkpoint;
    bool sawCancellation = false;

    auto returning(int value)
    {
        return [this, value](const std::atomic_bool& cancelled) {
            checkpoint.pass();
            sawCancellation = cancelled;
            return value;
        };
    }
};

void finishPoolWork()
{
    QThreadPool::globalInstance()->waitForDone();
    QCoreApplication::processEvents();
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
}

Task<> offloadInto(HeldWork& held, QList<int>& results)
{
    const auto work = held.returning(5);
    const int result = co_await offload(work);
    results << result;
}

Task<QThread*> threadAfterSleep()
{
    co_await sleepFor(1);
    co_return QThread::currentThread();
}

/// Never ends by itself.
Task<int> waitForEver(std::function<void()> cleanUp)
{
    const auto guard = qScopeGuard(std::move(cleanUp));
    Wakeup never;
    co_await never.wait();
    co_return 0;
}

} // namespace

class ThreadsTest : public QObject {
    Q_OBJECT

private slots:
    void aJobWorksElsewhereAndReportsHere()
    {
        BackgroundJob job;
        QList<QThread*> threads;
        job.start([](const std::atomic_bool&) { return std::make_unique<QThread*>(QThread::currentThread()); },
                  [&](std::unique_ptr<QThread*> worker) { threads << *worker << QThread::currentThread(); });
        QVERIFY(job.isRunning());
        QTRY_COMPARE(threads.size(), 2);
        QVERIFY(threads[0] != thread());
        QCOMPARE(threads[1], thread());
        QVERIFY(!job.isRunning());
    }

    void aCancelledJobTellsItsWorkAndDoesNotReport_data()
    {
        QTest::addColumn<QString>("how");
        for (const char* how : {"cancel", "destroy", "start another"})
            QTest::newRow(how) << QString(how);
    }

    void aCancelledJobTellsItsWorkAndDoesNotReport()
    {
        QFETCH(QString, how);
        HeldWork held;
        QList<int> results;
        const auto report = [&](int result) { results << result; };
        auto job = std::make_unique<BackgroundJob>();
        job->start(held.returning(1), report);
        held.checkpoint.waitUntilReached();
        if (how == "cancel")
            job->cancel();
        else if (how == "destroy")
            job.reset();
        else
            job->start([](const std::atomic_bool& cancelled) { return cancelled ? -1 : 2; }, report);
        held.checkpoint.open();
        finishPoolWork();
        QVERIFY(held.sawCancellation);
        QCOMPARE(results, how == "start another" ? QList<int>{2} : QList<int>());
    }

    void aResultThatIsOnItsWayIsDroppedToo()
    {
        BackgroundJob job;
        bool reported = false;
        job.start([](const std::atomic_bool&) { return 1; }, [&](int) { reported = true; });
        QThreadPool::globalInstance()->waitForDone();
        job.cancel();
        finishPoolWork();
        QVERIFY(!reported);
    }

    void aReportMayRestartOrDestroyItsJob()
    {
        auto job = std::make_unique<BackgroundJob>();
        int sum = 0;
        job->start([](const std::atomic_bool&) { return 1; },
                   [&](int first) {
                       job->start([](const std::atomic_bool&) { return 2; },
                                  [&, first](int second) {
                                      job.reset();
                                      sum = first + second;
                                  });
                   });
        QTRY_COMPARE(sum, 3);
    }

    void offloadResumesWithTheResult()
    {
        HeldWork held;
        QList<int> results;
        Task<> task = offloadInto(held, results);
        task.start();
        held.checkpoint.open();
        QTRY_COMPARE(results, QList<int>{5});
        QVERIFY(!held.sawCancellation);
    }

    void offloadIsCancelledWithoutWaitingForItsWork()
    {
        HeldWork held;
        QList<int> results;
        Task<> task = offloadInto(held, results);
        task.start();
        held.checkpoint.waitUntilReached();
        task = {};
        held.checkpoint.open();
        finishPoolWork();
        QVERIFY(held.sawCancellation);
        QCOMPARE(results, QList<int>());
    }

    void aTaskThreadPostsAndReportsToItsOwnerInOrder()
    {
        QList<QThread*> threads;
        const TaskThread worker(
            [&](TaskThread& own) {
                own.post([&] { threads << QThread::currentThread(); });
                return threadAfterSleep();
            },
            [&](QThread* ranOn) { threads << ranOn << QThread::currentThread(); });
        QTRY_COMPARE(threads.size(), 3);
        QVERIFY(threads[1] == &worker);
        QCOMPARE(threads[0], thread());
        QCOMPARE(threads[2], thread());
    }

    void destroyingATaskThreadDestroysTheTaskThere()
    {
        // At once, so that the request to quit often comes before the thread's event loop has started.
        for (int round = 0; round < 50; ++round) {
            QThread* cleanedUpOn = nullptr;
            const QThread* expected = nullptr;
            {
                const TaskThread worker(
                    [&](TaskThread&) { return waitForEver([&] { cleanedUpOn = QThread::currentThread(); }); },
                    [](int) {});
                expected = &worker;
            }
            QVERIFY(cleanedUpOn == expected);
        }
    }

    void cancellingATaskThreadDoesNotWaitAndDropsItsPosts()
    {
        Checkpoint cleaningUp;
        int calls = 0;
        TaskThread worker(
            [&](TaskThread& own) {
                own.post([&] { ++calls; });
                return waitForEver([&] { cleaningUp.pass(); });
            },
            [&](int) { ++calls; });
        bool finished = false;
        connect(&worker, &QThread::finished, &worker, [&] { finished = true; });
        worker.cancel();
        cleaningUp.waitUntilReached();
        QCoreApplication::processEvents();
        const bool finishedEarly = finished;
        cleaningUp.open();
        QVERIFY(!finishedEarly);
        QTRY_VERIFY(finished);
        QCOMPARE(calls, 0);
    }
};

TWINBENCH_SUITE(ThreadsTest)

} // namespace twinbench::test

#include "threads_test.moc"
