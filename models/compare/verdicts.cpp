#include "models/compare/verdicts.h"

#include "models/common/text.h"

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

/// The speeds, or else all the other metrics.
template <class Ratio>
std::vector<Ratio*> familyAmong(std::vector<Ratio>& ratios, bool speeds)
{
    std::vector<Ratio*> family;
    for (Ratio& judged : ratios) {
        if (isSpeed(judged.metric) == speeds)
            family.push_back(&judged);
    }
    return family;
}

template <class Ratios>
void addPValues(std::vector<double>& pValues, const Ratios& ratios)
{
    for (const JudgedRatio* judged : ratios) {
        if (judged->logRatio)
            pValues.push_back(judged->logRatio->pValue());
    }
}

void explainUnresolved(CellRatio& cell, double margin, double cutoff)
{
    constexpr int usualTrials = 3;
    if (cell.a->samples.empty() || cell.b->samples.empty()) {
        cell.reasons.prepend("A figure that comes without its trials has no interval.");
        return;
    }
    if (!cell.logRatio) {
        cell.moreTrials = usualTrials - 1;
        cell.reasons.prepend(text("One trial has no interval; add at least %1 more.", *cell.moreTrials));
        return;
    }
    cell.moreTrials = trialsToResolve(logSample(cell.a->samples), logSample(cell.b->samples), margin, cutoff);
    cell.reasons.prepend(cell.moreTrials
                             ? text("About %1 on each side would settle it.", counted(*cell.moreTrials, "more trial"))
                             : text("It would take over %1 more trials to settle it against a margin of %2.",
                                    mostPracticalTrials, percentText(margin)));
}

/// Cells with a single trial have no interval, so they are pooled only if no cell has one.
PooledRatio poolOf(const QString& model, const std::vector<const CellRatio*>& cells)
{
    std::vector<LogRatio> ratios;
    for (const CellRatio* cell : cells) {
        if (cell->logRatio)
            ratios.push_back(*cell->logRatio);
    }
    std::vector<double> points;
    for (const CellRatio* cell : cells) {
        if (cell->logRatio || ratios.empty())
            points.push_back(*cell->ratio);
    }
    return {{cells.front()->mode, cells.front()->metric, std::exp(logSample(points).mean), pooledLogRatio(ratios)},
            model,
            static_cast<int>(points.size())};
}

void poolRatios(SessionComparison& comparison)
{
    std::map<std::tuple<QString, Mode, Metric>, std::vector<const CellRatio*>> groups;
    for (const CellRatio& cell : comparison.cells) {
        if (!cell.ratio)
            continue;
        groups[{QString(), cell.mode, cell.metric}].push_back(&cell);
        if (const QString& model = comparison.rows[cell.row].label.model; !model.isEmpty())
            groups[{model, cell.mode, cell.metric}].push_back(&cell);
    }
    for (const auto& [key, cells] : groups)
        comparison.pooled.push_back(poolOf(std::get<QString>(key), cells));
}

/// Gives verdicts to ratios whose false alarms are controlled together.
void judgeFamily(const std::vector<CellRatio*>& cells, const std::vector<PooledRatio*>& pools, double margin)
{
    std::vector<double> pValues;
    addPValues(pValues, cells);
    const double cutoff = discoveryCutoff(pValues);
    // The cutoff that would apply if more trials turned one more cell into a discovery.
    const double nextCutoff =
        std::max(cutoff, 0.0) + falseAlarmRate / std::max(1.0, static_cast<double>(pValues.size()));
    for (CellRatio* cell : cells) {
        cell->verdict = ratioVerdict(*cell, margin, cutoff);
        if (cell->verdict == RatioVerdict::Unresolved)
            explainUnresolved(*cell, margin, std::min(nextCutoff, falseAlarmRate));
    }
    // The pools are tested together with the cells, so that they add no false alarms of their own.
    addPValues(pValues, pools);
    const double poolCutoff = discoveryCutoff(pValues);
    for (PooledRatio* pool : pools)
        pool->verdict = ratioVerdict(*pool, margin, poolCutoff);
}

} // namespace

RatioVerdict ratioVerdict(const JudgedRatio& judged, double margin, double cutoff)
{
    if (!judged.ratio)
        return RatioVerdict::NotComparable;
    if (!judged.logRatio)
        return RatioVerdict::Unresolved;
    if (judged.logRatio->isWithin(margin))
        return RatioVerdict::Same;
    // The medians are shown but the means are tested, so both must lie beyond the margin on the same side.
    const auto [least, most] = std::minmax({judged.logRatio->mean, std::log(*judged.ratio)});
    const bool rose = least > std::log1p(margin);
    if (judged.logRatio->pValue() > cutoff || (!rose && most >= -std::log1p(margin)))
        return RatioVerdict::Unresolved;
    if (!isSpeed(judged.metric))
        return rose ? RatioVerdict::Higher : RatioVerdict::Lower;
    return rose == (metricInfo(judged.metric).better == Better::Higher) ? RatioVerdict::Faster : RatioVerdict::Slower;
}

void judgeRatios(SessionComparison& comparison)
{
    for (CellRatio& cell : comparison.cells) {
        if (cell.a && cell.b && !cell.otherMode) {
            cell.ratio = cell.b->median / cell.a->median;
            cell.logRatio = welchRatio(logSample(cell.a->samples), logSample(cell.b->samples));
        }
    }
    poolRatios(comparison);
    // Speeds are judged apart from the rest, so that a power meter on both machines cannot change a verdict on speed.
    for (const bool speeds : {true, false})
        judgeFamily(familyAmong(comparison.cells, speeds), familyAmong(comparison.pooled, speeds), comparison.margin);
}

std::vector<const CellRatio*> cellsShownBelow(const SessionComparison& comparison, double share)
{
    const auto pAgainstShare = [&](const CellRatio& cell) {
        return cell.logRatio->pValue(metricInfo(cell.metric).better == Better::Lower ? 1 / share : share);
    };
    std::vector<const CellRatio*> below;
    std::vector<double> pValues;
    for (const CellRatio& cell : comparison.cells) {
        if (!cell.logRatio || !isSpeed(cell.metric))
            continue;
        const bool isBelow = cell.multipleInterval()->high < share;
        pValues.push_back(isBelow ? pAgainstShare(cell) : 1);
        if (isBelow)
            below.push_back(&cell);
    }
    // Among many cells, some interval lies below the share by chance. So the test must also pass false-discovery
    // control.
    const double cutoff = discoveryCutoff(pValues);
    std::erase_if(below, [&](const CellRatio* cell) {
        return cell->verdict != RatioVerdict::Slower && pAgainstShare(*cell) > cutoff;
    });
    return below;
}

QString Settlement::sentence() const
{
    if (settled + hopeless == 0)
        return {};
    const QString unresolved =
        text("%1 %2 unresolved.", counted(settled + hopeless, "ratio"), settled + hopeless == 1 ? "is" : "are");
    if (settled == 0)
        return text(
            "%1 Settling that would take over %2 more trials a cell: widen the margin, or quieten the machines.",
            unresolved, mostPracticalTrials);
    return text("%1 Up to %2 a cell on each side would settle %3.", unresolved, counted(mostTrials, "more trial"),
                hopeless > 0 ? text("%1 of them", settled) : QString(settled == 1 ? "it" : "them"));
}

Settlement settlementOf(const SessionComparison& comparison)
{
    Settlement settlement;
    for (const CellRatio& cell : comparison.cells) {
        if (!isSpeed(cell.metric) || cell.verdict != RatioVerdict::Unresolved || (!cell.logRatio && !cell.moreTrials))
            continue;
        ++(cell.moreTrials ? settlement.settled : settlement.hopeless);
        if (!cell.moreTrials)
            continue;
        const ComparedRow& row = comparison.rows[cell.row];
        for (int* trials :
             {&settlement.a[row.a][cell.context], &settlement.b[row.b][cell.context], &settlement.mostTrials})
            *trials = std::max(*trials, *cell.moreTrials);
    }
    return settlement;
}

Plan withExtraTrials(const Session& session, const ExtraTrials& extra)
{
    Plan plan = session.plan();
    for (RowSpec& row : plan.rows) {
        const QMap<int, int> tiers = extra.value(row.key);
        for (auto tier = tiers.begin(); tier != tiers.end(); ++tier) {
            // The extra trials are added to those measured, which can be more or fewer than were planned.
            int measured = 0;
            for (const CellResult& cell : session.result(row.key).cells) {
                if (cell.key.context == tier.key() && !cell.rounds.empty())
                    measured = std::max(measured, cell.rounds.back().first().trial);
            }
            int& more = row.moreTrials[tier.key()];
            more = std::min(std::max(more, measured + *tier - plan.trials), limits::maxTrials);
        }
    }
    return plan;
}

} // namespace twinbench
