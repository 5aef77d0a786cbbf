#pragma once

#include "app/async/background.h"
#include "app/async/wakeup.h"

namespace twinbench {

/// Awaits blocking work on a pool thread. Cancelling the task sets the flag that `work` is given.
template <class Work, class Outcome = std::invoke_result_t<Work, const std::atomic_bool&>>
Task<Outcome> offload(const Work& work)
{
    std::optional<Outcome> outcome;
    Wakeup done;
    BackgroundJob job;
    job.start(work, [&](Outcome result) {
        outcome.emplace(std::move(result));
        done.notify();
    });
    co_await done.wait();
    co_return std::move(*outcome);
}

} // namespace twinbench
