#pragma once

#include "models/records/records.h"

namespace twinbench {

enum class Health { Healthy, NoReference, Busy, Throttling, WedgedClock, CpuFallback, LowPower, Swapping, Slow };

template <>
struct EnumNames<Health> {
    static constexpr std::array names{"healthy",      "no-reference", "busy",     "throttling", "wedged-clock",
                                      "cpu-fallback", "low-power",    "swapping", "slow"};
};

/// Whether the machine is fit to be benchmarked.
constexpr bool isFine(Health verdict)
{
    return verdict == Health::Healthy || verdict == Health::NoReference;
}

struct Diagnosis {
    Health verdict = Health::NoReference;
    /// The reason for the verdict, in a sentence or two.
    QString summary;
    QStringList evidence;
    /// Each names a cause and how it was ruled out.
    QStringList ruledOut;
    QString nextStep;
};

Health verdictOf(const ProbeRecord& probe);
Diagnosis diagnose(const ProbeRecord& probe);

/// Whether the verdict is bad only because of the CPU matmul and memory bandwidth readings. Brief load from other
/// processes disturbs those easily, so the caller measures them again.
bool failsOnlyOnCpuReadings(const ProbeRecord& probe);

/// The verdict as a heading, such as "Wedged clock".
QString titleOf(Health verdict);

/// The verdict, its reason and the next step, as one message for a terminal or a dialog.
QString warningOf(const ProbeRecord& probe);

/// Whether a sweep should wait for the analyst's word. On a machine that has no reference yet, a bad verdict is mostly
/// a doubt, which marks the figures but must not keep a new user from them.
bool isWorthPausingFor(const ProbeRecord& probe);

} // namespace twinbench
