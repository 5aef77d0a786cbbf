#include "app/storage/session_file.h"

#include "app/platform/paths.h"
#include "app/platform/platform.h"
#include "app/storage/files.h"
#include "models/common/text.h"
#include "models/records/record_json.h"

#include <QBuffer>
#include <QDir>
#include <QFileInfo>

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

namespace twinbench {
namespace {

constexpr qint64 copiedPieceBytes = 64 << 10;

Error cannotWrite(const QString& path, const QString& reason)
{
    return {text("Cannot write %1: %2.", path, reason), "Choose a folder that exists, can be written to and has room."};
}

Error writtenByAnother(const QString& path)
{
    return {text("Another Twinbench is writing %1.", path), "Let it finish, or stop it first."};
}

Result<std::unique_ptr<QFile>> openLocked(const QString& path, QIODevice::OpenMode mode = QIODevice::NotOpen)
{
    auto file = std::make_unique<QFile>(path);
    if (!file->open(mode | QIODevice::ReadWrite | QIODevice::Append | QIODevice::Unbuffered))
        return cannotWrite(path, file->errorString());
    if (!lockForWriting(*file))
        return writtenByAnother(path);
    return file;
}

bool syncToDisk(const QFile& file)
{
    return platform::syncFile(file.handle()) == 0 || errno == EINVAL || errno == ENOTSUP;
}

bool copyContent(QIODevice& from, QFile& to)
{
    for (bool good = from.seek(0); good && !from.atEnd();) {
        const QByteArray piece = from.read(copiedPieceBytes);
        good = !piece.isEmpty() && to.write(piece) == piece.size();
    }
    return to.size() == from.size();
}

/// So that renaming a file onto a symbolic link replaces the file that it leads to, and not the link.
QString withLinkFollowed(const QString& path)
{
    const QFileInfo info(path);
    return info.isSymLink() && info.exists() ? info.canonicalFilePath() : path;
}

/// Unlike QFile::rename, it replaces a file that is there, in one step.
bool renameOver(const QString& from, const QString& to)
{
    return std::rename(QFile::encodeName(from).constData(), QFile::encodeName(withLinkFollowed(to)).constData()) == 0;
}

bool leadsTo(const QString& path, const QFile& file)
{
    struct stat named = {};
    struct stat held = {};
    return ::stat(QFile::encodeName(path).constData(), &named) == 0 && ::fstat(file.handle(), &held) == 0 &&
           named.st_dev == held.st_dev && named.st_ino == held.st_ino;
}

/// Whether writing `whole` over the file at `path` loses nothing.
bool holdsOnlyTheStartOf(const QString& path, QFile& whole)
{
    QFile other(path);
    if (!other.open(QIODevice::ReadOnly) || !whole.seek(0))
        return !other.exists();
    while (!other.atEnd()) {
        const QByteArray piece = other.read(copiedPieceBytes);
        if (piece.isEmpty() || piece != whole.read(piece.size()))
            return false;
    }
    return true;
}

QString unusedRescuePath(const QString& folder, const QString& name)
{
    QString path = text("%1/%2-rescued.twinbench", folder, name);
    for (int copy = 2; QFileInfo::exists(path); ++copy)
        path = text("%1/%2-rescued-%3.twinbench", folder, name, copy);
    return path;
}

void removeServerLogs(const QString& sessionPath)
{
    QDir logs(serverLogFolder(sessionPath), "*.log", QDir::NoSort, QDir::Files);
    for (const QString& name : logs.entryList())
        logs.remove(name);
    QDir().rmdir(logs.path());
}

/// A server that is running goes on writing to its log under the new name.
void moveServerLogs(const QString& fromSession, const QString& toSession)
{
    QDir logs(serverLogFolder(fromSession), "*.log", QDir::NoSort, QDir::Files);
    for (const QString& name : logs.entryList()) {
        QDir().mkpath(serverLogFolder(toSession));
        logs.rename(name, serverLogFolder(toSession) + '/' + name);
    }
    QDir().rmdir(logs.path());
}

/// A run that comes to its end has a result too, even if every cell failed or was skipped.
bool isWorthTheOldSession(const Record& record)
{
    const auto* trial = std::get_if<TrialRecord>(&record.body);
    const auto* end = std::get_if<EndRecord>(&record.body);
    return (trial && (trial->role == Role::Measure || trial->role == Role::Step) &&
            trial->ending == Ending::Complete) ||
           std::holds_alternative<PassageRecord>(record.body) || (end && end->reason != RunEnd::Stopped);
}

} // namespace

Result<LoadedSession> loadSession(const QString& path, const std::atomic_bool* cancelled)
{
    Session session;
    auto loaded = loadRecords(path, cancelled, [&](Record record) { session.apply(std::move(record)); });
    if (loaded)
        loaded->session = std::move(session);
    return loaded;
}

Result<LoadedSession> loadRecords(const QString& path, const std::atomic_bool* cancelled,
                                  const SessionReader::Sink& sink)
{
    SessionFollower follower(path);
    if (const auto read = follower.read(sink, cancelled); !read)
        return read.error();
    return LoadedSession{{}, follower.reader().damage(), follower};
}

QString draftPathOf(const QString& path)
{
    return withLinkFollowed(path) + ".draft";
}

SessionFile::SessionFile(const QString& path) : m_askedPath(path), m_path(path)
{
    // Without a name, it leaves nothing behind if the process is killed. A session can do without it.
    m_backup.setAutoRemove(false);
    if (m_backup.open())
        QFile::remove(m_backup.fileName());
}

Result<std::unique_ptr<SessionFile>> SessionFile::create(const QString& path, bool replace)
{
    const QFileInfo info(path);
    if (info.isDir())
        return Error{text("%1 is a folder.", path), "Name a file, such as sweep.twinbench."};
    if (info.exists() && !replace)
        return Error{text("%1 already exists.", path),
                     "Choose another name, continue it with --resume, or replace it with --force."};
    if (info.absolutePath() == libraryFolder())
        QDir().mkpath(libraryFolder());
    std::unique_ptr<SessionFile> file(new SessionFile(path));
    // A device such as /dev/null is not a file in this sense, and is written to directly.
    if (info.isFile()) {
        file->m_replaced.setFileName(path);
        if (!file->m_replaced.open(QIODevice::ReadOnly))
            return cannotWrite(path, file->m_replaced.errorString());
        if (!lockForWriting(file->m_replaced))
            return writtenByAnother(path);
        file->m_path = draftPathOf(path);
    }
    auto opened = openLocked(file->m_path, replace ? QIODevice::NotOpen : QIODevice::NewOnly);
    if (!opened)
        return opened.error();
    file->m_file = std::move(*opened);
    // A draft that a killed run left holds no completed trial.
    file->m_file->resize(0);
    if (file->isDraft())
        file->m_file->setPermissions(info.permissions() | QFile::WriteOwner);
    if (replace)
        removeServerLogs(file->m_path);
    if (const auto written = file->write(sessionHeader()); !written) {
        file->discard();
        return written.error();
    }
    return file;
}

Result<std::unique_ptr<SessionFile>> SessionFile::open(const QString& path,
                                                       const std::function<void(const Record&)>& onRecord,
                                                       const std::atomic_bool* cancelled)
{
    QFile reading(path);
    if (const auto readable = openToRead(reading); !readable)
        return readable.error();
    auto opened = openLocked(path, QIODevice::ExistingOnly);
    if (!opened)
        return opened.error();
    std::unique_ptr<SessionFile> file(new SessionFile(path));
    file->m_file = std::move(*opened);
    const auto apply = [&](Record record) {
        if (onRecord)
            onRecord(record);
        file->m_session.apply(std::move(record));
    };
    SessionFollower follower(path);
    if (const auto read = follower.readAsWriter(apply, cancelled); !read)
        return read.error();
    file->m_reader = follower.reader();
    if (const QString why = file->m_reader.whyStopped(); !why.isEmpty())
        return aboutFile(path, {why + " So nothing can be added to it.",
                                "Copy the lines before that one into a file of their own, and use that."});
    file->m_size = file->m_file->size();
    copyContent(*file->m_file, file->m_backup);
    // A last line that was cut off is ended, so that it does not spoil the next record.
    if (file->m_file->seek(file->m_size - 1) && file->m_file->read(1) != "\n") {
        if (const auto written = file->write("\n"); !written)
            return written.error();
    }
    return file;
}

Result<QList<Record>> SessionFile::append(std::vector<RecordBody> bodies)
{
    QList<Record> records;
    for (RecordBody& body : bodies)
        records << Record{m_session.lastNumber() + records.size() + 1, std::move(body)};
    if (const auto appended = appendNumbered(records); !appended)
        return appended.error();
    return records;
}

Result<> SessionFile::appendNumbered(const QList<Record>& records)
{
    QByteArray bytes;
    for (const Record& record : records) {
        if (record.number > m_session.lastNumber())
            bytes += serializeRecord(record);
    }
    if (auto written = write(bytes); !written)
        return written;
    for (const Record& record : records)
        m_session.apply(record);
    return isDraft() && std::any_of(records.begin(), records.end(), isWorthTheOldSession) ? commit() : Result<>();
}

Result<> SessionFile::rewrite(const QList<Record>& records)
{
    QByteArray bytes = sessionHeader();
    Session session;
    for (const Record& record : records) {
        bytes += serializeRecord(record);
        session.apply(record);
    }
    QBuffer content(&bytes);
    content.open(QIODevice::ReadOnly);
    if (auto restored = restoreIfDisturbed(); !restored)
        return restored;
    if (auto switched = switchTo(m_path, content); !switched)
        return switched;
    m_session = std::move(session);
    m_size = bytes.size();
    m_backup.resize(0);
    copyContent(content, m_backup);
    return {};
}

Result<> SessionFile::commit()
{
    if (!isDraft())
        return {};
    const bool renamed = renameOver(m_path, m_askedPath);
    const QString reason = qt_error_string(errno);
    m_replaced.close();
    if (!renamed)
        return Error{text("Cannot replace %1: %2.", m_askedPath, reason), text("The new session is in %1.", m_path)};
    removeServerLogs(m_askedPath);
    moveServerLogs(std::exchange(m_path, m_askedPath), m_askedPath);
    return {};
}

void SessionFile::discard()
{
    if (QFileInfo(m_path).isFile() && leadsTo(m_path, *m_file))
        QFile::remove(m_path);
    // Other logs stay, since they may tell why a server did not start.
    if (isDraft())
        removeServerLogs(m_path);
}

Result<> SessionFile::checkInPlace()
{
    // An edit that keeps the length shows only in the content, which is too slow to compare before every write.
    const bool wasEdited = hasWholeBackup() && !m_file->isSequential() && !holdsOnlyTheStartOf(m_path, m_backup);
    if (auto restored = wasEdited ? restore() : restoreIfDisturbed(); !restored)
        return restored;
    if (m_path == m_askedPath || isDraft())
        return {};
    return Error{text("%1 could not be kept up to date, and does not hold this whole run.", m_askedPath),
                 text("Every trial is in %1.", m_path)};
}

Result<> SessionFile::write(const QByteArray& bytes)
{
    if (auto restored = restoreIfDisturbed(); !restored)
        return restored;
    if (m_file->write(bytes) != bytes.size() || !syncToDisk(*m_file)) {
        const QString reason = qt_error_string(errno);
        m_file->resize(m_size);
        return Error{text("Cannot write to %1: %2.", m_path, reason),
                     m_session.lastNumber() == 0 || isDraft()
                         ? "Free some disk space, or choose another folder, and start again."
                         : "What was measured before is safe. Free some disk space, then resume the session."};
    }
    if (hasWholeBackup() && m_backup.seek(m_size))
        m_backup.write(bytes);
    m_size += bytes.size();
    return {};
}

Result<> SessionFile::restoreIfDisturbed()
{
    const bool isIntact = m_file->isSequential() || (leadsTo(m_path, *m_file) && m_file->size() == m_size);
    return isIntact ? Result<>() : restore();
}

Result<> SessionFile::restore()
{
    const bool isOurs = leadsTo(m_path, *m_file);
    // If the disk for temporary files is full, the open file serves: it outlives its name, but not being overwritten.
    QFile& whole = hasWholeBackup() ? m_backup : *m_file;
    if (whole.size() != m_size)
        return Error{text("Another program has overwritten %1.", m_path), "Run again into a file that nothing edits."};
    if ((isOurs || !isBeingWritten(m_path)) && holdsOnlyTheStartOf(m_path, whole) && switchTo(m_path, whole)) {
        m_notice = text("%1 was moved, deleted or replaced, so the whole session was written there again.", m_path);
        return {};
    }
    const QFileInfo asked(m_askedPath);
    if (!switchTo(unusedRescuePath(asked.absolutePath(), asked.completeBaseName()), whole)) {
        QDir().mkpath(libraryFolder());
        if (auto rescued = switchTo(unusedRescuePath(libraryFolder(), asked.completeBaseName()), whole); !rescued)
            return rescued;
    }
    m_replaced.close();
    m_notice = text("%1 was changed or taken away by something else. The session goes on in %2.", m_askedPath, m_path);
    return {};
}

Result<> SessionFile::switchTo(const QString& path, QIODevice& content)
{
    const QString temporary = withLinkFollowed(path) + ".writing";
    auto file = openLocked(temporary);
    if (!file)
        return file.error();
    (*file)->setPermissions(m_file->permissions());
    if (!(*file)->resize(0) || !copyContent(content, **file) || !syncToDisk(**file) || !renameOver(temporary, path)) {
        const QString reason = qt_error_string(errno);
        QFile::remove(temporary);
        return cannotWrite(path, reason);
    }
    m_file = std::move(*file);
    m_path = path;
    return {};
}

} // namespace twinbench
