#pragma once

#include "app/storage/file_lock.h"
#include "app/storage/session_follower.h"
#include "models/common/result.h"
#include "models/session/session.h"

#include <QFile>
#include <QTemporaryFile>

#include <atomic>
#include <memory>

namespace twinbench {

struct LoadedSession {
    Session session;
    /// What is missing from a damaged file, in sentences.
    QString damage;
    /// Reads on from where loading ended.
    SessionFollower follower;
};

/// Reads as much as is whole, and never alters the file. It gives up soon after `cancelled` is set.
Result<LoadedSession> loadSession(const QString& path, const std::atomic_bool* cancelled = nullptr);

/// The same, but the records go to `sink`, and the session that it returns is empty.
Result<LoadedSession> loadRecords(const QString& path, const std::atomic_bool* cancelled,
                                  const SessionReader::Sink& sink);

/// Where a session that is to replace the one at `path` is written until its first trial.
QString draftPathOf(const QString& path);

/// The one way to create, replace or add to a session file. It holds the file's lock until it is destroyed.
///
/// A session that replaces another is a draft beside it until its first completed trial, and takes its name only then.
/// So a run that fails to start, or is killed, costs neither the old session nor its server logs.
///
/// Before each write it checks that the path still leads to its file. If that was deleted, moved, cut short or
/// swapped for a copy, it writes the whole session there again. If something else stands there, it leaves that alone
/// and goes on under another name.
class SessionFile {
public:
    /// Refuses a file that exists unless `replace` is set, and always one that is being written.
    static Result<std::unique_ptr<SessionFile>> create(const QString& path, bool replace);
    /// `onRecord` sees each record that the file holds already.
    static Result<std::unique_ptr<SessionFile>> open(const QString& path,
                                                     const std::function<void(const Record&)>& onRecord = {},
                                                     const std::atomic_bool* cancelled = nullptr);

    /// Numbers the records, writes them at once, syncs, and applies them. On failure the file is as it was.
    Result<QList<Record>> append(std::vector<RecordBody> bodies);
    /// The same for records that were numbered elsewhere. Those that the file already has are left out.
    Result<> appendNumbered(const QList<Record>& records);
    /// For a new file that is written whole, and then closed: `session()` does not follow these lines.
    Result<> fillWith(const QByteArray& lines) { return write(lines); }
    /// Swaps the file for one with exactly these records, all or nothing. Only for repairing a damaged copy.
    Result<> rewrite(const QList<Record>& records);
    /// Ends a draft: the file takes the old session's name, and the old server logs go. A first trial does it too.
    Result<> commit();
    /// Removes a file that `create` made. A session that it was to replace stays as it was.
    void discard();
    /// For the end of a run: an error, which says where the records are, if they are not at the path asked for.
    Result<> checkInPlace();

    const Session& session() const { return m_session; }
    /// Where the file is now: the path asked for, unless it is a draft or had to move.
    QString path() const { return m_path; }
    bool isDraft() const { return m_replaced.isOpen(); }
    /// Knows what was damaged when the file was opened.
    const SessionReader& reader() const { return m_reader; }
    /// What it did about changes to the file from outside since the last call, as a sentence. Usually empty.
    QString takeNotice() { return std::exchange(m_notice, {}); }

private:
    explicit SessionFile(const QString& path);

    Result<> write(const QByteArray& bytes);
    Result<> restoreIfDisturbed();
    Result<> restore();
    bool hasWholeBackup() const { return m_backup.isOpen() && m_backup.size() == m_size; }
    /// Gives a new file its content, then renames it to `path` and goes on writing there.
    Result<> switchTo(const QString& path, QIODevice& content);

    QString m_askedPath;
    QString m_path;
    std::unique_ptr<QFile> m_file;
    qint64 m_size = 0;
    /// While this is a draft: the old session, locked so that nobody else writes or replaces it meanwhile.
    QFile m_replaced;
    /// A nameless second copy of the bytes, for when the file is overwritten in place.
    QTemporaryFile m_backup;
    Session m_session;
    SessionReader m_reader;
    QString m_notice;
};

} // namespace twinbench
