#pragma once

#include "models/import/import.h"
#include "models/records/record_json.h"
#include "models/session/session.h"

#include <QFile>

#include <stdexcept>

namespace twinbench::test {

inline QByteArray bytesOfFile(const QString& path)
{
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly))
        throw std::runtime_error("cannot read " + path.toStdString());
    return file.readAll();
}

/// The imported session after each record was written and parsed again. Throws if the import failed or a record cannot
/// be parsed.
inline Session sessionOf(const Import& imported)
{
    if (imported.problem)
        throw std::runtime_error(imported.problem->message().toStdString());
    Session session;
    for (const RecordBody& body : imported.records) {
        auto record = parseRecord(serializeRecord({session.lastNumber() + 1, body}));
        if (!record || record->body.index() != body.index())
            throw std::runtime_error("a record cannot be read back");
        session.apply(std::move(*record));
    }
    return session;
}

inline Session importedSession(const QByteArray& bytes, const ImportOptions& options = {})
{
    return sessionOf(importResults(bytes, options));
}

} // namespace twinbench::test
