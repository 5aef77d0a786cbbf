#include "models/compare/compare_side.h"

#include "models/common/text.h"
#include "models/views/row_lookup.h"

#include <algorithm>
#include <functional>

namespace twinbench {

std::vector<const RowResult*> CompareSide::rows() const
{
    std::vector<const RowResult*> results;
    if (joinedRows) {
        for (const RowResult& joined : *joinedRows)
            results.push_back(&joined);
        return results;
    }
    for (const RowSpec& spec : session->rows()) {
        if (row.isEmpty() || row == spec.key)
            results.push_back(&session->result(spec.key));
    }
    return results;
}

const RowResult& CompareSide::result(const QString& rowKey) const
{
    if (!joinedRows)
        return session->result(rowKey);
    return *std::find_if(joinedRows->begin(), joinedRows->end(),
                         [&](const RowResult& joined) { return joined.spec.key == rowKey; });
}

QString CompareSide::nameOfRow(const QString& rowKey) const
{
    return session->result(rowKey).spec.key.isEmpty() ? result(rowKey).title() : rowName(*session, rowKey);
}

Lap CompareSide::lapOf(const CellKey& cell, int launch) const
{
    return joinedRows ? Lap{0, launch} : session->laps().lapOf(cell, launch);
}

QList<CompareSide> sidesOf(const QList<const Session*>& sessions)
{
    const auto started = [](const char* format) {
        return [format](const Session& session) {
            return session.runs().value(0).startedAt.toLocalTime().toString(format);
        };
    };
    const auto servers = [](const Session& session) {
        QStringList dialects;
        for (const RowSpec& row : session.rows()) {
            if (const auto& visit = session.result(row.key).visit; visit && !dialects.contains(visit->server.dialect))
                dialects << visit->server.dialect;
        }
        return dialects.join(", ");
    };
    const std::function<QString(const Session&)> marks[] = {&Session::name, servers, started("yyyy-MM-dd"),
                                                            started("yyyy-MM-dd HH:mm"), started("HH:mm:ss")};
    QList<CompareSide> sides;
    for (const Session* session : sessions) {
        const QString machine = session->machineName();
        QList<const Session*> namesakes = sessions;
        namesakes.removeIf([&](const Session* other) { return other->machineName() != machine; });
        QString name = machine.isEmpty() ? "unnamed machine" : oneLine(machine, 60);
        if (namesakes.size() > 1) {
            const auto* mark = std::find_if(std::begin(marks), std::end(marks), [&](const auto& markOf) {
                QSet<QString> distinct{QString()};
                for (const Session* namesake : namesakes)
                    distinct << oneLine(markOf(*namesake), 60);
                return distinct.size() > namesakes.size();
            });
            name = text("%1 (%2)", name,
                        mark == std::end(marks) ? QString::number(sides.size() + 1) : oneLine((*mark)(*session), 60));
        }
        sides << CompareSide{session, name};
    }
    return sides;
}

QString rowName(const Session& session, const QString& rowKey)
{
    const RowResult& row = session.result(rowKey);
    const QString title = row.title();
    QString name = title.isEmpty() ? row.serverName() : title;
    for (const RowSpec& other : session.rows()) {
        if (other.key == rowKey || session.result(other.key).title() != title)
            continue;
        if (other.server == row.spec.server)
            return text("%1 [%2]", title, rowKey);
        name = text("%1 on %2", title, row.serverName());
    }
    return name;
}

CompareSide rowSide(const Session& session, const QString& rowKey)
{
    return {&session, oneLine(rowName(session, rowKey), 100), rowKey};
}

QList<CompareSide> sidesOfQuestion(const Session& session)
{
    const QList<RowSpec>& rows = session.plan().rows;
    return {rowSide(session, rows.first().key), rowSide(session, rows.last().key)};
}

Result<QString> findRow(const Session& session, const QString& typed)
{
    QList<RowNames> rows;
    for (const RowSpec& row : session.rows()) {
        const QString name = rowName(session, row.key);
        rows << RowNames{row.key, row.key, name, name, row.server + '\n' + row.id};
    }
    const auto matches = rowsMatching(rows, typed);
    if (!matches)
        return matches.error();
    const RowNames& first = rows[matches->first()];
    if (matches->size() > 1 && !first.isCalled(typed))
        return Error{text("Several rows match “%1”.", oneLine(typed, 60)), rowChoicesText(rows)};
    return first.key;
}

} // namespace twinbench
