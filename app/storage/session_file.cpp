#include "app/storage/session_file.h"

#include "app/platform/paths.h"
#include "app/storage/files.h"
#include "models/common/text.h"
#include "models/records/record_json.h"

#include <QDir>
#include <QThread>

#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

namespace twinbench {
namespace {

bool isLockedElsewhere(const QFile& file)
{
    const bool locked = ::flock(file.handle(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    ::flock(file.handle(), LOCK_UN);
    return locked;
}

Result<> readRecords(QFile& file, LoadedSession& loaded, const std::atomic_bool* cancelled,
                     const SessionReader::Sink& sink = {})
{
    bool hasPlan = false;
    const auto apply = [&](Record record) {
        hasPlan |= std::holds_alternative<PlanRecord>(record.body);
        sink ? sink(std::move(record)) : loaded.session.apply(std::move(record));
    };
    for (QByteArray bytes = file.read(1 << 20); !bytes.isEmpty(); bytes = file.read(1 << 20)) {
        if (cancelled && *cancelled)
            return Error{"Opening was cancelled."};
        loaded.bytesRead += bytes.size();
        if (const auto fed = loaded.reader.feed(bytes, apply); !fed)
            return aboutFile(file.fileName(), fed.error());
    }
    if (!loaded.beingWritten) {
        if (const auto finished = loaded.reader.finish(apply); !finished)
            return aboutFile(file.fileName(), finished.error());
    }
    loaded.damage = loaded.reader.damage();
    if (!loaded.damage.isEmpty() && !hasPlan)
        return aboutFile(file.fileName(), {"Its plan is damaged.", "Restore the file from a backup."});
    return {};
}

} // namespace

Result<LoadedSession> loadSession(const QString& path, const std::atomic_bool* cancelled)
{
    return loadRecords(path, cancelled, {});
}

Result<LoadedSession> loadRecords(const QString& path, const std::atomic_bool* cancelled,
                                  const SessionReader::Sink& sink)
{
    QFile file(path);
    if (const auto opened = openToRead(file); !opened)
        return opened.error();
    LoadedSession loaded{.beingWritten = isLockedElsewhere(file)};
    if (const auto read = readRecords(file, loaded, cancelled, sink); !read)
        return read.error();
    return loaded;
}

bool isBeingWritten(const QString& path)
{
    QFile file(path);
    return file.open(QIODevice::ReadOnly) && isLockedElsewhere(file);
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
    if (const auto locked = file->lock(replace ? QIODevice::NotOpen : QIODevice::NewOnly); !locked)
        return locked.error();
    file->m_file.resize(0);
    if (const auto written = file->write(sessionHeader()); !written) {
        if (!replace)
            file->m_file.remove();
        return written.error();
    }
    return file;
}

Result<std::unique_ptr<SessionFile>> SessionFile::open(const QString& path)
{
    QFile reading(path);
    if (const auto opened = openToRead(reading); !opened)
        return opened.error();
    std::unique_ptr<SessionFile> file(new SessionFile(path));
    if (const auto locked = file->lock(QIODevice::ExistingOnly); !locked)
        return locked.error();
    LoadedSession loaded;
    if (const auto read = readRecords(reading, loaded, nullptr); !read)
        return read.error();
    file->m_session = std::move(loaded.session);
    file->m_damage = loaded.damage;
    // A torn last line is closed, so that it costs only itself.
    if (reading.seek(reading.size() - 1) && reading.read(1) != "\n") {
        if (const auto written = file->write("\n"); !written)
            return written.error();
    }
    return file;
}

Result<> SessionFile::lock(QIODevice::OpenMode mode)
{
    if (!m_file.open(mode | QIODevice::Append | QIODevice::Unbuffered)) {
        return Error{text("Cannot write %1: %2.", path(), m_file.errorString()),
                     "Choose a folder that exists and can be written to."};
    }
    // A reader holds the lock for an instant when it looks for a writer.
    for (int attempt = 0; attempt < 10; ++attempt) {
        if (::flock(m_file.handle(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            return {};
        QThread::msleep(2);
    }
    return Error{text("Another Twinbench is writing %1.", path()), "Let it finish, or stop it first."};
}

Result<> SessionFile::write(const QByteArray& bytes)
{
    const qint64 before = m_file.size();
    const bool written = m_file.write(bytes) == bytes.size();
    if (written && (::fsync(m_file.handle()) == 0 || errno == EINVAL || errno == ENOTSUP))
        return {};
    const QString reason = qt_error_string(errno);
    m_file.resize(before);
    return Error{text("Cannot write to %1: %2.", path(), reason),
                 "What was measured before is safe. Free some disk space, then resume the session."};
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
    return {};
}

} // namespace twinbench
