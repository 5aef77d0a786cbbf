#include "models/views/winner_command.h"

#include "models/common/json.h"
#include "models/plan/default_plan.h"
#include "models/plan/launch_command.h"
#include "models/plan/secrets.h"
#include "models/plan/spelling.h"
#include "models/plan/variations.h"

namespace twinbench {
namespace {

LaunchCommand requestCommand(const ServerSpec& server, const RowResult& row)
{
    const bool isOllama = row.visit->server.dialect == "ollama";
    Json body{{"prompt", "Hello"}};
    if (const QString model = row.spec.id.isEmpty() && isOllama ? row.label.model : row.spec.id; !model.isEmpty())
        body["model"] = jsonText(model);
    if (const QByteArray& fields = row.spec.setup.request; !fields.isEmpty())
        body.merge_patch(parseJson(isOllama ? withOllamaOptionsInPlace(fields) : fields));
    const auto endpoint = parseEndpoint(server.url);
    return {{"curl", (endpoint ? endpoint->url() : server.url) + (isOllama ? "/api/generate" : "/v1/completions"), "-H",
             "Content-Type: application/json", "-d", QString::fromUtf8(dumpJson(body))}};
}

/// Without what Twinbench adds only to measure, such as a cache that is turned off.
LaunchCommand serverCommand(const ServerSpec& server, const RowResult& row)
{
    const QStringList& launched = row.visit->server.arguments;
    QStringList arguments = launched.mid(0, server.launch.size() + row.spec.setup.args.size());
    if (const QString flag = "--quantized-kv-start"; launched.contains(flag) && !arguments.contains(flag))
        arguments << flag << flagValue(launched, {flag}).value_or("0");
    TextMap environment = server.env == launchedLlamaServer().env ? TextMap() : server.env;
    environment.insert(row.spec.setup.env);
    // Through env, a variable may be quoted like any other word.
    for (auto variable = environment.end(); variable != environment.begin();) {
        --variable;
        arguments.prepend(variable.key() + '=' + *variable);
    }
    if (!environment.isEmpty())
        arguments.prepend("env");
    constexpr int usualPort = 8080;
    constexpr int portOfOllama = 11434;
    return LaunchCommand{arguments}.onPort(row.visit->server.dialect == "ollama" ? portOfOllama : usualPort);
}

} // namespace

QString bestCommand(const Session& session, const TuningResult& result)
{
    const RowResult& row = *result.tuning.rows[result.bestRow()];
    const ServerSpec server = session.plan().serverOf(row.spec);
    return !row.visit ? QString() : (server.isLaunched() ? serverCommand : requestCommand)(server, row).shown();
}

} // namespace twinbench
