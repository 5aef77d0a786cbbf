#include "app/cli/export_command.h"

#include "app/storage/session_file.h"
#include "models/common/text.h"
#include "models/formats/table_formats.h"
#include "models/tables/session_tables.h"

#include <QFileInfo>

namespace twinbench {
namespace {

void declareExport(QCommandLineParser& parser)
{
    parser.addPositionalArgument("SESSION...", "One or more session files.");
    parser.addOptions({{"table", "cells (the default), trials, cache-saving or cold-start-penalty.", "NAME"},
                       {{"o", "output"}, "The .csv file to write. Without it, standard output.", "FILE"},
                       {"force", "Replace the file if it exists."}});
}

Table tableNamed(const QString& name, const Session& session)
{
    if (const auto kind = fromName<ModeRatioKind>(name))
        return modeRatioTable(session, *kind);
    return name == "trials" ? trialsTable(session) : cellsTable(session);
}

int runExport(const QCommandLineParser& parser)
{
    const auto name = choiceOf(parser, "table", QStringList{"cells", "trials"} + namesOf<ModeRatioKind>());
    if (!name)
        return refuse(name.error());
    if (parser.positionalArguments().isEmpty())
        return refuse({"No session is named.", "Write “twinbench export SESSION”."});
    const QString output = parser.value("output");
    if (const QString suffix = QFileInfo(output).suffix().toLower(); !suffix.isEmpty() && suffix != "csv")
        return refuse({text("Cannot export as .%1.", oneLine(suffix, 20)), "Name a .csv file."});

    Table all;
    for (const QString& path : parser.positionalArguments()) {
        const auto loaded = loadSession(path);
        if (!loaded)
            return refuse(loaded.error());
        if (!loaded->damage.isEmpty())
            printNote(text("%1: %2", path, loaded->damage));
        const Table table = tableNamed(*name, loaded->session);
        all.columns = table.columns;
        all.rows.insert(all.rows.end(), table.rows.begin(), table.rows.end());
    }
    const auto delivered = deliver(toCsv(all), output, parser.isSet("force"));
    return delivered ? exitCode::done : refuse(delivered.error());
}

} // namespace

Command exportCommand()
{
    return {"export", "Write the cells or trials of sessions as CSV.", declareExport, runExport};
}

} // namespace twinbench
