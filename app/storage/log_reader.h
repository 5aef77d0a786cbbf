#pragma once

#include "app/storage/log_file.h"
#include "models/logs/parse/log_parser.h"

#include <functional>

namespace twinbench {

/// Is told the bytes read so far and the total, which is 0 if unknown. Returns false to cancel.
using LogProgress = std::function<bool(qint64 done, qint64 all)>;

/// Reads log files into one `ServerLog`, and can follow the last of them as it grows and is rotated.
class LogReader {
public:
    explicit LogReader(const QStringList& paths);

    /// Reads to the end of all files, and returns the log, which this object no longer holds. Fails unless one of them
    /// is of a known kind.
    Result<ServerLog> readAll(const LogProgress& progress = {});

    /// Reads what has been written since the last call, and says whether there was anything.
    Result<bool> follow(const LogProgress& progress = {});
    /// What `follow` has read so far.
    Result<ServerLog> snapshot();

    /// For each of the log's sources, the path at which it was opened.
    const QStringList& sourcePaths() const { return m_sourcePaths; }

private:
    Result<> begin(const QString& path, bool continues);
    Result<> drain(const LogProgress& progress);
    void endFile();

    QStringList m_waiting;
    QStringList m_sourcePaths;
    std::unique_ptr<LogFile> m_file;
    LogParser m_parser;
    qint64 m_allBytes = 0;
    qint64 m_endedBytes = 0;
};

/// Whether the start of the file is that of a known log.
bool looksLikeServerLog(const QString& path);
/// A surer sign, since a benchmark's output can begin with a server's banner: its start shows requests being served.
bool logsRequests(const QString& path);

} // namespace twinbench
