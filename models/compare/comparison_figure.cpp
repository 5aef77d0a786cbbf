#include "models/compare/comparison_figure.h"

#include "models/common/text.h"
#include "models/compare/comparison_charts.h"
#include "models/compare/disturbances.h"
#include "models/plan/spelling.h"
#include "models/views/model_rows.h"
#include "models/views/quant_order.h"

#include <algorithm>
#include <map>
#include <set>

namespace twinbench {
namespace {

/// A row of one side, and where it stands among those of the others.
struct SideRow {
    int side = 0;
    const RowResult* result = nullptr;
    /// The baseline's row that it is paired with, or itself.
    const RowResult* partner = nullptr;
    QString name;
    /// Its index in the shown comparison; -1 if neither it nor its partner is in that.
    int compared = -1;
    /// Its ratios, which hold the figures that they rest on.
    std::vector<const CellRatio*> ratios;

    QString model() const { return partner->modelName(); }
    /// "Q4_K_M (fa on)".
    QString nameInModel() const
    {
        const QString own = result->modelName();
        return name.startsWith(own) && name != own ? name.sliced(own.size()).trimmed() : name;
    }
};

std::vector<SideRow> sideRowsOf(const SideBySide& all)
{
    const SessionComparison& shown = *all.comparison();
    QHash<QString, int> placeOfBaseline;
    for (int place = 0; place < shown.rows.size(); ++place)
        placeOfBaseline[shown.rows[place].a] = place;
    std::vector<SideRow> rows;
    for (const RowResult* row : all.a().rows())
        rows.push_back({0, row, row, all.a().nameOfRow(row->spec.key), placeOfBaseline.value(row->spec.key, -1)});
    for (int side = 1; side < all.sides.size(); ++side) {
        const SessionComparison& comparison = all.comparisons[side - 1];
        for (int place = 0; place < comparison.rows.size(); ++place) {
            const ComparedRow& row = comparison.rows[place];
            if (row.b.isEmpty())
                continue;
            const RowResult* own = &all.sides[side].result(row.b);
            rows.push_back({side, own, row.isPair() ? &all.a().result(row.a) : own, row.nameB,
                            &comparison == &shown ? place
                            : row.isPair()        ? placeOfBaseline.value(row.a, -1)
                                                  : -1});
        }
    }
    return rows;
}

QString listedWithAnd(QStringList names, const QString& noun)
{
    names.removeDuplicates();
    return names.size() > 2 || names.join(' ').size() > 60 ? counted(names.size(), noun) : names.join(" and ");
}

class ComparisonCurves {
public:
    ComparisonCurves(const SideBySide& sides, const ComparedFigure& figure)
        : m_sides(sides), m_figure(figure), m_ofRows(sides.comparison()->ofRows), m_rows(sideRowsOf(sides))
    {
        const auto isSelected = [&](const SideRow& row) { return row.compared == figure.row; };
        const auto selected = std::find_if(m_rows.begin(), m_rows.end(), isSelected);
        const QString model = selected == m_rows.end() ? QString() : selected->model();
        std::erase_if(m_rows, [&](const SideRow& row) {
            const bool isOutside = figure.scope == ComparedScope::OneRow     ? !isSelected(row)
                                   : figure.scope == ComparedScope::OneModel ? row.model() != model
                                                                             : false;
            return (isOutside && !m_ofRows) || cellsOf(row).empty();
        });
        findRatios();
    }

    ChartSpec chart() const
    {
        const MetricInfo& info = metricInfo(m_figure.metric);
        const bool isLog = info.scale == MetricScale::Log;
        ChartSpec chart{.title = title(),
                        .x = {"Context (prompt tokens)", AxisScale::Tier},
                        .y = comparedAxis(m_figure.metric),
                        .emptyHint = "Neither side has measured this for the selected row.",
                        .caption = footer(),
                        .subtitle = capitalized(text("%1 · %2 is better", modePlural(m_figure.mode),
                                                     info.better == Better::Higher ? "higher" : "lower")),
                        .credit = credit(),
                        .panelsShareY = isBySide() || isLog};
        for (const SideRow& row : m_rows) {
            if (!chart.panels.contains(panelOf(row)))
                chart.panels << panelOf(row);
            addCurves(chart, row);
        }
        if (chart.panels.size() == 1)
            chart.panels.clear();
        return chart;
    }

private:
    void findRatios()
    {
        for (int side = 0; side < m_sides.sides.size(); ++side) {
            const SessionComparison& comparison = side == 0 ? *m_sides.comparison() : m_sides.comparisons[side - 1];
            QHash<QString, std::vector<const CellRatio*>> byRow;
            for (const CellRatio* ratio : comparison.ratiosOf(m_figure.mode, m_figure.metric))
                byRow[side == 0 ? comparison.rows[ratio->row].a : comparison.rows[ratio->row].b].push_back(ratio);
            for (SideRow& row : m_rows) {
                if (row.side == side)
                    row.ratios = byRow.value(row.result->spec.key);
            }
        }
    }

    /// The figure that the cell's ratio rests on, so that chart and grid agree. It can differ from the Sweep page's.
    Estimate comparedFigure(const SideRow& row, const CellResult& cell) const
    {
        for (const CellRatio* ratio : row.ratios) {
            const auto& figure = row.side == 0 ? ratio->a : ratio->b;
            if (figure && !ratio->otherMode && ratio->context == cell.key.context &&
                ratio->concurrency == cell.key.concurrency)
                return *figure;
        }
        return *figureOf(cell, m_figure.metric);
    }

    bool isBySide() const { return m_figure.scope == ComparedScope::OneModel && !m_ofRows; }

    std::vector<const CellResult*> cellsOf(const SideRow& row) const
    {
        std::vector<const CellResult*> cells;
        for (const CellResult& cell : row.result->cells) {
            if (cell.key.mode == m_figure.mode && hasFigure(cell, m_figure.metric))
                cells.push_back(&cell);
        }
        return cells;
    }

    /// Whether its side shows several rows of its model.
    bool hasSiblings(const SideRow& row) const
    {
        return std::any_of(m_rows.begin(), m_rows.end(), [&](const SideRow& other) {
            return other.model() == row.model() && other.partner != row.partner;
        });
    }

    QString subjectOf(const SideRow& row) const
    {
        return hasSiblings(row) || m_ofRows ? row.model() : row.partner->title();
    }

    QString panelOf(const SideRow& row) const
    {
        return m_ofRows ? QString() : isBySide() ? m_sides.sides[row.side].name : subjectOf(row);
    }

    QString lineName(const SideRow& row) const
    {
        const QString& side = m_sides.sides[row.side].name;
        if (m_ofRows)
            return row.result->modelName() == m_rows.front().result->modelName() &&
                           row.result->modelName() == m_rows.back().result->modelName()
                       ? row.nameInModel()
                       : side;
        if (isBySide())
            return row.nameInModel();
        // Other weights keep their own name, so that one quant is never shown under another's.
        const bool isUnlike = quantWidth(row.result->label.quant) != quantWidth(row.partner->label.quant);
        return hasSiblings(row) || isUnlike ? text("%1 · %2", side, row.nameInModel()) : side;
    }

    int colourOfRow(const SideRow& row) const
    {
        const auto step = quantStep(row.result->label.quant);
        if (m_ofRows) {
            const auto other = quantStep(m_rows[row.side == 0 ? m_rows.size() - 1 : 0].result->label.quant);
            return step && other && std::abs(*step - *other) > chartColour::shadeSteps / 5 ? chartColour::shade(*step)
                                                                                           : row.side;
        }
        if (isBySide())
            return step ? chartColour::shade(*step) : 0;
        return step && hasSiblings(row) ? chartColour::shade(*step, row.side) : row.side;
    }

    void addCurves(ChartSpec& chart, const SideRow& row) const
    {
        constexpr int dashCount = 5;
        const bool marksUnproven =
            !allCells([](const CellResult& cell) { return cell.cacheProof == CacheProof::None; });
        const bool isShown = row.compared >= 0 && (row.side == 0 || row.side == m_sides.shown + 1);
        std::map<int, std::vector<ChartPoint>> byStreams;
        for (const CellResult* cell : cellsOf(row)) {
            const Estimate figure = comparedFigure(row, *cell);
            const CellRatio place{{}, row.compared, cell->key.context, cell->key.concurrency};
            byStreams[cell->key.concurrency].push_back({static_cast<double>(cell->key.context), figure.median,
                                                        figure.interval,
                                                        marksUnproven && cell->cacheProof == CacheProof::None,
                                                        text("%1\n%2 at %3: %4", m_sides.sides[row.side].name, row.name,
                                                             place.tier(), metricText(m_figure.metric, figure.median)),
                                                        isShown ? cellPayload(place) : QVariant()});
        }
        for (auto& [streams, points] : byStreams) {
            ChartSeries curve{.name = streams > 1 ? text("%1, %2 streams", lineName(row), streams) : lineName(row),
                              .colour = colourOfRow(row),
                              .points = std::move(points),
                              .panel = static_cast<int>(chart.panels.indexOf(panelOf(row)))};
            // Setups and stream counts of one quant have one colour, and differ by dash.
            const auto alike = std::count_if(chart.series.begin(), chart.series.end(), [&](const ChartSeries& other) {
                return other.panel == curve.panel && other.colour == curve.colour;
            });
            curve.dash = static_cast<Dash>(alike % dashCount);
            chart.series.push_back(std::move(curve));
        }
    }

    bool allCells(bool (*holds)(const CellResult&)) const
    {
        return std::all_of(m_rows.begin(), m_rows.end(), [&](const SideRow& row) {
            return std::all_of(row.result->cells.begin(), row.result->cells.end(), [&](const CellResult& cell) {
                return cell.key.mode != m_figure.mode || !hasFigure(cell, m_figure.metric) || holds(cell);
            });
        });
    }

    QString title() const
    {
        QStringList subjects;
        QStringList machines;
        for (const SideRow& row : m_rows) {
            subjects << oneLine(subjectOf(row), 60);
            machines << (m_ofRows ? oneLine(m_sides.a().session->machineName(), 60) : m_sides.sides[row.side].name);
        }
        const QString where = listedWithAnd(machines, "session");
        return text("%1%2: %3", listedWithAnd(subjects, "model"), where.isEmpty() ? where : " on " + where,
                    comparedTopic(m_figure.metric));
    }

    QString footer() const
    {
        const auto isMeasured = [](const CellResult& cell) { return cell.origin != Origin::Imported; };
        const auto isImported = [](const CellResult& cell) { return cell.origin == Origin::Imported; };
        const QString method = allCells([](const CellResult& cell) { return cell.launches < 2; })
                                   ? "Medians, with 95% intervals."
                                   : "Averages of each launch's median, with 95% intervals.";
        QStringList sentences{allCells(isImported)   ? "Imported figures, not measured by Twinbench."
                              : allCells(isMeasured) ? method
                                                     : method + " Some figures are imported."};
        if (!allCells([](const CellResult& cell) { return cell.cacheProof != CacheProof::None; }) &&
            !allCells(isImported))
            sentences << (allCells([](const CellResult& cell) { return cell.cacheProof == CacheProof::None; })
                              ? "Nothing shows whether the cache was used."
                              : "Hollow points: nothing shows whether the cache was used.");
        std::map<FindingCode, QStringList> disturbed;
        for (const SideRow& row : m_rows) {
            for (const CellResult* cell : cellsOf(row)) {
                for (const Finding& mark : disturbancesOf(*cell))
                    disturbed[mark.code] << m_sides.sides[row.side].name;
            }
        }
        for (const auto& [code, names] : disturbed)
            sentences << text("%1 on %2.", disturbanceWords(code), listedWithAnd(names, "session"));
        return sentences.join(' ');
    }

    QString credit() const
    {
        QList<CompareSide> shown;
        for (const SideRow& row : m_rows)
            shown << m_sides.sides[row.side];
        return creditOf(shown);
    }

    const SideBySide& m_sides;
    ComparedFigure m_figure;
    bool m_ofRows;
    std::vector<SideRow> m_rows;
};

BarSpec barsAtOneTier(const ChartSpec& chart, Metric metric, int tier)
{
    BarSpec bars{.title = chart.title,
                 .axisLabel = chart.y.label,
                 .caption = QString(chart.caption).replace("Hollow points:", "For some figures,"),
                 .subtitle = text("%1 · %2", capitalized(contextWords(tier)), chart.subtitle.toLower()),
                 .credit = chart.credit,
                 .isDuration = chart.y.isDuration};
    std::vector<ChartSeries> series = chart.series;
    std::stable_sort(series.begin(), series.end(), [](const auto& x, const auto& y) { return x.panel < y.panel; });
    for (const ChartSeries& one : series) {
        const ChartPoint& point = one.points.front();
        bars.bars.push_back({.label = one.name,
                             .value = point.y,
                             .interval = point.interval,
                             .colour = one.colour,
                             .note = metricText(metric, point.y),
                             .tip = point.tip,
                             .group = chart.panels.value(one.panel),
                             .payload = point.payload});
    }
    return bars;
}

} // namespace

ComparedScope readableScope(const SideBySide& sides)
{
    constexpr qsizetype mostPanels = 3;
    constexpr qsizetype mostLines = 4;
    QHash<QString, qsizetype> lines;
    for (const SideRow& row : sideRowsOf(sides))
        ++lines[row.model()];
    const qsizetype most = lines.isEmpty() ? 0 : *std::max_element(lines.cbegin(), lines.cend());
    if (lines.size() <= mostPanels && most <= std::max(mostLines, sides.sides.size()))
        return ComparedScope::AllModels;
    return most > sides.sides.size() && sides.sides.size() <= mostPanels ? ComparedScope::OneModel
                                                                         : ComparedScope::OneRow;
}

std::variant<ChartSpec, BarSpec> comparisonFigure(const SideBySide& sides, const ComparedFigure& figure)
{
    ChartSpec chart = ComparisonCurves(sides, figure).chart();
    std::set<double> tiers;
    for (const ChartSeries& series : chart.series) {
        for (const ChartPoint& point : series.points)
            tiers.insert(point.x);
    }
    if (tiers.size() == 1)
        return barsAtOneTier(chart, figure.metric, static_cast<int>(*tiers.begin()));
    chart.title += " by context";
    if (tiers.contains(0)) {
        chart.caption += " Figures with an empty context are not shown.";
        for (ChartSeries& series : chart.series)
            std::erase_if(series.points, [](const ChartPoint& point) { return point.x == 0; });
    }
    return chart;
}

} // namespace twinbench
