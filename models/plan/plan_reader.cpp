#include "models/plan/plan_json.h"

#include "models/common/json.h"
#include "models/common/text.h"
#include "models/plan/default_plan.h"
#include "models/plan/plan_check.h"
#include "models/plan/plays.h"
#include "models/plan/spelling.h"
#include "models/plan/tuning_plan.h"
#include "models/plan/varied_rows.h"

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

/// One value of the plan, with the name by which an error calls it.
struct Field {
    const Json& json;
    QString name;

    Field operator[](const std::string& key) const
    {
        static const Json absent;
        const auto found = json.find(key);
        const QString own = oneLine(QString::fromStdString(key), 40);
        return {found == json.end() ? absent : *found, name.isEmpty() ? own : name + '.' + own};
    }
    explicit operator bool() const { return !json.is_null(); }
};

/// The plan's only server if the row names none, and the one whose name differs only in spaces, which nobody sees.
QString serverMeant(const Plan& plan, const QString& name)
{
    if (name.isEmpty() && plan.servers.size() == 1)
        return plan.servers.firstKey();
    if (plan.servers.contains(name))
        return name;
    const auto alike = std::find_if(plan.servers.keyBegin(), plan.servers.keyEnd(),
                                    [&](const QString& each) { return oneLine(each) == oneLine(name); });
    return alike == plan.servers.keyEnd() ? name : *alike;
}

/// Reads on after an error and keeps the first, so that the reading code stays a plain list of fields.
class PlanReader {
public:
    explicit PlanReader(PlanSource source) : m_source(source) {}

    Result<Plan> read(const Field& root);

private:
    void fail(const Field& field, const Error& error)
    {
        if (!m_error)
            m_error = Error{field.name + ": " + error.cause, error.remedy};
    }
    void wrongType(const Field& field, const QString& wanted)
    {
        const QString kind = field.json.is_array()    ? "a list"
                             : field.json.is_object() ? "an object"
                             : field.json.is_string() ? "text"
                                                      : QString::fromUtf8(dumpJson(field.json));
        fail(field, {text("%1 does not fit here.", kind), text("Write %1.", wanted)});
    }
    template <class T>
    T orFail(const Field& field, const Result<T>& result)
    {
        if (!result)
            fail(field, result.error());
        return result ? *result : T();
    }

    void expectObject(const Field& field, const QStringList& known);
    QString words(const Field& field);
    double number(const Field& field);
    int whole(const Field& field);
    std::vector<Field> items(const Field& field);
    template <class Read>
    auto uniqueItems(const Field& field, Read read);
    QStringList arguments(const Field& field);
    TextMap textMap(const Field& field);
    QList<int> tiers(const Field& field);
    QMap<int, int> countsByTier(const Field& field);
    ServerSpec server(const Field& field);
    Setup setup(const Field& field);
    RowSpec row(const Field& field);
    void readServers(const Field& field, Plan& plan);
    void readWorkload(const Field& root, Plan& plan);
    void readSearch(const Field& field, Plan& plan);
    void readOptions(const Field& root, Plan& plan);

    PlanSource m_source;
    std::optional<Error> m_error;
};

void PlanReader::expectObject(const Field& field, const QStringList& known)
{
    if (!field.json.is_object())
        return wrongType(field, text("an object with %1", known.join(", ")));
    for (const auto& entry : field.json.items()) {
        const QString key = QString::fromStdString(entry.key());
        if (m_source == PlanSource::Stored || known.contains(key) || key.startsWith('$') || key.startsWith('_'))
            continue;
        const auto meant = nearestWord(key, known);
        fail(field[entry.key()], {"there is no such field.", meant ? text("Did you mean “%1”?", *meant)
                                                                   : text("Choose from %1.", known.join(", "))});
    }
}

QString PlanReader::words(const Field& field)
{
    if (field.json.is_structured())
        wrongType(field, "text in quotes");
    return field.json.is_string() || !field ? textAt(field.json, {}) : QString::fromUtf8(dumpJson(field.json));
}

double PlanReader::number(const Field& field)
{
    bool readable = field.json.is_number();
    const double value = readable ? field.json.get<double>() : textAt(field.json, {}).toDouble(&readable);
    if (readable && std::isfinite(value))
        return value;
    wrongType(field, "a number");
    return 0;
}

int PlanReader::whole(const Field& field)
{
    const double value = number(field);
    if (value == std::floor(value) && std::abs(value) <= 1e9)
        return static_cast<int>(value);
    wrongType(field, "a whole number within the limits");
    return 0;
}

std::vector<Field> PlanReader::items(const Field& field)
{
    if (!field.json.is_array())
        return {field};
    std::vector<Field> fields;
    if (m_source == PlanSource::Typed && field.json.size() > limits::maxCells) {
        fail(field,
             {text("it has %1 entries; the limit is %2.", field.json.size(), limits::maxCells), "Split the plan."});
        return fields;
    }
    for (const Json& item : field.json)
        fields.push_back({item, field.name + '[' + QString::number(fields.size()) + ']'});
    return fields;
}

template <class Read>
auto PlanReader::uniqueItems(const Field& field, Read read)
{
    QList<decltype(read(field))> values;
    for (const Field& item : items(field)) {
        if (const auto value = read(item); !values.contains(value))
            values << value;
    }
    return values;
}

QStringList PlanReader::arguments(const Field& field)
{
    if (field && !field.json.is_array())
        wrongType(field, R"(a list with one argument in each entry, such as ["-fa", "on"]; no shell splits it)");
    QStringList list;
    for (const Field& item : field.json.is_array() ? items(field) : std::vector<Field>())
        list << words(item);
    return list;
}

TextMap PlanReader::textMap(const Field& field)
{
    TextMap map;
    if (field && !field.json.is_object()) {
        wrongType(field, R"(an object such as {"name": "value"})");
        return map;
    }
    for (const auto& entry : field.json.items())
        map[QString::fromStdString(entry.key())] = words(field[entry.key()]);
    return map;
}

QList<int> PlanReader::tiers(const Field& field)
{
    QList<int> list = uniqueItems(field, [&](const Field& item) { return orFail(item, parseTier(words(item))); });
    std::sort(list.begin(), list.end());
    return list;
}

QMap<int, int> PlanReader::countsByTier(const Field& field)
{
    QMap<int, int> counts;
    for (const QString& tier : textMap(field).keys())
        counts[orFail(field, parseTier(tier))] = whole(field[tier.toStdString()]);
    return counts;
}

ServerSpec PlanReader::server(const Field& field)
{
    if (field.json.is_string())
        return {.url = words(field)};
    if (field["api_key"])
        fail(field["api_key"], {"a plan cannot hold a key.", "Name an environment variable with api_key_env."});
    expectObject(field, {"url", "launch", "env", "dialect", "api_key_env", "log"});
    return {words(field["url"]),     arguments(field["launch"]),  textMap(field["env"]),
            words(field["dialect"]), words(field["api_key_env"]), words(field["log"])};
}

Setup PlanReader::setup(const Field& field)
{
    if (!field || field.json.is_string())
        return {.name = words(field)};
    expectObject(field, {"name", "args", "env", "request", "tags", "evict"});
    Setup result{words(field["name"]), arguments(field["args"]), textMap(field["env"]), {}, textMap(field["tags"])};
    if (const Field request = field["request"]; request.json.is_object())
        result.request = request.json.empty() ? QByteArray() : dumpJson(request.json);
    else if (request)
        wrongType(request, R"(an object such as {"top_k": 1})");
    if (const Field evict = field["evict"]; evict && !evict.json.is_boolean())
        wrongType(evict, "true or false");
    result.evict = flagAt(field.json, "evict").value_or(false);
    return result;
}

RowSpec PlanReader::row(const Field& field)
{
    if (field.json.is_string())
        return {.id = words(field).trimmed()};
    expectObject(field, {"server", "id", "model", "quant", "setup", "contexts", "more_trials", "run_anyway", "key",
                         "program", "more_launches"});
    RowSpec result{words(field["key"]),   words(field["server"]), words(field["id"]).trimmed(),
                   words(field["model"]), words(field["quant"]),  setup(field["setup"])};
    if (field["contexts"])
        result.contexts = tiers(field["contexts"]);
    if (field["run_anyway"])
        result.runAnyway = tiers(field["run_anyway"]);
    result.setup.program = words(field["program"]).trimmed();
    result.moreTrials = countsByTier(field["more_trials"]);
    result.moreLaunches = countsByTier(field["more_launches"]);
    return result;
}

void PlanReader::readServers(const Field& field, Plan& plan)
{
    if (field && !field.json.is_object())
        return wrongType(field, R"(an object such as {"local": {"url": "http://127.0.0.1:8080"}})");
    for (const auto& entry : field.json.items())
        plan.servers[QString::fromStdString(entry.key())] = server(field[entry.key()]);
    if (plan.servers.isEmpty())
        plan.servers[llamaServerName] = launchedLlamaServer();
}

void PlanReader::readWorkload(const Field& root, Plan& plan)
{
    const auto counts = [&](const Field& field) {
        return uniqueItems(field, [&](const Field& item) { return whole(item); });
    };
    if (const Field field = root["modes"])
        plan.modes = uniqueItems(field, [&](const Field& item) { return orFail(item, parseMode(words(item))); });
    if (const Field field = root["concurrency"])
        plan.concurrency = counts(field);
    plan.promptFile = words(root["prompt_file"]);
    const Field named = root["workload"];
    const WorkloadKind workload = named ? orFail(named, parseWorkload(words(named))) : plan.workload();
    if (workload == WorkloadKind::Quality && !plan.playsConversations()) {
        // The answer needs a speed to set quality against, and new prompts are enough for that.
        plan.modes = root["modes"] ? plan.modes : QList{baselineMode};
        plan = withWorkload(plan, workload);
    } else if (workload != plan.workload()) {
        // The values that a grid has anyway say nothing of what the analyst wanted.
        const auto isUsual = [](Mode mode) { return Plan().modes.contains(mode); };
        for (const auto& [field, isSet] : {std::pair("modes", !std::ranges::all_of(plan.modes, isUsual)),
                                           {"concurrency", plan.concurrency != QList{1}},
                                           {"prompt_file", !plan.promptFile.isEmpty()}}) {
            if (isSet) {
                fail(root[field], {text("it does not go with the workload %1.", nameOf(workload)),
                                   "Remove it. The agent workload takes agents and trace instead."});
            }
        }
        plan = withWorkload(plan, workload);
    }
    for (const char* field : {"agents", "trace"}) {
        if (root[field] && workload != WorkloadKind::Agent)
            fail(root[field], {"it is only for the agent workload.", R"(Add "workload": "agent", or remove it.)"});
    }
    if (const Field field = root["agents"])
        plan.concurrency = counts(field);
    if (const Field field = root["trace"])
        plan.promptFile = words(field);
    if (const Field field = root["turns"])
        plan.play.turns = whole(field);
    if (const Field field = root["think"])
        plan.play.think = number(field);
    if (const Field field = root["max_wait_s"])
        plan.play.limits.maxWaitS = number(field);
    if (const Field field = root["min_decode_tps"])
        plan.play.limits.minDecodeTps = number(field);
    plan.quality.reference = words(root["reference"]).trimmed();
    if (const Field field = root["positions"])
        plan.quality.positions = whole(field);
}

void PlanReader::readSearch(const Field& field, Plan& plan)
{
    expectObject(field, {"for", "budget_minutes"});
    const TuneGoal usual = plan.workload() == WorkloadKind::Agent ? TuneGoal::Turn : TuneGoal::Decode;
    plan = withTuneGoal(plan, field["for"] ? orFail(field["for"], parseTuneGoal(words(field["for"]))) : usual);
    if (const Field budget = field["budget_minutes"])
        plan.tune->budgetMinutes = number(budget);
}

void PlanReader::readOptions(const Field& root, Plan& plan)
{
    if (const Field field = root["trials"])
        plan.trials = whole(field);
    if (const Field field = root["launches"])
        plan.launches = whole(field);
    if (const Field field = root["order"])
        plan.order = orFail(field, parseRowOrder(words(field)));
    if (const Field field = root["output_tokens"])
        plan.outputTokens = whole(field);
    if (const Field field = root["max_ttft_s"])
        plan.maxTtftS = number(field);
    if (const Field field = root["cooldown_s"])
        plan.cooldownS = number(field);
    if (const Field field = root["finish_by"])
        plan.finishBy = orFail(field, parseTimeOfDay(words(field)));
    if (const Field field = root["repeat_until"]) {
        expectObject(field, {"within_percent", "max_trials"});
        plan.repeatUntil = {number(field["within_percent"]),
                            field["max_trials"] ? whole(field["max_trials"]) : std::max(10, plan.trials)};
    }
    if (const Field field = root["contract"]; field.json.is_object())
        plan.contract = dumpJson(field.json);
    else if (field)
        wrongType(field, "the object that “twinbench contract” wrote");
    const Field paths = root["paths_on"];
    if (paths && !paths.json.is_object())
        return wrongType(paths, R"(an object such as {"studio-b": {"~/models": "/Volumes/fast/models"}})");
    for (const auto& host : paths.json.items())
        plan.pathsOn[QString::fromStdString(host.key())] = textMap(paths[host.key()]);
}

Result<Plan> PlanReader::read(const Field& root)
{
    if (!root.json.is_object())
        return Error{"A plan is a JSON object.", R"(Start from {"rows": [{"id": "model.gguf"}], "contexts": ["1K"]}.)"};
    if (textAt(root.json, "format").startsWith("twinbench-contract/"))
        return Error{"It is a contract, which names no servers.",
                     "Map its rows to yours with “twinbench contract FILE”."};
    if (const QString format = words(root["format"]).trimmed(); !format.isEmpty() && format != planFormat) {
        return Error{text("format is “%1”, and this version reads “%2”.", oneLine(format, 40), planFormat),
                     format.startsWith("twinbench-plan/") ? "Update Twinbench." : "Check that it is the right file."};
    }
    expectObject(root, {"format",         "name",       "servers",   "rows",          "contexts",    "modes",
                        "trials",         "launches",   "order",     "output_tokens", "concurrency", "max_ttft_s",
                        "prompt_file",    "cooldown_s", "finish_by", "repeat_until",  "paths_on",    "contract",
                        "workload",       "trace",      "turns",     "agents",        "think",       "max_wait_s",
                        "min_decode_tps", "reference",  "positions", "vary",          "tune"});
    Plan plan;
    plan.name = words(root["name"]);
    readServers(root["servers"], plan);
    if (!root["rows"])
        fail(root["rows"], {"it is missing.", R"(List the models, such as [{"id": "model.gguf"}].)"});
    for (const Field& item : items(root["rows"])) {
        plan.rows << row(item);
        plan.rows.last().server = serverMeant(plan, plan.rows.last().server);
    }
    if (root["contexts"])
        plan.contexts = tiers(root["contexts"]);
    else if (root["trace"]) // A run replaces it with the trace's own length.
        plan.contexts = {limits::minTier};
    else if (std::any_of(plan.rows.begin(), plan.rows.end(), [](const RowSpec& row) { return !row.contexts; }))
        fail(root["contexts"], {"it is missing.", R"(List the prompt lengths, such as ["1K", "4K"].)"});
    readWorkload(root, plan);
    if (root["tune"])
        readSearch(root["tune"], plan);
    readOptions(root, plan);
    if (m_error)
        return *m_error;
    if (root["vary"])
        return withVaryExpanded(plan, root["vary"].json);
    plan.assignRowKeys();
    return plan;
}

} // namespace

Result<Plan> planFromJson(const Json& json, PlanSource source)
{
    return PlanReader(source).read({json, {}});
}

Result<Plan> parsePlan(const QByteArray& bytes, const QString& folder, const PlanDefaults& defaults)
{
    if (bytes.size() > limits::maxPlanBytes)
        return Error{text("It is larger than %1 MiB, the limit for a plan.", limits::maxPlanBytes >> 20),
                     "Check that it is the right file."};
    if (bytes.left(100).contains("twinbench-session/"))
        return Error{"It is a session, not a plan.", "Open it, or continue it with run --resume."};
    auto json = parseTypedJson(bytes);
    if (!json)
        return json.error();
    if (!defaults.contexts.isEmpty() && json->is_object() && jsonAt(*json, "contexts").empty())
        (*json)["contexts"] = std::vector(defaults.contexts.begin(), defaults.contexts.end());
    if (defaults.tunes && json->is_object() && jsonAt(*json, "tune").is_null())
        (*json)["tune"] = Json::object();
    if (defaults.goal && jsonAt(*json, "tune").is_object())
        (*json)["tune"]["for"] = jsonText(nameOf(*defaults.goal));
    auto plan = planFromJson(*json, PlanSource::Typed);
    if (!plan)
        return plan;
    plan->folder = folder;
    if (plan->tune)
        *plan = withOneCell(*plan);
    if (const auto checked = checkPlan(*plan); !checked)
        return checked.error();
    return plan;
}

} // namespace twinbench
