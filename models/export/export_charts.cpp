#include "models/export/export_charts.h"

#include "models/common/text.h"
#include "models/figures/facets.h"

#include <algorithm>
#include <numeric>

namespace twinbench {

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
    const RowFacets facets(rows);
    QList<int> indexes(rows.size());
    std::iota(indexes.begin(), indexes.end(), 0);
    indexes.removeIf([&](int index) { return rows[index].sessionIndex == 0; });
    const auto colours = facets.colours(indexes, facets.varying(indexes));
    const auto labels = facets.labels(indexes, facets.varying(indexes));
    SourceRows shown;
    for (const SourceRow& row : rows) {
        const int index = row.sessionIndex - 1;
        if (index < 0)
            continue;
        const auto place = static_cast<int>(&row - rows.constData());
        std::map<int, ChartSeries> byStreams;
        QString partner;
        for (const CellRatio* cell : comparisons[index].ratiosOf(mode, metric)) {
            const ComparedRow& pair = comparisons[index].rows[cell->row];
            if (pair.b != row.result->spec.key || cell->context <= 0)
                continue;
            partner = pair.a;
            ChartSeries& series = byStreams[cell->concurrency];
            series.name =
                (labels[place].isEmpty() ? row.name : labels[place]) +
                (cell->concurrency > 1 ? ", " + counted(cell->concurrency, streamNoun(cell->mode)) : QString());
            if (pair.differentWeights)
                series.name += text(" ÷ %1 (other weights)", pair.nameA);
            series.colour = colours[place];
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
    if (comparisons.size() == 1)
        spec.subtitle = text("%1 against %2", comparisons.front().nameB, baseline);
    spec.caption = "Bands are 95% intervals; at hollow points no difference is shown.\n" +
                   provenanceOf(shown, [&](const CellKey& cell) { return cell.mode == mode; });
    return spec;
}

} // namespace twinbench
