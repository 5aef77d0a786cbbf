#pragma once

#include "models/logs/parse/log_parser.h"
#include "models/logs/views/log_report.h"

#include <QFile>

namespace twinbench::test {

inline QByteArray bytesOfLog(const QString& path)
{
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly))
        qFatal("Cannot read %s.", qPrintable(path));
    return file.readAll();
}

inline QByteArray logFixture(const QString& name)
{
    return bytesOfLog(TWINBENCH_FIXTURES "/logs/" + name);
}

inline LogReport reportOfLog(const QByteArray& bytes)
{
    auto log = parseServerLog(bytes, "server.log");
    if (!log)
        qFatal("%s", qPrintable(log.error().message()));
    return LogReport(std::move(*log));
}

/// Each kind of trouble with its count, such as "truncated 1, slow-prefill 2".
inline QString troubleCounts(const LogSummary& summary)
{
    QStringList counts;
    for (const LogTroubleSum& sum : summary.trouble)
        counts << nameOf(sum.trouble) + ' ' + QString::number(sum.count);
    return counts.join(", ");
}

inline bool notesSay(const LogReport& report, const char* words)
{
    return report.notes.join(' ').contains(words);
}

} // namespace twinbench::test
