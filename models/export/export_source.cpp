#include "models/export/export_source.h"

#include "models/common/text.h"
#include "models/records/record_json.h"
#include "models/records/session_reader.h"
#include "models/views/row_lookup.h"
#include "models/views/wording.h"

namespace twinbench {

QList<CompareSide> ExportSource::sides() const
{
    QList<const Session*> all;
    for (const SharedSession& session : sessions)
        all << session.get();
    return sidesOf(all);
}

bool ExportSource::hasComparison() const
{
    return sessions.size() > 1 || (sessions.size() == 1 && sessions.front()->plan().asksWhichIsFaster());
}

SessionComparisons ExportSource::comparisons(double margin) const
{
    SessionComparisons all;
    const QList<CompareSide> named =
        sessions.size() == 1 && hasComparison() ? sidesOfQuestion(*sessions.front()) : sides();
    for (const CompareSide& side : named.mid(1))
        all.push_back(compareSides(named.first(), side, {margin, {}, &history}));
    return all;
}

ExportSource exportSourceOf(std::vector<SessionInput> inputs, const SourceOptions& options)
{
    ExportSource source;
    std::vector<Records> files;
    for (SessionInput& input : inputs) {
        files.push_back(std::move(input.records));
        source.damage << input.damage;
    }
    if (options.anonymize)
        source.remains = anonymize(files, options.privateWords);
    if (options.keepSessionFile && !files.empty()) {
        source.sessionFile = sessionHeader();
        for (const Record& record : files.front())
            source.sessionFile += serializeRecord(record);
    }
    for (Records& records : files) {
        Session session;
        for (Record& record : records)
            session.apply(std::move(record));
        source.sessions.emplace_back(std::move(session));
    }
    return source;
}

SourceRows rowsOf(const ExportSource& source)
{
    SourceRows rows;
    const bool several = source.sessions.size() > 1;
    int sessionIndex = 0;
    for (const CompareSide& side : source.sides()) {
        const QString prefix = several ? text("%1:", sessionIndex + 1) : QString();
        const QStringList names = rowTitles(*side.session);
        for (qsizetype index = 0; index < names.size(); ++index) {
            const QString key = side.session->rows()[index].key;
            rows << SourceRow{
                side.session, &side.session->result(key),    prefix + key, several ? side.name : QString(),
                names[index], static_cast<int>(rows.size()), sessionIndex};
        }
        ++sessionIndex;
    }
    return rows;
}

QList<const RowResult*> resultsOf(const SourceRows& rows)
{
    QList<const RowResult*> results;
    for (const SourceRow& row : rows)
        results << row.result;
    return results;
}

Result<SourceRows> chosenRows(const ExportSource& source, const QStringList& typed)
{
    const SourceRows all = rowsOf(source);
    if (typed.isEmpty())
        return all;
    QList<RowNames> names;
    for (const SourceRow& row : all)
        names << RowNames{row.id, row.result->spec.key, row.name, row.title()};
    SourceRows chosen;
    QSet<qsizetype> taken;
    for (const QString& word : typed) {
        const auto matches = rowsMatching(names, word);
        if (!matches)
            return matches.error();
        for (const qsizetype index : *matches) {
            if (!taken.contains(index))
                chosen << all[index];
            taken << index;
        }
    }
    return chosen;
}

QString provenanceOf(const SourceRows& rows, const CellFilter& shown)
{
    std::map<std::pair<int, const Session*>, QSet<QString>> keys;
    for (const SourceRow& row : rows)
        keys[{row.sessionIndex, row.session}] << row.result->spec.key;
    QStringList lines;
    for (const auto& entry : keys)
        lines << provenanceOf(*entry.first.second,
                              [&](const CellKey& cell) { return entry.second.contains(cell.row) && shown(cell); });
    return lines.join('\n');
}

} // namespace twinbench
