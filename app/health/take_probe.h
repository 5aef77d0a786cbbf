#pragma once

#include "app/async/task.h"
#include "models/records/records.h"

#include <functional>

namespace twinbench {

constexpr int usualSustainSeconds = 60;

enum class GpuProbe { Auto, Mlx, Model, None };

template <>
struct EnumNames<GpuProbe> {
    static constexpr std::array names{"auto", "mlx", "model", "none"};
};

struct ProbeOptions {
    ProbeOccasion occasion = ProbeOccasion::OnRequest;
    /// 0: the quick check.
    int sustainSeconds = 0;
    GpuProbe gpu = GpuProbe::Auto;
    /// Empty: the host's name.
    QString machineName;
    /// What it will be judged against, if not the kept twin or the machine's own past.
    std::optional<ProbeRecord> twin;
    /// A tool that gives no reading for this long has hung.
    qint64 patienceMs = 8000;
    /// Is shown the probe as it grows, with the microbenchmark that is being measured.
    std::function<void(const ProbeRecord& soFar, Microbenchmark microbenchmark)> progress;
};

/// Measures this machine. What cannot be had is listed in the record, which has no reference yet.
Task<ProbeRecord> takeProbe(ProbeOptions options);

} // namespace twinbench
