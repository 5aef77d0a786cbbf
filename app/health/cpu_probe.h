#pragma once

#include "models/records/records.h"

#include <functional>

namespace twinbench {

constexpr int cpuMatmulSide = 1536;

/// Takes each line of `probeLine` or `probeErrorLine`.
using ProbeLineSink = std::function<void(const QByteArray&)>;

/// Both block. They belong in a process of their own: BLAS keeps threads that a fork can deadlock on.
void probeCpuMatmul(double seconds, const ProbeLineSink& print);
void probeCpuBandwidth(double seconds, const ProbeLineSink& print);

/// The BLAS that the probe would use; empty if there is none.
QString foundBlas();

} // namespace twinbench
