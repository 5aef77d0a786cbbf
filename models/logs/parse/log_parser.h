#pragma once

#include "models/logs/parse/log_lines.h"
#include "models/logs/parse/log_recorder.h"

namespace twinbench {

constexpr size_t mostLogRecords = 20'000'000;
constexpr qint64 logHeadBytes = 1024;

/// Turns the bytes of log files into a `ServerLog`. They may come in pieces of any size.
class LogParser {
public:
    /// Starts a file. `continues` means that it follows a rotated file of the same running server.
    void beginSource(const QString& name, bool continues = false);

    /// Fails if a line or the log exceeds its size limit. What was read before that is kept.
    Result<> feed(QByteArrayView bytes);

    /// Ends a file. If its last line has no line end, the part of it that is certainly complete is read.
    void endSource();

    /// What is stored so far, which lacks the requests that are still in progress.
    ServerLog& log() { return m_recorder.log; }
    /// The whole log, with those requests as partial ones. After `takeLog`, the parser is used up.
    ServerLog takeLog();
    ServerLog copyLog() const;

    LogProof proof() const { return m_recorder.proof.result(); }

    /// Fails unless some file was recognised as a server's log. The error lists the supported servers.
    Result<> checkKind() const;

private:
    void readLine(std::string_view line);
    void readPlainLine(std::string_view line);
    void continueRecord(LogPrefix& prefix, std::optional<LogKind> kind);
    void readMessage(LogKind kind, const LogPrefix& prefix);

    LogLines m_lines;
    LogRecorder m_recorder;
    LogStamp m_recordStamp;
    /// The level of a record whose first line had no message.
    LogLevel m_recordLevel = LogLevel::unknown;
    std::optional<LogKind> m_lastKind;
};

/// Parses a log that is wholly in memory.
Result<ServerLog> parseServerLog(QByteArrayView bytes, const QString& name);

} // namespace twinbench
