#pragma once

// The statistics of scored passages. Positions of one passage share its subject and style, so the passages are what
// an interval counts.

#include "models/common/statistics.h"
#include "models/records/row_log.h"

namespace twinbench {

/// By passage number.
using ScoredPassages = std::map<int, LoggedPassage>;

/// How close a row came to its reference. Each `Estimate` holds a mean over positions, and has an interval from two
/// passages on.
struct Agreement {
    /// The reference row's key.
    QString reference;
    bool isOfReference = false;
    int passages = 0;
    int positions = 0;
    /// The positions that the plan asked for.
    int offeredPositions = 0;
    int alternatives = 0;
    Estimate kl;
    double klP99 = 0;
    /// The same with only `commonAlternatives`, for standing beside a row whose server tells fewer.
    Estimate commonKl;
    double commonKlP99 = 0;
    Estimate top1;
    double massCovered = 0;
    /// The reference's KL divergence from itself, at the same positions.
    double klFloor = 0;

    /// Too few tokens were listed for `kl` to be near the divergence over the whole vocabulary.
    bool isLowerBound() const;
    /// It is not clearly further from the reference than the reference is from itself.
    bool isWithinNoise() const;
};

/// Of all passages, or of those of one kind. None if they hold no position.
std::optional<Agreement> agreementOver(const ScoredPassages& passages, std::optional<TextKind> kind = {});

/// Two rows on the positions that both scored, and at a number of alternatives that both have.
struct PairedAgreement {
    Agreement a;
    Agreement b;
    /// b's KL divergence ÷ a's. None if either is 0.
    std::optional<Estimate> klRatio;

    /// 1 if b is clearly further from the reference than a, -1 if a is, and 0 if the evidence does not tell.
    int order() const;
};

/// None if they share no position.
std::optional<PairedAgreement> pairedAgreement(const ScoredPassages& a, const ScoredPassages& b);

} // namespace twinbench
