#include "models/export/export_charts.h"

#include "models/common/text.h"
#include "models/compare/contract.h"
#include "models/figures/figure_grid.h"

#include <algorithm>
#include <set>

namespace twinbench {
namespace {

/// A colour for each row's place. Counterparts in different sessions share a colour, and dashes tell them apart.
QHash<int, int> counterpartColours(const SourceRows& rows)
{
    QHash<QString, int> firstPlaces;
    std::map<std::pair<const Session*, QString>, int> repeats;
    QHash<int, int> colours;
    for (const SourceRow& row : rows) {
        QString key = ContractRow{row.result->label, row.result->spec.setup.label()}.identity();
        key += QString::number(++repeats[{row.session, key}]);
        colours[row.place] = *firstPlaces.insert(key, firstPlaces.value(key, row.place));
    }
    return colours;
}

/// Sentences for the caption about cells that are not drawn, and why.
QString omissionsOf(const SourceRows& rows, const CellFilter& wanted)
{
    int dropped = 0;
    bool emptyContext = false;
    for (const SourceRow& row : rows) {
        for (const CellResult& cell : row.result->cells) {
            dropped += wanted(cell.key) && !hasFigures(cell) && (cell.skip || cell.hasFailed());
            emptyContext |= wanted(cell.key) && cell.key.context == 0;
        }
    }
    return (dropped > 0 ? text(" Not drawn: %1, failed or skipped.", counted(dropped, "cell")) : QString()) +
           (emptyContext ? " Context 0 cannot stand on this axis; the grid shows it." : "");
}

/// Makes each session's chart as its view does, and keeps the points of the chosen rows and tiers.
ChartSpec overlaid(const SourceRows& rows, const QList<int>& tiers,
                   const std::function<ChartSpec(const Session&)>& chartOf,
                   const std::function<QString(const ChartSpec&)>& readingOf)
{
    std::map<int, QHash<QString, SourceRow>> sessions;
    for (const SourceRow& row : rows)
        sessions[row.sessionIndex][row.result->spec.key] = row;
    ChartSpec all;
    const QHash<int, int> colours = counterpartColours(rows);
    constexpr size_t dashes = 5;
    int side = -1;
    std::set<CellKey> shown;
    for (const auto& entry : sessions) {
        const QHash<QString, SourceRow>& chosen = entry.second;
        ChartSpec one = chartOf(*chosen.cbegin()->session);
        std::vector<ChartSeries> series = std::exchange(one.series, {});
        ++side;
        if (all.series.empty())
            all = one;
        for (ChartSeries& curve : series) {
            std::erase_if(curve.points, [&](const ChartPoint& point) {
                const auto cell = point.payload.value<CellKey>();
                return !chosen.contains(cell.row) || !(tiers.isEmpty() || tiers.contains(cell.context));
            });
            if (curve.points.empty())
                continue;
            for (const ChartPoint& point : curve.points)
                shown.insert(point.payload.value<CellKey>());
            if (const SourceRow row = chosen[curve.points.front().payload.value<CellKey>().row]; !row.side.isEmpty()) {
                curve.name = row.side + ": " + curve.name;
                curve.colour = sessions.size() > dashes ? row.place : colours[row.place];
                curve.dash = static_cast<Dash>(side % dashes);
            }
            all.series.push_back(std::move(curve));
        }
    }
    all.x.covers.reset();
    all.emptyHint = "No accepted trial has this figure.";
    all.caption = readingOf(all) + '\n' + provenanceOf(rows, [&](const CellKey& cell) { return shown.contains(cell); });
    return all;
}

int smallestTier(const SourceRows& rows)
{
    int smallest = limits::maxTier;
    for (const SourceRow& row : rows) {
        for (const CellResult& cell : row.result->cells)
            smallest = std::min(smallest, cell.key.context);
    }
    return smallest;
}

} // namespace

Result<ChartSpec> curvesOf(const SourceRows& rows, FigureSlice slice, Across across)
{
    // With several sessions the dashes tell those apart, so only one mode can be shown.
    if (!rows.isEmpty() && !rows.first().side.isEmpty())
        slice.mode = withDefaults(slice, rows).mode;
    if (across == Across::Quant && !rows.isEmpty() && !rows.first().side.isEmpty())
        return Error{"A chart across quants shows one session.", "Name one, or chart across contexts."};
    if (across != Across::Context && slice.tiers.size() > 1)
        return Error{"A chart across quants or streams shows one tier.", "Choose one."};
    CurveOptions options{slice.figure(), across, slice.tiers.value(0, smallestTier(rows)),
                         *withDefaults(slice, rows).concurrency};
    for (const Mode mode : allModes) {
        if (slice.mode && mode != slice.mode)
            options.hiddenModes << mode;
    }
    const bool imported =
        std::any_of(rows.begin(), rows.end(), [](const SourceRow& row) { return row.session->isImported(); });
    const QString omissions = omissionsOf(rows, [&](const CellKey& cell) {
        const bool atTier = across == Across::Context ? slice.tiers.isEmpty() || slice.tiers.contains(cell.context)
                                                      : cell.context == options.tier;
        return atTier && !options.hiddenModes.contains(cell.mode) &&
               (across == Across::Concurrency || cell.concurrency == options.concurrency) &&
               (cell.context > 0 || (across == Across::Context && slice.figure() == Metric::Decode));
    });
    ChartSpec spec = overlaid(
        rows, slice.tiers, [&](const Session& session) { return curveChart(session, options); },
        [&](const ChartSpec& drawn) { return curveReading(drawn, imported) + omissions; });
    if (const MetricInfo& info = metricInfo(slice.figure()); !info.alwaysOffered)
        spec.emptyHint += ' ' + QString(info.whyAbsent);
    if (!omissions.isEmpty())
        spec.emptyHint = omissions.trimmed();
    spec.y.label = metricTitle(slice.figure());
    spec.title = text("%1 by %2", metricName(slice.figure()),
                      across == Across::Context ? "context"
                      : across == Across::Quant ? "quant"
                                                : "streams");
    if (slice.mode)
        spec.title += ", " + nameOf(*slice.mode);
    return spec;
}

ChartSpec modeRatiosOf(const SourceRows& rows, ModeRatioKind kind)
{
    const QString omissions =
        omissionsOf(rows, [&](const CellKey& cell) { return modeRatioKindOf(cell.mode) == kind && cell.context > 0; });
    return overlaid(
        rows, {}, [&](const Session& session) { return modeRatioChart(session, kind); },
        [&](const ChartSpec& drawn) { return drawn.caption.section('\n', 0, 0) + omissions; });
}

ChartSpec ratiosOf(const ExportSource& source, const SessionComparisons& comparisons, const SourceRows& rows, Mode mode,
                   Metric metric)
{
    const QString baseline = source.sides().first().name;
    const QString quantity = metricInfo(metric).compared.quantity;
    ChartSpec spec{text("%1: %2 as a multiple of %3", ratioTitle(mode, metric), quantity, baseline),
                   {"Context (tokens)", AxisScale::Tier},
                   {.label = capitalized(quantity) + " ratio (×)", .fromZero = true},
                   {},
                   {{1, {}, chartColour::neutral, true}},
                   "No cell has this figure on both sides."};
    const SourceRows all = rowsOf(source);
    SourceRows shown;
    for (const SourceRow& row : rows) {
        const int index = row.sessionIndex - 1;
        if (index < 0)
            continue;
        std::map<int, ChartSeries> byStreams;
        QString partner;
        for (const CellRatio* cell : comparisons[index].ratiosOf(mode, metric)) {
            const ComparedRow& pair = comparisons[index].rows[cell->row];
            if (pair.b != row.result->spec.key || cell->context <= 0)
                continue;
            partner = pair.a;
            ChartSeries& series = byStreams[cell->concurrency];
            series.name =
                row.title() + (cell->concurrency > 1 ? ", " + counted(cell->concurrency, "stream") : QString());
            if (pair.differentWeights)
                series.name += text(" ÷ %1 (other weights)", pair.nameA);
            series.colour = row.place;
            series.dash = static_cast<Dash>((byStreams.size() - 1) % 4);
            series.points.push_back(
                {static_cast<double>(cell->context), *cell->multiple(), cell->multipleInterval(), !cell->differs()});
        }
        for (auto& entry : byStreams)
            spec.series.push_back(std::move(entry.second));
        std::copy_if(all.begin(), all.end(), std::back_inserter(shown), [&](const SourceRow& other) {
            return !partner.isEmpty() &&
                   (other.place == row.place || (other.sessionIndex == 0 && other.result->spec.key == partner));
        });
    }
    spec.caption = "Bars are 95% intervals; at hollow points no difference is shown.\n" +
                   provenanceOf(shown, [&](const CellKey& cell) { return cell.mode == mode; });
    return spec;
}

QStringList seriesNames(const ChartSpec& spec)
{
    QStringList names;
    for (const ChartSeries& series : spec.series) {
        if (!series.name.isEmpty() && !series.points.empty())
            names << series.name;
    }
    names.removeDuplicates();
    return names;
}

} // namespace twinbench
