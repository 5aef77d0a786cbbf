#include "models/figures/readings.h"

#include "models/common/text.h"
#include "models/figures/quality_readings.h"
#include "models/plan/spelling.h"
#include "models/session/mode_ratios.h"
#include "models/views/figure_text.h"
#include "models/views/wording.h"

#include <algorithm>

namespace twinbench {
namespace {

std::optional<ModeRatioKind> modeRatioOf(const Figure& figure)
{
    return fromName<ModeRatioKind>(nameOf(figure.chart));
}

std::optional<FigureReading> metricReading(const CellResult& cell, Metric metric)
{
    const auto estimate = hasFigures(cell) ? figureOf(cell, metric) : std::nullopt;
    if (!estimate)
        return std::nullopt;
    const bool isImported = cell.origin == Origin::Imported;
    return FigureReading{0, &cell, *estimate, figureText(cell, metric),
                         isImported && !estimate->interval ? figureTextWithUnit(cell, metric)
                                                           : estimateText(metric, *estimate)};
}

/// By cell, for each session of the rows.
using RatiosBySession = std::map<const Session*, std::map<CellKey, ModeRatio>>;

RatiosBySession modeRatiosOfRows(const SourceRows& rows, ModeRatioKind kind)
{
    RatiosBySession ratios;
    for (const SourceRow& row : rows) {
        const auto [entry, isNew] = ratios.try_emplace(row.session);
        for (const ModeRatio& ratio : isNew ? modeRatios(*row.session, kind) : std::vector<ModeRatio>())
            entry->second[ratio.cell] = ratio;
    }
    return ratios;
}

std::optional<FigureReading> ratioReading(const SourceRow& row, const CellResult& cell, const RatiosBySession& ratios)
{
    const auto& ofSession = ratios.at(row.session);
    const auto found = ofSession.find(cell.key);
    if (found == ofSession.end())
        return std::nullopt;
    const ModeRatio& ratio = found->second;
    const CellResult* base = row.result->cell({cell.key.row, cell.key.context, baselineMode, cell.key.concurrency});
    const QString words = text("%1 (%2 against %3)", timesAsText(ratio.ratio), figureText(cell, Metric::Ttft),
                               figureText(*base, Metric::Ttft));
    QStringList singles;
    for (const double single : ratio.points)
        singles << timesAsText(single);
    return FigureReading{0,
                         &cell,
                         {ratio.ratio, {}, ratio.points},
                         words,
                         singles.size() > 1 ? text("%1\nEach trial: %2", words, oneLine(singles.join(", "))) : words,
                         base};
}

bool hasCellInMode(const SourceRows& rows, Mode mode)
{
    return std::any_of(rows.begin(), rows.end(), [&](const SourceRow& row) {
        return std::any_of(row.result->cells.begin(), row.result->cells.end(),
                           [&](const CellResult& cell) { return cell.key.mode == mode && hasFigures(cell); });
    });
}

bool isCurvesByContext(const Figure& figure)
{
    return (figure.chart == ChartKind::Curves || modeRatioOf(figure)) && figure.across == Across::Context && !figure.x;
}

void addReadingsBetweenTiers(FigureReadings& readings, int row)
{
    const QList<int>& tiers = readings.slice.tiers;
    const auto [lowest, highest] = std::minmax_element(tiers.begin(), tiers.end());
    for (const PassCurve::Point& point : readings.rows[row].result->curve.points) {
        const int depth = point.cell.key.context;
        const bool isInView = tiers.isEmpty() || (depth > *lowest && depth < *highest);
        if (auto reading =
                point.isTier || !isInView ? std::nullopt : metricReading(point.cell, readings.slice.figure())) {
            reading->row = row;
            reading->isBetweenTiers = true;
            readings.all.push_back(std::move(*reading));
        }
    }
}

/// The mode stays open only where every mode is drawn, and the streams where they are the x axis.
FigureSlice sliceToShow(const SourceRows& rows, const Figure& figure)
{
    FigureSlice asked = figure.slice;
    if (figure.chart == ChartKind::Wait) {
        asked.figures = {{Metric::Total}};
        if (!asked.mode && hasCellInMode(rows, Mode::ColdStart))
            asked.mode = Mode::ColdStart;
    } else if (figure.chart == ChartKind::Conversation) {
        asked.figures = {{Metric::PlayTime}};
    } else if (figure.chart == ChartKind::ByText) {
        asked.figures = {{asked.figure() == Metric::Kl ? Metric::Kl : Metric::Top1}};
    } else if (const auto kind = modeRatioOf(figure)) {
        asked.figures = {{Metric::Ttft}};
        asked.mode =
            *std::find_if(allModes.begin(), allModes.end(), [&](Mode mode) { return modeRatioKindOf(mode) == kind; });
    }
    FigureSlice slice = withDefaults(asked, rows);
    const bool isOneSession = rows.isEmpty() || rows.first().side.isEmpty();
    if (!asked.mode && isOneSession && isCurvesByContext(figure) && slice.figure() == Metric::Ttft)
        slice.mode.reset();
    // The conversation of one row has a bar for each number of agents.
    if (figure.across == Across::Concurrency ||
        (figure.chart == ChartKind::Conversation && rows.size() == 1 && !asked.concurrency))
        slice.concurrency.reset();
    if (const auto tier = slice.figures.first().tier)
        slice.tiers = {*tier};
    return slice;
}

/// The tier at which most rows have a reading; the smallest of several.
int commonestTier(const std::vector<FigureReading>& readings)
{
    std::map<int, int> counts;
    for (const FigureReading& reading : readings)
        ++counts[reading.cell->key.context];
    return std::max_element(counts.begin(), counts.end(), [](auto& a, auto& b) { return a.second < b.second; })->first;
}

QList<int> rowsWithReadings(const std::vector<FigureReading>& readings)
{
    std::set<int> rows;
    for (const FigureReading& reading : readings)
        rows.insert(reading.row);
    return {rows.begin(), rows.end()};
}

void describeQuantity(FigureReadings& readings, const Figure& figure)
{
    const Metric metric = readings.slice.figure();
    const auto kind = modeRatioOf(figure);
    if (!kind) {
        readings.quantity = metricPhrase(metric);
        readings.axis = axisOfMetric(metric);
        readings.better = metricInfo(metric).better;
        return;
    }
    const bool isSaving = kind == ModeRatioKind::CacheSaving;
    const auto isLarge = [](const FigureReading& reading) { return reading.estimate.median > 30; };
    readings.quantity = isSaving ? "cache saving" : "cold-start penalty";
    readings.axis = {.label = isSaving ? "Times sooner to the first token" : "Times longer to the first token",
                     .scale = std::any_of(readings.all.begin(), readings.all.end(), isLarge) ? AxisScale::Log
                                                                                             : AxisScale::Linear,
                     .fromZero = true};
    readings.better = isSaving ? Better::Higher : Better::Lower;
}

Error whyNothingIsShown(const FigureReadings& readings, const Figure& figure)
{
    const auto kind = modeRatioOf(figure);
    const Metric metric = readings.slice.figure();
    const QString lost = readings.lostCells > 0
                             ? text(" %1 failed or had to be skipped.", counted(readings.lostCells, "cell"))
                             : QString();
    const QString needs = !kind ? text("%1 needs figures that these cells do not have.", metricName(metric))
                          : kind == ModeRatioKind::CacheSaving
                              ? "The cache saving needs a tier measured with both new and repeated prompts."
                              : "The cold-start penalty needs a tier measured both cold and warm.";
    const bool anyFigure =
        std::any_of(allModes.begin(), allModes.end(), [&](Mode mode) { return hasCellInMode(readings.rows, mode); });
    const bool isMeasured = !readings.rows.isEmpty() && !readings.rows.first().session->isImported();
    if (metric == Metric::Total && readings.slice.mode == Mode::OnePass)
        return {"There is nothing to draw. A pass has no time to the last token, since its replies differ in length.",
                "Choose TTFT or decode, or measure new prompts too."};
    const bool explains = !kind && isMeasured && readings.slice.tiers.isEmpty() && lost.isEmpty();
    return {"There is nothing to draw. " +
                (!anyFigure ? "No trial has been accepted."
                 : explains ? text("%1 %2", needs, metricInfo(metric).whyAbsent)
                            : needs) +
                lost,
            anyFigure ? "Choose another metric, mode or tier."
                      : "Choose other rows, or export the report, which says what became of each trial."};
}

} // namespace

QString FigureReadings::tipOf(const FigureReading& reading) const
{
    QStringList lines{rows[reading.row].title(), cellPlace(reading.cell->key), reading.detail};
    for (const Finding& finding : reading.cell->origin == Origin::Imported ? Findings() : reading.cell->findings)
        lines << headingOf(finding.code);
    return lines.join('\n');
}

Result<FigureReadings> readingsOf(const SourceRows& rows, const Figure& figure)
{
    FigureReadings readings{rows, RowFacets(rows, figure.tag), sliceToShow(rows, figure)};
    FigureSlice& slice = readings.slice;
    const auto kind = modeRatioOf(figure);
    const RatiosBySession ratios = kind ? modeRatiosOfRows(rows, *kind) : RatiosBySession();
    std::vector<CellKey> lost;
    for (int index = 0; index < rows.size(); ++index) {
        const std::optional<Mode> mode = kind ? slice.mode : modeOfRow(rows[index], figure.slice, slice);
        if (figure.chart == ChartKind::Curves && isCurvesByContext(figure) && climbs(mode.value_or(Mode::OnePass)) &&
            slice.concurrency.value_or(1) == 1)
            addReadingsBetweenTiers(readings, index);
        for (const CellResult& cell : rows[index].result->cells) {
            const CellKey& key = cell.key;
            // An imported pass has its steps as follow-ups too, which would only blur a chart of every mode.
            if (!mode && key.mode == Mode::FollowUp && cell.origin == Origin::Imported &&
                !rows[index].result->curve.points.empty())
                continue;
            if (!mode && scores(key.mode))
                continue;
            if (key.mode != mode.value_or(key.mode) || key.concurrency != slice.concurrency.value_or(key.concurrency))
                continue;
            auto reading = kind ? ratioReading(rows[index], cell, ratios) : metricReading(cell, slice.figure());
            const CellResult* ofX = reading && figure.x ? cellBeside(*rows[index].result, cell, *figure.x) : nullptr;
            if (reading && (!figure.x || ofX)) {
                reading->row = index;
                reading->cellOfX = ofX;
                reading->x = ofX ? figureOf(*ofX, *figure.x)->median : 0;
                readings.all.push_back(std::move(*reading));
            } else if (!hasFigures(cell) && (cell.skip || cell.hasFailed())) {
                lost.push_back(key);
            } else if (cell.planned && !cell.wasAttempted() && !rows[index].session->end()) {
                readings.awaited.push_back(key);
            }
        }
    }
    const qsizetype rowsAtAnyTier = rowsWithReadings(readings.all).size();
    const bool takesEveryTier = isCurvesByContext(figure) || (isSplitIntoParts(figure.chart) && rowsAtAnyTier == 1);
    if (slice.tiers.isEmpty() && !takesEveryTier && !readings.all.empty())
        slice.tiers << commonestTier(readings.all);
    const auto isElsewhere = [&](const CellKey& key) {
        return !slice.tiers.isEmpty() && !slice.tiers.contains(key.context);
    };
    std::erase_if(readings.all, [&](const FigureReading& reading) {
        return !reading.isBetweenTiers && isElsewhere(reading.cell->key);
    });
    std::erase_if(readings.awaited, isElsewhere);
    std::erase_if(lost, isElsewhere);
    readings.lostCells = static_cast<int>(lost.size());
    if (readings.all.empty())
        return whyNothingIsShown(readings, figure);

    readings.shownRows = readings.facets.inOrder(rowsWithReadings(readings.all));
    readings.rowsElsewhere = static_cast<int>(rowsAtAnyTier - readings.shownRows.size());
    std::vector<qsizetype> places(rows.size());
    for (qsizetype place = 0; place < readings.shownRows.size(); ++place)
        places[readings.shownRows[place]] = place;
    std::stable_sort(readings.all.begin(), readings.all.end(),
                     [&](const FigureReading& a, const FigureReading& b) { return places[a.row] < places[b.row]; });
    describeQuantity(readings, figure);
    equaliseAlternatives(readings, figure);
    return readings;
}

std::optional<Mode> modeOfRow(const SourceRow& row, const FigureSlice& asked, const FigureSlice& shown)
{
    const bool standsIn = !asked.mode && shown.mode == baselineMode && !row.result->curve.points.empty() &&
                          !hasCellInMode({row}, baselineMode);
    return standsIn ? Mode::OnePass : shown.mode;
}

QString metricPhrase(Metric metric)
{
    const QString name = metricName(metric);
    if (metric == Metric::Ttft)
        return "time to first token";
    if (metric == Metric::Prefill || metric == Metric::Decode)
        return name.toLower() + " speed";
    return name.startsWith(metricName(Metric::Ttft)) || name.startsWith("KL") ? name
                                                                              : name.left(1).toLower() + name.mid(1);
}

ChartAxis axisOfMetric(Metric metric)
{
    return {.label = isDuration(metric) ? capitalized(metricPhrase(metric)) : metricTitle(metric),
            .scale = metricInfo(metric).scale == MetricScale::Log ? AxisScale::Log : AxisScale::Linear,
            // All quants worth running lie in the top third.
            .fromZero = metric != Metric::Top1 && metric != Metric::Perplexity,
            .isDuration = isDuration(metric)};
}

std::optional<Facet> facetOf(Across across)
{
    switch (across) {
    case Across::Quant:
        return Facet::Quant;
    case Across::Model:
        return Facet::Model;
    case Across::Machine:
        return Facet::Machine;
    case Across::Server:
        return Facet::Server;
    case Across::Setup:
        return Facet::Setup;
    case Across::Tag:
        return Facet::Tag;
    default:
        return std::nullopt;
    }
}

FigureSlice withDefaults(FigureSlice slice, const SourceRows& rows)
{
    if (slice.figures.isEmpty())
        slice.figures << FigureChoice();
    std::set<std::tuple<bool, Mode, int>> held;
    for (const SourceRow& row : rows) {
        for (const CellResult& cell : row.result->cells) {
            const CellKey& key = cell.key;
            if (key.mode == slice.mode.value_or(key.mode) &&
                key.concurrency == slice.concurrency.value_or(key.concurrency))
                held.emplace(!figureOf(cell, slice.figure()), key.mode, key.concurrency);
        }
    }
    slice.mode = held.empty() ? slice.mode.value_or(baselineMode) : std::get<Mode>(*held.begin());
    slice.concurrency = held.empty() ? slice.concurrency.value_or(1) : std::get<int>(*held.begin());
    return slice;
}

} // namespace twinbench
