#include "models/editor/grid_cell.h"

#include "models/analysis/capacity.h"
#include "models/common/text.h"
#include "models/plan/quality_plan.h"
#include "models/views/figure_text.h"
#include "models/views/heat_scale.h"
#include "models/views/predicted_views.h"
#include "models/views/provenance.h"
#include "models/views/quality_words.h"
#include "models/views/warnings.h"
#include "models/views/wording.h"

#include <algorithm>

namespace twinbench {
namespace {

/// Counts the cells that each finding touches, to tell which findings set a cell apart.
class GridMarks {
public:
    void include(const CellResult& cell)
    {
        ++m_cells;
        for (const Finding& finding : findingsThatMatter(cell))
            ++m_counts[finding.code];
    }

    GridCell::Mark of(const CellResult& cell) const
    {
        GridCell::Mark mark = GridCell::Mark::None;
        for (const Finding& finding : findingsThatMatter(cell)) {
            const bool isUnproven = finding.code == FindingCode::CacheUnproven;
            const bool isOnAll = m_cells > 1 && m_counts.at(finding.code) == m_cells;
            if (!isOnAll && finding.code != FindingCode::ExcludedByHand && finding.code != FindingCode::KlLowerBound &&
                !(isUnproven && cell.origin == Origin::Imported))
                mark = std::max(mark, isUnproven ? GridCell::Mark::Unproven : GridCell::Mark::Flagged);
        }
        return mark;
    }

private:
    int m_cells = 0;
    std::map<FindingCode, int> m_counts;
};

QString whyNoFigureInBrief(const CellResult& cell)
{
    if (!cell.skip && cell.rounds.empty())
        return "no position";
    const Findings findings = cell.skip ? Findings{*cell.skip} : cell.rounds.back().findings();
    for (const auto& [code, words] : {std::pair(FindingCode::OutOfMemory, "out of memory"),
                                      {FindingCode::OverContext, "too long"},
                                      {FindingCode::OtherModel, "other model"},
                                      {FindingCode::EmptyReply, "empty reply"},
                                      {FindingCode::NoReference, "no reference"},
                                      {FindingCode::OtherTokenizer, "other tokens"},
                                      {FindingCode::NoProbabilities, "not offered"},
                                      {FindingCode::SpeculationOn, "speculates"},
                                      {FindingCode::RandomWeights, "untrained"},
                                      {FindingCode::TextTooShort, "text too short"},
                                      {FindingCode::TooSlow, "too slow"},
                                      {FindingCode::TooBig, "too big"},
                                      {FindingCode::Stalled, "stalled"},
                                      {FindingCode::ServerError, "server error"},
                                      {FindingCode::ExcludedByHand, "excluded"}}) {
        if (hasCode(findings, code))
            return words;
    }
    return cell.skip ? "skipped" : statusOf(findings) == Status::Failed ? "failed" : "not valid";
}

QString streamsDetail(const CellResult& cell, Metric figure)
{
    QStringList parts;
    if (cell.queued)
        parts << "queued";
    if (figure == Metric::Ttft && cell.key.concurrency > 1 && cell.ttftMaxMs)
        parts << "p95 " + figureText(cell, Metric::TtftP95) << "worst " + figureText(cell, Metric::TtftMax);
    return parts.join(" · ");
}

void showResult(GridCell& shown, const CellResult& cell, Metric figure, const GridMarks& marks)
{
    if (!hasFigures(cell)) {
        shown.kind = cell.hasFailed() ? GridCell::Kind::Failed : GridCell::Kind::Skipped;
        shown.text = whyNoFigureInBrief(cell);
        return;
    }
    shown.kind = GridCell::Kind::Measured;
    shown.mark = marks.of(cell);
    if (const auto estimate = figureOf(cell, figure))
        shown.value = estimate->median;
    shown.text = figureText(cell, figure);
    shown.detail = streamsDetail(cell, figure);
    if (cell.agreement && cell.agreement->isWithinNoise())
        shown.detail = cell.agreement->isOfReference ? "reference" : "within noise";
}

QString limitsDetail(const CellResult& cell, const TurnLimits& limits)
{
    constexpr std::array verdicts{"meets the limits", "misses the limits", "too few turns to tell"};
    return verdicts[static_cast<size_t>(attainmentOf(cell, limits).meets)];
}

/// Models differ many times over, so where they have several rows, each is shaded on its own.
void spreadHeat(const SweepDocument& document, const QList<RowSpec>& rows, QHash<QString, QList<GridCell>>& cells)
{
    QHash<QString, QStringList> groups;
    for (const RowSpec& row : rows)
        groups[document.modelNameOf(row)] << row.key;
    for (const QStringList& keys : groups.size() < rows.size() ? groups.values() : QList<QStringList>{cells.keys()}) {
        HeatScale scale(metricInfo(document.slice().figure).better);
        for (const QString& key : keys) {
            for (const GridCell& cell : std::as_const(cells[key]))
                scale.include(cell.value.value_or(0));
        }
        for (const QString& key : keys) {
            for (GridCell& cell : cells[key])
                cell.heat = scale.of(cell.value.value_or(0));
        }
    }
}

} // namespace

QList<GridColumn> gridColumnsOf(const SweepDocument& document)
{
    const QList<int> streams = scores(document.slice().mode) ? QList{1} : document.concurrencies();
    QList<GridColumn> columns;
    for (const int tier : document.tiers()) {
        for (const int count : streams.isEmpty() ? QList{1} : streams)
            columns << GridColumn{tier, count};
    }
    return columns;
}

QHash<QString, QList<GridCell>> gridCellsOf(const SweepDocument& document, const QList<RowSpec>& rows,
                                            const QList<GridColumn>& columns)
{
    const Plan& plan = document.plan();
    const SweepDocument::Slice slice = document.slice();
    const Predictor predictor(document.session());
    const bool imported = document.session().isImported();
    GridMarks marks;
    for (const RowResult* row : document.session().results()) {
        for (const CellResult& cell : row->cells) {
            if (cell.key.mode == slice.mode && hasFigures(cell))
                marks.include(cell);
        }
    }
    QHash<QString, QList<GridCell>> cells;
    for (const RowSpec& row : rows) {
        const QList<int> ticked = plan.row(row.key) ? plan.tiersOf(row) : QList<int>();
        const QMap<int, Obstacle> obstacles = obstaclesOf(plan, row, slice.mode, document.catalogue());
        const ModelLabel label = document.labelOf(row);
        QList<GridCell>& line = cells[row.key];
        for (const auto& [tier, streams] : columns) {
            const CellKey key{row.key, tier, slice.mode, streams};
            GridCell& shown = line.emplace_back(GridCell{.ticked = ticked.contains(tier), .locked = imported});
            const CellResult* cell = document.cell(key);
            // The search for a capacity adds columns, in which only some rows play.
            if (plays(slice.mode) && !plan.concurrency.contains(streams))
                shown = {.locked = true};
            // Quality may be scored at a tier that is not ticked, or be imported at no stated one.
            if (scores(slice.mode) && !plan.scoresQuality())
                shown = {.locked = true};
            else if (scores(slice.mode) && !shown.ticked && plan.row(row.key) &&
                     scoredTiersOf(plan, row).contains(tier))
                shown = {.ticked = true, .locked = true};
            // A search chooses its own launches.
            shown.locked |= tier < limits::minTier || plan.tune;
            if (cell && cell->hasOutcome()) {
                showResult(shown, *cell, slice.figure, marks);
                if (plan.play.limits.areSet() && shown.kind == GridCell::Kind::Measured)
                    shown.detail = limitsDetail(*cell, plan.play.limits);
                shown.awaitsMore = shown.ticked && plan.modes.contains(slice.mode) &&
                                   (plan.concurrency.contains(streams) || scores(slice.mode)) &&
                                   awaitsTrials(document, row, key);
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
    spreadHeat(document, rows, cells);
    return cells;
}

GridCell foldedCell(const QList<GridCell>& cells)
{
    GridCell folded{.locked = true};
    const GridCell* least = nullptr;
    const GridCell* most = nullptr;
    for (const GridCell& cell : cells) {
        folded.mark = std::max(folded.mark, cell.kind == GridCell::Kind::Failed ? GridCell::Mark::Flagged : cell.mark);
        if (!cell.value)
            continue;
        least = least && least->value <= cell.value ? least : &cell;
        most = most && most->value >= cell.value ? most : &cell;
    }
    if (least && most) {
        folded.kind = GridCell::Kind::Measured;
        folded.text = least->text == most->text ? least->text : rangeText(least->text, most->text);
    }
    return folded;
}

QString describeCell(const SweepDocument& document, const RowSpec& row, const CellKey& key, const GridCell& shown)
{
    const Metric figure = document.slice().figure;
    const RowResult* result = document.result(row.key);
    QStringList lines{oneLine(result ? result->title() : RowResult{row, document.labelOf(row)}.title()) + " at " +
                      cellPlace(key)};
    const CellResult* cell = document.cell(key);
    if (shown.kind == GridCell::Kind::Blocked)
        lines << obstaclesOf(document.plan(), row, key.mode, document.catalogue()).value(key.context).error.message();
    else if (!shown.locked && (shown.hasBox() || !cell))
        lines << (shown.running ? "Running." : shown.ticked ? "Ticked: to be measured." : "Not ticked.");
    if (isCurveCell(key) && !shown.value)
        lines << predictionSentences(Predictor(document.session()).at(row, document.labelOf(row), key.context));
    if (shown.hasBox() || !cell)
        return lines.join('\n');
    const bool isImported = cell->origin == Origin::Imported;
    if (shown.kind == GridCell::Kind::Measured) {
        const auto estimate = figureOf(*cell, figure);
        lines << (!estimate ? metricInfo(figure).whyAbsent
                            : metricName(figure) + ' ' +
                                  (isImported && !estimate->interval ? figureTextWithUnit(*cell, figure)
                                                                     : estimateText(figure, *estimate)))
              << (isImported        ? "Imported, not measured here."
                  : cell->agreement ? text("%1 in %2, against %3.", counted(cell->agreement->positions, "position"),
                                           counted(cell->agreement->passages, "passage"),
                                           cell->agreement->isOfReference
                                               ? "itself"
                                               : referenceName(document.session(), *result, *cell->agreement))
                                    : text("%1 of %2 accepted; cache state %3.", cell->roundsAccepted,
                                           counted(cell->rounds.size(), trialNoun(key.mode)),
                                           cell->cacheProof == CacheProof::None ? "unproven" : "proven"));
    }
    if (cell->queued)
        lines << "Streams queued: some got their first token only after others had finished.";
    for (const Finding& finding : findingsThatMatter(*cell)) {
        if (!isImported || finding.code != FindingCode::CacheUnproven)
            lines << headingOf(finding.code) + ". " + oneLine(finding.detail);
    }
    if (shown.awaitsMore)
        lines << (scores(key.mode) ? "More passages are planned." : "More trials are planned.");
    return lines.join('\n');
}

} // namespace twinbench
