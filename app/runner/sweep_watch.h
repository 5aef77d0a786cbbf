#pragma once

#include "app/host/machine.h"
#include "app/runner/sweep.h"

namespace twinbench {

/// Looks after the machine while a sweep runs. The runner calls it at each of these points.
class SweepWatch {
public:
    explicit SweepWatch(Sweep& sweep) : m_sweep(sweep) {}

    /// The file is open, and no server has been started.
    Task<> beforeSweep();
    /// The last row's server is gone, and the next one's not started.
    Task<> betweenRows();
    Task<> afterServerDeath();
    Task<> afterWarmUp(QString rowKey);
    /// The process of a launched server; absent for an attached one.
    void serverChanged(std::optional<qint64> processId);

private:
    Sweep& m_sweep;
    KeepAwake m_awake;
};

} // namespace twinbench
