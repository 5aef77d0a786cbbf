#include "models/compare/gate.h"

#include "models/common/text.h"
#include "models/compare/comparison_tables.h"
#include "models/compare/headline.h"
#include "models/compare/ratio_words.h"

#include <algorithm>

namespace twinbench {
namespace {

QString placeOf(const SessionComparison& comparison, const CellRatio& cell)
{
    const ComparedRow& row = comparison.rows[cell.row];
    return text("%1 at %2", oneLine(row.nameB.isEmpty() ? row.nameA : row.nameB), cell.tier());
}

} // namespace

std::vector<const CellRatio*> cellsShownBelow(const SessionComparison& comparison, double share)
{
    const auto pAgainstShare = [&](const CellRatio& cell) {
        return cell.logRatio->pValue(metricInfo(cell.metric).better == Better::Lower ? 1 / share : share);
    };
    std::vector<const CellRatio*> below;
    std::vector<double> pValues;
    for (const CellRatio& cell : comparison.cells) {
        if (!cell.logRatio || !isSpeed(cell.metric))
            continue;
        const bool isBelow = cell.multipleInterval()->high < share;
        pValues.push_back(isBelow ? pAgainstShare(cell) : 1);
        if (isBelow)
            below.push_back(&cell);
    }
    // Among many cells, some interval lies below the share by chance. So the test must also pass false-discovery
    // control.
    const double cutoff = discoveryCutoff(pValues);
    std::erase_if(below, [&](const CellRatio* cell) {
        return cell->verdict != RatioVerdict::Slower && pAgainstShare(*cell) > cutoff;
    });
    return below;
}

GateResult applyGate(const SessionComparison& comparison, double share)
{
    using Outcome = GateResult::Outcome;
    GateResult gate;
    const auto note = [&](Outcome outcome, const QString& sentence) {
        gate.outcome = std::max(gate.outcome, outcome);
        gate.notes << sentence;
    };
    const auto below = [&](const CellRatio& cell) {
        return text("%1, of %2 is %3", ratioTitle(cell.mode, cell.metric), placeOf(comparison, cell),
                    gapWithInterval(cell));
    };
    int speeds = 0;
    int judged = 0;
    bool anyRepeated = false;
    for (const CellRatio& cell : comparison.cells) {
        if (!isSpeed(cell.metric))
            continue;
        ++speeds;
        judged += cell.logRatio.has_value();
        anyRepeated |= cell.logRatio && cell.a->samples.size() > 1 && cell.b->samples.size() > 1;
        if (!cell.logRatio && cell.ratio && *cell.multiple() < share)
            note(Outcome::CannotJudge, text("%1, with no interval to judge it by.", below(cell)));
    }
    if (judged < speeds) {
        note(Outcome::Passes,
             text("--fail-below could not judge %1 of %2 figures of %3; the comparison says why of each.",
                  speeds - judged, speeds, comparison.nameB));
    }
    // Sessions that have nothing in common were most likely named by mistake, which is not a regression.
    auto lacking = comparison.cellsThatAre(&CellRatio::failedOnB);
    if (const auto missing = comparison.cellsThatAre(&CellRatio::missingOnB); comparison.hasRatios())
        lacking.insert(lacking.end(), missing.begin(), missing.end());
    for (const CellRatio* cell : lacking)
        note(Outcome::Trips,
             text("%1, %2: %3", placeOf(comparison, *cell), nameOf(cell->mode), cell->reasons.join(' ')));
    for (const CellRatio* cell : comparison.cellsThatAre(&CellRatio::lostLaunchOnB)) {
        note(Outcome::Trips, text("%1, %2: some launches failed on %3.", placeOf(comparison, *cell), nameOf(cell->mode),
                                  comparison.nameB));
    }
    for (const CellRatio* cell : cellsShownBelow(comparison, share)) {
        if (cell->isWithheld) {
            note(Outcome::CannotJudge, text("%1, but cannot be judged. %2", below(*cell), cell->reasons.join(' ')));
        } else {
            note(Outcome::Trips, text("%1 is below %2 of %3: %4.", comparison.nameB, percentText(share),
                                      comparison.nameA, below(*cell)));
        }
    }
    // Each cell's interval can be too wide to show what the cells suggest together.
    for (const PooledRatio* pool :
         gate.outcome == Outcome::Passes ? leadingRatios(comparison) : std::vector<const PooledRatio*>()) {
        if (!pool->logRatio || *pool->multiple() >= share)
            continue;
        const Interval range = *pool->multipleInterval();
        const bool isShown = range.high < share && pool->verdict == RatioVerdict::Slower;
        note(isShown          ? Outcome::Trips
             : range.high < 1 ? Outcome::CannotJudge
                              : Outcome::Passes,
             text("%1, over all cells, %2 %3.", ratioTitle(pool->mode, pool->metric), isShown ? "is" : "seems to be",
                  gapWithInterval(*pool)));
    }
    gate.notes << disturbanceSentences(comparison);
    gate.hasNothingToJudge = !anyRepeated;
    if (gate.hasNothingToJudge)
        gate.outcome = std::max(gate.outcome, Outcome::CannotJudge);
    return gate;
}

} // namespace twinbench
