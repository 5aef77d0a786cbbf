#include "app/cli/import_command.h"

#include "app/platform/paths.h"
#include "app/storage/files.h"
#include "app/storage/import_file.h"
#include "app/storage/model_files.h"
#include "app/storage/session_file.h"
#include "models/common/text.h"
#include "models/compare/compare_side.h"
#include "models/compare/quality_join.h"
#include "models/input/raw_table.h"

#include <QFileInfo>

namespace twinbench {
namespace {

void declareImport(QCommandLineParser& parser)
{
    parser.addPositionalArgument("FILE", "Another tool's results, or a table. “-” is standard input.");
    parser.addOptions({{"machine", "The machine that they were measured on.", "NAME"},
                       {"model", "The model, where the file names none or only one.", "NAME"},
                       {"server", "The server or engine, where the file names none or only one.", "NAME"},
                       {"title", "The session's name. Without it, the file's.", "TEXT"},
                       {"credit", "Whose figures they are, for charts and reports to say.", "TEXT"},
                       {"context", "The prompt's length, such as 4K, for results that do not give it.", "TIER"},
                       {"column", text("What a table's column holds: %1.", columnRoleNames().join(", ")), "NAME=ROLE"},
                       {"architecture", "The model's config.json or GGUF file, to explain its speeds.", "FILE"},
                       {"decimal", "point or comma, where the figures do not tell.", "MARK"},
                       {"into", "Join its KL divergence and perplexity to the rows of this session.", "SESSION"},
                       {"row", "With --into: the row that a single result belongs to.", "ROW"},
                       {{"o", "output"}, "The session to write. Without it, one in the library.", "SESSION"},
                       {"force", "Replace the session if it exists."}});
}

Result<ImportOptions> importOptionsOf(const QCommandLineParser& parser)
{
    ImportOptions options{.now = QDateTime::currentDateTimeUtc(),
                          .machine = parser.value("machine"),
                          .model = parser.value("model"),
                          .server = parser.value("server"),
                          .title = parser.value("title"),
                          .credit = parser.value("credit")};
    if (parser.isSet("context")) {
        const auto context = parseImportContext(parser.value("context"));
        if (!context)
            return Error{"--context: " + context.error().cause, context.error().remedy};
        options.context = *context;
    }
    for (const QString& pair : parser.values("column")) {
        const qsizetype role = columnRoleNames().indexOf(pair.section('=', -1).trimmed().toLower());
        if (role < 0 || !pair.contains('='))
            return Error{text("--column cannot be “%1”.", oneLine(pair, 60)),
                         text("Write NAME=ROLE, with one of %1.", columnRoleNames().join(", "))};
        options.roles[columnKey(pair.section('=', 0, -2))] = allColumnRoles()[role];
    }
    if (parser.isSet("architecture")) {
        const auto shape = readModelShape(parser.value("architecture"));
        if (!shape)
            return shape.error();
        options.shape = *shape;
    }
    const auto mark = choiceOf(parser, "decimal", {"point", "comma"});
    if (!mark)
        return mark.error();
    if (parser.isSet("decimal"))
        options.decimalMark = *mark == "point" ? '.' : ',';
    return options;
}

Result<QByteArray> readImportInput(const QString& path)
{
    if (path != "-")
        return readFile(path, limits::maxImportBytes);
    QFile input;
    if (!input.open(stdin, QIODevice::ReadOnly))
        return Error{"Cannot read standard input.", "Name a file."};
    return input.read(limits::maxImportBytes + 1);
}

int joinToSession(const QCommandLineParser& parser, const Import& imported)
{
    const auto file = SessionFile::open(parser.value("into"));
    if (!file)
        return refuse(file.error());
    const Session& session = (*file)->session();
    const Result<QString> row = parser.isSet("row") ? findRow(session, parser.value("row")) : QString();
    auto join = row ? joinQuality(session, imported.records, *row) : row.error();
    if (!join)
        return refuse(join.error());
    if (const auto appended = (*file)->append(std::move(join->records)); !appended)
        return refuse(appended.error());
    for (const QString& line : imported.report().mid(1) + join->report)
        printNote(line);
    printResult(parser.value("into").toUtf8() + '\n');
    return exitCode::done;
}

int runImport(const QCommandLineParser& parser)
{
    auto options = importOptionsOf(parser);
    if (!options)
        return refuse(options.error());
    if (parser.positionalArguments().size() != 1)
        return refuse({"Import takes one file.",
                       "Write “twinbench import FILE -o SESSION”, or join files with cat and name “-”."});
    if (parser.isSet("into") && parser.isSet("output"))
        return refuse({"--into adds to that session, so it takes no -o.",
                       "Copy the session first if you want to keep it as it is."});
    if (parser.isSet("row") && !parser.isSet("into"))
        return refuse({"--row names a row of the session to join.", "Add --into SESSION."});
    const QString path = parser.positionalArguments().first();
    const auto bytes = readImportInput(path);
    if (!bytes)
        return refuse(bytes.error());
    options->source = path == "-" ? "standard input" : QFileInfo(path).fileName();
    const QString output = parser.isSet("output") ? parser.value("output") : newSessionPath(options->name());
    if (QFileInfo::exists(output) && (!parser.isSet("force") || QFileInfo(output) == QFileInfo(path)))
        return refuse({text("%1 already exists.", output), parser.isSet("force")
                                                               ? "It is the file to import: choose another name."
                                                               : "Choose another name, or replace it with --force."});

    Import imported = importResults(*bytes, *options);
    if (imported.problem)
        return refuse(aboutFile(path == "-" ? "Standard input" : path, *imported.problem));
    if (parser.isSet("into"))
        return joinToSession(parser, imported);
    if (const auto saved = saveImport(std::move(imported.records), output); !saved)
        return refuse(saved.error());
    for (const QString& line : imported.report())
        printNote(line);
    if (imported.lacksModel)
        printNote("It lacks the model's name; give one with --model.");
    if (imported.machine.isEmpty() && options->machine.isEmpty())
        printNote("It lacks the machine's name; give one with --machine.");
    printResult(output.toUtf8() + '\n');
    return exitCode::done;
}

} // namespace

Command importCommand()
{
    return {"import", "Make a session of another tool's results, or of a table.", declareImport, runImport};
}

} // namespace twinbench
