#include "models/figures/figure_grid.h"

#include "models/common/text.h"
#include "models/plan/spelling.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace twinbench {
namespace {

constexpr qsizetype mostGridValues = 200'000;

/// The heading of a line or a column. It names some of row, metric and tier, and a line and a column together name all
/// three.
struct GridHead {
    QString label;
    const SourceRow* row = nullptr;
    std::optional<Metric> figure;
    std::optional<int> tier;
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
    GridBuilder(const SourceRows& rows, const FigureSlice& slice);
    Result<FigureGrid> build();

private:
    bool isShown(const CellKey& key) const
    {
        return key.mode == m_slice.mode && key.concurrency == m_slice.concurrency && m_tiers.contains(key.context);
    }
    bool hasOneFigure() const;
    QString commonModel() const;
    QString rowLabel(const SourceRow& row, bool withoutModel) const;
    void arrange();
    GridValue valueAt(const GridHead& line, const GridHead& column) const;
    QString unitOf(Metric figure, bool asNumber) const;
    double inUnit(Metric figure, double value) const;
    QString valueText(const GridValue& value) const;
    QString title(bool asNumbers) const;
    Result<> addRatio(FigureGrid& grid) const;
    void addHeat(FigureGrid& grid) const;

    FigureSlice m_slice;
    SourceRows m_rows;
    std::set<int> m_tiers;
    QList<GridHead> m_lines;
    QList<GridHead> m_columns;
};

GridBuilder::GridBuilder(const SourceRows& rows, const FigureSlice& slice) : m_slice(withDefaults(slice, rows))
{
    for (const SourceRow& row : rows) {
        bool holdsAny = false;
        for (const CellResult& cell : row.result->cells) {
            const int tier = cell.key.context;
            const auto asksFor = [&](const FigureChoice& choice) {
                const bool chosen =
                    choice.tier ? choice.tier == tier : slice.tiers.isEmpty() || slice.tiers.contains(tier);
                return chosen && (figureOf(cell, choice.figure) || cell.skip || cell.hasFailed());
            };
            if (cell.key.mode == m_slice.mode && cell.key.concurrency == m_slice.concurrency &&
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
    const QString model = m_rows.first().result->label.model;
    const bool shared = std::all_of(m_rows.begin(), m_rows.end(), [&](const SourceRow& row) {
        return row.result->label.model == model && row.name.startsWith(model + ' ');
    });
    return shared ? model : QString();
}

QString GridBuilder::rowLabel(const SourceRow& row, bool withoutModel) const
{
    QString name = withoutModel ? row.name.mid(row.result->label.model.size() + 1) : row.name;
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
    for (const SourceRow& row : std::as_const(m_rows))
        rows << GridHead{rowLabel(row, withoutModel), &row};
    if (!byTiers) {
        m_lines = m_slice.down == GridDown::Rows ? rows : figures;
        m_columns = m_slice.down == GridDown::Rows ? figures : rows;
        return;
    }
    for (const int tier : m_tiers)
        m_lines << GridHead{tierText(tier), nullptr, {}, tier};
    for (const GridHead& row : std::as_const(rows)) {
        for (const GridHead& figure : std::as_const(figures))
            m_columns << GridHead{joinedWords({row.label, figure.label}), row.row, figure.figure, figure.tier};
    }
}

GridValue GridBuilder::valueAt(const GridHead& line, const GridHead& column) const
{
    const RowResult& row = *(line.row ? line.row : column.row)->result;
    GridValue found{line.figure ? *line.figure : *column.figure};
    found.cell = row.cell({row.spec.key, column.tier ? *column.tier : *line.tier, *m_slice.mode, *m_slice.concurrency});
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
    const QString digits = unit.isEmpty()     ? durationText(value)
                           : m_slice.decimals ? english.toString(value, 'f', *m_slice.decimals)
                                              : significant(value);
    return joinedWords({marksOf(*shown.cell).isEmpty() ? QString() : "†", digits, hasOneFigure() ? QString() : unit});
}

QString GridBuilder::title(bool asNumbers) const
{
    const QString unit = unitOf(m_slice.figure(), asNumbers);
    const QString figure =
        unit.isEmpty() ? metricName(m_slice.figure()) : text("%1 (%2)", metricName(m_slice.figure()), unit);
    const QString what = joinedWords({hasOneFigure() ? figure : QString(), nameOf(*m_slice.mode),
                                      m_slice.concurrency > 1 ? counted(*m_slice.concurrency, "stream") : QString()},
                                     ", ");
    return joinedWords({m_rows.isEmpty() ? QString() : oneLine(commonModel(), 80), what}, ": ");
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
    grid.table.columns << heading;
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
    std::map<Metric, Interval> ranges;
    for (const bool measuring : {true, false}) {
        grid.heat.assign(m_lines.size(), std::vector<std::optional<double>>(grid.table.columns.size()));
        for (qsizetype line = 0; line < m_lines.size(); ++line) {
            for (qsizetype column = 0; column < m_columns.size(); ++column) {
                const GridValue shown = valueAt(m_lines[line], m_columns[column]);
                if (!(shown.value > 0))
                    continue;
                const double level = std::log(*shown.value);
                Interval& range = ranges.try_emplace(shown.figure, Interval{level, level}).first->second;
                if (measuring)
                    range = {std::min(range.low, level), std::max(range.high, level)};
                else // Figures within a few percent of each other must not span the whole scale.
                    grid.heat[line][column + 1] = (level - range.low) / std::max(range.high - range.low, 0.4);
            }
        }
    }
}

Result<FigureGrid> GridBuilder::build()
{
    FigureGrid grid{{title(false)}, {title(true)}};
    if (m_rows.isEmpty())
        return grid;
    arrange();
    if (m_lines.size() * m_columns.size() > mostGridValues)
        return Error{text("The grid would hold more than %1 figures.", mostGridValues), "Choose fewer rows or tiers."};
    constexpr std::array corners{"Row", "Context", "Figure"};
    grid.numbers.columns = grid.table.columns << corners[static_cast<size_t>(m_slice.down)];
    const auto withUnit = [&](const GridHead& head) {
        return head.figure ? text("%1 (%2)", head.label, unitOf(*head.figure, true)) : head.label;
    };
    for (const GridHead& column : std::as_const(m_columns)) {
        grid.table.columns << column.label;
        grid.numbers.columns << withUnit(column);
    }
    bool marked = false;
    for (const GridHead& line : std::as_const(m_lines)) {
        auto& words = grid.table.rows.emplace_back(1, line.label);
        auto& numbers = grid.numbers.rows.emplace_back(1, withUnit(line));
        for (const GridHead& column : std::as_const(m_columns)) {
            const GridValue shown = valueAt(line, column);
            words.emplace_back(valueText(shown));
            numbers.push_back(shown.value ? Value(inUnit(shown.figure, *shown.value)) : Value());
            marked |= words.back().display().startsWith(u'†');
        }
    }
    if (const auto added = m_slice.ratio == GridRatio::None ? Result<>() : addRatio(grid); !added)
        return added.error();
    grid.table.figureColumns = grid.table.columns.mid(1);
    addHeat(grid);
    const bool imported =
        std::any_of(m_rows.cbegin(), m_rows.cend(), [](const SourceRow& row) { return row.session->isImported(); });
    grid.caption =
        text("%1%2\n", imported ? "Imported figures keep their source's definition." : "Figures are medians.",
             marked ? " † marked by a finding." : "") +
        provenanceOf(m_rows, [this](const CellKey& key) { return isShown(key); });
    return grid;
}

} // namespace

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

Result<FigureGrid> figureGrid(const SourceRows& rows, const FigureSlice& slice)
{
    return GridBuilder(rows, slice).build();
}

} // namespace twinbench
