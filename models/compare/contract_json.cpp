#include "models/compare/contract.h"

#include "models/common/decoding.h"
#include "models/common/json.h"
#include "models/common/text.h"
#include "models/plan/plan_check.h"
#include "models/plan/plan_json.h"

#include <QRegularExpression>

namespace twinbench {
namespace {

constexpr const char* warmUpPolicy = "ladder";
constexpr const char* syntheticPrompts = "synthetic";

/// The fields that a contract writes as a plan does.
constexpr std::array planTerms{"name",       "rows",     "contexts", "modes", "trials", "output_tokens", "concurrency",
                               "cooldown_s", "workload", "agents",   "turns", "think",  "reference",     "positions"};

QString restartPolicy(const Contract& contract)
{
    return anyStartsCold(contract.modes) ? "before-each-cold-start" : "never-within-a-row";
}

/// Reads the contract's terms as a plan with a placeholder server, so that the plan's checks apply to them.
Plan serverlessPlan(const Contract& contract)
{
    Plan plan{.name = contract.name,
              .contexts = contract.rows.value(0).contexts,
              .modes = contract.modes,
              .trials = contract.trials,
              .outputTokens = contract.outputTokens,
              .concurrency = contract.concurrency,
              .cooldownS = contract.cooldownS,
              .play = {contract.turns, contract.think},
              .quality = contract.quality};
    for (const ContractRow& row : contract.rows) {
        plan.rows << RowSpec{
            .model = row.label.model, .quant = row.label.quant, .setup = {.name = row.setup, .evict = row.evict}};
        if (row.contexts != plan.contexts)
            plan.rows.last().contexts = row.contexts;
    }
    return plan;
}

Result<> checkPolicy(const Json& json, const char* field, const QString& kept)
{
    const Json& stated = jsonAt(json, field);
    const QString words = stated.is_number()   ? QString::number(stated.get<double>())
                          : stated.is_string() ? textAt(stated, {}).trimmed()
                                               : QString::fromUtf8(dumpJson(stated));
    if (stated.is_null() || words.compare(kept, Qt::CaseInsensitive) == 0)
        return {};
    return Error{text("%1 is “%2”, and this version would keep “%3”.", field, oneLine(words, 40), kept),
                 "Update Twinbench, or ask for the contract as it was exported."};
}

Result<Plan> readPlanTerms(Json json)
{
    for (const char* own : {"format", "fingerprint", "definitions", "prompts", "warm_up", "restart"})
        json.erase(own);
    for (const char* foreign : {"servers", "prompt_file", "paths_on", "max_ttft_s", "finish_by", "repeat_until",
                                "contract", "launches", "order", "trace", "max_wait_s", "min_decode_tps"}) {
        if (json.contains(foreign))
            return Error{text("%1 belongs in a plan, not in a contract.", foreign), "Remove it."};
    }
    json["servers"]["any"] = "1";
    auto plan = planFromJson(json, PlanSource::Typed);
    if (!plan)
        return plan;
    for (const RowSpec& row : std::as_const(plan->rows)) {
        if (row.model.trimmed().isEmpty() && row.id.isEmpty())
            return Error{"A row names no model.", R"(Write it like {"model": "Qwen2.5 32B", "quant": "Q4_K_M"}.)"};
    }
    if (const auto checked = checkPlan(*plan); !checked)
        return checked.error();
    return plan;
}

} // namespace

QByteArray serializeContract(const Contract& contract)
{
    Json json{{"format", contractFormat},
              {"fingerprint", jsonText(contract.fingerprint())},
              {"definitions", contract.definitions}};
    const Json plan = planToJson(serverlessPlan(contract));
    for (const char* term : planTerms) {
        if (plan.contains(term))
            json[term] = plan[term];
    }
    json["prompts"] = jsonText(contract.promptHash.isEmpty() ? syntheticPrompts : "sha256:" + contract.promptHash);
    json["warm_up"] = warmUpPolicy;
    json["restart"] = jsonText(restartPolicy(contract));
    return dumpJson(json, 2) + '\n';
}

Result<Contract> parseContract(const QByteArray& bytes)
{
    static const QRegularExpression fileHash("^sha256:([0-9a-f]{64})$");
    const auto json = parseTypedJson(bytes);
    if (!json)
        return json.error();
    if (const QString format = textAt(*json, "format").trimmed(); format != contractFormat) {
        return Error{text("format is “%1”, and this version reads “%2”.", oneLine(format, 40), contractFormat),
                     format.startsWith("twinbench-contract/") ? "Update Twinbench."
                                                              : "Check that it is the right file."};
    }
    const auto plan = readPlanTerms(*json);
    if (!plan)
        return plan.error();
    const QString prompts = textAt(*json, "prompts").trimmed().toLower();
    const Contract contract = contractOf(*plan, fileHash.match(prompts).captured(1));
    if (!jsonAt(*json, "prompts").is_null() && contract.promptHash.isEmpty() && prompts != syntheticPrompts)
        return Error{text("prompts is “%1”.", oneLine(prompts, 40)),
                     "Write “synthetic”, or “sha256:” and the prompt file's hash."};
    for (const auto& checked :
         {checkPolicy(*json, "definitions", QString::number(definitionsVersion)),
          checkPolicy(*json, "warm_up", warmUpPolicy), checkPolicy(*json, "restart", restartPolicy(contract))}) {
        if (!checked)
            return checked.error();
    }
    if (!checkPolicy(*json, "fingerprint", contract.fingerprint())) {
        return Error{text("Its terms have the fingerprint %1, not the one that it states.", contract.fingerprint()),
                     "If they were changed on purpose, remove the fingerprint line and tell the other side."};
    }
    return contract;
}

bool looksLikeContract(const QByteArray& bytes)
{
    // A plan or session that was made from a contract names its own format too.
    const QString words = decodeText(bytes.left(1 << 20)).text;
    return words.contains("twinbench-contract/") && !words.contains("twinbench-plan/") &&
           !words.contains("\"contract\"");
}

} // namespace twinbench
