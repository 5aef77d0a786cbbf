#pragma once

#include "app/host/gpu_meter.h"
#include "app/host/host_sampler.h"
#include "app/host/machine.h"
#include "app/runner/round_sender.h"

namespace twinbench {

/// Looks after the machine while a sweep runs. The runner calls it at each of these points.
class SweepWatch {
public:
    /// `isHere`: a server of the sweep is on this machine. Otherwise this machine is of no interest.
    SweepWatch(Sweep& sweep, bool isHere) : m_sweep(sweep), m_isHere(isHere) {}
    ~SweepWatch();

    /// The file is open, and no server has been started.
    Task<> beforeSweep();
    /// The last row's server is gone, and the next one's not started.
    Task<> betweenRows();
    Task<> afterServerDeath();
    /// Holds the warm-up against the earlier ones of this machine, and adds it to them.
    WarmUpFacts afterWarmUp(const QString& rowKey);
    void serverChanged(RowServer& server);

private:
    Task<> check(ProbeOccasion occasion);
    Task<> checkUntilSound(ProbeOccasion occasion);
    void stopSampling();

    Sweep& m_sweep;
    bool m_isHere;
    bool m_toldOfNice = false;
    QDateTime m_checkedAt;
    std::optional<HostSampler> m_sampler;
    std::optional<GpuMeter> m_meter;
    KeepAwake m_awake;
};

} // namespace twinbench
