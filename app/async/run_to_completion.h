#pragma once

#include "app/async/spawn.h"

#include <QEventLoop>

namespace twinbench {

/// Runs an event loop until work that reports through a callback has done so, and returns its result.
/// `start(context, done)` begins the work. This is for the command line and tests; the window must never wait.
template <class T, class Start>
T runToCompletion(Start start)
{
    std::optional<T> outcome;
    QEventLoop loop;
    start(&loop, [&](T result) {
        outcome.emplace(std::move(result));
        loop.quit();
    });
    if (!outcome)
        loop.exec();
    return std::move(outcome).value();
}

/// The same for a task.
template <class T>
T runToCompletion(Task<T> task)
{
    return runToCompletion<T>([&task](QObject* context, auto done) { spawn(std::move(task), context, done); });
}

} // namespace twinbench
