#pragma once

#include "models/analysis/row_result.h"

namespace twinbench {

/// A number of agents meets the limits if no more than this share of their turns misses them.
constexpr double allowedMissShare = 0.05;

enum class Meets { Yes, No, Unresolved };

template <>
struct EnumNames<Meets> {
    static constexpr std::array names{"yes", "no", "unresolved"};
};

/// What most of the missed turns suffered from.
enum class Bottleneck { Slots, Cache, Prefill, Decode, Errors };

template <>
struct EnumNames<Bottleneck> {
    static constexpr std::array names{"slots", "cache", "prefill", "decode", "errors"};
};

/// How the turns of one cell fared against the limits.
struct Attainment {
    /// The steady turns, and all that failed.
    int turns = 0;
    int misses = 0;
    /// `Yes` and `No` each hold with 95% confidence.
    Meets meets = Meets::Unresolved;
    /// Where it is `No`.
    std::optional<Bottleneck> givesWay;
};

Attainment attainmentOf(const CellResult& cell, const TurnLimits& limits);

/// How many agents a row carries, for conversations that start at one tier. The truth lies from `met` to `missed` − 1.
struct Capacity {
    /// The most agents that met the limits, below any that missed them. 0 if none did.
    int met = 0;
    /// The fewest that missed them.
    std::optional<int> missed;
    /// Those in between whose turns cannot tell.
    QList<int> unresolved;
    std::optional<Bottleneck> givesWay;
};

/// By these cells, which differ only in their number of agents, and rise in it.
Capacity capacityOf(const std::vector<const CellResult*>& ladder, const TurnLimits& limits);

/// Whether it is a cell of the agent workload that has been played or left out.
bool wasTriedAsAgents(const CellResult& cell);

/// The row's cells of that kind at one tier, by rising number of agents.
std::vector<const CellResult*> agentLadderOf(const RowResult& row, int tier);

} // namespace twinbench
