#include "app/cli/export_command.h"

#include "app/cli/export_options.h"
#include "app/export/export_files.h"
#include "models/common/text.h"
#include "models/views/warnings.h"
#include "ui/export/picture_files.h"

#include <QFileInfo>

namespace twinbench {
namespace {

bool exportPaints(const QCommandLineParser& parser)
{
    const auto target = exportTargetOf(parser);
    return target && (target->kind == ExportKind::Chart || target->kind == ExportKind::Report);
}

Result<QList<ExportFile>> exportedFiles(const ExportContent& content, const ExportRequest& request, const QString& name)
{
    if (const auto* report = std::get_if<Report>(&content))
        return drawnReportFiles(*report, request.format, request.style.dark, name);
    const auto bytes = contentBytes(content, request);
    if (!bytes)
        return bytes.error();
    return QList<ExportFile>{{name, *bytes}};
}

/// A grid of plain numbers has no room for marks, and must not pass for a clean one.
void noteWarningsOfPlainGrid(const ExportSource& source)
{
    for (const SharedSession& session : source.sessions) {
        for (const Warning& warning : warningsOf(*session))
            printNote(text("This grid shows no marks, but the session has a warning: %1. %2", warning.heading,
                           warning.extent));
    }
}

Result<> exportAsAsked(const QCommandLineParser& parser)
{
    const auto request = exportRequestOf(parser);
    if (!request)
        return request.error();
    const QStringList paths = parser.positionalArguments();
    if (paths.isEmpty())
        return Error{"No session is named.", "Write “twinbench export SESSION”."};
    const QString output = parser.value("output") == "-" ? QString() : parser.value("output");
    if (auto allowed = checkExportPath(output, paths); !allowed)
        return allowed;
    if (auto free = checkFree(output, parser.isSet("force")); !free)
        return free;
    const auto source = loadExportSource(
        paths, {.anonymize = parser.isSet("anonymize"), .keepSessionFile = request->kind == ExportKind::Session});
    if (!source)
        return source.error();
    for (qsizetype index = 0; index < paths.size(); ++index) {
        if (!source->damage[index].isEmpty())
            printNote(text("%1: %2", paths[index], source->damage[index]));
    }
    const auto content = exportContent(*source, *request);
    if (!content)
        return content.error();
    const auto files = exportedFiles(*content, *request, QFileInfo(output).fileName());
    if (!files)
        return files.error();
    auto written = output.isEmpty() ? deliver(files->last().bytes, {}, false) : writeExportFiles(output, *files, paths);
    if (written && request->kind == ExportKind::Table && request->table == TableKind::Grid &&
        request->format != FileFormat::Markdown)
        noteWarningsOfPlainGrid(*source);
    if (written && source->remains)
        printNote(remainsText(*source->remains));
    return written;
}

int runExport(const QCommandLineParser& parser)
{
    const auto exported = exportAsAsked(parser);
    return exported ? exitCode::done : refuse(exported.error());
}

} // namespace

Command exportCommand()
{
    return {"export", "Write a report, a chart, a table or an anonymized copy of sessions.", declareExportOptions,
            runExport, exportPaints};
}

} // namespace twinbench
