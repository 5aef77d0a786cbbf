#pragma once

#include "models/plan/plan.h"

#include <vector>

namespace twinbench {

/// What a passage is made of: a built-in start that the reference continued, or a stretch of the analyst's file.
enum class TextKind { Code, Prose, Reasoning, ToolCalls, German, Own };

template <>
struct EnumNames<TextKind> {
    static constexpr std::array names{"code", "prose", "reasoning", "tool-calls", "german", "own"};
};

/// Every server that tells probabilities tells this many alternatives, so any two rows can be compared at it.
constexpr int commonAlternatives = 11;

/// One row's predictions along one passage, held against its reference's. For the reference itself, it is a second
/// reading held against the first. It holds no text and no token.
struct PassageRecord {
    CellKey cell;
    /// The reference row's key.
    QString reference;
    /// Its number in the cell, from 1.
    int passage = 1;
    TextKind kind = TextKind::Own;
    /// The same for passages that have the same positions in the same text.
    quint64 fingerprint = 0;
    /// The name under which the cache holds the reference's distributions.
    quint64 heldAs = 0;
    /// The prompt's length at its last position.
    int promptTokens = 0;
    /// How many of the likeliest tokens were taken from each side.
    int alternatives = 0;
    /// The positions that the plan asked for.
    int offeredPositions = 0;
    /// The mean KL divergence of the reference from itself, at the positions below.
    double floorKl = 0;
    qint64 durationMs = 0;

    // Parallel arrays, with an entry for each position that both sides scored.
    /// Its place among the passage's positions, from 0 and rising.
    std::vector<int> positions;
    std::vector<double> kl;
    /// With only `commonAlternatives`.
    std::vector<double> commonKl;
    /// The reference's probability of the tokens that were in both lists.
    std::vector<double> massCovered;
    /// 1 where both found the same token likeliest, and else 0.
    std::vector<int> sameTop;

    bool isOfReference() const { return reference == cell.row; }
    bool isWhole() const
    {
        const size_t count = positions.size();
        return kl.size() == count && commonKl.size() == count && massCovered.size() == count &&
               sameTop.size() == count && std::ranges::is_sorted(positions);
    }
    bool operator==(const PassageRecord&) const = default;
};

} // namespace twinbench
