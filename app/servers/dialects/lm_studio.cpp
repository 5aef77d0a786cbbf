#include "app/servers/dialects/lm_studio.h"

#include "app/servers/dialect_list.h"
#include "models/common/json.h"
#include "models/common/text.h"

namespace twinbench {
namespace {

/// Those of an instance's settings that the load call takes.
constexpr std::array lmStudioLoadSettings{"context_length", "eval_batch_size", "flash_attention", "num_experts",
                                          "offload_kv_cache_to_gpu"};

} // namespace

LmStudio::LmStudio(HttpClient& client, const Greeting& greeting) : Dialect(client, greeting)
{
    traits.promptKinds = {PromptKind::Text, PromptKind::Chat};
    traits.ownFields.clear();
    traits.loadsByRequest = true;
    traits.stream.readMore = [](const Json& event, Usage& usage) {
        if (const auto drafted = countAt(event, "stats.total_draft_tokens_count")) {
            usage.draftTokens = drafted;
            usage.draftAccepted = countAt(event, "stats.accepted_draft_tokens_count");
        }
    };
}

bool LmStudio::recognises(const Greeting& greeting)
{
    return flagAt(parseJson(greeting.lmStudio.body), "lmstudio") == true;
}

Task<QList<ModelInfo>> LmStudio::models()
{
    const Json listing = co_await getJson("/api/v1/models");
    traits.canUnload = jsonAt(listing, "models").is_array();
    traits.loadsByRequest = !traits.canUnload;
    if (!traits.canUnload)
        co_return co_await olderModels();
    QList<ModelInfo> listed;
    for (const Json& item : listAt(listing, "models")) {
        const QString id = textAt(item, "key");
        for (const QString& variant : textsAt(item, "variants"))
            m_isSelected[variant.toLower()] = variant == textAt(item, "selected_variant");
        if (!textAt(item, "type").startsWith("embedding")) {
            listed << ModelInfo{id, bestLabel({{}, textAt(item, "quantization.name")}, id), sizeAt(item, "size_bytes"),
                                countAt(item, "max_context_length"), !listAt(item, "loaded_instances").empty()};
        }
    }
    co_return listed;
}

Task<QList<ModelInfo>> LmStudio::olderModels()
{
    const Json listing = co_await getJson("/api/v0/models");
    QList<ModelInfo> listed;
    for (const Json& item : listAt(listing, "data")) {
        const QString id = textAt(item, "id");
        const auto inForce = countAt(item, "loaded_context_length");
        if (!textAt(item, "type").startsWith("embedding")) {
            listed << ModelInfo{id, bestLabel({{}, textAt(item, "quantization")}, id), std::nullopt,
                                inForce ? inForce : countAt(item, "max_context_length"),
                                textAt(item, "state") == "loaded"};
        }
    }
    co_return listed;
}

Result<ModelInfo> LmStudio::pick(const QList<ModelInfo>& listed, const QString& id) const
{
    const Result<ModelInfo> picked = Dialect::pick(listed, id);
    if (picked || !m_isSelected.contains(id.toLower()))
        return picked;
    if (m_isSelected.value(id.toLower()))
        return Dialect::pick(listed, id.section('@', 0, -2));
    return Error{
        text("LM Studio has %1, but loads only the variant that is selected in its own window.", oneLine(id, 200)),
        "Select that variant in LM Studio, and start again."};
}

Task<> LmStudio::describe(ServerRecord& record, const StreamReport&)
{
    const Json entry = co_await chosenEntry();
    const Json& config = jsonAt(entry, "loaded_instances.0.config");
    if (const auto contextLimit = countAt(config, "context_length"))
        record.contextLimit = contextLimit;
    record.slotCount = countAt(config, "parallel");
    for (auto setting = config.begin(); config.is_object() && setting != config.end(); ++setting)
        record.settings[QString::fromStdString(setting.key())] = dumpJson(*setting).left(100);
    record.settings.insert(toldFacts(
        {{"format", textAt(entry, "format")}, {"variant", textAt(entry, "selected_variant").section('@', 1)}}));
    if (m_askedForContext && record.contextLimit && *record.contextLimit < model.wantedContextLimit) {
        notices << text(
            "LM Studio was asked for a context window of %1 tokens and loaded %2, so longer prompts are left out. "
            "Set the model's context length in LM Studio itself.",
            model.wantedContextLimit, *record.contextLimit);
    }
    // Only an unstreamed reply of its own API names the engine.
    const QString asked = model.requestName.isEmpty() ? model.info.id : model.requestName;
    const auto reply =
        co_await postJson("/api/v0/completions", "model", asked, R"({"prompt": "Hello", "max_tokens": 1})");
    if (reply)
        record.version = (textAt(*reply, "runtime.name") + ' ' + textAt(*reply, "runtime.version")).trimmed();
}

Task<ServerState> LmStudio::state()
{
    const Json entry = co_await chosenEntry();
    ServerState state;
    if (entry.is_object())
        state.loaded = !listAt(entry, "loaded_instances").empty();
    co_return state;
}

Task<TextMap> LmStudio::identity()
{
    Json entry = co_await chosenEntry();
    if (!traits.canUnload) {
        const Json older = co_await getJson("/api/v0/models");
        entry = itemWith(listAt(older, "data"), "id", model.info.id);
    }
    co_return toldFacts({{"variant", textAt(entry, "selected_variant")},
                         {"format", textAt(entry, "format") + textAt(entry, "compatibility_type")},
                         {"quant", textAt(entry, "quantization.name") + textAt(entry, "quantization")},
                         {"size in bytes", countFact(sizeAt(entry, "size_bytes"))}});
}

Task<QStringList> LmStudio::aliases()
{
    const Json entry = co_await chosenEntry();
    QStringList names{textAt(entry, "selected_variant")};
    for (const Json& instance : listAt(entry, "loaded_instances"))
        names << textAt(instance, "id");
    names.removeAll(QString());
    co_return names;
}

Task<Result<>> LmStudio::load()
{
    // A second load would make a second instance.
    const Json entry = co_await chosenEntry();
    if (entry.is_null() || !listAt(entry, "loaded_instances").empty())
        co_return Result<>();
    const Json before = parseJson(m_unloadedConfig);
    Json fields{{"context_length", model.wantedContextLimit}};
    for (const char* key : lmStudioLoadSettings) {
        if (before.contains(key))
            fields[key] = before[key];
    }
    m_askedForContext |= !before.contains("context_length");
    fields["echo_load_config"] = true;
    const auto reply =
        co_await postJson("/api/v1/models/load", "model", model.info.id, dumpJson(fields), loadTimeoutMs);
    if (!reply)
        co_return reply.error();
    model.requestName = textAt(*reply, "instance_id");
    co_return checkRestored(jsonAt(*reply, "load_config"));
}

Result<> LmStudio::checkRestored(const Json& config)
{
    const Json before = parseJson(m_unloadedConfig);
    for (const auto& setting : config.items()) {
        const std::string& key = setting.key();
        if (!before.contains(key) || before[key] == setting.value())
            continue;
        return Error{text("LM Studio loaded the model again with %1 at %2, where it had been %3.",
                          oneLine(QString::fromStdString(key), 40), oneLine(dumpJson(setting.value()), 40),
                          oneLine(dumpJson(before[key]), 40)),
                     "Save the settings that you want as the model's defaults in LM Studio."};
    }
    return {};
}

Task<Result<>> LmStudio::unload()
{
    const Json entry = co_await chosenEntry();
    if (const Json& config = jsonAt(entry, "loaded_instances.0.config"); config.is_object())
        m_unloadedConfig = dumpJson(config);
    for (const Json& instance : listAt(entry, "loaded_instances")) {
        const Result<> asked = co_await postAndWait("/api/v1/models/unload", "instance_id", textAt(instance, "id"));
        if (!asked)
            co_return asked;
    }
    co_return Result<>();
}

Task<Json> LmStudio::chosenEntry()
{
    Json listing;
    if (traits.canUnload)
        listing = co_await getJson("/api/v1/models");
    const Json& entry = itemWith(listAt(listing, "models"), "key", model.info.id);
    // Requests name the instance. Under the model's key, one that has a name of its own may be passed over.
    if (entry.is_object())
        model.requestName = textAt(entry, "loaded_instances.0.id");
    co_return entry;
}

DialectEntry lm_studio()
{
    return entryOf<LmStudio>("lm-studio");
}

} // namespace twinbench
