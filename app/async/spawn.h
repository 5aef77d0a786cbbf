#pragma once

#include "app/async/task.h"

#include <QObject>

namespace twinbench {

/// Starts a task now, and later calls `done` with its result from the event loop. If `context` is destroyed first, the
/// task is cancelled and `done` is not called.
template <class T, class Done>
void spawn(Task<T> task, QObject* context, Done done)
{
    struct Holder : QObject {
        using QObject::QObject;

        Task<> run(Task<T> work, Done finish)
        {
            T result = co_await std::move(work);
            // Posted rather than called: `done` may delete the context, which would destroy this running coroutine.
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
