#pragma once

#include "models/analysis/finding.h"
#include "models/records/row_log.h"

namespace twinbench {

enum class Phase { Prefill, Decode };

/// One line of the curve table: what a pass measured on reaching a depth.
struct DepthSample {
    int depth = 0;
    /// The tokens that the server read to get here from the sample before.
    int newTokens = 0;
    std::optional<double> marginalPrefillTps;
    /// What an unseen prompt of this depth would wait.
    std::optional<double> ttftMs;
    std::optional<double> decodeTps;
};

/// What the steps so far have shown of whether a visit's server keeps a prompt for the next step.
struct PrefixEvidence {
    bool keptAny = false;
    /// The clock has borne that out, so a slow step is no longer a reason to doubt the server's counter.
    bool isProven = false;
    /// Within the current pass.
    int losses = 0;
    /// Why each tier now gets a prompt of its own. Empty while the server climbs.
    QString fallback;
};

/// One request of a pass, as it adds to those before it.
struct PassStep {
    LoggedTrial trial;
    /// It has samples, and is part of the sum. An empty step never is.
    bool counts = false;
    /// Of an empty step that went well: its wait, less the tokens that the server is known to have read.
    std::optional<double> overheadMs;
    /// The prompt as the server counted it, and the reply that the next step keeps.
    int depth = 0;
    int replyTokens = 0;
    /// The server or its log says how many of them came from the cache.
    bool hasCachedCount = false;
    /// Its count is proven, and its timer or its reports set the prefill apart from the rest of the wait. Otherwise the
    /// next step needs an empty one before it.
    bool showsPrefillAlone = false;
    /// The cost of a request with no prompt, on its server.
    double fixedMs = 0;
    /// The prefill time from an empty cache to this depth, without any request's overhead.
    double sumMs = 0;
    double msPerToken = 0;
    /// The marks of the steps in that sum, each with the time that it bears on.
    std::vector<std::pair<Finding, double>> markedMs;
    /// By rising depth. The last is the step's end, and the others come from the server's reports of progress.
    std::vector<DepthSample> samples;
    Findings findings;
    PrefixEvidence evidence;

    /// The tier, or the depth that was aimed at between tiers.
    int place() const { return trial.record->cell.context; }
    bool isEmpty() const { return trial.record->role == Role::EmptyStep; }
    bool hasFallenBack() const { return !evidence.fallback.isEmpty(); }
    bool isOfPass(int launch, int pass) const
    {
        return trial.record->launch() == launch && trial.record->trial == pass;
    }
};

/// A depth at which a speed leaves the smooth course that it had before.
struct Cliff {
    enum class Shape { Drop, Rise, Steepens, LevelsOff };
    enum class Cause { Unknown, Swapping, Heat, OtherLoad, Drift, SlidingWindow };

    Phase phase = Phase::Prefill;
    Shape shape = Shape::Drop;
    /// The last depth before it, and the first after.
    int before = 0;
    int after = 0;
    /// The speed ÷ what the earlier course gives: just after a drop or rise, and else at the end of the new course.
    double speedRatio = 1;
    Cause cause = Cause::Unknown;
};

/// The time of a token as a straight line in the depth.
struct TokenCost {
    double baseMs = 0;
    double slopeMs = 0;

    double at(double depth) const { return baseMs + slopeMs * depth; }
};

/// Two measurements at one depth that should agree. Each ratio is the one under test ÷ the other.
struct PassCheck {
    int depth = 0;
    double ttftRatio = 1;
    std::optional<double> decodeRatio;
};

} // namespace twinbench
