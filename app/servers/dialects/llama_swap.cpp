#include "app/servers/dialect_list.h"
#include "models/common/json.h"

namespace twinbench {
namespace {

/// llama-swap starts a server for the model that a request names, and passes the request on.
class LlamaSwap : public Dialect {
public:
    LlamaSwap(HttpClient& client, const Greeting& greeting) : Dialect(client, greeting)
    {
        traits.canUnload = true;
        traits.loadsByRequest = true;
    }

    static bool recognises(const Greeting& greeting) { return greeting.owner == "llama-swap"; }

    Task<QList<ModelInfo>> models() override
    {
        QList<ModelInfo> listed = co_await Dialect::models();
        const Json running = co_await getJson("/running");
        for (ModelInfo& info : listed)
            info.loaded = runs(running, info.id);
        co_return listed;
    }

    Task<ServerState> state() override
    {
        const Json running = co_await getJson("/running");
        co_return ServerState{.loaded = runs(running, model.info.id)};
    }

    Task<Result<>> unload() override
    {
        return postAndWait("/api/models/unload/" + escapedId(), "model", model.info.id);
    }

private:
    static std::optional<bool> runs(const Json& reply, const QString& id)
    {
        for (const Json& process : listAt(reply, "running")) {
            if (textAt(process, "model") == id)
                return true;
        }
        return reply.contains("running") ? std::optional(false) : std::nullopt;
    }
};

} // namespace

DialectEntry llama_swap()
{
    return entryOf<LlamaSwap>("llama-swap");
}

} // namespace twinbench
