// Shows that ThreadSanitizer, with our wrappers and suppressions, still tells a race from sound code.
//
// Usage: race_canary call|signal|pool|result|join|condition sound|racy
// Each case hands a value to another thread in one of the ways that Twinbench does. In the racy form the write and the
// read both lie on the same side of the handover, which must be reported. The sound form must not be.

#include "app/async/background.h"

#include <QCoreApplication>
#include <QMutex>
#include <QThread>
#include <QWaitCondition>

#include <thread>

class CanarySender : public QObject {
    Q_OBJECT

signals:
    void sent(const std::vector<int>& copiedByQt);
};

namespace {

bool isRacy = false;
/// Eight bytes, since the sanitizer remembers only four accesses to each eight, and a neighbour would crowd them out.
volatile qint64 value = 0;

// Relaxed, so that they fix the order of events without giving the sanitizer a reason to accept that order. They
// also keep both threads out of Qt between a racy write and the read, where a lock could order the two by chance.
std::atomic_bool isReaderWaiting = false;
std::atomic_bool isWritten = false;
std::atomic_bool isRead = false;

void waitFor(const std::atomic_bool& flag)
{
    while (!flag.load(std::memory_order_relaxed))
        std::this_thread::yield();
}

void writeValue()
{
    if (isRacy)
        waitFor(isReaderWaiting);
    value = 1;
    isWritten.store(true, std::memory_order_relaxed);
    if (isRacy)
        waitFor(isRead);
}

qint64 readValue()
{
    isReaderWaiting.store(true, std::memory_order_relaxed);
    waitFor(isWritten);
    const qint64 read = value;
    isRead.store(true, std::memory_order_relaxed);
    return read;
}

template <class HandOver>
void writeAround(HandOver handOver)
{
    if (!isRacy)
        writeValue();
    handOver();
    if (isRacy)
        writeValue();
}

void readAndQuit()
{
    readValue();
    QThread::currentThread()->quit();
}

} // namespace

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    const QString way = QCoreApplication::arguments().value(1);
    isRacy = QCoreApplication::arguments().value(2) == "racy";

    QThread thread;
    QObject receiver;
    CanarySender sender;
    twinbench::BackgroundJob job;
    receiver.moveToThread(&thread);
    QObject::connect(&sender, &CanarySender::sent, &receiver, [](const std::vector<int>& numbers) {
        if (numbers.at(0) == 1)
            readAndQuit();
    });
    thread.start();

    if (way == "call") {
        writeAround([&] { QMetaObject::invokeMethod(&receiver, readAndQuit, Qt::QueuedConnection); });
    } else if (way == "signal") {
        writeAround([&] { emit sender.sent({1}); });
    } else if (way == "pool") {
        // A first job leaves a waiting thread in the pool. Creating one would order the second job by itself.
        job.start([](const std::atomic_bool&) { return 0; }, [](int) { QCoreApplication::quit(); });
        QCoreApplication::exec();
        writeAround([&] { job.start([](const std::atomic_bool&) { return readValue(); }, [](qint64) {}); });
        thread.quit();
    } else if (way == "result") {
        job.start(
            [](const std::atomic_bool&) {
                writeValue();
                return 0;
            },
            [](int) {
                readValue();
                QCoreApplication::quit();
            });
        if (isRacy)
            readValue();
        QCoreApplication::exec();
        thread.quit();
    } else if (way == "join") {
        QMetaObject::invokeMethod(&receiver, [&] { writeAround([&] { thread.quit(); }); });
        if (!isRacy)
            thread.wait();
        readValue();
    } else if (way == "condition") {
        QMutex mutex;
        QWaitCondition handedOver;
        mutex.lock();
        QMetaObject::invokeMethod(&receiver, [&] {
            writeAround([&] {
                const QMutexLocker locker(&mutex);
                handedOver.wakeAll();
            });
        });
        handedOver.wait(&mutex);
        mutex.unlock();
        readValue();
        thread.quit();
        thread.wait();
    } else {
        qFatal("Unknown case.");
    }
    thread.wait();
    QThreadPool::globalInstance()->waitForDone();
    return 0;
}

#include "race_canary.moc"
