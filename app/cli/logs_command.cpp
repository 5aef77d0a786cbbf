#include "app/cli/logs_command.h"

#include "app/storage/log_reader.h"
#include "models/common/text.h"
#include "models/display/table_formats.h"
#include "models/logs/views/log_report.h"
#include "models/logs/views/log_tables.h"
#include "models/logs/views/log_words.h"

#include <QElapsedTimer>

#include <unistd.h>

#include <numeric>

namespace twinbench {
namespace {

void declareLogs(QCommandLineParser& parser)
{
    parser.addPositionalArgument("FILE...", "Server logs, plain or gzip, read as one. “-” or none: standard input.");
    parser.addOptions({{"format", "text (the default), csv or json.", "FORMAT"},
                       {"table",
                        "What CSV holds: requests (the default), incidents, windows (vLLM's averages) or comparison "
                        "(the default with --before or --split).",
                        "NAME"},
                       {"before", "Compare with this earlier log. May be repeated.", "FILE"},
                       {"split",
                        "Compare the log's two sides of “restart” (the last), “restart:N”, a time on its clock, or a "
                        "time from its start such as “1h30m”.",
                        "WHERE"}});
}

Result<ServerLog> readWithProgress(const QStringList& paths)
{
    QElapsedTimer sinceNote;
    sinceNote.start();
    return LogReader(paths).readAll([&](qint64 done, qint64 all) {
        if (sinceNote.hasExpired(2000)) {
            printNote(done <= all ? text("Read %1 of %2", sizeText(done), sizeText(all)) : "Read " + sizeText(done));
            sinceNote.restart();
        }
        return true;
    });
}

Result<std::optional<LogComparison>> logComparisonAskedFor(const QCommandLineParser& parser, const LogReport& report)
{
    if (parser.isSet("split")) {
        const auto split = splitLog(report.log, report.axis, parser.value("split"));
        if (!split)
            return split.error();
        return std::optional(*split);
    }
    if (!parser.isSet("before"))
        return std::optional<LogComparison>();
    auto earlier = readWithProgress(parser.values("before"));
    if (!earlier)
        return earlier.error();
    return std::optional(compareLogs(LogReport(std::move(*earlier)), report));
}

/// Written in batches, since a table of millions of rows would take far more memory than the log.
Result<> printLogCsv(const ServerLog& log, const QString& name)
{
    constexpr size_t batch = 4096;
    const size_t rows = name == "requests"    ? log.requests.size()
                        : name == "incidents" ? log.incidents.size()
                                              : log.intervals.size();
    for (size_t first = 0; first == 0 || first < rows; first += batch) {
        std::vector<size_t> indices(std::min(batch, rows - first));
        std::iota(indices.begin(), indices.end(), first);
        const QByteArray csv = toCsv(name == "requests"    ? logRequestTable(log, indices, LogHeadings::csv)
                                     : name == "incidents" ? logIncidentTable(log, indices, LogHeadings::csv)
                                                           : logIntervalTable(log, indices));
        if (const auto delivered = deliver(first == 0 ? csv : csv.mid(csv.indexOf('\n') + 1), {}, false); !delivered)
            return delivered;
    }
    return {};
}

int runLogs(const QCommandLineParser& parser)
{
    const bool compares = parser.isSet("before") || parser.isSet("split");
    QStringList tables{"requests", "incidents", "windows"};
    if (compares)
        tables.prepend("comparison");
    const auto format =
        choiceOf(parser, "format", parser.isSet("table") ? QStringList{"csv"} : QStringList{"text", "csv", "json"});
    const auto table = choiceOf(parser, "table", tables);
    if (!format)
        return refuse(parser.isSet("table") ? Error{"--table is for CSV.", "Leave it out, or write --format csv."}
                                            : format.error());
    if (!table)
        return refuse(table.error());
    if (parser.isSet("before") && parser.isSet("split"))
        return refuse({"--before and --split are two ways to compare.", "Give one of them."});
    const QStringList paths = parser.positionalArguments();
    if (paths.isEmpty() && isatty(STDIN_FILENO) != 0)
        return refuse({"No log is named.", "Write “twinbench logs FILE”, or pipe a log in."});

    auto log = readWithProgress(paths.isEmpty() ? QStringList{"-"} : paths);
    if (!log)
        return refuse(log.error());
    const LogReport report(std::move(*log));
    const auto comparison = logComparisonAskedFor(parser, report);
    if (!comparison)
        return refuse(comparison.error());
    Result<> delivered;
    if (*format == "csv") {
        for (const QString& note : report.notes + (*comparison ? logCautions(**comparison) : QStringList()))
            printNote(oneLine(note, 600));
        delivered = *table == "comparison" ? deliver(toCsv(logChangeTable(**comparison, LogHeadings::csv)), {}, false)
                                           : printLogCsv(report.log, *table);
    } else {
        delivered = deliver(*format == "json" ? logJson(report, *comparison) : logText(report, *comparison).toUtf8(),
                            {}, false);
    }
    return delivered ? exitCode::done : refuse(delivered.error());
}

} // namespace

Command logsCommand()
{
    return {"logs", "Read speed, delivered throughput and trouble from a server's log.", declareLogs, runLogs};
}

} // namespace twinbench
