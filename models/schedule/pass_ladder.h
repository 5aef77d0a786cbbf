#pragma once

#include "models/records/records.h"

namespace twinbench {

/// In tokens a second, at the depth that a pass has reached.
struct PassSpeeds {
    double prefill = 0;
    double decode = 0;
};

/// The depths at which a pass stops: its tiers, and evenly spaced ones between them.
struct PassLadder {
    /// `tiers` are ascending, and not empty.
    PassLadder(const QList<int>& tiers, const MachineIdentity& machine);

    /// The first depth above this one. None at the top.
    std::optional<int> above(int depth) const;
    /// Where the pass is held against an ordinary trial: deep enough to sum several steps, and cheap beside the pass.
    /// None if the pass is a single step.
    std::optional<int> crossCheckDepth() const;
    /// Whether a step that reads so few tokens would be slow, at a depth where a whole prompt costs hardly more.
    bool isBetterSentWhole(int depth, int newTokens) const;
    /// How many tokens to decode at a depth, so that decoding takes little of the pass's time.
    int outputTokensAt(int depth, int mostTokens, const std::optional<PassSpeeds>& speeds) const;

    QList<int> tiers;
    /// A shorter one is read at a lower rate.
    int shortestStep = 0;
    int spacing = 0;
    QList<int> depths;
};

} // namespace twinbench
