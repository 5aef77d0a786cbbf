#include "app/cli/servers_command.h"

#include "app/async/run_to_completion.h"
#include "app/process/programs.h"
#include "app/servers/discovery.h"
#include "app/storage/local_models.h"
#include "models/common/text.h"
#include "models/display/table_formats.h"
#include "models/plan/default_plan.h"

namespace twinbench {
namespace {

void declareServers(QCommandLineParser& parser)
{
    parser.addOptions(
        {{"ports", "The loopback ports to look at, in place of TWINBENCH_PORTS, the setting or the usual ones.",
          "LIST"},
         {"url", "Look at this server only.", "URL"},
         {"api-key-env", "The environment variable that holds its API key.", "NAME"},
         {"format", "text (the default) or csv.", "FORMAT"}});
}

Result<QList<FoundServer>> searchServers(const QCommandLineParser& parser)
{
    if (parser.isSet("url")) {
        const QString key = qEnvironmentVariable(parser.value("api-key-env").toLocal8Bit().constData());
        const auto server = runToCompletion<Result<FoundServer>>(
            [&](QObject* context, auto done) { describeServer(parser.value("url"), key, context, done); });
        if (!server)
            return server.error();
        return QList{*server};
    }
    const auto ports = parser.isSet("ports") ? parsePorts(parser.value("ports"), "--ports") : discoveryPorts();
    if (!ports)
        return ports.error();
    return runToCompletion<QList<FoundServer>>(
        [&](QObject* context, auto done) { findServers(*ports, context, done); });
}

QString modelsText(const QList<ModelInfo>& models)
{
    Table table{{}, {"", "model", "quant", "size", "window", "state", "id"}, {}, {"size"}};
    for (const ModelInfo& model : models) {
        table.rows.push_back({"", model.label.model, model.label.quant.isEmpty() ? Value() : model.label.quant,
                              sizeText(model.bytes), model.contextLimit, model.loaded == true ? "loaded" : "",
                              model.id});
    }
    return models.isEmpty() ? "  No models.\n" : toPlainText(table);
}

QString inventoryText(const QList<FoundServer>& servers, const QList<LocalModel>& onDisk)
{
    QString lines = servers.isEmpty() ? "No server answers. --ports and --url look elsewhere.\n\n" : "";
    for (const FoundServer& server : servers) {
        lines += oneLine(text("%1 %2 %3", server.url, server.dialect, server.version)) + '\n';
        lines += (server.problem.isEmpty() ? modelsText(server.models) : "  " + server.problem + '\n') + '\n';
    }
    for (const char* program : {llamaServerName, mlxServerName}) {
        QList<ModelInfo> models;
        for (const LocalModel& model : onDisk) {
            if (model.program == program)
                models << model.info;
        }
        if (models.isEmpty())
            continue;
        const auto path = findProgram(program);
        lines += text("On disk, for %1\n%2\n", path ? *path : path.error().message(), modelsText(models));
    }
    return lines.chopped(1);
}

Table inventoryTable(const QList<FoundServer>& servers, const QList<LocalModel>& onDisk)
{
    Table table{{}, {"url", "server", "server_version", "id", "model", "quant", "bytes", "window", "loaded"}};
    const auto add = [&](const FoundServer& server, const ModelInfo& model) {
        table.rows.push_back({server.url, server.dialect, server.version, model.id, model.label.model,
                              model.label.quant, model.bytes, model.contextLimit,
                              !model.loaded   ? Value()
                              : *model.loaded ? "true"
                                              : "false"});
    };
    for (const FoundServer& server : servers) {
        for (const ModelInfo& model : server.models.isEmpty() ? QList<ModelInfo>(1) : server.models)
            add(server, model);
    }
    for (const LocalModel& model : onDisk)
        add({.dialect = model.program}, model.info);
    return table;
}

int runServers(const QCommandLineParser& parser)
{
    const auto format = choiceOf(parser, "format", {"text", "csv"});
    if (!format)
        return refuse(format.error());
    const auto servers = searchServers(parser);
    if (!servers)
        return refuse(servers.error());
    const QList<LocalModel> onDisk = parser.isSet("url") ? QList<LocalModel>() : findLocalModels(modelFolders());
    printResult(*format == "csv" ? toCsv(inventoryTable(*servers, onDisk)) : inventoryText(*servers, onDisk).toUtf8());
    return exitCode::done;
}

} // namespace

Command serversCommand()
{
    return {"servers", "List the local servers and the models on them and on disk.", declareServers, runServers};
}

} // namespace twinbench
