#pragma once

#include "models/common/result.h"
#include "models/records/records.h"

#include <functional>

namespace twinbench {

constexpr const char* sessionFormat = "twinbench-session/1";
constexpr qint64 maxRecordBytes = 16 << 20;

/// The first line of a session file.
QByteArray sessionHeader();

/// Turns the bytes of a session into records, in pieces of any size, so it serves a file, a growing file and a stream.
class SessionReader {
public:
    using Sink = std::function<void(Record)>;

    /// Fails if the bytes are no session of a format that this version reads.
    Result<> feed(QByteArrayView bytes, const Sink& sink);
    /// At the end of a file that nobody is writing: takes a last line that lacks only its line end.
    Result<> finish(const Sink& sink);
    /// What was lost, as a sentence; empty if nothing was.
    QString damage() const;

private:
    Result<> readLine(QByteArrayView line, const Sink& sink);

    QByteArray m_partial;
    bool m_overlong = false;
    bool m_sawHeader = false;
    qint64 m_lineNumber = 0;
    qint64 m_lastRecord = 0;
    qint64 m_missingRecords = 0;
    QList<qint64> m_damagedLines;
};

} // namespace twinbench
