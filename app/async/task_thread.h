#pragma once

#include "app/async/spawn.h"

#include <QThread>

#include <functional>

namespace twinbench {

/// Runs one task on a thread of its own, for tasks with blocking steps. Use it only from the thread that made it,
/// the owner's thread; the task itself may call `post`.
class TaskThread : public QThread {
public:
    /// `makeTask(thread)` is called on the new thread; `done(result)` on the owner's.
    template <class MakeTask, class Done>
    TaskThread(MakeTask makeTask, Done done)
        : m_begin([this, makeTask, done](QObject* context) {
              spawn(makeTask(*this), context, [this, done](auto result) { post([done, result] { done(result); }); });
          })
    {
        start();
    }

    /// Cancels the task, and blocks until it has been destroyed. To avoid the wait, call `cancel` first and destroy
    /// this object after `QThread::finished`.
    ~TaskThread() override
    {
        cancel();
        wait();
    }

    /// Returns at once. The task is destroyed on its own thread, which can take seconds if it has child processes
    /// to end, and then `QThread::finished` is emitted. From now on neither `done` nor anything posted is called.
    void cancel()
    {
        m_cancelled = true;
        quit();
    }

    bool isCancelled() const { return m_cancelled; }

    /// Has `call` run on the owner's thread, unless the task is cancelled first.
    void post(std::function<void()> call)
    {
        QMetaObject::invokeMethod(
            this,
            [this, call = std::move(call)] {
                if (!m_cancelled)
                    call();
            },
            Qt::QueuedConnection);
    }

private:
    void run() override
    {
        QObject context;
        m_begin(&context);
        exec();
    }

    std::function<void(QObject*)> m_begin;
    bool m_cancelled = false;
};

} // namespace twinbench
