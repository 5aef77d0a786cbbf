#pragma once

#include "app/async/wakeup.h"

namespace twinbench {
namespace detail {

template <class T>
Task<> storeResult(Task<T> task, std::optional<T>& result, Wakeup& done)
{
    T value = co_await task;
    result.emplace(std::move(value));
    done.notify();
}

} // namespace detail

/// The task's result. If it takes longer than the limit, it is cancelled and there is none.
template <class T>
Task<std::optional<T>> withinTimeLimit(qint64 milliseconds, Task<T> task)
{
    std::optional<T> result;
    Wakeup done;
    Task<> running = detail::storeResult(std::move(task), result, done);
    running.start();
    co_await done.wait(milliseconds);
    co_return result;
}

} // namespace twinbench
