#pragma once

#include <QtGlobal>

#include <chrono>

namespace twinbench {

/// The clock of every time stamp, in microseconds. It never jumps, and is the same in all processes of a machine.
inline qint64 monotonicUs()
{
    using namespace std::chrono;
    return duration_cast<microseconds>(steady_clock::now().time_since_epoch()).count();
}

} // namespace twinbench
