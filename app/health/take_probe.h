#pragma once

#include "app/async/task.h"
#include "app/storage/model_files.h"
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
    /// A twin's probe to use as the reference, in place of the saved one or the machine's own history.
    std::optional<ProbeRecord> twin;
    /// A tool that gives no reading for this long has hung.
    qint64 timeoutMs = 8000;
    /// Called after each reading, with the probe so far and the microbenchmark that is being measured.
    std::function<void(const ProbeRecord& soFar, Microbenchmark microbenchmark)> progress;
    /// Called before the reference model is written, which a machine without MLX needs once; and after that.
    WriteAnnouncer writing;
    std::function<void()> written;

    /// For a tool's first answer, before which it may have to load libraries and compile shaders.
    qint64 startMs() const { return 5 * timeoutMs; }
};

/// Measures this machine. The record lists the readings that could not be taken, and has no reference yet.
/// Cancelling the task ends every process that it started.
///
/// The caller holds the `MachineLock`. A sweep already has one, which covers the probes that it takes for itself.
Task<ProbeRecord> takeProbe(ProbeOptions options);

} // namespace twinbench
