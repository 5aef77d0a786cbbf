#pragma once

#include <QString>

#include <optional>

namespace twinbench {

/// A GPU as llama.cpp lists it: "MTL0: Apple M3 Ultra (475136 MiB, 475135 MiB free)".
struct GpuDevice {
    /// "MTL", "CUDA" and so on. Older builds say "Metal".
    QString backend;
    /// For Metal, this is its recommended working set.
    std::optional<qint64> memoryBytes;

    bool isMetal() const { return backend == "MTL" || backend == "Metal"; }
};

/// In the output of `--list-devices`, or in a server's log.
std::optional<GpuDevice> firstGpuIn(const QString& output);

} // namespace twinbench
