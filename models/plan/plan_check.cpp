#include "models/plan/plan_check.h"

#include "models/common/json.h"
#include "models/common/text.h"
#include "models/plan/plays.h"
#include "models/plan/reference_model.h"
#include "models/plan/spelling.h"
#include "models/plan/tuning_plan.h"

#include <QRegularExpression>
#include <QSet>

#include <algorithm>

namespace twinbench {
namespace {

Result<> checkRange(const QString& field, double value, int low, int high)
{
    if (value >= low && value <= high)
        return {};
    return Error{text("%1 is %2.", field, QString::number(value)), text("Choose from %1 to %2.", low, high)};
}

Result<> checkServer(const QString& name, const ServerSpec& server)
{
    static const QRegularExpression variableName("^[A-Za-z_][A-Za-z0-9_]*$");
    const QString field = "servers." + oneLine(name, 40);
    if (server.url.isEmpty() != server.isLaunched()) {
        return Error{text("%1 needs exactly one of url and launch.", field),
                     "Give url for a running server, or launch for one that Twinbench starts."};
    }
    if (!server.apiKeyEnv.isEmpty() && !variableName.match(server.apiKeyEnv).hasMatch()) {
        return Error{text("%1.api_key_env is not the name of an environment variable.", field),
                     "Give the variable's name, such as LLAMA_API_KEY, not the key itself."};
    }
    if (!server.isLaunched()) {
        if (const auto endpoint = parseEndpoint(server.url); !endpoint)
            return Error{text("%1.url: %2", field, endpoint.error().cause), endpoint.error().remedy};
        if (!server.env.isEmpty())
            return Error{text("%1.env has no effect on a server that is already running.", field), "Use launch."};
    } else if (!(server.launch + server.env.values()).join(' ').contains("{port}")) {
        return Error{text("%1.launch does not say where the port goes.", field),
                     R"(Write it as a list, such as ["llama-server", "-m", "{model}", "--port", "{port}"].)"};
    }
    return {};
}

/// Request fields replace Twinbench's own, and every figure assumes the plan's output length.
Result<> checkOutputLength(const Plan& plan, const RowSpec& row, const QString& field)
{
    const Json request = parseJson(row.setup.request);
    QString other;
    // A null removes a field, which is harmless where another gives the plan's length.
    QString removed;
    bool givesPlansLength = false;
    for (const char* path : {"/max_tokens", "/max_completion_tokens", "/max_output_tokens", "/max_new_tokens",
                             "/n_predict", "/options/num_predict"}) {
        const Json::json_pointer pointer(path);
        if (!request.contains(pointer))
            continue;
        if (request[pointer] == plan.outputTokens && !plan.playsConversations())
            givesPlansLength = true;
        else
            (request[pointer].is_null() ? removed : other) = QString(path).replace('/', '.');
    }
    const QString culprit = !other.isEmpty() || givesPlansLength ? other : removed;
    if (culprit.isEmpty())
        return {};
    return Error{text("%1.setup.request%2 would replace the plan's output length of %3 tokens.", field, culprit,
                      plan.outputTokens),
                 "Remove it, and set output_tokens instead."};
}

Result<> checkRow(const Plan& plan, const RowSpec& row, const QString& field)
{
    if (!plan.servers.contains(row.server)) {
        return Error{row.server.isEmpty()
                         ? text("%1.server is missing.", field)
                         : text("%1.server is “%2”, which is not in servers.", field, oneLine(row.server)),
                     text("Choose from %1.", oneLine(plan.servers.keys().join(", ")))};
    }
    const ServerSpec server = plan.servers[row.server];
    if (row.id.isEmpty() && server.launch.join(' ').contains("{model}"))
        return Error{text("%1.id is missing.", field), "Name the model that {model} stands for."};
    if (row.id.startsWith(referencePrefix) && !ReferenceModel::fromId(row.id)) {
        return Error{text("%1.id is “%2”, which is no reference model.", field, oneLine(row.id)),
                     "Write it like reference:small:Q4_0, with small or 1b, and F16, Q8_0 or Q4_0."};
    }
    if (!server.isLaunched() && (!row.setup.args.isEmpty() || !row.setup.env.isEmpty())) {
        return Error{text("%1.setup has args or env, which cannot reach a server that is already running.", field),
                     "Give the row a server with launch, or describe the difference with tags."};
    }
    if (!server.isLaunched() && !row.setup.program.isEmpty()) {
        return Error{text("%1.program cannot replace a server that is already running.", field),
                     "Give the row a server with launch, or start the other build on a port of its own."};
    }
    if (row.setup.evict && !anyStartsCold(plan.modes))
        return Error{text("%1.setup.evict only acts on cold starts.", field), "Add cold-start to modes, or remove it."};
    for (const int more : row.moreTrials) {
        if (auto checked = checkRange(field + ".more_trials", more, 0, limits::maxTrials); !checked)
            return checked;
    }
    for (const int more : row.moreLaunches) {
        if (auto checked = checkRange(field + ".more_launches", more, 0, limits::maxLaunches); !checked)
            return checked;
    }
    return row.setup.request.isEmpty() ? Result<>() : checkOutputLength(plan, row, field);
}

Result<> checkNumbers(const Plan& plan)
{
    std::vector<Result<>> checks{checkRange("trials", plan.trials, 1, limits::maxTrials),
                                 checkRange("launches", plan.launches, 1, limits::maxLaunches),
                                 checkRange("output_tokens", plan.outputTokens, 1, limits::maxOutputTokens),
                                 checkRange("cooldown_s", plan.cooldownS, 0, 3600)};
    for (const int streams : plan.concurrency)
        checks.push_back(
            checkRange(plan.playsConversations() ? "agents" : "concurrency", streams, 1, limits::maxConcurrency));
    if (plan.maxTtftS && !(*plan.maxTtftS > 0))
        checks.emplace_back(Error{"max_ttft_s must be above 0.", "Give seconds, such as 600, or leave it out."});
    if (plan.repeatUntil) {
        checks.push_back(
            checkRange("repeat_until.max_trials", plan.repeatUntil->maxTrials, plan.trials, limits::maxTrials));
        if (!(plan.repeatUntil->withinPercent > 0))
            checks.emplace_back(Error{"repeat_until.within_percent must be above 0.", "Write 2 for ±2%."});
    }
    const auto failed = std::find_if(checks.begin(), checks.end(), [](const Result<>& check) { return !check; });
    return failed == checks.end() ? Result<>() : *failed;
}

} // namespace

Result<> checkPlan(const Plan& plan)
{
    if (plan.rows.isEmpty())
        return Error{"rows is empty.", "Add at least one model."};
    if (plan.modes.isEmpty())
        return Error{"modes is empty.", text("Choose from %1.", gridModeNames().join(", "))};
    if (plan.concurrency.isEmpty())
        return Error{plan.playsConversations() ? "agents is empty." : "concurrency is empty.",
                     text("Write [1] for one %1 at a time.", streamNoun(plan.modes.first()))};
    if (plan.modes.contains(Mode::OnePass) && plan.concurrency != QList{1})
        return Error{"one-pass measures one stream at a time.", "Set concurrency to 1, or choose uncached instead."};
    if (auto checked = checkWorkload(plan); !checked)
        return checked;
    if (auto checked = checkNumbers(plan); !checked)
        return checked;
    if (auto checked = checkTuning(plan); !checked)
        return checked;
    for (auto server = plan.servers.begin(); server != plan.servers.end(); ++server) {
        if (auto checked = checkServer(server.key(), *server); !checked)
            return checked;
    }
    qint64 cells = 0;
    QSet<QString> keys;
    QSet<QStringList> identities;
    for (int index = 0; index < plan.rows.size(); ++index) {
        const RowSpec& row = plan.rows[index];
        const QString field = text("rows[%1]", QString::number(index));
        if (auto checked = checkRow(plan, row, field); !checked)
            return checked;
        if (row.key.isEmpty() || keys.contains(row.key))
            return Error{text("%1.key is missing or used twice.", field), "Give each row its own key, or none."};
        const QStringList identity{row.server, row.id, row.model, row.quant, row.setup.label()};
        if (identities.contains(identity))
            return Error{text("%1 repeats an earlier row.", field), "Remove it, or give its setup a name of its own."};
        keys << row.key;
        identities << identity;
        cells += row.contexts.value_or(plan.contexts).size() * plan.modes.size() * plan.concurrency.size();
    }
    if (cells == 0)
        return Error{"contexts is empty.", R"(Add at least one prompt length, such as ["1K", "4K"].)"};
    if (cells > limits::maxCells)
        return Error{text("The plan has %1 cells; the limit is %2.", cells, limits::maxCells), "Split it in parts."};
    return {};
}

} // namespace twinbench
