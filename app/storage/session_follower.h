#pragma once

#include "models/records/session_reader.h"

#include <QFile>

#include <atomic>

namespace twinbench {

/// Reads a session file, and later what has been appended to it. It never alters the file, and keeps it open only
/// during a read. It is a value, so a copy can read on another thread and then take the original's place.
class SessionFollower {
public:
    enum class Change {
        None,
        /// There were new bytes, and the sink got the records among them.
        Grew,
        /// The file no longer begins with what was read. The sink got nothing, and the next read starts at the
        /// first record: drop what came before.
        Replaced,
    };

    SessionFollower() = default;
    explicit SessionFollower(QString path, SessionReader::Detail detail = SessionReader::Detail::Everything);

    /// Gives the sink every record that it has not had yet. It gives up soon after `cancelled` is set.
    /// After a failure, the next read takes up where this one got to.
    Result<Change> read(const SessionReader::Sink& sink, const std::atomic_bool* cancelled = nullptr);
    /// The same for a caller that holds the file's lock itself, and so knows that the last line will not be completed.
    Result<Change> readAsWriter(const SessionReader::Sink& sink, const std::atomic_bool* cancelled);

    QString path() const { return m_path; }
    /// Whether a writer held the file's lock when the last read began. If not, that read saw all that it wrote.
    bool isBeingWritten() const { return m_beingWritten; }
    /// Knows what is damaged in the part read so far.
    const SessionReader& reader() const { return m_reader; }

private:
    /// Differs after any change to a file.
    struct Stamp {
        quint64 inode = 0;
        qint64 size = -1;
        qint64 modifiedMs = 0;
        qint64 statusChangedMs = 0;

        bool operator==(const Stamp&) const = default;
    };

    bool stillBeginsWithWhatWasRead(QFile& file, bool sameWriter) const;
    Result<> readToEnd(QFile& file, const SessionReader::Sink& sink, const std::atomic_bool* cancelled);

    QString m_path;
    SessionReader::Detail m_detail = SessionReader::Detail::Everything;
    SessionReader m_reader;
    Stamp m_stamp;
    bool m_beingWritten = false;
    bool m_holdsLock = false;
    qint64 m_bytesRead = 0;
    quint32 m_checksum = 0;
    QByteArray m_lastBytes;
    /// The file ended within a line and had no writer, so the reader took that line as it was.
    bool m_tookUnendedLine = false;
};

} // namespace twinbench
