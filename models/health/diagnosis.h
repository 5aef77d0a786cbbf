#pragma once

#include "models/records/records.h"

namespace twinbench {

enum class Health { Healthy, NoReference, Busy, Throttling, WedgedClock, CpuFallback, LowPower, Swapping, Slow };

template <>
struct EnumNames<Health> {
    static constexpr std::array names{"healthy",      "no-reference", "busy",     "throttling", "wedged-clock",
                                      "cpu-fallback", "low-power",    "swapping", "slow"};
};

/// Nothing speaks against measuring.
constexpr bool isFine(Health verdict)
{
    return verdict == Health::Healthy || verdict == Health::NoReference;
}

struct Diagnosis {
    Health verdict = Health::NoReference;
    /// Why, in a sentence or two.
    QString summary;
    QStringList evidence;
    /// Each names a cause and how it was ruled out.
    QStringList ruledOut;
    QString nextStep;
};

Health verdictOf(const ProbeRecord& probe);
Diagnosis diagnose(const ProbeRecord& probe);

/// The verdict is bad, and would be fine without the CPU's matmul and triad.
bool failsOnlyOnCpuReadings(const ProbeRecord& probe);

/// "Wedged clock".
QString titleOf(Health verdict);

/// "wedged-clock: Compute is…", with the next step: one message for a terminal or a dialog.
QString warningOf(const ProbeRecord& probe);

} // namespace twinbench
