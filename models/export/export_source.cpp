#include "models/export/export_source.h"

#include "models/records/record_json.h"
#include "models/records/session_reader.h"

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
    return sourceRowsOf(source.sides());
}

} // namespace twinbench
