#include "models/export/report_parts.h"
#include "models/figures/figure_forms.h"
#include "models/views/model_rows.h"

#include <algorithm>
#include <set>

namespace twinbench {

bool addFigure(Report& report, const SourceRows& rows, const Figure& figure)
{
    constexpr size_t mostLinesInPanel = 12;
    auto picture = pictureOf(rows, figure);
    if (!picture)
        return false;
    const auto* curves = std::get_if<ChartSpec>(&*picture);
    const auto* bars = std::get_if<BarSpec>(&*picture);
    if (curves) {
        const auto isNamed = [](const ChartSeries& series) { return !series.name.isEmpty(); };
        const auto lines = static_cast<size_t>(std::count_if(curves->series.begin(), curves->series.end(), isNamed));
        if (curves->panels.size() > mostChartedModels ||
            lines > mostLinesInPanel * std::max<size_t>(1, curves->panels.size()))
            return false;
    }
    // A single bar compares nothing.
    if (bars && (bars->bars.size() > mostRankedMachines || (bars->bars.size() == 1 && figure.chart != ChartKind::Wait)))
        return false;
    report.add(std::move(*picture));
    return true;
}

std::vector<FigureGrid> gridsOf(const SourceRows& rows, FigureSlice slice)
{
    constexpr qsizetype mostTiersInGrid = 10;
    std::set<int> held;
    for (const SourceRow& row : rows) {
        for (const CellResult& cell : row.result->cells) {
            if (cell.key.mode == slice.mode && cell.key.concurrency == slice.concurrency)
                held.insert(cell.key.context);
        }
    }
    const QList<int> tiers(held.begin(), held.end());
    const auto hasHeat = [](const auto& line) {
        return std::any_of(line.begin(), line.end(), [](auto heat) { return heat.has_value(); });
    };
    std::vector<FigureGrid> grids;
    for (qsizetype start = 0; start < tiers.size(); start += mostTiersInGrid) {
        slice.tiers = tiers.mid(start, mostTiersInGrid);
        auto picture = pictureOf(rows, {.chart = ChartKind::Grid, .slice = slice});
        auto* grid = picture ? &std::get<FigureGrid>(*picture) : nullptr;
        if (grid && std::any_of(grid->heat.begin(), grid->heat.end(), hasHeat))
            grids.push_back(std::move(*grid));
    }
    return grids;
}

QList<SourceRows> rowsByModel(const SourceRows& rows)
{
    QHash<QString, qsizetype> places;
    QList<SourceRows> models;
    for (const SourceRow& row : rows) {
        if (std::none_of(row.result->cells.begin(), row.result->cells.end(), hasFigures))
            continue;
        const QString key = modelKey(*row.result);
        if (!places.contains(key)) {
            places[key] = models.size();
            models.emplace_back();
        }
        models[places[key]] << row;
    }
    return models;
}

} // namespace twinbench
