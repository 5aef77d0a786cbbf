#pragma once

#include "models/session/session.h"

namespace twinbench {

/// Modes are never pooled. These two ratios are the only figures that combine them.
enum class ModeRatioKind {
    /// Uncached ÷ cached TTFT.
    CacheSaving,
    /// Cold-start ÷ uncached TTFT.
    ColdStartPenalty,
};

template <>
struct EnumNames<ModeRatioKind> {
    static constexpr std::array names{"cache-saving", "cold-start-penalty"};
};

/// The ratio that sets this mode against the baseline, if it has one.
constexpr std::optional<ModeRatioKind> modeRatioKindOf(Mode mode)
{
    const ModeInfo& info = modeInfo(mode);
    if (info.hasPrefillRate())
        return std::nullopt;
    return info.startsCold ? ModeRatioKind::ColdStartPenalty : ModeRatioKind::CacheSaving;
}

struct ModeRatio {
    /// The cached or the cold-start cell.
    CellKey cell;
    double uncachedMs = 0;
    double otherMs = 0;
    double ratio = 0;
    /// The ratio of each replay or each launch on its own, against the uncached median.
    std::vector<double> points;
    /// Those of both cells.
    Findings findings;
};

/// One for each cell of that mode whose uncached counterpart was measured under the same context limit.
std::vector<ModeRatio> modeRatios(const Session& session, ModeRatioKind kind);

} // namespace twinbench
