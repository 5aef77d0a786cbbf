#include "models/compare/cell_evidence.h"

#include "models/compare/launch_history.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace twinbench {
namespace {

/// What a typical one of these cells has. With three or more it rests on their median, so that one stalled trial does
/// not blur the others.
Spread typicalSpread(const std::vector<Spread>& spreads)
{
    constexpr size_t fewestForMedian = 3;
    std::vector<double> variances;
    for (const Spread& spread : spreads) {
        // The median of a variance with few degrees of freedom lies below its mean, by this share (Wilson–Hilferty).
        if (spread.isKnown())
            variances.push_back(spread.variance / std::pow(1 - 2 / (9 * spread.degreesOfFreedom), 3));
    }
    Spread typical = pooledSpread(spreads);
    if (variances.size() >= fewestForMedian)
        typical.variance = std::min(typical.variance, *median(variances));
    return typical;
}

/// A cell's few trials say little of their own spread, so it leans toward that of the cells around it.
Spread leaningToward(const Spread& own, const Spread& around)
{
    constexpr double mostBorrowed = 6;
    const double others = std::max(0.0, around.degreesOfFreedom - own.degreesOfFreedom);
    return pooledSpread({own, {around.variance, std::min(others, mostBorrowed)}});
}

/// Gathers one side's series.
class SideEvidence {
public:
    SideEvidence(const SessionComparison& comparison, const CompareSide& side, bool isB, const LaunchHistory* history)
        : m_comparison(comparison), m_side(side), m_isB(isB), m_history(history)
    {
        std::map<Curve, std::vector<Spread>> ofCurves;
        std::map<Metric, std::vector<Spread>> ofMetrics;
        for (const CellRatio& cell : comparison.cells) {
            for (const bool ofB : {false, true}) {
                const std::optional<Estimate>& figure = ofB ? cell.b : cell.a;
                const Spread spread = figure ? trialSpreadOf(*figure) : Spread();
                ofMetrics[cell.metric].push_back(spread);
                if (ofB == isB)
                    ofCurves[curveOf(cell)].push_back(spread);
            }
        }
        for (const auto& [curve, spreads] : ofCurves)
            m_ofCurves[curve] = typicalSpread(spreads);
        for (const auto& [metric, spreads] : ofMetrics)
            m_ofMetrics[metric] = typicalSpread(spreads);
    }

    CellKey keyOf(const CellRatio& cell) const
    {
        const ComparedRow& row = m_comparison.rows[cell.row];
        return {m_isB ? row.b : row.a, cell.context, cell.mode, cell.concurrency};
    }

    LaunchSeries seriesOf(const CellRatio& cell) const
    {
        const Estimate& figure = m_isB ? *cell.b : *cell.a;
        const CellKey key = keyOf(cell);
        const Spread ofCurve = m_ofCurves.at(curveOf(cell));
        // A side of single trials is taken to be as steady as the rest of the comparison.
        LaunchSeries series = launchSeriesOf(
            figure, [&](int launch) { return m_side.lapOf(key, launch); },
            ofCurve.isKnown() ? ofCurve : m_ofMetrics.at(cell.metric));
        series.sessions = static_cast<int>(m_side.others.size()) + 1;
        if (m_history && series.logs.size() == 1)
            series.history = m_history->spreadOf(*m_side.session, m_side.result(key.row), key, cell.metric);
        return series;
    }

    int looksAt(const CellRatio& cell) const { return m_side.session->laps().looksAt(keyOf(cell)); }

    /// The launches that are planned for the cell, if its run is under way or was stopped before it had them all.
    int unfinishedPlanOf(const CellRatio& cell) const
    {
        const Session& session = *m_side.session;
        const CellKey key = keyOf(cell);
        const RowSpec* row = session.plan().row(key.row);
        const CellResult* own = session.cell(key);
        if (!row || !own || (session.end() && session.end()->reason != RunEnd::Stopped))
            return 0;
        const int planned = session.plan().launchesOf(*row, key.context);
        return own->launches > 1 && own->launches < planned ? planned : 0;
    }

private:
    /// A row's cells that differ only in tier.
    using Curve = std::tuple<int, Mode, int, Metric>;
    static Curve curveOf(const CellRatio& cell) { return {cell.row, cell.mode, cell.concurrency, cell.metric}; }

    const SessionComparison& m_comparison;
    const CompareSide& m_side;
    bool m_isB;
    const LaunchHistory* m_history;
    std::map<Curve, Spread> m_ofCurves;
    std::map<Metric, Spread> m_ofMetrics;
};

/// Rows of one session share its laps, and so do twins that were started together.
bool shareLaps(const CompareSide& a, const CompareSide& b)
{
    return a.session == b.session || (a.session->machine().name != b.session->machine().name &&
                                      a.session->runs().value(0).seed == b.session->runs().value(0).seed);
}

} // namespace

Spread trialSpreadOf(const Estimate& figure)
{
    std::vector<Spread> spreads;
    for (const auto& [launch, samples] : figure.samplesByLaunch()) {
        const LogSample logs = logSample(samples);
        spreads.push_back({logs.variance, logs.count - 1});
    }
    return pooledSpread(spreads);
}

LaunchSeries launchSeriesOf(const Estimate& figure, const std::function<Lap(int launch)>& lapOf, const Spread& around)
{
    LaunchSeries series{.trials = leaningToward(trialSpreadOf(figure), around)};
    for (const auto& [launch, samples] : figure.samplesByLaunch())
        series.logs[lapOf(launch)] = std::log(*median(samples));
    if (series.logs.empty())
        return series;
    // A median has up to π ÷ 2 times the variance of a mean.
    const double trials = static_cast<double>(figure.samples.size()) / static_cast<double>(series.logs.size());
    series.trialError = series.trials.variance * std::min(1.0, std::numbers::pi / 2 / trials);
    return series;
}

void gatherEvidence(SessionComparison& comparison, const CompareSide& a, const CompareSide& b,
                    const LaunchHistory* history)
{
    const SideEvidence ofA(comparison, a, false, history);
    const SideEvidence ofB(comparison, b, true, history);
    const bool canPair = shareLaps(a, b);
    for (CellRatio& cell : comparison.cells) {
        if (!cell.a || !cell.b || cell.otherMode)
            continue;
        cell.evidence = {.a = ofA.seriesOf(cell),
                         .b = ofB.seriesOf(cell),
                         .onOneMachine = comparison.machineA == comparison.machineB,
                         .looks = std::max(ofA.looksAt(cell), ofB.looksAt(cell)),
                         .unfinishedPlanOf = std::max(ofA.unfinishedPlanOf(cell), ofB.unfinishedPlanOf(cell))};
        if (canPair)
            pairLaps(cell.evidence);
    }
}

} // namespace twinbench
