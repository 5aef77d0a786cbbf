#include "models/compare/factors.h"

#include "models/common/text.h"
#include "models/compare/cell_evidence.h"
#include "models/plan/spelling.h"
#include "models/views/figure_text.h"

#include <QRegularExpression>

#include <algorithm>
#include <cmath>
#include <set>

namespace twinbench {
namespace {

using FactorRows = std::vector<const RowResult*>;

constexpr const char* absentLevel = "none";

bool countsWorkers(const QString& factor)
{
    static const QRegularExpression names("^(workers?|nodes?|machines?|ranks?|gpus?|devices?|threads?|tp|pp)$",
                                          QRegularExpression::CaseInsensitiveOption);
    return names.match(factor).hasMatch();
}

/// "Off" first, then numbers by size; other words keep the plan's order.
double levelRank(const QString& level)
{
    static const QStringList off{absentLevel, "off", "no", "false", "plain", "base", "baseline", "default", "before"};
    bool isNumber = false;
    const double number = level.toDouble(&isNumber);
    return off.contains(level, Qt::CaseInsensitive) ? -HUGE_VAL : isNumber && std::isfinite(number) ? number : HUGE_VAL;
}

/// Each tag that varies, with its levels from the baseline up.
QList<std::pair<QString, QStringList>> varyingTags(const FactorRows& rows)
{
    std::set<QString> tags;
    for (const RowResult* row : rows)
        tags.insert(row->spec.setup.tags.keyBegin(), row->spec.setup.tags.keyEnd());
    QList<std::pair<QString, QStringList>> factors;
    for (const QString& tag : tags) {
        QStringList levels;
        for (const RowResult* row : rows)
            levels << row->spec.setup.tags.value(tag, absentLevel);
        levels.removeDuplicates();
        std::stable_sort(levels.begin(), levels.end(),
                         [](const QString& x, const QString& y) { return levelRank(x) < levelRank(y); });
        if (levels.size() > 1)
            factors.insert(countsWorkers(tag) ? 0 : factors.size(), {tag, levels});
    }
    return factors;
}

const FactorLine* lineAt(const FactorStudy& study, const TextMap& levels)
{
    const auto found = std::find_if(study.lines.begin(), study.lines.end(),
                                    [&](const FactorLine& line) { return line.levels == levels; });
    return found == study.lines.end() ? nullptr : &*found;
}

TextMap withLevel(TextMap levels, const QString& factor, const QString& level)
{
    levels[factor] = level;
    return levels;
}

QStringList changedFactors(const FactorStudy& study, const FactorLine& line)
{
    QStringList changed = study.factors;
    changed.removeIf([&](const QString& factor) { return line.levels[factor] == study.lines.front().levels[factor]; });
    return changed;
}

const FactorLine* lineWithOnly(const FactorStudy& study, const FactorLine& line, const QString& factor)
{
    return lineAt(study, withLevel(study.lines.front().levels, factor, line.levels[factor]));
}

void addEffects(const FactorStudy& study, FactorLine& line)
{
    const TextMap& base = study.lines.front().levels;
    const QString& workers = study.factors.first();
    const FactorLine* fewest = lineAt(study, withLevel(line.levels, workers, base[workers]));
    const double times = line.levels[workers].toDouble() / base[workers].toDouble();
    if (countsWorkers(workers) && fewest && std::isfinite(times) && times >= 1)
        line.efficiency = line.speedUp / fewest->speedUp / times;

    const QStringList changed = changedFactors(study, line);
    double product = 1;
    for (const QString& factor : changed) {
        const FactorLine* alone = lineWithOnly(study, line, factor);
        if (!alone)
            return;
        product *= alone->speedUp;
    }
    if (changed.size() > 1)
        line.ifIndependent = product;
}

QString factorSummary(const FactorStudy& study)
{
    const auto combined = std::find_if(study.lines.rbegin(), study.lines.rend(),
                                       [](const FactorLine& line) { return line.ifIndependent.has_value(); });
    const bool interacts = combined != study.lines.rend();
    if (study.factors == QStringList{"machine"}) {
        const auto [slowest, fastest] = std::ranges::minmax_element(study.lines, {}, &FactorLine::speedUp);
        return text("%1 is the fastest, at %2× the speed of the slowest, %3", oneLine(fastest->levels["machine"], 60),
                    fastest->speedUp / slowest->speedUp, oneLine(slowest->levels["machine"], 60));
    }
    QStringList parts;
    for (const QString& factor : interacts ? changedFactors(study, *combined) : study.factors) {
        std::vector<const FactorLine*> levels;
        for (const FactorLine& line : study.lines) {
            if (changedFactors(study, line) == QStringList{factor})
                levels.push_back(&line);
        }
        if (levels.empty())
            continue;
        const FactorLine* best = *std::ranges::max_element(levels, {}, &FactorLine::speedUp);
        const FactorLine& alone = interacts ? *lineWithOnly(study, *combined, factor) : *best;
        const bool isCount = factor == study.factors.first() && alone.efficiency;
        const QString verb = !parts.isEmpty() ? "" : factor.endsWith('s') ? "give " : "gives ";
        parts << text("%1 %2%3×", oneLine(factor, 40), verb, alone.speedUp);
        // The highest count goes without saying.
        if (levels.size() > 1 && !(isCount && &alone == levels.back()))
            parts.last() += text(" at %1", oneLine(alone.levels[factor], 40));
        if (isCount)
            parts.last() += text(" (%1)", wholePercentText(*alone.efficiency));
    }
    if (interacts) {
        parts << text("%1 %2× where independence would give %3×", parts.size() == 2 ? "both" : "all", combined->speedUp,
                      *combined->ifIndependent);
    }
    return parts.isEmpty() ? "no row changes one factor alone" : parts.join(", ");
}

void measureFactors(FactorStudy& study, FactorRows rows, const Laps& laps)
{
    const auto estimateOf = [&](const RowResult* row) {
        const CellResult* cell = row->cell({row->spec.key, study.context, study.mode, study.concurrency});
        return cell ? figureOf(*cell, study.metric) : std::nullopt;
    };
    std::erase_if(rows, [&](const RowResult* row) { return !estimateOf(row); });
    const auto factors = varyingTags(rows);
    if (factors.isEmpty())
        return;
    const auto ranks = [&](const RowResult* row) {
        std::vector<qsizetype> order;
        for (const auto& [tag, levels] : factors)
            order.insert(order.begin(), levels.indexOf(row->spec.setup.tags.value(tag, absentLevel)));
        return order;
    };
    std::stable_sort(rows.begin(), rows.end(), [&](const auto* x, const auto* y) { return ranks(x) < ranks(y); });
    for (const auto& factor : factors)
        study.factors << factor.first;

    const auto seriesOf = [&](const RowResult* row) {
        return launchSeriesOf(*estimateOf(row), [&](int launch) {
            return laps.lapOf({row->spec.key, study.context}, launch);
        });
    };
    const Estimate base = *estimateOf(rows.front());
    for (const RowResult* row : rows) {
        const Estimate figure = *estimateOf(row);
        JudgedRatio ratio{study.mode, study.metric, figure.median / base.median};
        LaunchEvidence evidence{.a = seriesOf(rows.front()), .b = seriesOf(row), .onOneMachine = true};
        const auto cellOf = [&](const RowResult* own) { return own->cell({own->spec.key, study.context, study.mode}); };
        pairLaps(evidence, brokenLaps(laps, cellOf(rows.front()), cellOf(row)));
        if (const auto judged = row == rows.front() ? std::nullopt : launchRatio(evidence))
            ratio.setRatio(*judged, defaultMargin);
        FactorLine& line =
            study.lines.emplace_back(FactorLine{{}, figure.median, *ratio.multiple(), ratio.multipleInterval()});
        line.valueText =
            figureText(*row->cell({row->spec.key, study.context, study.mode, study.concurrency}), study.metric);
        for (const QString& factor : std::as_const(study.factors))
            line.levels[factor] = row->spec.setup.tags.value(factor, absentLevel);
    }
    for (FactorLine& line : study.lines)
        addEffects(study, line);
    study.summary = factorSummary(study);
}

/// Groups the rows by model and quant. Each level of a factor may run on a server of its own, so a group is split by
/// server only if two of its rows have the same tags.
std::map<QString, FactorRows> factorGroups(const Session& session)
{
    std::map<QString, FactorRows> byModel;
    for (const RowSpec& spec : session.rows()) {
        const RowResult& row = session.result(spec.key);
        if (!spec.setup.tags.isEmpty() || spec.setup == Setup())
            byModel[(row.modelName() + ' ' + row.label.quant).trimmed()].push_back(&row);
    }
    std::map<QString, FactorRows> groups;
    for (auto& [model, rows] : byModel) {
        // A row without a tag counts as "off" for a factor such as speculation. A count of workers has no such default,
        // so those rows are left out.
        const auto factors = varyingTags(rows);
        if (!factors.isEmpty() && countsWorkers(factors.first().first)) {
            std::erase_if(rows,
                          [&](const RowResult* row) { return !row->spec.setup.tags.contains(factors.first().first); });
        }
        QSet<QStringList> combinations;
        for (const RowResult* row : rows)
            combinations << row->spec.setup.tags.keys() + row->spec.setup.tags.values();
        for (const RowResult* row : rows)
            groups[combinations.size() == std::ssize(rows) ? model : text("%1 on %2", model, row->serverName())]
                .push_back(row);
    }
    return groups;
}

} // namespace

std::optional<double> FactorLine::interaction() const
{
    return ifIndependent ? std::optional(speedUp / *ifIndependent) : std::nullopt;
}

QString FactorStudy::title() const
{
    return text("%1 of %2 at %3, %4%5", comparedTitle(metric), oneLine(model, 100), tierText(context), modeName(mode),
                concurrency > 1 ? ", " + counted(concurrency, "stream") : QString());
}

std::vector<FactorStudy> factorStudies(const Session& session)
{
    std::vector<FactorStudy> studies;
    for (const auto& [model, rows] : factorGroups(session)) {
        std::set<CellKey> cells;
        for (const RowResult* row : rows) {
            for (const CellResult& cell : row->cells)
                cells.insert({{}, cell.key.context, cell.key.mode, cell.key.concurrency});
        }
        for (const CellKey& cell : cells) {
            QList<Metric> metrics{Metric::Ttft};
            if (modeInfo(cell.mode).timesNewPrompt())
                metrics = {cell.concurrency > 1 ? Metric::Aggregate : Metric::Decode, Metric::Prefill};
            for (const Metric metric : metrics) {
                FactorStudy study{model, cell.context, cell.mode, cell.concurrency, metric};
                measureFactors(study, rows, session.laps());
                if (!study.lines.empty())
                    studies.push_back(std::move(study));
            }
        }
    }
    return studies;
}

Table factorTable(const FactorStudy& study)
{
    const QStringList figures{
        metricInfo(study.metric).unit, "speed-up", "95% interval", "efficiency", "if independent", "interaction"};
    Table table{text("%1: %2.", study.title(), study.summary), {}, {}, figures};
    for (const QString& factor : study.factors)
        table.columns << oneLine(factor, 40);
    table.columns << figures;
    const auto times = [](std::optional<double> factor) { return factor ? Value(text("%1×", *factor)) : Value(); };
    for (const FactorLine& line : study.lines) {
        auto& values = table.rows.emplace_back();
        for (const QString& factor : study.factors)
            values.emplace_back(line.levels[factor]);
        values.insert(values.end(),
                      {isDuration(study.metric) ? Value(line.value) : Value(line.value, line.valueText),
                       times(line.speedUp),
                       line.interval ? Value(text("%1 to %2", line.interval->low, line.interval->high)) : Value(),
                       line.efficiency ? Value(wholePercentText(*line.efficiency)) : Value(), times(line.ifIndependent),
                       times(line.interaction())});
    }
    return table;
}

} // namespace twinbench
