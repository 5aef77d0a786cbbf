#pragma once

#include "app/async/task.h"

#include <QObject>

namespace twinbench {

/// Runs a task from the event loop and hands its result to `done`. If `context` goes first, the task is cancelled.
template <class T, class Done>
void spawn(Task<T> task, QObject* context, Done done)
{
    struct Holder : QObject {
        using QObject::QObject;

        Task<> run(Task<T> work, Done finish)
        {
            T result = co_await std::move(work);
            // Posted, since `done` may well delete the context, and so this frame.
            QMetaObject::invokeMethod(
                parent(), [finish, result]() mutable { finish(std::move(result)); }, Qt::QueuedConnection);
            deleteLater();
        }

        Task<> outermost;
    };
    auto* holder = new Holder(context);
    holder->outermost = holder->run(std::move(task), std::move(done));
    holder->outermost.start();
}

} // namespace twinbench
