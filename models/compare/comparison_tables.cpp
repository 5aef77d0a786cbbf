#include "models/compare/comparison_tables.h"

#include "models/common/text.h"
#include "models/compare/quality_comparison.h"
#include "models/compare/ratio_words.h"
#include "models/compare/settlement.h"
#include "models/display/table_formats.h"
#include "models/health/diagnosis.h"
#include "models/plan/spelling.h"
#include "models/views/table_lines.h"

#include <algorithm>
#include <functional>

namespace twinbench {
namespace {

/// Two decimals, or more for a ratio so small that two would round it away.
QString multipleText(double times)
{
    return times >= 0.01 && times < 10 ? QString::number(times, 'f', times < 0.1 ? 3 : 2) : significant(times);
}

void addRatioColumns(std::vector<Value>& line, const JudgedRatio& judged, double margin)
{
    const auto range = judged.multipleInterval();
    line.insert(
        line.end(),
        {multipleText(*judged.multiple()) + "×",
         range ? Value(text("%1 to %2", multipleText(range->low), multipleText(range->high))) : Value(),
         judged.verdict == RatioVerdict::Unresolved ? nameOf(judged.verdict) : shortRatioPhrase(judged, margin)});
}

/// A basis that the headline states already would fill every line.
QStringList reasonsBeyondHeadline(const SessionComparison& comparison, const CellRatio& cell)
{
    QStringList reasons = cell.reasons;
    if (comparison.headline.endsWith(basisSentence(cell)))
        reasons.removeAll(basisSentence(cell));
    return reasons;
}

bool listsWarnings(const SideDifference& one)
{
    return one.what == "findings" || one.what == "disturbances";
}

/// A difference keeps its codes for JSON. This spells it for people.
SideDifference spelledOut(SideDifference one)
{
    for (QString* side : {&one.a, &one.b}) {
        if (const auto verdict = fromName<Health>(*side); verdict && one.what == "hardware check")
            *side = titleOf(*verdict).toLower();
        if (!listsWarnings(one))
            continue;
        QStringList words = side->split(", ");
        for (QString& word : words) {
            if (const auto code = fromName<FindingCode>(word))
                word = headingOf(*code);
        }
        *side = words.join("; ");
    }
    one.what = one.what == "findings" ? "warnings" : one.what == "window" ? "context window" : one.what;
    return one;
}

/// "speed" or "energy".
QString quantityOf(Metric metric)
{
    return metricInfo(metric).compared.quantity;
}

/// A line for each pool of metrics of one quantity.
Table pooledTableOf(const SessionComparison& comparison, const QString& quantity)
{
    Table table{text("Pooled: the %1 of %2 as a multiple of %3", quantity, comparison.nameB, comparison.nameA),
                {"model", "figure", "cells", quantity, "95% interval", "verdict", "note"},
                {},
                {quantity, "95% interval"}};
    std::vector<const PooledRatio*> pools;
    QSet<QString> models;
    for (const PooledRatio& pool : comparison.pooled) {
        if (quantityOf(pool.metric) == quantity) {
            pools.push_back(&pool);
            models << pool.model;
        }
    }
    for (const PooledRatio* pool : pools) {
        // With one model, its lines would repeat those over all models.
        if (!pool->model.isEmpty() && models.size() <= 2)
            continue;
        std::vector<Value> line{pool->model.isEmpty() ? "all" : comparison.shownModel(pool->model),
                                ratioTitle(pool->mode, pool->metric), pool->cells};
        addRatioColumns(line, *pool, comparison.margin);
        line.emplace_back(pool->verdict == RatioVerdict::Unresolved ? whyUnresolved(*pool, comparison.margin)
                                                                    : QString());
        table.rows.push_back(std::move(line));
    }
    return table;
}

} // namespace

QString ratioTitle(Mode mode, Metric metric)
{
    return text("%1, %2", comparedTitle(metric), modeName(mode));
}

Table comparisonTable(const SessionComparisons& comparisons)
{
    Table table{"Comparison",
                QString("model quant setup context mode concurrency metric a b ratio ratio_low ratio_high "
                        "verdict reason a_machine b_machine a_row b_row basis")
                    .split(' ')};
    for (const SessionComparison& comparison : comparisons) {
        for (const CellRatio& cell : comparison.cells) {
            const ComparedRow& row = comparison.rows[cell.row];
            const auto interval = cell.interval();
            table.rows.push_back({row.modelName, row.label.quant, row.setup, cell.context, nameOf(cell.mode),
                                  cell.concurrency, nameOf(cell.metric), medianValue(cell.a), medianValue(cell.b),
                                  cell.ratio, interval ? Value(interval->low) : Value(),
                                  interval ? Value(interval->high) : Value(), nameOf(cell.verdict),
                                  cell.reasons.join(' '), comparison.machineNameA, comparison.machineNameB, row.nameA,
                                  row.nameB, cell.logRatio ? Value(nameOf(cell.basis)) : Value()});
        }
    }
    return table;
}

Table differencesTable(const SessionComparison& comparison)
{
    Table table{"What differs", {"what", comparison.nameA, comparison.nameB, "rows"}};
    for (const SideDifference& coded : comparison.differences) {
        const SideDifference one = spelledOut(coded);
        const std::vector<Value> line{one.what, one.a, one.b, one.rows.isEmpty() ? "all" : one.rows.join(", ")};
        // Disturbances are those of the warnings that bear on speed, and often all of them.
        const bool repeats = listsWarnings(coded) && !table.rows.empty() &&
                             std::equal(line.begin() + 1, line.end(), table.rows.back().begin() + 1);
        if (!repeats)
            table.rows.push_back(line);
    }
    return table;
}

RatioGrid ratioGrid(const SessionComparison& comparison, Mode mode, Metric metric)
{
    std::map<std::pair<int, int>, QString> tiers;
    std::map<int, std::map<std::pair<int, int>, const CellRatio*>> rows;
    for (const CellRatio& cell : comparison.cells) {
        if ((cell.mode == mode || cell.otherMode == mode) && cell.metric == metric) {
            tiers[{cell.concurrency, cell.context}] = cell.tier();
            rows[cell.row].try_emplace({cell.concurrency, cell.context}, &cell);
        }
    }
    const QString quantity = quantityOf(metric);
    RatioGrid grid{
        {text("%1: the %2 of %3 against %4", ratioTitle(mode, metric), quantity, comparison.nameB, comparison.nameA),
         {text("%1 of %2", capitalized(quantity), oneLine(comparison.nameB, 30))}}};
    for (const auto& tier : tiers)
        grid.table.figureColumns << tier.second;
    grid.table.columns << grid.table.figureColumns;
    for (auto& [row, cells] : rows) {
        auto& line = grid.table.rows.emplace_back(1, comparison.rows[row].title());
        for (const auto& tier : tiers) {
            const CellRatio* cell = cells[tier.first];
            if (cell)
                grid.cells[{grid.table.rows.size() - 1, line.size()}] = *cell;
            line.push_back(
                cell ? Value(shortRatioPhrase(*cell, comparison.margin) + (cell->servingResult ? " (serving)" : ""))
                     : Value());
        }
    }
    return grid;
}

Table ratioDetailTable(const SessionComparison& comparison, Mode mode, Metric metric)
{
    Table table{
        text("%1 (%2)", ratioTitle(mode, metric), metricInfo(metric).unit),
        {"row", "tier", comparison.nameA, comparison.nameB, quantityOf(metric), "95% interval", "verdict", "note"},
        {},
        {"tier", quantityOf(metric), "95% interval"}};
    for (const CellRatio* cell : comparison.ratiosOf(mode, metric)) {
        std::vector<Value> line{comparison.rows[cell->row].title(), cell->tier(), cell->a->median, cell->b->median};
        addRatioColumns(line, *cell, comparison.margin);
        line.emplace_back(reasonsBeyondHeadline(comparison, *cell).join(' '));
        table.rows.push_back(std::move(line));
    }
    return table;
}

std::vector<Table> pooledRatioTables(const SessionComparison& comparison)
{
    QStringList quantities;
    for (const Metric metric : comparedMetrics())
        quantities << quantityOf(metric);
    quantities.removeDuplicates();
    std::vector<Table> tables;
    for (const QString& quantity : std::as_const(quantities)) {
        if (Table table = pooledTableOf(comparison, quantity); !table.rows.empty())
            tables.push_back(std::move(table));
    }
    return tables;
}

Table unpairedTable(const SessionComparison& comparison)
{
    std::map<std::tuple<int, Mode, QString>, std::pair<QStringList, QStringList>> groups;
    for (const CellRatio& cell : comparison.cells) {
        if (cell.ratio)
            continue;
        auto& [tiers, metrics] = groups[{cell.row, cell.mode, cell.reasons.join(' ')}];
        tiers << cell.tier();
        metrics << comparedTitle(cell.metric);
    }
    Table table{"Not compared", {"row", "mode", "tiers", "figures", "why"}};
    for (auto& [key, lists] : groups) {
        lists.first.removeDuplicates();
        lists.second.removeDuplicates();
        table.rows.push_back({comparison.rows[std::get<int>(key)].title(), modeName(std::get<Mode>(key)),
                              lists.first.join(", "), lists.second.join(", "), std::get<QString>(key)});
    }
    return table;
}

Table passBesideTrialsTable(const SessionComparison& comparison)
{
    Table table{"One pass beside new prompts, without a verdict", {"row", "tier", "figure", "new prompts", "one pass"}};
    table.figureColumns = {"tier", "new prompts", "one pass"};
    for (const CellRatio& cell : comparison.cells) {
        if (!cell.a || !cell.b || !cell.otherMode || !modeInfo(cell.mode).timesNewPrompt() ||
            !modeInfo(*cell.otherMode).timesNewPrompt())
            continue;
        const auto figureOfMode = [&](Mode mode) {
            return metricText(cell.metric, (cell.mode == mode ? cell.a : cell.b)->median);
        };
        table.rows.push_back({comparison.rows[cell.row].title(), cell.tier(), comparedTitle(cell.metric),
                              figureOfMode(baselineMode), figureOfMode(Mode::OnePass)});
    }
    return table;
}

Table answersTable(const SessionComparisons& comparisons)
{
    Table table{"Each session against the baseline", {"session", "answer"}};
    for (const SessionComparison& comparison : comparisons)
        table.rows.push_back({comparison.nameB, comparison.headline});
    return table;
}

Table holdingsTable(const QList<CompareSide>& sides)
{
    Table table{"What each holds", {"session", "row", "mode", "tiers"}};
    for (const CompareSide& side : sides) {
        const size_t before = table.rows.size();
        for (const RowResult* row : side.rows()) {
            std::map<Mode, QStringList> tiers;
            for (const CellResult& cell : row->cells) {
                if (hasComparedFigure(cell) || cell.agreement)
                    tiers[cell.key.mode] << CellRatio{{}, 0, cell.key.context, cell.key.concurrency}.tier();
            }
            for (const auto& [mode, names] : tiers)
                table.rows.push_back({side.name, side.nameOfRow(row->spec.key), modeName(mode), names.join(", ")});
        }
        if (table.rows.size() == before)
            table.rows.push_back({side.name, "nothing measured", Value(), Value()});
    }
    return table;
}

QString cellSentence(const SessionComparison& comparison, const CellRatio& cell)
{
    QStringList figures;
    for (const auto& [figure, side] : {std::pair(cell.b, comparison.nameB), std::pair(cell.a, comparison.nameA)}) {
        if (figure)
            figures << text("%1 on %2", metricText(cell.metric, figure->median), side);
    }
    const ComparedRow& row = comparison.rows[cell.row];
    return text("%1 %2: %3%4. %5", comparison.ofRows ? "At" : oneLine(row.title(), 100) + " at", cell.tier(),
                figures.isEmpty() ? QString() : figures.join(" against ") + "; ", ratioPhrase(cell, comparison.margin),
                reasonsBeyondHeadline(comparison, cell).value(0))
        .trimmed();
}

QString differencesSentence(const SessionComparison& comparison)
{
    constexpr qsizetype mostNamed = 4;
    QList<SideDifference> all = comparison.differences;
    // Those that bear on speed are in the headline, and the table has them all.
    all.removeIf(listsWarnings);
    if (all.isEmpty())
        return comparison.hasRatios() ? nothingDiffers : "";
    for (SideDifference& one : all)
        one = spelledOut(one);
    std::stable_partition(all.begin(), all.end(), [](const SideDifference& one) { return one.affectsSpeed; });
    QStringList named;
    for (const SideDifference& one : all.mid(0, mostNamed)) {
        // Long values are left out, not cut short: two digests or command lines could then look alike.
        const bool fits = one.a.size() + one.b.size() <= 64;
        named << (fits ? text("%1 (%2 against %3)", one.what, one.b, one.a) : one.what);
    }
    if (all.size() > mostNamed)
        named << text("and %1 more", all.size() - mostNamed);
    return text("What differs: %1.", named.join("; "));
}

QString hintText(const PatternHint& hint)
{
    return text("Hint: %1 Next check: %2", hint.reading, hint.nextCheck);
}

QString comparisonText(const SessionComparison& comparison)
{
    QStringList parts{comparison.headline + '\n'};
    const auto addTable = [&](const Table& table) {
        if (!table.rows.empty())
            parts << toPlainText(table);
    };
    if (comparison.differences.isEmpty() && comparison.hasRatios())
        parts << QString(nothingDiffers) + '\n';
    addTable(differencesTable(comparison));
    if (!comparison.contract.sentence.isEmpty())
        parts << comparison.contract.sentence + '\n';
    if (comparison.hint)
        parts << hintText(*comparison.hint) + '\n';
    for (const Table& pooled : pooledRatioTables(comparison))
        addTable(pooled);
    for (const PooledRatio& pool : comparison.pooled) {
        if (pool.model.isEmpty())
            addTable(ratioDetailTable(comparison, pool.mode, pool.metric));
    }
    addTable(qualityComparisonTable(comparison));
    addTable(passBesideTrialsTable(comparison));
    addTable(unpairedTable(comparison));
    if (const QString unresolved = settlementOf(comparison).sentence(); !unresolved.isEmpty())
        parts << unresolved + '\n';
    return parts.join('\n');
}

QString compareReport(const SessionComparisons& comparisons, const QList<CompareSide>& sides)
{
    QStringList parts;
    if (comparisons.size() > 1) {
        for (const SessionComparison& comparison : comparisons)
            parts << comparison.headline;
        parts << QString();
    }
    for (const SessionComparison& comparison : comparisons)
        parts << comparisonText(comparison);
    const auto hasRatios = std::mem_fn(&SessionComparison::hasRatios);
    if (!std::all_of(comparisons.begin(), comparisons.end(), hasRatios))
        parts << toPlainText(holdingsTable(sides));
    for (const CompareSide& side : sides) {
        for (const FactorStudy& study : side.row.isEmpty() ? factorStudies(*side.session) : std::vector<FactorStudy>())
            parts << text("%1: %2", side.name, toPlainText(factorTable(study)));
    }
    if (comparisons.empty() || std::any_of(comparisons.begin(), comparisons.end(), hasRatios))
        parts << QString(launchCaveat) + '\n';
    return parts.join('\n');
}

} // namespace twinbench
