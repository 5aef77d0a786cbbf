#include "app/storage/session_follower.h"

#include "app/storage/file_lock.h"
#include "app/storage/files.h"
#include "models/common/text.h"

#include <QDateTime>

#include <sys/stat.h>
#include <zlib.h>

#include <algorithm>

namespace twinbench {
namespace {

constexpr qint64 followedPieceBytes = 1 << 20;

quint32 extendChecksum(quint32 checksum, const QByteArray& bytes)
{
    return static_cast<quint32>(
        ::crc32(checksum, reinterpret_cast<const Bytef*>(bytes.constData()), static_cast<uInt>(bytes.size())));
}

} // namespace

SessionFollower::SessionFollower(QString path, SessionReader::Detail detail)
    : m_path(std::move(path)), m_detail(detail), m_reader(detail)
{
}

Result<SessionFollower::Change> SessionFollower::read(const SessionReader::Sink& sink,
                                                      const std::atomic_bool* cancelled)
{
    QFile file(m_path);
    if (const auto opened = openToRead(file); !opened)
        return opened.error();
    // Asked before reading, so that nothing which the writer adds before it leaves is missed.
    const bool beingWritten = !m_holdsLock && twinbench::isBeingWritten(file);
    struct stat status = {};
    ::fstat(file.handle(), &status);
    const Stamp stamp{status.st_ino, file.size(), file.fileTime(QFile::FileModificationTime).toMSecsSinceEpoch(),
                      file.fileTime(QFile::FileMetadataChangeTime).toMSecsSinceEpoch()};
    if (stamp == m_stamp && beingWritten == m_beingWritten)
        return Change::None;
    if (stamp.size > maxSessionBytes) {
        return Error{text("%1 is larger than the limit of %2 GiB for a session.", m_path, maxSessionBytes >> 30),
                     "If a crash padded it, “head -c 100000000” copies out its start, which opens."};
    }
    const bool sameWriter = beingWritten && m_beingWritten && stamp.inode == m_stamp.inode;
    // A copy that was still under way has since completed the line that was taken as cut off.
    const bool lineWentOn = m_tookUnendedLine && stamp.size > m_bytesRead;
    if (m_bytesRead > 0 && (lineWentOn || !stillBeginsWithWhatWasRead(file, sameWriter))) {
        *this = SessionFollower(m_path, m_detail);
        return Change::Replaced;
    }
    const qint64 before = m_bytesRead;
    const bool writerLeft = std::exchange(m_beingWritten, beingWritten) && !beingWritten;
    if (const auto read = readToEnd(file, sink, cancelled); !read)
        return read.error();
    m_stamp = stamp;
    return m_bytesRead > before || (writerLeft && m_tookUnendedLine) ? Change::Grew : Change::None;
}

Result<SessionFollower::Change> SessionFollower::readAsWriter(const SessionReader::Sink& sink,
                                                              const std::atomic_bool* cancelled)
{
    m_holdsLock = true;
    return read(sink, cancelled);
}

/// If so, it leaves the file at the first byte that was not read.
bool SessionFollower::stillBeginsWithWhatWasRead(QFile& file, bool sameWriter) const
{
    // A Twinbench only appends, so while it holds the file the last bytes are proof enough.
    if (sameWriter)
        return file.seek(m_bytesRead - m_lastBytes.size()) && file.read(m_lastBytes.size()) == m_lastBytes;
    quint32 checksum = 0;
    for (qint64 left = m_bytesRead; left > 0;) {
        const QByteArray piece = file.read(std::min(left, followedPieceBytes));
        if (piece.isEmpty())
            return false;
        checksum = extendChecksum(checksum, piece);
        left -= piece.size();
    }
    return checksum == m_checksum;
}

Result<> SessionFollower::readToEnd(QFile& file, const SessionReader::Sink& sink, const std::atomic_bool* cancelled)
{
    constexpr qsizetype lastBytesKept = 4096;
    while (m_reader.whyStopped().isEmpty()) {
        if (cancelled && *cancelled)
            return Error{"Opening was cancelled."};
        const auto piece = readPiece(file, followedPieceBytes);
        if (!piece)
            return piece.error();
        if (piece->isEmpty())
            break;
        if (const auto fed = m_reader.feed(*piece, sink); !fed) {
            // It is no session, so no record was delivered. The next read is to find the same.
            *this = SessionFollower(m_path, m_detail);
            return aboutFile(m_path, fed.error());
        }
        m_bytesRead += piece->size();
        m_checksum = extendChecksum(m_checksum, *piece);
        m_lastBytes = (m_lastBytes + piece->right(lastBytesKept)).right(lastBytesKept);
    }
    if (m_beingWritten) {
        m_reader.flush(sink);
        return {};
    }
    m_tookUnendedLine = m_bytesRead > 0 && !m_lastBytes.endsWith('\n') && m_reader.whyStopped().isEmpty();
    const auto finished = m_reader.finish(sink);
    return finished ? Result<>() : aboutFile(m_path, finished.error());
}

} // namespace twinbench
