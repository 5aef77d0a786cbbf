#include "models/compare/verdicts.h"

#include "models/common/text.h"
#include "models/compare/disturbances.h"
#include "models/compare/ratio_words.h"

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

/// A test that only repeats another is left out, since it would make every other one stricter for nothing.
template <class Ratios>
void addPValues(std::vector<double>& pValues, const SessionComparison& comparison, const Ratios& ratios)
{
    for (const JudgedRatio* judged : ratios) {
        if (judged->logRatio && !repeatsPrefill(comparison, *judged))
            pValues.push_back(judged->logRatio->pValue());
    }
}

/// Rows that took turns on one machine met the same disturbances, so those are part of their spread already.
bool couldBeDisturbance(const CellRatio& cell, const JudgedRatio& gap)
{
    if (cell.evidence.isPaired && cell.evidence.onOneMachine)
        return false;
    const bool bIsWorse = (*gap.ratio > 1) == (metricInfo(gap.metric).better == Better::Lower);
    const double explained = bIsWorse ? gapExplainedBy(cell.disturbancesOfB, cell.disturbancesOfA)
                                      : gapExplainedBy(cell.disturbancesOfA, cell.disturbancesOfB);
    return std::max(*gap.ratio, 1 / *gap.ratio) < explained;
}

void addRatio(CellRatio& cell, double margin)
{
    if (const auto judged = launchRatio(cell.evidence)) {
        cell.setRatio(*judged, margin);
        for (const auto& [figure, series] :
             {std::pair(&cell.a, &cell.evidence.a), std::pair(&cell.b, &cell.evidence.b)}) {
            if ((*figure)->launchCount() > 1)
                (*figure)->median = std::exp(series->mean());
        }
    }
    cell.ratio = cell.b->median / cell.a->median;
    cell.isWithheld = couldBeDisturbance(cell, cell);
}

void explainUnresolved(CellRatio& cell, double margin, double cutoff)
{
    constexpr int usualLaunches = 5;
    if (cell.a->samples.empty() || cell.b->samples.empty()) {
        cell.reasons.prepend("A figure that comes without its trials has no interval.");
        return;
    }
    if (!cell.logRatio) {
        cell.moreLaunches = usualLaunches;
        cell.reasons.prepend(text("One trial has no interval; add about %1.", counted(usualLaunches, "launch")));
        return;
    }
    cell.moreLaunches = launchesToResolve(cell.evidence, margin, cutoff);
    cell.reasons.prepend(
        cell.moreLaunches ? text("About %1 on each side would settle it.", counted(*cell.moreLaunches, "more launch"))
                          : text("It would take over %1 more launches to settle it against a margin of %2.",
                                 mostPracticalLaunches, percentText(margin)));
    if (cell.seemsToDiffer(margin))
        cell.reasons.prepend(whyUnresolved(cell, margin));
}

/// If cells differ more than the interval of their mean allows, as when they cancel out, it widens to match.
void widenToScatter(LaunchRatio& pooled, const std::vector<double>& cellRatios)
{
    const LogSample logs = logSample(cellRatios);
    for (LogRatio* reading : {&pooled.cautious, &pooled.plain})
        reading->standardError = std::max(reading->standardError, std::sqrt(logs.variance / logs.count));
}

/// Each row counts once, since its cells share their launches. Cells without an interval are pooled only if no cell
/// has one.
PooledRatio poolOf(const QString& model, const std::vector<const CellRatio*>& cells, double margin)
{
    const bool anyJudged =
        std::any_of(cells.begin(), cells.end(), [](const CellRatio* cell) { return cell->logRatio; });
    std::map<int, std::vector<const CellRatio*>> byRow;
    std::vector<double> points;
    for (const CellRatio* cell : cells) {
        if (cell->logRatio)
            byRow[cell->row].push_back(cell);
        if (cell->logRatio || !anyJudged)
            points.push_back(*cell->ratio);
    }
    PooledRatio pool{{cells.front()->mode, cells.front()->metric, std::exp(logSample(points).mean)},
                     model,
                     static_cast<int>(points.size())};
    std::vector<LaunchRatio> ofRows;
    for (const auto& [row, own] : byRow) {
        // Cells that rest on different launches, as after only some were settled, cannot be averaged launch by launch.
        std::map<std::pair<Basis, bool>, std::vector<const CellRatio*>> alike;
        for (const CellRatio* cell : own)
            alike[{cell->basis, cell->isPaired}].push_back(cell);
        for (const auto& [kind, group] : alike) {
            std::vector<const LaunchEvidence*> evidence;
            std::vector<double> ratios;
            for (const CellRatio* cell : group) {
                evidence.push_back(&cell->evidence);
                ratios.push_back(*cell->ratio);
            }
            ofRows.push_back(launchRatio(meanOfCells(evidence)).value_or(*launchRatio(*evidence.front())));
            widenToScatter(ofRows.back(), ratios);
        }
    }
    if (!ofRows.empty())
        pool.setRatio(meanOfRows(ofRows), margin);
    const auto disturbed = std::count_if(cells.begin(), cells.end(),
                                         [&](const CellRatio* cell) { return couldBeDisturbance(*cell, pool); });
    pool.isWithheld = 4 * disturbed >= std::ssize(cells);
    return pool;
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
        comparison.pooled.push_back(poolOf(std::get<QString>(key), cells, comparison.margin));
}

/// Gives verdicts to ratios whose false alarms are controlled together.
void judgeFamily(SessionComparison& comparison, bool speeds)
{
    const auto cells = familyAmong(comparison.cells, speeds);
    const auto pools = familyAmong(comparison.pooled, speeds);
    // The pools are tested together with the cells, so that they add no false alarms of their own.
    std::vector<double> pValues;
    addPValues(pValues, comparison, cells);
    addPValues(pValues, comparison, pools);
    const double cutoff = discoveryCutoff(pValues);
    // The cutoff that would apply if more launches turned one more ratio into a discovery.
    const double nextCutoff =
        std::max(cutoff, 0.0) + firstLookRate / std::max(1.0, static_cast<double>(pValues.size()));
    for (CellRatio* cell : cells) {
        cell->verdict = ratioVerdict(*cell, comparison.margin, cutoff);
        if (cell->verdict == RatioVerdict::Unresolved)
            explainUnresolved(*cell, comparison.margin, std::min(nextCutoff, firstLookRate));
        if (cell->logRatio)
            cell->reasons << basisSentence(*cell);
    }
    for (PooledRatio* pool : pools)
        pool->verdict = ratioVerdict(*pool, comparison.margin, cutoff);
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
    if (judged.isWithheld || judged.logRatio->pValue() > cutoff ||
        std::abs(judged.logRatio->mean) <= std::log1p(margin))
        return RatioVerdict::Unresolved;
    const bool rose = judged.logRatio->mean > 0;
    if (!isSpeed(judged.metric))
        return rose ? RatioVerdict::Higher : RatioVerdict::Lower;
    return rose == (metricInfo(judged.metric).better == Better::Higher) ? RatioVerdict::Faster : RatioVerdict::Slower;
}

bool repeatsPrefill(const SessionComparison& comparison, const JudgedRatio& judged)
{
    return judged.metric == Metric::Ttft && comparison.overall(judged.mode, Metric::Prefill);
}

void judgeRatios(SessionComparison& comparison)
{
    for (CellRatio& cell : comparison.cells) {
        if (cell.hasLikeFigures())
            addRatio(cell, comparison.margin);
    }
    poolRatios(comparison);
    // Speeds are judged apart from the rest, so that a power meter on both machines cannot change a verdict on speed.
    for (const bool speeds : {true, false})
        judgeFamily(comparison, speeds);
}

} // namespace twinbench
