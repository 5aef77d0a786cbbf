#include "app/servers/dialect_list.h"
#include "models/common/json.h"

namespace twinbench {
namespace {

/// LM Studio has no cache counter, and answers 200 to every path. Loading and unloading came with its 0.4 API.
class LmStudio : public Dialect {
public:
    LmStudio(HttpClient& client, const Greeting& greeting) : Dialect(client, greeting)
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

    static bool recognises(const Greeting& greeting)
    {
        return flagAt(parseJson(greeting.lmStudio.body), "lmstudio") == true;
    }

    Task<QList<ModelInfo>> models() override
    {
        const Json listing = co_await getJson("/api/v1/models");
        traits.canUnload = jsonAt(listing, "models").is_array();
        traits.loadsByRequest = !traits.canUnload;
        QList<ModelInfo> listed;
        for (const Json& item : listAt(listing, "models")) {
            const QString id = textAt(item, "key");
            if (!textAt(item, "type").startsWith("embedding")) {
                listed << ModelInfo{id, bestLabel({{}, textAt(item, "quantization.name")}, id),
                                    sizeAt(item, "size_bytes"), countAt(item, "max_context_length"),
                                    !listAt(item, "loaded_instances").empty()};
            }
        }
        if (traits.canUnload)
            co_return listed;
        const Json older = co_await getJson("/api/v0/models");
        for (const Json& item : listAt(older, "data")) {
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

    Task<> describe(ServerRecord& record, const StreamReport&) override
    {
        const Json instances = co_await loadedInstances();
        const Json& config = jsonAt(instances, "0.config");
        if (const auto contextLimit = countAt(config, "context_length"))
            record.contextLimit = contextLimit;
        record.slotCount = countAt(config, "parallel");
        for (auto setting = config.begin(); config.is_object() && setting != config.end(); ++setting)
            record.settings[QString::fromStdString(setting.key())] = dumpJson(*setting).left(100);
    }

    Task<ServerState> state() override
    {
        ServerState state;
        const Json instances = co_await loadedInstances();
        if (instances.is_array())
            state.loaded = !instances.empty();
        co_return state;
    }

    Task<Result<>> load() override
    {
        // A second load would make a second instance.
        const Json instances = co_await loadedInstances();
        if (!instances.is_array() || !instances.empty())
            co_return Result<>();
        const Json fields{{"context_length", m_unloadedContextLimit.value_or(model.wantedContextLimit)}};
        co_return co_await postAndWait("/api/v1/models/load", "model", model.info.id, dumpJson(fields));
    }

    Task<Result<>> unload() override
    {
        const Json instances = co_await loadedInstances();
        m_unloadedContextLimit = countAt(instances, "0.config.context_length");
        for (const Json& instance : instances) {
            const Result<> asked = co_await postAndWait("/api/v1/models/unload", "instance_id", textAt(instance, "id"));
            if (!asked)
                co_return asked;
        }
        co_return Result<>();
    }

private:
    Task<Json> loadedInstances()
    {
        Json listing;
        if (traits.canUnload)
            listing = co_await getJson("/api/v1/models");
        for (const Json& item : listAt(listing, "models")) {
            if (textAt(item, "key") == model.info.id)
                co_return listAt(item, "loaded_instances");
        }
        co_return Json();
    }

    /// So that each cold start of a row has the context limit that the row began with.
    std::optional<int> m_unloadedContextLimit;
};

} // namespace

DialectEntry lm_studio()
{
    return entryOf<LmStudio>("lm-studio");
}

} // namespace twinbench
