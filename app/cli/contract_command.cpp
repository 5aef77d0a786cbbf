#include "app/cli/contract_command.h"

#include "app/export/export_files.h"
#include "app/storage/files.h"
#include "models/common/text.h"
#include "models/plan/default_plan.h"
#include "models/plan/plan_json.h"

#include <QFileInfo>

namespace twinbench {
namespace {

void declareContract(QCommandLineParser& parser)
{
    parser.addPositionalArgument(
        "FILE", "A session or plan, to write its contract; or a contract, to make a plan that keeps it.");
    parser.addOptions(
        {{"model", "Your model for the contract's next row: a path, or an id on the server. - leaves the row out.",
          "ID"},
         {"url", "The running server of every row; or once for each row, with - to launch one.", "URL"},
         {"prompt-file", "Your copy of the contract's prompt file.", "FILE"},
         {"anonymize", "Leave the plan's name out of the contract, and any host or user names in its labels."},
         {{"o", "output"}, "The .json file to write. Without it, standard output.", "FILE"},
         {"force", "Replace the file if it exists."}});
}

Error unmappedRows(const Contract& contract)
{
    QStringList rows;
    for (const ContractRow& row : contract.rows)
        rows << text("\n  %1. %2", rows.size() + 1, row.title());
    return {text("Contract %1 has %2.", contract.fingerprint(), contract.summary()),
            "Give --model once for each row, in this order, and --url if a server of yours is running:" +
                rows.join(QString())};
}

RowMapping typedMapping(const QString& id, const QString& url)
{
    if (id == "-")
        return {};
    if (!url.isEmpty() && url != "-")
        return {"server", {.url = url}, id};
    const QFileInfo file(id);
    const QString path = file.exists() ? file.absoluteFilePath() : id;
    return file.isDir() ? RowMapping{mlxServerName, launchedMlxServer(), path}
                        : RowMapping{llamaServerName, launchedLlamaServer(), path};
}

Result<QByteArray> mappedPlan(const QCommandLineParser& parser, const Contract& contract)
{
    const QStringList ids = parser.values("model");
    const QStringList urls = parser.values("url");
    if ((!ids.isEmpty() && ids.size() != contract.rows.size()) || (urls.size() > 1 && urls.size() != ids.size()))
        return unmappedRows(contract);
    QList<RowMapping> mappings;
    for (const ContractRow& row : contract.rows) {
        const qsizetype index = mappings.size();
        const auto mapping = !ids.isEmpty()   ? typedMapping(ids[index], urls.value(urls.size() > 1 ? index : 0))
                             : urls.isEmpty() ? builtInMapping(row)
                                              : std::nullopt;
        if (!mapping)
            return unmappedRows(contract);
        mappings << *mapping;
    }
    const auto prompts = promptSourceAt(parser.value("prompt-file"));
    const auto plan = prompts ? planFromContract(contract, mappings, *prompts) : prompts.error();
    if (!plan)
        return plan.error();
    for (const QString& note : mappingNotes(contract, mappings))
        printNote(note);
    return serializePlan(*plan);
}

Result<Contract> contractOfFile(const QString& path, bool isSession, bool anonymized)
{
    if (!isSession) {
        const auto plan = loadPlan(path, printNote);
        return plan ? contractOfPlan(*plan, anonymized) : plan.error();
    }
    const auto source = loadExportSource({path}, {anonymized});
    if (!source)
        return source.error();
    return exportedContract(*source->sessions.front());
}

Result<QByteArray> contractOutput(const QCommandLineParser& parser, const QString& path)
{
    QFile file(path);
    if (const auto opened = openToRead(file); !opened)
        return opened.error();
    const QByteArray start = file.read(limits::maxPlanBytes);
    if (looksLikeContract(start)) {
        const auto contract = parseContract(start);
        if (contract)
            decodeAndWarn(start, path);
        return contract ? mappedPlan(parser, *contract) : aboutFile(path, contract.error());
    }
    if (parser.isSet("model") || parser.isSet("url") || parser.isSet("prompt-file"))
        return Error{text("%1 is no contract, so it has no rows to map.", path),
                     "Leave out --model, --url and --prompt-file to write its contract."};
    const auto contract =
        contractOfFile(path, start.left(100).contains("twinbench-session/"), parser.isSet("anonymize"));
    if (!contract)
        return contract.error();
    printNote(text("Contract %1: %2", contract->fingerprint(), contract->summary()));
    return serializeContract(*contract);
}

int runContract(const QCommandLineParser& parser)
{
    const QStringList paths = parser.positionalArguments();
    if (paths.size() != 1)
        return refuse({"It takes one file.", "Write “twinbench contract SESSION -o contract.json”."});
    if (const auto allowed = checkExportPath(parser.value("output"), paths); !allowed)
        return refuse(allowed.error());
    const auto bytes = contractOutput(parser, paths.first());
    const auto delivered = bytes ? deliver(*bytes, parser.value("output"), parser.isSet("force")) : bytes.error();
    return delivered ? exitCode::done : refuse(delivered.error());
}

} // namespace

Command contractCommand()
{
    return {"contract", "Write what a stranger needs to repeat a plan, or make a plan from theirs.", declareContract,
            runContract};
}

} // namespace twinbench
