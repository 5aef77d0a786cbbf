#pragma once

#include "models/common/result.h"
#include "models/records/session_reader.h"
#include "models/session/session.h"

#include <QFile>

#include <atomic>
#include <memory>

namespace twinbench {

struct LoadedSession {
    Session session;
    /// What is missing from a damaged file, as a sentence.
    QString damage;
    /// Another Twinbench holds the file's lock.
    bool beingWritten = false;
    /// To follow a growing file, feed this reader what comes after `bytesRead`.
    SessionReader reader;
    qint64 bytesRead = 0;
};

/// Reads as much as is whole, and never alters the file. It gives up soon after `cancelled` is set.
Result<LoadedSession> loadSession(const QString& path, const std::atomic_bool* cancelled = nullptr);

/// The same, but the records go to `sink`, and the session that it returns is empty.
Result<LoadedSession> loadRecords(const QString& path, const std::atomic_bool* cancelled,
                                  const SessionReader::Sink& sink);

bool isBeingWritten(const QString& path);

/// A session file, locked for appending. The lock ends with the object or the process.
class SessionFile {
public:
    /// Refuses a file that exists unless `replace` is set, and always one that is being written.
    static Result<std::unique_ptr<SessionFile>> create(const QString& path, bool replace);
    static Result<std::unique_ptr<SessionFile>> open(const QString& path);

    /// Numbers the records, writes them at once, syncs, and applies them. On failure the file is as it was.
    Result<QList<Record>> append(std::vector<RecordBody> bodies);
    /// The same for records that were numbered elsewhere. Those that the file already has are left out.
    Result<> appendNumbered(const QList<Record>& records);

    const Session& session() const { return m_session; }
    QString path() const { return m_file.fileName(); }
    QString damage() const { return m_damage; }

private:
    explicit SessionFile(const QString& path) : m_file(path) {}

    Result<> lock(QIODevice::OpenMode mode);
    Result<> write(const QByteArray& bytes);

    QFile m_file;
    Session m_session;
    QString m_damage;
};

} // namespace twinbench
