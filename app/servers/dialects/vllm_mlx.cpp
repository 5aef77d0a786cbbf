#include "app/servers/dialects/vllm_mlx.h"

#include "app/servers/dialect_list.h"
#include "models/common/json.h"

namespace twinbench {
namespace {

/// /v1/status tells of the one model, or has a list if the server was given several.
std::optional<bool> loadedByStatus(const Json& status, const QString& id)
{
    if (status.contains("model_manager"))
        return flagAt(itemWith(listAt(status, "model_manager.models"), "id", id), "loaded");
    if (textAt(status, "status") == "not_loaded")
        return false;
    return textAt(status, "model") == id ? std::optional(true) : std::nullopt;
}

} // namespace

VllmMlx::VllmMlx(HttpClient& client, const Greeting& greeting) : Dialect(client, greeting)
{
    traits.promptKinds = {PromptKind::Text, PromptKind::Chat};
    // By default it ends a stream after five minutes without a token, and may be set up to skip most of a long prompt.
    traits.ownFields = R"({"timeout": 86400, "specprefill": false})";
    traits.cacheOutlivesLoad = true;
}

bool VllmMlx::recognises(const Greeting& greeting)
{
    return greeting.owner == "vllm-mlx";
}

Task<QList<ModelInfo>> VllmMlx::models()
{
    QList<ModelInfo> listed = co_await Dialect::models();
    const Json status = co_await getJson("/v1/status");
    const Json listing = parseJson(m_greeting.models.body);
    // Embedding and reranking models have an owner of their own.
    listed.removeIf([&](const ModelInfo& info) {
        return textAt(itemWith(listAt(listing, "data"), "id", info.id), "owned_by").startsWith("vllm-mlx-");
    });
    for (ModelInfo& info : listed) {
        info.loaded = loadedByStatus(status, info.id);
        traits.loadsByRequest |= info.loaded == false;
        if (!info.contextLimit)
            info.contextLimit = countAt(itemWith(listAt(listing, "data"), "id", info.id), "context_window");
    }
    co_return listed;
}

Task<QString> VllmMlx::source()
{
    const Json status = co_await getJson("/v1/status");
    const Json& entry = itemWith(listAt(status, "model_manager.models"), "id", model.info.id);
    co_return entry.is_null() ? textAt(status, "model") : textAt(entry, "source");
}

Task<QString> VllmMlx::modelPath()
{
    const QString id = co_await source();
    co_return localFolder(id);
}

Task<> VllmMlx::describe(ServerRecord& record, const StreamReport&)
{
    const Json health = co_await getJson("/health");
    const Json status = co_await getJson("/v1/status");
    record.settings.insert(toldFacts({{"engine", textAt(health, "engine_type")}}));
    record.speculative |= flagAt(status, "mtp.enabled") == true;
}

Task<ServerState> VllmMlx::state()
{
    const Json status = co_await getJson("/v1/status");
    ServerState state{.outputTokens = sizeAt(status, "total_completion_tokens"),
                      .requests = sizeAt(status, "total_requests_processed"),
                      .loaded = loadedByStatus(status, model.info.id)};
    if (const auto running = countAt(status, "num_running"))
        state.busy = *running + countAt(status, "num_waiting").value_or(0);
    co_return state;
}

Task<TextMap> VllmMlx::identity()
{
    const QString id = co_await source();
    const Json listing = co_await getJson("/v1/models");
    const QString release = co_await version();
    co_return toldFacts(
        {{"weights", steadyPath(id)}, {"engine", textAt(listing, "data.0.owned_by")}, {"version", release}});
}

DialectEntry vllm_mlx()
{
    return entryOf<VllmMlx>("vllm-mlx");
}

} // namespace twinbench
