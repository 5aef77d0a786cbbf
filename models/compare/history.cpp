#include "models/compare/history.h"

#include "models/common/text.h"
#include "models/compare/cell_evidence.h"
#include "models/compare/differences.h"
#include "models/compare/disturbances.h"
#include "models/compare/launch_history.h"
#include "models/compare/ratio_words.h"
#include "models/compare/verdicts.h"
#include "models/plan/spelling.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace twinbench {
namespace {

struct Sighting {
    const Session* session;
    QString row;
    HistoryPoint point;
    Findings disturbances;
};

/// A history follows one subject. A row with another quant, server or setup is not a later measurement of it.
bool isSameSubject(const RowResult& a, const RowResult& b)
{
    return a.visit && b.visit && a.visit->server.dialect == b.visit->server.dialect &&
           quantSpellingKey(a.label.quant) == quantSpellingKey(b.label.quant) &&
           a.spec.setup.label() == b.spec.setup.label();
}

std::vector<Sighting> sightingsOf(const Session& session, const CellKey& cell, Metric metric,
                                  const QList<const Session*>& others)
{
    std::vector<Sighting> sightings;
    for (const Session* other : QList{&session} + others) {
        const auto isCopy = [&](const Sighting& seen) {
            return seen.session->runs().value(0) == other->runs().value(0);
        };
        if (other->machine().name != session.machine().name || std::any_of(sightings.begin(), sightings.end(), isCopy))
            continue;
        const QString row = other == &session ? cell.row : pairRows({&session, {}, cell.row}, {other}).value(0).b;
        if (row.isEmpty() || !isSameSubject(session.result(cell.row), other->result(row)))
            continue;
        const CellResult* found = other->cell({row, cell.context, cell.mode, cell.concurrency});
        if (found && hasFigure(*found, metric)) {
            sightings.push_back({other,
                                 row,
                                 {found->visit->run.startedAt, other->name(), *figureOf(*found, metric),
                                  JudgedRatio{cell.mode, metric}},
                                 disturbancesOf(*found)});
        }
    }
    std::stable_sort(sightings.begin(), sightings.end(),
                     [](const Sighting& x, const Sighting& y) { return x.point.measuredAt < y.point.measuredAt; });
    return sightings;
}

/// The sessions since the last change, as one side. Each counts once, since its launches shared its day.
class Stretch {
public:
    bool isEmpty() const { return m_figures.empty(); }
    void add(const LaunchSeries& session)
    {
        m_figures.push_back(session.mean());
        m_trials.push_back(session.trials);
        m_trialError = session.trialError;
    }
    /// Starts a new stretch, and keeps what this one showed of the usual spread.
    void end()
    {
        m_earlier = usualSpread();
        m_figures.clear();
        m_trials.clear();
    }

    /// A session against the stretch, by the spread between the sessions so far.
    std::optional<LaunchRatio> ratioOf(const LaunchSeries& session) const
    {
        constexpr double leastFreedom = 3;
        const Spread usual = usualSpread().degreesOfFreedom >= leastFreedom ? usualSpread() : Spread();
        const double level =
            std::accumulate(m_figures.begin(), m_figures.end(), 0.0) / static_cast<double>(m_figures.size());
        return launchRatio({.a = {{{Lap(), level}}, pooledSpread(m_trials), m_trialError, usual},
                            .b = {{{Lap(), session.mean()}},
                                  session.trials.isKnown() ? session.trials : pooledSpread(m_trials),
                                  session.trialError,
                                  usual},
                            .onOneMachine = true});
    }

private:
    Spread usualSpread() const { return pooledSpread({m_earlier, usualSpreadOf(m_figures)}); }

    std::vector<double> m_figures;
    std::vector<Spread> m_trials;
    double m_trialError = 0;
    Spread m_earlier;
};

void judgeChange(JudgedRatio& change, const Sighting& before, const Sighting& now, double margin, double cutoff)
{
    const bool isWorse = (*change.ratio > 1) == (metricInfo(change.metric).better == Better::Lower);
    const double explained = isWorse ? gapExplainedBy(now.disturbances, before.disturbances)
                                     : gapExplainedBy(before.disturbances, now.disturbances);
    change.isWithheld = std::max(*change.ratio, 1 / *change.ratio) < explained;
    change.verdict = ratioVerdict(change, margin, cutoff);
}

} // namespace

QStringList CellHistory::sentences() const
{
    if (points.size() < 2)
        return {"No other session of this machine has measured this."};
    QStringList all;
    for (const HistoryPoint& point : points) {
        if (!point.change.differs())
            continue;
        all << text("%1: %2.", point.measuredAt.toLocalTime().toString("yyyy-MM-dd HH:mm"),
                    gapWithInterval(point.change));
        if (!point.differences.isEmpty())
            all.last() += text(" Also new: %1.", point.differences.join("; "));
    }
    return all.isEmpty()
               ? QStringList{text("No change beyond the usual spread is shown across %1 sessions.", points.size())}
               : all;
}

CellHistory cellHistory(const Session& session, const CellKey& cell, Metric metric, const QList<const Session*>& others,
                        double margin)
{
    CellHistory history{text("%1 of %2 at %3, %4, on %5", comparedTitle(metric), rowName(session, cell.row),
                             tierText(cell.context), modeName(cell.mode), session.machineName()),
                        metric};
    Stretch stretch;
    const std::vector<Sighting> sightings = sightingsOf(session, cell, metric, others);
    const Sighting* previous = nullptr;
    for (const Sighting& sighting : sightings) {
        HistoryPoint point = sighting.point;
        const LaunchSeries series = launchSeriesOf(point.figure, [](int launch) { return Lap{0, launch}; });
        if (previous) {
            point.change.ratio = point.figure.median / previous->point.figure.median;
            if (const auto ratio = stretch.isEmpty() || series.logs.empty() ? std::nullopt : stretch.ratioOf(series))
                point.change.setRatio(*ratio, margin);
            // Each step could raise a false alarm, so the allowed rate is divided among them (Bonferroni).
            const double cutoff = firstLookRate / static_cast<double>(sightings.size() - 1);
            judgeChange(point.change, *previous, sighting, margin, cutoff);
        }
        if (point.change.differs()) {
            stretch.end();
            const ComparedRow rows{{previous->row, sighting.row}};
            for (const SideDifference& one : differencesBetween({previous->session}, {sighting.session}, {rows}))
                point.differences << text("%1 %2, was %3", one.what, one.b, one.a);
        }
        // A session that was disturbed says nothing of the usual speed or spread.
        if (!series.logs.empty() && (stretch.isEmpty() || !point.change.isWithheld))
            stretch.add(series);
        history.points.push_back(std::move(point));
        previous = &sighting;
    }
    return history;
}

} // namespace twinbench
