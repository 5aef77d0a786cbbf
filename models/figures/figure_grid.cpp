#include "models/figures/figure_grid.h"

#include "models/common/text.h"
#include "models/figures/figure_words.h"
#include "models/plan/spelling.h"
#include "models/views/figure_text.h"
#include "models/views/heat_scale.h"
#include "models/views/wording.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace twinbench {
namespace {

constexpr qsizetype mostGridValues = 200'000;

/// The heading of a line or a column. It names some of row, metric and tier, and a line and a column together name all
/// three.
struct GridHead {
    /// For spreadsheets, whose scripts rely on it.
    QString label;
    const SourceRow* row = nullptr;
    std::optional<Metric> figure;
    std::optional<int> tier;
    /// For people, if that differs.
    QString shown;

    QString forReading() const { return shown.isEmpty() ? label : shown; }
};

struct GridValue {
    Metric figure = Metric::Decode;
    const CellResult* cell = nullptr;
    std::optional<double> value;
};

QString joinedWords(QStringList words, const QString& separator = " ")
{
    words.removeAll(QString());
    return words.join(separator);
}

class GridBuilder {
public:
    GridBuilder(const SourceRows& rows, const Figure& figure);
    Result<FigureGrid> build();

private:
    bool hasOneFigure() const;
    QString commonModel() const;
    QString rowLabel(const SourceRow& row, bool withoutModel) const;
    void arrange();
    GridValue valueAt(const GridHead& line, const GridHead& column) const;
    QString unitOf(Metric figure, bool asNumber) const;
    double inUnit(Metric figure, double value) const;
    QString valueText(const GridValue& value) const;
    FigureReadings readings() const;
    FormWords formWords() const;
    Result<> addRatio(FigureGrid& grid) const;
    void addHeat(FigureGrid& grid) const;

    const Figure& m_figure;
    FigureSlice m_slice;
    SourceRows m_rows;
    /// What tells each row from the others, for people.
    QHash<const SourceRow*, QString> m_rowWords;
    QString m_rowsAre;
    std::set<int> m_tiers;
    QList<GridHead> m_lines;
    QList<GridHead> m_columns;
};

GridBuilder::GridBuilder(const SourceRows& rows, const Figure& figure)
    : m_figure(figure), m_slice(withDefaults(figure.slice, rows))
{
    const FigureSlice& slice = figure.slice;
    for (const SourceRow& row : rows) {
        bool holdsAny = false;
        const std::optional<Mode> mode = modeOfRow(row, slice, m_slice);
        for (const CellResult& cell : row.result->cells) {
            const int tier = cell.key.context;
            const auto asksFor = [&](const FigureChoice& choice) {
                const bool chosen =
                    choice.tier ? choice.tier == tier : slice.tiers.isEmpty() || slice.tiers.contains(tier);
                return chosen && (figureOf(cell, choice.figure) || cell.skip || cell.hasFailed());
            };
            if (cell.key.mode == mode && cell.key.concurrency == m_slice.concurrency &&
                std::any_of(m_slice.figures.cbegin(), m_slice.figures.cend(), asksFor)) {
                m_tiers.insert(tier);
                holdsAny = true;
            }
        }
        if (holdsAny)
            m_rows << row;
    }
}

bool GridBuilder::hasOneFigure() const
{
    return std::all_of(m_slice.figures.begin(), m_slice.figures.end(),
                       [&](const FigureChoice& choice) { return choice.figure == m_slice.figure(); });
}

/// The model of all rows, if their quants and setups tell them apart without it.
QString GridBuilder::commonModel() const
{
    const QString model = m_rows.first().result->modelName();
    const bool shared = std::all_of(m_rows.begin(), m_rows.end(), [&](const SourceRow& row) {
        return row.result->modelName() == model && row.name.startsWith(model + ' ');
    });
    return shared ? model : QString();
}

QString GridBuilder::rowLabel(const SourceRow& row, bool withoutModel) const
{
    QString name = withoutModel ? row.name.mid(row.result->modelName().size() + 1) : row.name;
    if (withoutModel && name.startsWith('(') && name.endsWith(')'))
        name = name.mid(1, name.size() - 2);
    return joinedWords({row.side, name}, ": ");
}

void GridBuilder::arrange()
{
    const bool withoutModel = !commonModel().isEmpty();
    const bool byTiers = m_slice.down == GridDown::Tiers;
    const bool namesFigure = !hasOneFigure() || m_slice.down == GridDown::Figures;
    QList<GridHead> figures;
    for (const FigureChoice& choice : std::as_const(m_slice.figures)) {
        const QString name = namesFigure ? metricName(choice.figure) : QString();
        if (byTiers && !choice.tier)
            figures << GridHead{name, nullptr, choice.figure};
        for (const int tier : choice.tier ? std::set{*choice.tier} : byTiers ? std::set<int>() : m_tiers)
            figures << GridHead{joinedWords({name, tierText(tier)}, " @ "), nullptr, choice.figure, tier};
    }
    QList<GridHead> rows;
    const RowFacets facets(m_rows);
    QList<int> indexes(m_rows.size());
    std::iota(indexes.begin(), indexes.end(), 0);
    const Facets varying = facets.varying(indexes);
    const auto labels = facets.labels(indexes, varying);
    m_rowsAre = varying == Facets{Facet::Quant} ? "Quant" : varying.contains(Facet::Model) ? "Model" : "";
    for (const int index : std::as_const(indexes)) {
        const SourceRow& row = m_rows.at(index);
        const Mode mode = *modeOfRow(row, m_figure.slice, m_slice);
        const QString ending = mode == m_slice.mode ? QString() : ", " + modeName(mode);
        rows << GridHead{.label = rowLabel(row, withoutModel) + ending,
                         .row = &row,
                         .shown = labels[index].isEmpty() ? QString() : labels[index] + ending};
        m_rowWords[&row] = rows.last().forReading();
    }
    if (!byTiers) {
        m_lines = m_slice.down == GridDown::Rows ? rows : figures;
        m_columns = m_slice.down == GridDown::Rows ? figures : rows;
        return;
    }
    for (const int tier : m_tiers)
        m_lines << GridHead{tierText(tier), nullptr, {}, tier};
    for (const GridHead& row : std::as_const(rows)) {
        for (const GridHead& figure : std::as_const(figures))
            m_columns << GridHead{joinedWords({row.label, figure.label}), row.row, figure.figure, figure.tier,
                                  joinedWords({row.forReading(), figure.label})};
    }
}

GridValue GridBuilder::valueAt(const GridHead& line, const GridHead& column) const
{
    const SourceRow& source = *(line.row ? line.row : column.row);
    const RowResult& row = *source.result;
    GridValue found{line.figure ? *line.figure : *column.figure};
    found.cell = row.cell({row.spec.key, column.tier ? *column.tier : *line.tier,
                           *modeOfRow(source, m_figure.slice, m_slice), *m_slice.concurrency});
    if (const auto estimate = found.cell ? figureOf(*found.cell, found.figure) : std::nullopt)
        found.value = estimate->median;
    return found;
}

/// Empty for times whose values each carry their own unit.
QString GridBuilder::unitOf(Metric figure, bool asNumber) const
{
    if (isDuration(figure))
        return m_slice.timeUnit != TimeUnit::Auto ? nameOf(m_slice.timeUnit) : asNumber ? "ms" : QString();
    return metricInfo(figure).unit;
}

double GridBuilder::inUnit(Metric figure, double value) const
{
    const TimeUnit unit = isDuration(figure) ? m_slice.timeUnit : TimeUnit::Auto;
    return value / (unit == TimeUnit::Seconds ? 1000 : unit == TimeUnit::Minutes ? 60'000 : 1);
}

QString GridBuilder::valueText(const GridValue& shown) const
{
    if (!shown.value && shown.cell && shown.cell->hasFailed())
        return "failed";
    if (!shown.value)
        return shown.cell && shown.cell->skip ? nameOf(shown.cell->skip->code).replace('-', ' ') : significant({});
    const QString unit = unitOf(shown.figure, false);
    const double value = inUnit(shown.figure, *shown.value);
    static const QLocale english(QLocale::English, QLocale::UnitedStates);
    // A figure that already stands in the wanted unit keeps its digits, which for an import are its source's.
    const QString own = figureText(*shown.cell, shown.figure);
    const QString digits = m_slice.decimals && !unit.isEmpty() ? english.toString(value, 'f', *m_slice.decimals)
                           : !isDuration(shown.figure) || unit.isEmpty() ? own
                           : own.endsWith(' ' + unit)                    ? own.section(' ', 0, 0)
                                                                         : significant(value);
    return joinedWords({digits, hasOneFigure() ? QString() : unit});
}

FigureReadings GridBuilder::readings() const
{
    FigureReadings readings{m_rows, RowFacets(m_rows), m_slice};
    readings.showsDivergence =
        std::ranges::any_of(m_slice.figures, [](const FigureChoice& choice) { return isDivergence(choice.figure); });
    std::set<const CellResult*> seen;
    for (const GridHead& line : m_lines) {
        for (const GridHead& column : m_columns) {
            const GridValue shown = valueAt(line, column);
            const auto row = static_cast<int>((line.row ? line.row : column.row) - m_rows.constData());
            if (shown.value && seen.insert(shown.cell).second) {
                readings.all.push_back({row, shown.cell});
                readings.shownRows << row;
            }
        }
    }
    std::sort(readings.shownRows.begin(), readings.shownRows.end());
    readings.shownRows.erase(std::unique(readings.shownRows.begin(), readings.shownRows.end()),
                             readings.shownRows.end());
    return readings;
}

FormWords GridBuilder::formWords() const
{
    QStringList phrases;
    for (const FigureChoice& choice : m_slice.figures)
        phrases << metricPhrase(choice.figure);
    phrases.removeDuplicates();
    const Metric metric = m_slice.figure();
    const bool hasFixedUnit = isDuration(metric) && m_slice.timeUnit != TimeUnit::Auto;
    return {listWithAnd(phrases) + (m_tiers.size() > 1 && m_slice.down != GridDown::Figures ? " by context" : ""),
            !hasOneFigure() ? QString()
            : hasFixedUnit  ? "in " + nameOf(m_slice.timeUnit)
                            : unitWords(metric)};
}

Result<> GridBuilder::addRatio(FigureGrid& grid) const
{
    QList<GridHead> alike = m_columns;
    alike.removeIf([&](const GridHead& column) { return column.figure != m_columns.first().figure; });
    const bool isChange = m_slice.ratio == GridRatio::Change;
    if (isChange && m_slice.down == GridDown::Figures && !hasOneFigure())
        return Error{"A change needs the same figure on every line.",
                     "Choose one figure, or put rows or tiers down the side."};
    if (!isChange && alike.size() < 2)
        return Error{"A ratio needs two columns of one figure.", "Choose more rows or tiers, or the ratio “change”."};
    const GridHead& over = m_slice.ratio == GridRatio::LastOverFirst ? alike.last() : alike.first();
    const GridHead& under = m_slice.ratio == GridRatio::FirstOverLast ? alike.last() : alike.first();
    const QString heading = isChange ? joinedWords({"Change", m_columns.size() > 1 ? over.label : QString()}, " in ")
                                     : over.label + " / " + under.label;
    const auto side = [&](const GridHead& head) {
        return head.row && over.row != under.row ? m_rowWords[head.row] : head.forReading();
    };
    grid.table.columns << (isChange
                               ? joinedWords({"Change", m_columns.size() > 1 ? over.forReading() : QString()}, " in ")
                               : joinedWords(
                                     {over.row != under.row && m_slice.down == GridDown::Tiers && !hasOneFigure()
                                          ? metricName(m_slice.figure())
                                          : QString(),
                                      side(over) + " / " + side(under)},
                                     ": "));
    grid.numbers.columns << (isChange ? heading + " (%)" : heading);
    for (qsizetype line = 0; line < m_lines.size(); ++line) {
        const auto above = valueAt(m_lines[line], over).value;
        const auto below = valueAt(m_lines[isChange ? 0 : line], under).value;
        Value number;
        Value words;
        if (above && below > 0) {
            const double ratio = *above / *below;
            const qint64 percent = std::llround(100 * (ratio - 1));
            number = isChange ? 100 * (ratio - 1) : ratio;
            words = !isChange   ? text("%1×", ratio)
                    : line == 0 ? "baseline"
                                : text("%1%2%",
                                       percent < 0   ? "−"
                                       : percent > 0 ? "+"
                                                     : "",
                                       std::abs(percent));
        }
        grid.table.rows[line].push_back(words);
        grid.numbers.rows[line].push_back(number);
    }
    return {};
}

void GridBuilder::addHeat(FigureGrid& grid) const
{
    std::map<Metric, HeatScale> scales;
    for (const bool measuring : {true, false}) {
        grid.heat.assign(m_lines.size(), std::vector<std::optional<double>>(grid.table.columns.size()));
        for (qsizetype line = 0; line < m_lines.size(); ++line) {
            for (qsizetype column = 0; column < m_columns.size(); ++column) {
                const GridValue shown = valueAt(m_lines[line], m_columns[column]);
                HeatScale& scale = scales.try_emplace(shown.figure, metricInfo(shown.figure).better).first->second;
                if (measuring)
                    scale.include(shown.value.value_or(0));
                else
                    grid.heat[line][column + 1] = scale.of(shown.value.value_or(0));
            }
        }
    }
}

Result<FigureGrid> GridBuilder::build()
{
    const Error nothing{text("No cell has a figure for %1.", metricPhrase(m_slice.figure())),
                        "Choose another metric, mode or tier; the report's appendix lists what was dropped."};
    if (m_rows.isEmpty())
        return nothing;
    arrange();
    if (m_lines.size() * m_columns.size() > mostGridValues)
        return Error{text("The grid would hold more than %1 figures.", mostGridValues), "Choose fewer rows or tiers."};
    constexpr std::array corners{"Row", "Context", "Figure"};
    const FigureReadings shownReadings = readings();
    const FigureMarks marks(shownReadings.all);
    FigureGrid grid;
    grid.numbers.columns << corners[static_cast<size_t>(m_slice.down)];
    grid.table.columns << (m_slice.down == GridDown::Rows    ? m_rowsAre
                           : m_slice.down == GridDown::Tiers ? "Context"
                                                             : "");
    const auto withUnit = [&](const GridHead& head) {
        return head.figure ? text("%1 (%2)", head.label, unitOf(*head.figure, true)) : head.label;
    };
    for (const GridHead& column : std::as_const(m_columns)) {
        grid.table.columns << column.forReading();
        grid.numbers.columns << withUnit(column);
    }
    for (const GridHead& line : std::as_const(m_lines)) {
        auto& words = grid.table.rows.emplace_back(1, line.forReading());
        auto& numbers = grid.numbers.rows.emplace_back(1, withUnit(line));
        for (const GridHead& column : std::as_const(m_columns)) {
            const GridValue shown = valueAt(line, column);
            words.emplace_back((shown.value && marks.isMarked(shown.cell) ? "† " : "") + valueText(shown));
            numbers.push_back(shown.value ? Value(inUnit(shown.figure, *shown.value)) : Value());
        }
    }
    if (const auto added = m_slice.ratio == GridRatio::None ? Result<>() : addRatio(grid); !added)
        return added.error();
    grid.table.figureColumns = grid.table.columns.mid(1);
    addHeat(grid);
    // A grid of cells that all failed still says what became of each.
    if (shownReadings.all.empty())
        grid.table.title = m_figure.title.value_or(capitalized(formWords().topic));
    else
        wordsOf(shownReadings, m_figure, formWords()).writeInto(grid);
    return grid;
}

} // namespace

Result<FigureGrid> figureGrid(const SourceRows& rows, const Figure& figure)
{
    return GridBuilder(rows, figure).build();
}

} // namespace twinbench
