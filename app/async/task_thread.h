#pragma once

#include "app/async/spawn.h"

#include <QThread>

#include <functional>

namespace twinbench {

/// Runs one task on a thread of its own, for tasks with blocking steps. Destroying it cancels the task.
class TaskThread : public QThread {
public:
    /// `makeTask(thread)` is called on the new thread; `done(result)` on this one.
    template <class MakeTask, class Done>
    TaskThread(MakeTask makeTask, Done done)
        : m_begin([this, makeTask, done](QObject* context) {
              spawn(makeTask(*this), context, [this, done](auto result) { post([done, result] { done(result); }); });
          })
    {
        start();
    }

    ~TaskThread() override
    {
        quit();
        wait();
    }

    /// Calls it on the thread that made this object, unless that is destroyed first.
    void post(std::function<void()> call) { QMetaObject::invokeMethod(this, std::move(call), Qt::QueuedConnection); }

private:
    void run() override
    {
        QObject context;
        m_begin(&context);
        exec();
    }

    std::function<void(QObject*)> m_begin;
};

} // namespace twinbench
