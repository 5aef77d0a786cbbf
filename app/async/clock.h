#pragma once

#include "app/async/task.h"

#include <QDateTime>

namespace twinbench {

/// The runner's view of the time of day, of rests and of system sleep. Tests give it another.
class Clock {
public:
    virtual ~Clock() = default;

    virtual QDateTime now() const { return QDateTime::currentDateTime(); }
    /// Grows by the time that the machine spends asleep.
    virtual qint64 asleepMs() const;
    virtual Task<> rest(qint64 milliseconds);
};

} // namespace twinbench
