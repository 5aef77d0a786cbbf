#include "app/async/clock.h"

#include "app/async/wakeup.h"
#include "app/host/platform.h"

#include <chrono>

namespace twinbench {

qint64 monotonicUs()
{
    return std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
}

qint64 Clock::asleepMs() const
{
    return platform::asleepMs();
}

Task<> Clock::rest(qint64 milliseconds)
{
    return sleepFor(milliseconds);
}

} // namespace twinbench
