#include "models/editor/grid_cell.h"

#include "models/common/text.h"
#include "models/views/predicted_views.h"
#include "models/views/wording.h"

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

GridCell::Mark markOf(const CellResult& cell)
{
    if (std::any_of(cell.findings.begin(), cell.findings.end(),
                    [](const Finding& finding) { return finding.code != FindingCode::CacheUnproven; }))
        return GridCell::Mark::Flagged;
    return cell.cacheProof == CacheProof::None ? GridCell::Mark::Unproven : GridCell::Mark::Proven;
}

void showResult(GridCell& shown, const CellResult& cell, Metric figure)
{
    if (cell.roundsAccepted > 0 || cell.origin == Origin::Imported) {
        shown.kind = GridCell::Kind::Measured;
        shown.mark = markOf(cell);
        shown.alsoUnproven = shown.mark == GridCell::Mark::Flagged && cell.cacheProof == CacheProof::None;
        if (const auto estimate = figureOf(cell, figure))
            shown.value = estimate->median;
        shown.text = isDuration(figure) ? durationText(shown.value) : significant(shown.value);
        return;
    }
    shown.kind = cell.hasFailed() ? GridCell::Kind::Failed : GridCell::Kind::Skipped;
    const Findings findings = cell.skip ? Findings{*cell.skip} : cell.rounds.back().findings();
    const auto gravest = std::max_element(findings.begin(), findings.end(), [](const Finding& a, const Finding& b) {
        return infoOf(a.code).effect < infoOf(b.code).effect;
    });
    shown.text = gravest == findings.end() ? "failed" : nameOf(gravest->code).replace('-', ' ');
}

void spreadHeat(std::vector<GridCell>& cells)
{
    double least = HUGE_VAL;
    double most = 0;
    for (const GridCell& cell : cells) {
        if (cell.value > 0) {
            least = std::min(least, *cell.value);
            most = std::max(most, *cell.value);
        }
    }
    // The colour scale has a least width, so that values that differ only by noise get nearly the same colour.
    const double span = std::max(std::log(most / least), std::log(1.5));
    for (GridCell& cell : cells) {
        if (cell.value > 0)
            cell.heat = 0.5 + std::log(*cell.value / std::sqrt(least * most)) / span;
    }
}

} // namespace

std::vector<GridCell> gridCellsOf(const SweepDocument& document)
{
    const Plan& plan = document.plan();
    const SweepDocument::Slice slice = document.slice();
    const QList<int> tiers = document.tiers();
    const bool slicePlanned = plan.modes.contains(slice.mode) && plan.concurrency.contains(slice.concurrency);
    const Predictor predictor(document.session());
    const bool imported = document.session().isImported();
    std::vector<GridCell> cells;
    for (const RowSpec& row : document.rows()) {
        const QList<int> ticked = plan.row(row.key) ? plan.tiersOf(row) : QList<int>();
        const QMap<int, Obstacle> obstacles = obstaclesOf(plan, row, slice.mode, document.catalogue());
        const ModelLabel label = document.labelOf(row);
        for (const int tier : tiers) {
            const CellKey key{row.key, tier, slice.mode, slice.concurrency};
            GridCell& shown = cells.emplace_back(GridCell{.ticked = ticked.contains(tier), .locked = imported});
            const CellResult* cell = document.cell(key);
            if (cell && (cell->skip || !cell->rounds.empty() || cell->origin == Origin::Imported)) {
                showResult(shown, *cell, slice.figure);
                shown.awaitsMore = shown.ticked && slicePlanned && awaitsTrials(document, row, key);
            } else if (shown.ticked && obstacles.contains(tier)) {
                shown.kind = GridCell::Kind::Blocked;
                shown.text = obstacles[tier].brief;
            }
            const bool open =
                shown.kind == GridCell::Kind::Open || (shown.kind == GridCell::Kind::Measured && !shown.value);
            if (const auto expected =
                    open && isCurveCell(key) ? figureOf(predictor.at(row, label, tier), slice.figure) : std::nullopt) {
                shown.text =
                    '~' + (isDuration(slice.figure) ? durationText(expected->median) : significant(expected->median));
                shown.mark = GridCell::Mark::None;
            }
        }
    }
    spreadHeat(cells);
    return cells;
}

QString describeCell(const SweepDocument& document, const RowSpec& row, int tier, const GridCell& shown)
{
    const CellKey key = document.keyOf({row.key, tier});
    const Metric figure = document.slice().figure;
    QStringList lines{oneLine(RowResult{row, document.labelOf(row)}.title()) + " at " + cellPlace(key)};
    const CellResult* cell = document.cell(key);
    if (shown.kind == GridCell::Kind::Blocked)
        lines << obstaclesOf(document.plan(), row, key.mode, document.catalogue()).value(tier).error.message();
    else if (!shown.locked && (shown.hasBox() || !cell))
        lines << (shown.running ? "Running." : shown.ticked ? "Ticked: to be measured." : "Not ticked.");
    if (isCurveCell(key) && !shown.value)
        lines << predictionSentences(Predictor(document.session()).at(row, document.labelOf(row), tier));
    if (shown.hasBox() || !cell)
        return lines.join('\n');
    if (shown.kind == GridCell::Kind::Measured) {
        const auto estimate = figureOf(*cell, figure);
        lines << (estimate ? metricName(figure) + ' ' + estimateText(figure, *estimate) : metricInfo(figure).whyAbsent)
              << (cell->origin == Origin::Imported
                      ? "Imported, not measured here."
                      : text("%1 of %2 accepted; cache state %3.", cell->roundsAccepted, cell->rounds.size(),
                             cell->cacheProof == CacheProof::None ? "unproven" : "proven"));
    }
    for (const Finding& finding : cell->findings)
        lines << nameOf(finding.code) + ": " + oneLine(finding.detail);
    if (shown.awaitsMore)
        lines << "More trials are planned.";
    return lines.join('\n');
}

} // namespace twinbench
