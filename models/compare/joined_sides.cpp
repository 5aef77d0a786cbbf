#include "models/compare/joined_sides.h"

#include "models/common/text.h"
#include "models/compare/comparison.h"

#include <algorithm>

namespace twinbench {
namespace {

/// The launches of `more` get numbers after those of `figure`.
std::optional<Estimate> joinedFigure(std::optional<Estimate> figure, const std::optional<Estimate>& more)
{
    // A figure that came without its trials cannot be weighed against one that has them.
    if (!more || (figure && more->samples.empty()))
        return figure;
    if (!figure || figure->samples.empty())
        return more;
    figure->launches.resize(figure->samples.size(), 1);
    const int last = *std::max_element(figure->launches.begin(), figure->launches.end());
    for (size_t index = 0; index < more->samples.size(); ++index) {
        figure->samples.push_back(more->samples[index]);
        figure->launches.push_back(last + (more->launches.empty() ? 1 : more->launches[index]));
    }
    return estimate(std::move(figure->samples), std::move(figure->launches));
}

void addCell(RowResult& row, CellResult more)
{
    more.key.row = row.spec.key;
    const auto cell = std::partition_point(row.cells.begin(), row.cells.end(),
                                           [&](const CellResult& each) { return each.key < more.key; });
    if (cell == row.cells.end() || cell->key != more.key) {
        row.cells.insert(cell, std::move(more));
    } else if (!hasComparedFigure(*cell) && hasComparedFigure(more)) {
        *cell = std::move(more);
    } else if (hasComparedFigure(more)) {
        for (const Metric metric : comparedMetrics()) {
            const auto figure = metricInfo(metric).estimate;
            (*cell).*figure = joinedFigure(std::move((*cell).*figure), more.*figure);
        }
        cell->rounds.insert(cell->rounds.end(), more.rounds.begin(), more.rounds.end());
        cell->roundsAccepted += more.roundsAccepted;
        cell->launches += more.launches;
        cell->cacheProof = std::max(cell->cacheProof, more.cacheProof);
        mergeFindings(cell->findings, more.findings);
    }
}

void joinRows(CompareSide& side, const QList<const Session*>& others)
{
    const auto rows = std::make_shared<std::vector<RowResult>>();
    for (const RowResult* row : side.rows())
        rows->push_back(*row);
    side.joinedRows = rows;
    for (const Session* other : others) {
        QHash<QString, QString> counterparts;
        for (const RowPair& pair : pairRows(side, {other}))
            counterparts[pair.b] = pair.a;
        side.others << other;
        for (const RowResult* row : other->results()) {
            auto joined = std::find_if(rows->begin(), rows->end(), [&](const RowResult& each) {
                return each.spec.key == counterparts.value(row->spec.key) &&
                       each.spec.setup.label() == row->spec.setup.label() &&
                       quantSpellingKey(each.label.quant) == quantSpellingKey(row->label.quant);
            });
            if (joined == rows->end()) {
                joined = rows->insert(
                    joined, {.spec = row->spec, .label = row->label, .visit = row->visit, .given = row->given});
                joined->spec.key = text("%1:%2", side.others.size() + 1, row->spec.key);
            }
            for (const CellResult& cell : row->cells)
                addCell(*joined, cell);
        }
    }
}

} // namespace

Result<QList<CompareSide>> joinedSides(const QList<const Session*>& a, const QList<const Session*>& b)
{
    QSet<QString> seen;
    for (const Session* session : a + b) {
        const QString identity = sessionAnchor(session->runs().value(0)) + session->machine().name;
        if (seen.contains(identity) && !session->isImported() && a.size() + b.size() > 2) {
            return Error{text("The session “%1” of %2 is named twice, or with a copy of it.",
                              oneLine(session->name(), 60),
                              session->runs().value(0).startedAt.toLocalTime().toString("yyyy-MM-dd HH:mm:ss")),
                         "Name each session once, so that its launches count once."};
        }
        seen << identity;
    }
    QList<CompareSide> sides = sidesOf({a.first(), b.first()});
    for (const auto& [side, sessions] : {std::pair(&sides[0], a), std::pair(&sides[1], b)}) {
        if (sessions.size() > 1) {
            joinRows(*side, sessions.mid(1));
            side->name = text("%1 + %2", side->name, counted(sessions.size() - 1, "session"));
        }
    }
    return sides;
}

} // namespace twinbench
