#pragma once

#include "models/logs/parse/log_lines.h"
#include "models/logs/parse/log_recorder.h"

namespace twinbench {

constexpr size_t mostLogRecords = 20'000'000;
constexpr qint64 logHeadBytes = 1024;

/// Turns the bytes of log files into a `ServerLog`. They may come in pieces of any size.
class LogParser {
public:
    /// `continues`: the same server writes on after its log was rotated.
    void beginSource(const QString& name, bool continues = false);

    /// Fails at a limit. What was read until then stays.
    Result<> feed(QByteArrayView bytes);

    /// Reads what can be trusted of a last line that has no line end.
    void endSource();

    ServerLog& log() { return m_recorder.log; }

    /// Fails, with the kinds that are known, unless some file was one of them.
    Result<> checkKind() const;

private:
    void readLine(std::string_view line);
    void readPlainLine(std::string_view line);

    LogLines m_lines;
    LogRecorder m_recorder;
    LogStamp m_recordStamp;
    std::optional<LogKind> m_lastKind;
};

/// A whole log at once.
Result<ServerLog> parseServerLog(QByteArrayView bytes, const QString& name);

} // namespace twinbench
