#pragma once

#include "app/async/task.h"

#include <QDateTime>

namespace twinbench {

/// The runner's source for the time of day, for pauses and for system sleep. Tests replace it, so as not to wait.
class Clock {
public:
    virtual ~Clock() = default;

    virtual QDateTime now() const { return QDateTime::currentDateTime(); }
    /// A running total of the time that the machine has spent asleep. Only differences mean anything.
    virtual qint64 asleepMs() const;
    virtual Task<> rest(qint64 milliseconds);
};

} // namespace twinbench
