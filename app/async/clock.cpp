#include "app/async/clock.h"

#include "app/async/wakeup.h"
#include "app/platform/platform.h"

namespace twinbench {

qint64 Clock::asleepMs() const
{
    return platform::asleepMs();
}

Task<> Clock::rest(qint64 milliseconds)
{
    return sleepFor(milliseconds);
}

} // namespace twinbench
