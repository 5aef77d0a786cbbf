#include "app/servers/dialect_list.h"
#include "models/common/json.h"

namespace twinbench {
namespace {

/// oMLX keeps its cache on disk, so not even a fresh load proves that a prompt was new.
class Omlx : public Dialect {
public:
    Omlx(HttpClient& client, const Greeting& greeting) : Dialect(client, greeting)
    {
        traits.promptKinds = {PromptKind::Text, PromptKind::Chat};
        traits.ownFields.clear();
        traits.cacheOutlivesLoad = true;
        traits.canUnload = true;
        // Its other timers are rounded to 10 ms, too coarse to stand beside ours.
        traits.stream.readMore = [](const Json& event, Usage& usage) {
            if (const auto seconds = numberAt(event, "usage.model_load_duration"))
                usage.loadMs = *seconds * 1000;
        };
    }

    static bool recognises(const Greeting& greeting) { return greeting.owner == "omlx"; }

    Task<QString> version() override
    {
        const Json status = co_await getJson("/api/status");
        co_return textAt(status, "version");
    }

    Task<QList<ModelInfo>> models() override
    {
        QList<ModelInfo> listed = co_await Dialect::models();
        const Json status = co_await getJson("/api/status");
        for (ModelInfo& info : listed)
            info.loaded = holds(status, info.id);
        co_return listed;
    }

    Task<ServerState> state() override
    {
        const Json status = co_await getJson("/api/status");
        ServerState state{.requests = sizeAt(status, "total_requests"), .loaded = holds(status, model.info.id)};
        if (const auto active = countAt(status, "active_requests"))
            state.busy = *active + countAt(status, "waiting_requests").value_or(0);
        co_return state;
    }

    Task<Result<>> load() override
    {
        return postAndWait("/v1/models/" + escapedId() + "/load", "model", model.info.id);
    }
    Task<Result<>> unload() override
    {
        return postAndWait("/v1/models/" + escapedId() + "/unload", "model", model.info.id);
    }

private:
    static std::optional<bool> holds(const Json& status, const QString& id)
    {
        return status.contains("loaded_models") ? std::optional(textsAt(status, "loaded_models").contains(id))
                                                : std::nullopt;
    }
};

} // namespace

DialectEntry omlx()
{
    return entryOf<Omlx>("omlx");
}

} // namespace twinbench
