#include "app/servers/dialects/llama_server.h"

#include "app/servers/dialect_list.h"
#include "models/common/json.h"
#include "models/plan/variations.h"

#include <QFileInfo>
#include <QRegularExpression>

namespace twinbench {
namespace {

/// Only its own route, /completion, tells the ids of the tokens that it generates.
void reshapeNativeEvent(Json& event)
{
    const std::optional<bool> isLast = flagAt(event, "stop");
    if (!isLast || event.contains("choices"))
        return;
    Json choice{{"text", jsonAt(event, "content")}, {"token_ids", jsonAt(event, "tokens")}};
    if (*isLast) {
        choice["finish_reason"] = textAt(event, "stop_type") == "limit" ? "length" : "stop";
        const Json counts{{"prompt_tokens", jsonAt(event, "tokens_evaluated")},
                          {"completion_tokens", jsonAt(event, "tokens_predicted")}};
        event["usage"] = counts;
    }
    event["choices"] = Json::array({choice});
}

/// A slot lists the parameters of its last request. A field that is not among them was passed over, unless it is one of
/// the few that the server takes and does not list.
QStringList fieldsNotAmong(const Json& applied, const QByteArray& requestFields)
{
    static const QRegularExpression unlisted(
        "^(cache_prompt|n_cache_reuse|id_slot|stop|grammar.*|json_schema|response_format|logit_bias|lora|n_indent|"
        "t_max_predict_ms|return_.*|dry_sequence_breakers|chat_template_kwargs|reasoning_.*|thinking_.*|(top_)?"
        "logprobs|"
        "stream_options|model|n|max_.*tokens)($|\\.)");
    if (!applied.is_object())
        return {};
    QStringList fields = changedSettings({}, {.request = requestFields}).keys();
    fields.removeIf(
        [&](const QString& field) { return applied.contains(field.toStdString()) || field.contains(unlisted); });
    return fields;
}

} // namespace

LlamaServer::LlamaServer(HttpClient& client, const Greeting& greeting) : Dialect(client, greeting)
{
    traits.ownFields =
        R"({"ignore_eos": true, "cache_prompt": true, "return_progress": true, "timings_per_token": true})";
    traits.stream.countsAsItGoes = true;
    traits.stream.reshape = reshapeNativeEvent;
    traits.replyIdsPath = "/completion";
    traits.replyIdsField = "return_tokens";
    traits.tokenizeField = "content";
    traits.probabilities = ProbabilityApi::LlamaCpp;
}

bool LlamaServer::isRouter(const Greeting& greeting)
{
    return textAt(parseJson(greeting.props.body), "role") == "router" ||
           (greeting.owner == "llamacpp" && !textAt(parseJson(greeting.models.body), "data.0.status.value").isEmpty());
}

bool LlamaServer::recognises(const Greeting& greeting)
{
    const bool hasProps = jsonAt(parseJson(greeting.props.body), "default_generation_settings").is_object();
    return (greeting.owner == "llamacpp" || (hasProps && greeting.owner.isEmpty())) && !isRouter(greeting);
}

QString LlamaServer::quantOfFileType(const QString& type)
{
    const QString name = type.section(' ', type.startsWith("all ") ? 1 : 0).section(' ', 0, 0);
    const QString size = type.section(" - ", 1);
    if (type.contains("guessed") || type.startsWith("unknown"))
        return {};
    if (type.startsWith("IQ3_S mix"))
        return "IQ3_M";
    // The medium Q2_K has no letter.
    const bool hasLetter = size == "Small" || size == "Large" || (size == "Medium" && name != "Q2_K");
    return hasLetter ? name + '_' + size.front() : name;
}

Task<QString> LlamaServer::version()
{
    co_return textAt(parseJson(m_greeting.props.body), "build_info");
}

Task<QList<ModelInfo>> LlamaServer::models()
{
    QList<ModelInfo> listed = co_await Dialect::models();
    const Json props = parseJson(m_greeting.props.body);
    for (ModelInfo& info : listed) {
        // An alias may hide the quant that the file's name states, and a file may be misnamed.
        const QString path = textAt(props, "model_path");
        const QString quant = bestLabel({{}, quantOfFileType(textAt(props, "model_ftype"))}, path).quant;
        if (!quant.isEmpty())
            info.label.quant = bestLabel({{}, quant}, info.id).quant;
        if (const auto contextLimit = countAt(props, "default_generation_settings.n_ctx"); contextLimit > 0)
            info.contextLimit = contextLimit;
        info.loaded = flagAt(props, "is_sleeping") != true;
    }
    co_return listed;
}

Task<QString> LlamaServer::modelPath()
{
    co_return textAt(parseJson(m_greeting.props.body), "model_path");
}

Task<> LlamaServer::describe(ServerRecord& record, const StreamReport&)
{
    const Json props = co_await getJson(routeTo("/props"));
    const Json slotList = co_await getJson(routeTo("/slots"));
    for (const auto contextLimit :
         {countAt(props, "default_generation_settings.n_ctx"), countAt(slotList, "0.n_ctx")}) {
        if (contextLimit > 0)
            record.contextLimit = contextLimit;
    }
    record.slotCount = countAt(props, "total_slots");
    record.speculative |= flagAt(slotList, "0.speculative") == true;
    const Json& allSlots = listAt(slotList, {});
    const auto used =
        std::find_if(allSlots.begin(), allSlots.end(), [](const Json& slot) { return slot.contains("params"); });
    if (used != allSlots.end())
        record.ignoredFields = fieldsNotAmong(jsonAt(*used, "params"), model.requestFields);
    m_canSleep = flagAt(props, "is_sleeping").has_value();
    for (const char* key :
         {"ignore_eos", "temperature", "speculative.type", "speculative.types", "speculative.n_max"}) {
        const Json& applied = jsonAt(slotList, "0.params");
        if (applied.contains(key) && (record.speculative || !QByteArrayView(key).startsWith("speculative")))
            record.settings[key] =
                applied[key].is_string() ? textAt(applied[key], {}) : QString(dumpJson(applied[key]));
    }
}

Task<ServerState> LlamaServer::state()
{
    ServerState state;
    if (m_canSleep) {
        const Json props = co_await getJson(routeTo("/props"));
        if (const auto sleeping = flagAt(props, "is_sleeping"))
            state.loaded = !*sleeping;
    }
    if (m_hasMetrics) {
        const HttpReply metrics = co_await m_client.get(routeTo("/metrics"));
        m_hasMetrics = metrics.status != 501 && metrics.status != 404;
        state.promptTokens = metricIn(metrics.body, "llamacpp:prompt_tokens_total");
        state.outputTokens = metricIn(metrics.body, "llamacpp:tokens_predicted_total");
        if (const auto running = metricIn(metrics.body, "llamacpp:requests_processing"))
            state.busy = static_cast<int>(*running + metricIn(metrics.body, "llamacpp:requests_deferred").value_or(0));
    }
    if (m_hasSlots) {
        const HttpReply reply = co_await m_client.get(routeTo("/slots"));
        m_hasSlots = reply.status != 501 && reply.status != 404;
        const Json slotList = parseJson(reply.body);
        int processing = 0;
        for (const Json& slot : listAt(slotList, {})) {
            state.slotTasks << sizeAt(slot, "id_task").value_or(-1);
            processing += flagAt(slot, "is_processing") == true ? 1 : 0;
        }
        if (!state.slotTasks.isEmpty())
            state.busy = std::max(state.busy.value_or(0), processing);
    }
    co_return state;
}

TextMap LlamaServer::factsIn(const Json& props, const Json& item) const
{
    const QString path = textAt(props, "model_path");
    // A relative path cannot be held against an absolute one.
    const bool isAbsolute = path.startsWith('/');
    return toldFacts(
        {{isAbsolute ? "weights" : "weights file", isAbsolute ? steadyPath(path) : QFileInfo(path).fileName()},
         {"model", path.isEmpty() ? textAt(item, "id") : QString()},
         {"build", textAt(props, "build_info")},
         {"quant", quantOfFileType(textAt(props, "model_ftype"))},
         {"size in bytes", countFact(sizeAt(item, "meta.size"))},
         {"parameter count", countFact(sizeAt(item, "meta.n_params"))},
         {"engine", textAt(item, "owned_by")}});
}

Task<TextMap> LlamaServer::identity()
{
    const Json props = co_await getJson(routeTo("/props"));
    const Json listing = co_await getJson(routeTo("/v1/models"));
    co_return factsIn(props, jsonAt(listing, "data.0"));
}

Task<QStringList> LlamaServer::aliases()
{
    QStringList names = co_await Dialect::aliases();
    const Json props = co_await getJson("/props");
    const Json listing = co_await getJson("/v1/models");
    const QString chosenPath = co_await modelPath();
    // The same file may have been started again under another name.
    if (const QString path = textAt(props, "model_path"); !path.isEmpty() && steadyPath(path) == steadyPath(chosenPath))
        names << path << textAt(listing, "data.0.id") << textsAt(listing, "data.0.aliases");
    co_return names;
}

DialectEntry llama_server()
{
    return entryOf<LlamaServer>("llama-server");
}

} // namespace twinbench
