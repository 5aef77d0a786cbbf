#pragma once

#include "models/common/names.h"

#include <array>
#include <vector>

namespace twinbench {

/// The likely reason why a server read again what it could have taken from its cache.
enum class LossCause { NoCache, BlockSize, CannotRewind, Evicted };

template <>
struct EnumNames<LossCause> {
    static constexpr std::array names{"no-cache", "block-size", "cannot-rewind", "evicted"};
};

/// A loss after a shorter pause is hardly the pause's doing.
constexpr qint64 shortestIdleMs = 1000;

/// What the play as a whole shows of one of its turns. The turn's own figures are in its `TrialResult`.
struct TurnResult {
    /// From the start of the play: when it was due, and when its first and last token came.
    double dueMs = 0;
    double firstTokenMs = 0;
    double endMs = 0;
    /// It ran among all the other agents, after their first turns and before any had finished.
    bool isSteady = false;
    /// The longest wait between two of its tokens while another agent was waiting for its first.
    std::optional<double> longestGapMs;

    /// The index of the earlier turn from which the last of its shared tokens comes.
    std::optional<size_t> base;
    int reusableTokens = 0;
    /// Absent where nothing counted them.
    std::optional<int> cachedTokens;
    /// The part of the wait that went to its own prompt. The rest was spent behind other agents.
    double prefillMs = 0;
    /// The part of that which went to reusable tokens. Absent where neither a count nor the clock can tell.
    std::optional<double> lostMs;
    bool isJudgedByTime = false;
    /// Absent if nothing was lost.
    std::optional<LossCause> cause;
    /// The server had a request of another conversation since the last of this one.
    bool followsOther = false;
    /// It lost no more than the turns that only added to the prompt, so the cache is simply too small.
    bool outgrewCache = false;

    double waitMs() const { return firstTokenMs - dueMs; }
    double turnMs() const { return endMs - dueMs; }
};

struct PlayResult {
    /// One for each stream of the round, in the same order.
    std::vector<TurnResult> turns;
    /// False while it runs, and if it was stopped.
    bool isOver = false;
    /// The same for plays of the same turns, and only those have times that can be compared.
    quint64 shape = 0;
    /// The time that an agent really waited in all, before any correction for short replies.
    std::optional<double> measuredMs;
    qint64 askedTokens = 0;
    qint64 writtenTokens = 0;
};

} // namespace twinbench
