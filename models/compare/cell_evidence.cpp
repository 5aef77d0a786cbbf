#include "models/compare/cell_evidence.h"

#include "models/common/text.h"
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

    /// Launches that are planned but have not begun change nothing, so the latest one with a figure counts.
    int looksAt(const CellRatio& cell) const
    {
        return m_side.joinedRows ? 1 : m_side.session->laps().lookOf(keyOf(cell), latestLaunchOf(cell));
    }

    /// The launches that are planned for this look, if the run is under way or was stopped before it had them all.
    int unfinishedPlanOf(const CellRatio& cell) const
    {
        const Session& session = *m_side.session;
        if (m_side.joinedRows || (session.end() && session.end()->reason != RunEnd::Stopped))
            return 0;
        const int latest = latestLaunchOf(cell);
        const int planned = session.laps().lastLaunchOfLook(keyOf(cell), latest);
        return latest > 1 && latest < planned ? planned : 0;
    }

    /// Whether the server broke in one of several launches, although another gave the cell a figure.
    bool failedInALaunch(const CellRatio& cell) const
    {
        const CellKey key = keyOf(cell);
        const RowSpec* row = m_side.session->plan().row(key.row);
        const CellResult* own = m_side.session->cell(key);
        if (!row || !own || m_side.session->plan().launchesOf(*row, key.context) < 2)
            return false;
        std::map<int, bool> onlyFailed;
        for (const RoundResult& round : own->rounds)
            onlyFailed.try_emplace(round.first().launch(), true).first->second &= round.status == Status::Failed;
        return (own->skip && infoOf(own->skip->code).effect == Status::Failed) ||
               std::any_of(onlyFailed.begin(), onlyFailed.end(), [](const auto& entry) { return entry.second; });
    }

private:
    /// A row's cells that differ only in tier.
    using Curve = std::tuple<int, Mode, int, Metric>;
    static Curve curveOf(const CellRatio& cell) { return {cell.row, cell.mode, cell.concurrency, cell.metric}; }

    int latestLaunchOf(const CellRatio& cell) const
    {
        const std::vector<int>& launches = (m_isB ? cell.b : cell.a)->launches;
        return launches.empty() ? 1 : *std::max_element(launches.begin(), launches.end());
    }

    const SessionComparison& m_comparison;
    const CompareSide& m_side;
    bool m_isB;
    const LaunchHistory* m_history;
    std::map<Curve, Spread> m_ofCurves;
    std::map<Metric, Spread> m_ofMetrics;
};

/// When the runs began in which each of a cell's laps was measured.
std::map<Lap, std::set<QDateTime>> runsOfLaps(const Laps& laps, const CellResult* cell)
{
    std::map<Lap, std::set<QDateTime>> runs;
    if (!cell)
        return runs;
    for (const RoundResult& round : cell->rounds) {
        if (const auto& visit = round.streams.front().visit; visit && round.status == Status::Accepted)
            runs[laps.lapOf(cell->key, round.first().launch())].insert(visit->run.startedAt);
    }
    return runs;
}

/// Twins that were started together share their laps, as the rows of one session do.
bool wereStartedTogether(const CompareSide& a, const CompareSide& b)
{
    return a.session->machine().name != b.session->machine().name &&
           a.session->runs().value(0).seed == b.session->runs().value(0).seed;
}

std::set<QDateTime> sessionStartsOf(const CompareSide& side)
{
    std::set<QDateTime> starts{side.session->runs().value(0).startedAt};
    for (const Session* other : side.others)
        starts.insert(other->runs().value(0).startedAt);
    return starts;
}

bool overlapInTime(const CompareSide& a, const CompareSide& b)
{
    const std::set<QDateTime> ofA = sessionStartsOf(a);
    const std::set<QDateTime> ofB = sessionStartsOf(b);
    return *ofA.rbegin() > *ofB.begin() && *ofB.rbegin() > *ofA.begin();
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

std::set<Lap> brokenLaps(const Laps& laps, const CellResult* a, const CellResult* b)
{
    std::set<Lap> broken;
    auto ofB = runsOfLaps(laps, b);
    for (const auto& [lap, runs] : runsOfLaps(laps, a)) {
        if (runs != ofB[lap])
            broken.insert(lap);
    }
    return broken;
}

void gatherEvidence(SessionComparison& comparison, const CompareSide& a, const CompareSide& b,
                    const LaunchHistory* history)
{
    const SideEvidence ofA(comparison, a, false, history);
    const SideEvidence ofB(comparison, b, true, history);
    const bool areTwins = wereStartedTogether(a, b);
    const bool sidesOverlapInTime = overlapInTime(a, b);
    for (CellRatio& cell : comparison.cells) {
        if (!cell.hasLikeFigures())
            continue;
        cell.evidence = {.a = ofA.seriesOf(cell),
                         .b = ofB.seriesOf(cell),
                         .onOneMachine = comparison.machineA == comparison.machineB,
                         .sidesOverlapInTime = sidesOverlapInTime,
                         .looks = std::max(ofA.looksAt(cell), ofB.looksAt(cell)),
                         .unfinishedPlanOf = std::max(ofA.unfinishedPlanOf(cell), ofB.unfinishedPlanOf(cell))};
        if (a.session == b.session) {
            const Session& session = *a.session;
            pairLaps(cell.evidence,
                     brokenLaps(session.laps(), session.cell(ofA.keyOf(cell)), session.cell(ofB.keyOf(cell))));
        } else if (areTwins) {
            pairLaps(cell.evidence, {});
        }
        cell.lostLaunchOnA = ofA.failedInALaunch(cell);
        cell.lostLaunchOnB = ofB.failedInALaunch(cell);
        if (cell.lostLaunchOnA || cell.lostLaunchOnB)
            cell.reasons << text("Some launches failed on %1.",
                                 comparison.sidesText(cell.lostLaunchOnA, cell.lostLaunchOnB));
    }
}

} // namespace twinbench
