#include "models/compare/history.h"

#include "models/common/text.h"
#include "models/compare/differences.h"
#include "models/compare/verdicts.h"
#include "models/plan/spelling.h"

#include <algorithm>

namespace twinbench {
namespace {

struct Sighting {
    const Session* session;
    QString row;
    HistoryPoint point;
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
                                  JudgedRatio{cell.mode, metric}}});
        }
    }
    std::stable_sort(sightings.begin(), sightings.end(),
                     [](const Sighting& x, const Sighting& y) { return x.point.measuredAt < y.point.measuredAt; });
    return sightings;
}

} // namespace

QStringList CellHistory::sentences() const
{
    if (points.size() < 2)
        return {"No other session of this machine has this cell."};
    QStringList all;
    for (const HistoryPoint& point : points) {
        if (!point.change.differs())
            continue;
        all << text("%1: %2× %3.", point.measuredAt.toLocalTime().toString("yyyy-MM-dd HH:mm"),
                    std::max(*point.change.ratio, 1 / *point.change.ratio), nameOf(point.change.verdict));
        if (!point.differences.isEmpty())
            all.last() += text(" Also new: %1.", point.differences.join("; "));
    }
    return all.isEmpty() ? QStringList{text("No change is shown across %1 sessions.", points.size())} : all;
}

CellHistory cellHistory(const Session& session, const CellKey& cell, Metric metric, const QList<const Session*>& others,
                        double margin)
{
    CellHistory history{text("%1 of %2 at %3, %4, on %5", comparedTitle(metric), rowName(session, cell.row),
                             tierText(cell.context), nameOf(cell.mode), session.machine().name),
                        metric};
    std::vector<double> stretch;
    const std::vector<Sighting> sightings = sightingsOf(session, cell, metric, others);
    const Sighting* previous = nullptr;
    for (const Sighting& sighting : sightings) {
        HistoryPoint point = sighting.point;
        if (previous) {
            point.change.ratio = point.figure.median / median(stretch).value_or(previous->point.figure.median);
            point.change.logRatio = welchRatio(logSample(stretch), logSample(point.figure.samples));
            // Each step could raise a false alarm, so the allowed rate is divided among them (Bonferroni).
            const double cutoff = falseAlarmRate / static_cast<double>(sightings.size() - 1);
            point.change.verdict = ratioVerdict(point.change, margin, cutoff);
        }
        if (point.change.differs()) {
            stretch.clear();
            const ComparedRow rows{{previous->row, sighting.row}};
            for (const SideDifference& one : differencesBetween(*previous->session, *sighting.session, {rows}))
                point.differences << text("%1 %2, was %3", one.what, one.b, one.a);
        }
        stretch.insert(stretch.end(), point.figure.samples.begin(), point.figure.samples.end());
        history.points.push_back(std::move(point));
        previous = &sighting;
    }
    return history;
}

} // namespace twinbench
