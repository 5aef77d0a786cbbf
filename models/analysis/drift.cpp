#include "models/analysis/drift.h"

#include "models/common/text.h"
#include "models/plan/spelling.h"

namespace twinbench {
namespace {

/// Drift compares two single trials, so these thresholds lie well above ordinary jitter.
constexpr double slowedBy = 1.25;
constexpr double smallestLossMs = 25;

/// The first accepted trial of the same cell in the same run.
const TrialResult* earliestLike(const RowResult& row, const TrialResult& sentinel)
{
    const TrialResult* earliest = &sentinel;
    const auto consider = [&](const std::vector<RoundResult>& rounds) {
        for (const RoundResult& round : rounds) {
            const TrialResult& trial = round.streams.front();
            const bool timed = trial.record->role == Role::Measure || trial.record->role == Role::Sentinel;
            if (timed && round.status == Status::Accepted && trial.number < earliest->number &&
                trial.record->cell == sentinel.record->cell && trial.visit->run == sentinel.visit->run)
                earliest = &trial;
        }
    };
    consider(row.preparation);
    if (const CellResult* cell = row.cell(sentinel.record->cell))
        consider(cell->rounds);
    return earliest;
}

} // namespace

std::optional<Finding> findDrift(const RowResult& row, const Visit* visit)
{
    for (const RoundResult& round : row.preparation) {
        const TrialResult& sentinel = round.streams.front();
        if (sentinel.record->role != Role::Sentinel || sentinel.visit.get() != visit ||
            round.status != Status::Accepted)
            continue;
        const TrialFigures& then = earliestLike(row, sentinel)->figures;
        const TrialFigures& now = sentinel.figures;
        const QString tier = tierText(sentinel.record->cell.context);
        if (*now.ttftMs > *then.ttftMs * slowedBy && *now.ttftMs > *then.ttftMs + smallestLossMs) {
            return Finding{FindingCode::Drift, text("TTFT at %1 was %2 when the row began and %3 when measured again.",
                                                    tier, durationText(then.ttftMs), durationText(now.ttftMs))};
        }
        const double decodeMs = static_cast<double>(sentinel.timing.lastUs - sentinel.timing.firstUs) / 1000;
        if (then.decodeTps && now.decodeTps && *then.decodeTps > *now.decodeTps * slowedBy &&
            decodeMs * (1 - *now.decodeTps / *then.decodeTps) > smallestLossMs) {
            return Finding{FindingCode::Drift,
                           text("Decode at %1 was %2 tok/s when the row began and %3 when measured again.", tier,
                                *then.decodeTps, *now.decodeTps)};
        }
    }
    return std::nullopt;
}

} // namespace twinbench
