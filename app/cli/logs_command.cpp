#include "app/cli/logs_command.h"

#include "app/export/export_files.h"
#include "app/storage/log_reader.h"
#include "models/common/text.h"
#include "models/display/table_formats.h"
#include "models/export/log_document.h"
#include "models/logs/views/log_report.h"
#include "models/logs/views/log_tables.h"
#include "models/logs/views/log_words.h"

#include <QElapsedTimer>
#include <QFileInfo>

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
                       {{"o", "output"}, "Write a report with charts: a .html, .pdf or .md file.", "FILE"},
                       {"theme", "The report's colours: light (the default) or dark.", "NAME"},
                       {"force", "Replace the report if it exists."},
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

bool logsPaints(const QCommandLineParser& parser)
{
    return parser.isSet("output");
}

std::optional<FileFormat> logReportFormat(const QCommandLineParser& parser)
{
    const auto format = fromName<FileFormat>(QFileInfo(parser.value("output")).suffix().toLower());
    return format && formatsOf(ExportKind::Report).contains(*format) ? format : std::nullopt;
}

/// Runs before the log is read, which can take a while.
Result<> checkLogReportOptions(const QCommandLineParser& parser)
{
    if (!parser.isSet("output"))
        return parser.isSet("theme") ? Error{"--theme is for a report.", "Add -o report.html."} : Result<>();
    if (!logReportFormat(parser) || parser.isSet("format") || parser.isSet("table"))
        return Error{
            "-o writes a report, and its file's name decides the format.",
            "Name a .html, .pdf or .md file, without --format. For text, CSV or JSON, redirect the output with >."};
    if (const auto theme = choiceOf(parser, "theme", {"light", "dark"}); !theme)
        return theme.error();
    return checkFree(parser.value("output"), parser.isSet("force"));
}

Result<> writeLogReport(const QCommandLineParser& parser, const Report& report)
{
    const QString path = parser.value("output");
    const bool isDark = parser.value("theme").toLower() == "dark";
    return writeExportFiles(path,
                            drawnReportFiles(report, *logReportFormat(parser), isDark, QFileInfo(path).fileName()),
                            parser.positionalArguments() + parser.values("before"));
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
    if (const auto checked = checkLogReportOptions(parser); !checked)
        return refuse(checked.error());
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
    if (parser.isSet("output")) {
        delivered = writeLogReport(parser, logDocument(report, *comparison));
    } else if (*format == "csv") {
        for (const QString& note : report.notes + (*comparison ? logCautions(**comparison) : QStringList()))
            printNote(oneLine(note, 600));
        delivered = *table == "comparison" ? deliver(toCsv(logChangeTable(**comparison, LogHeadings::csv)), {}, false)
                                           : printLogCsv(report.log, *table);
    } else {
        delivered = deliver(*format == "json" ? logJson(report, *comparison) : logText(report, *comparison).toUtf8(),
                            {}, false);
    }
    // These are the log's own words, so they stay out of the output, which may be saved and shared.
    for (const QString& error : quotedLogErrors(report.log))
        printNote(error);
    return delivered ? exitCode::done : refuse(delivered.error());
}

} // namespace

Command logsCommand()
{
    return {"logs", "Read speed, delivered throughput and trouble from a server's log.", declareLogs, runLogs,
            logsPaints};
}

} // namespace twinbench
