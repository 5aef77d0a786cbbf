#include "models/plan/plan_json.h"

#include "models/common/json.h"
#include "models/plan/plan_transfer.h"
#include "models/plan/secrets.h"
#include "models/plan/spelling.h"

namespace twinbench {
namespace {

void putIfSet(Json& object, const char* key, const QString& value)
{
    if (!value.isEmpty())
        object[key] = jsonText(value);
}

void putIfSet(Json& object, const char* key, const QStringList& values)
{
    for (const QString& value : values)
        object[key].push_back(jsonText(value));
}

void putIfSet(Json& object, const char* key, const TextMap& values)
{
    for (auto entry = values.begin(); entry != values.end(); ++entry)
        object[key][entry.key().toStdString()] = jsonText(*entry);
}

void putIfSet(Json& object, const char* key, const QMap<int, int>& countsByTier)
{
    for (auto entry = countsByTier.begin(); entry != countsByTier.end(); ++entry)
        object[key][std::to_string(entry.key())] = *entry;
}

template <class Number>
void putIfSet(Json& object, const char* key, const std::optional<Number>& number)
{
    if (number)
        object[key] = *number;
}

Json tiersJson(const QList<int>& tiers)
{
    Json list = Json::array();
    for (const int tier : tiers)
        list.push_back(tier % 1024 == 0 ? jsonText(tierText(tier)) : Json(tier));
    return list;
}

Json serverJson(const ServerSpec& server)
{
    Json json = Json::object();
    putIfSet(json, "url", server.url);
    putIfSet(json, "launch", server.launch);
    putIfSet(json, "env", server.env);
    putIfSet(json, "dialect", server.dialect);
    putIfSet(json, "api_key_env", server.apiKeyEnv);
    putIfSet(json, "log", server.log);
    return json;
}

Json setupJson(const Setup& setup)
{
    Json json = Json::object();
    putIfSet(json, "name", setup.name);
    putIfSet(json, "args", setup.args);
    putIfSet(json, "env", setup.env);
    if (!setup.request.isEmpty())
        json["request"] = parseJson(setup.request);
    putIfSet(json, "tags", setup.tags);
    if (setup.evict)
        json["evict"] = true;
    return json;
}

Json rowJson(const RowSpec& row)
{
    Json json = Json::object();
    json.get_ref<Json::object_t&>().reserve(8);
    putIfSet(json, "key", row.key);
    putIfSet(json, "server", row.server);
    putIfSet(json, "id", row.id);
    putIfSet(json, "model", row.model);
    putIfSet(json, "quant", row.quant);
    putIfSet(json, "program", row.setup.program);
    if (Json setup = setupJson(row.setup); !setup.empty())
        json["setup"] = std::move(setup);
    if (row.contexts)
        json["contexts"] = tiersJson(*row.contexts);
    if (!row.runAnyway.isEmpty())
        json["run_anyway"] = tiersJson(row.runAnyway);
    putIfSet(json, "more_trials", row.moreTrials);
    putIfSet(json, "more_launches", row.moreLaunches);
    return json;
}

} // namespace

Json planToJsonWithKeys(const Plan& plan)
{
    Json json{{"format", planFormat}};
    // An object that grows copies its members, and the rows can be many.
    json.get_ref<Json::object_t&>().reserve(32);
    putIfSet(json, "name", plan.name);
    for (auto server = plan.servers.begin(); server != plan.servers.end(); ++server)
        json["servers"][server.key().toStdString()] = serverJson(*server);
    json["rows"] = Json::array();
    for (const RowSpec& row : plan.rows)
        json["rows"].push_back(rowJson(row));
    json["contexts"] = tiersJson(plan.contexts);
    if (plan.playsConversations()) {
        json["workload"] = jsonText(nameOf(plan.workload()));
    } else {
        json["modes"] = Json::array();
        for (const Mode mode : plan.modes)
            json["modes"].push_back(jsonText(nameOf(mode)));
    }
    json["trials"] = plan.trials;
    if (plan.launches != 1)
        json["launches"] = plan.launches;
    if (plan.order)
        json["order"] = jsonText(nameOf(*plan.order));
    json["output_tokens"] = plan.outputTokens;
    const bool hasAgents = plan.workload() == WorkloadKind::Agent;
    if (plan.workload() != WorkloadKind::CacheAudit)
        json[hasAgents ? "agents" : "concurrency"] = std::vector<int>(plan.concurrency.begin(), plan.concurrency.end());
    putIfSet(json, "max_ttft_s", plan.maxTtftS);
    putIfSet(json, hasAgents ? "trace" : "prompt_file", plan.promptFile);
    putIfSet(json, "turns", plan.play.turns);
    putIfSet(json, "think", plan.play.think);
    putIfSet(json, "max_wait_s", plan.play.limits.maxWaitS);
    putIfSet(json, "min_decode_tps", plan.play.limits.minDecodeTps);
    putIfSet(json, "reference", plan.quality.reference);
    putIfSet(json, "positions", plan.quality.positions);
    if (plan.tune)
        json["tune"] = {{"for", jsonText(nameOf(plan.tune->goal))}, {"budget_minutes", plan.tune->budgetMinutes}};
    if (plan.cooldownS > 0)
        json["cooldown_s"] = plan.cooldownS;
    if (plan.finishBy)
        json["finish_by"] = jsonText(plan.finishBy->toString("HH:mm"));
    if (plan.repeatUntil)
        json["repeat_until"] = {{"within_percent", plan.repeatUntil->withinPercent},
                                {"max_trials", plan.repeatUntil->maxTrials}};
    for (auto host = plan.pathsOn.begin(); host != plan.pathsOn.end(); ++host) {
        if (!host->isEmpty())
            putIfSet(json["paths_on"], host.key().toUtf8().constData(), *host);
    }
    if (!plan.contract.isEmpty())
        json["contract"] = parseJson(plan.contract);
    return json;
}

Json planToJson(const Plan& plan)
{
    return planToJsonWithKeys(withoutSecrets(plan));
}

QByteArray serializePlan(const Plan& plan)
{
    return dumpJson(planToJson(plan), 2) + '\n';
}

} // namespace twinbench
