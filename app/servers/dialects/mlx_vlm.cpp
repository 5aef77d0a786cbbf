#include "app/servers/dialect_list.h"
#include "models/common/json.h"

namespace twinbench {
namespace {

/// mlx-vlm has only chat.
class MlxVlm : public Dialect {
public:
    MlxVlm(HttpClient& client, const Greeting& greeting) : Dialect(client, greeting)
    {
        traits.promptKinds = {PromptKind::Chat};
        traits.ownFields.clear();
        traits.canUnload = true;
        traits.loadsByRequest = true;
        // Its decode time is worked back from a rate over all n tokens.
        traits.stream.readMore = [](const Json& event, Usage& usage) {
            if (const auto tokens = countAt(event, "timings.predicted_n"))
                usage.decodeSteps = tokens;
        };
    }

    static bool recognises(const Greeting& greeting) { return greeting.models.server.startsWith("mlx_vlm"); }

    Task<QString> version() override { co_return QString::fromUtf8(m_greeting.models.server).section('/', 1); }

    Task<> describe(ServerRecord& record, const StreamReport&) override
    {
        const Json health = co_await getJson("/health");
        if (const auto contextLimit = countAt(health, "effective_context_limit"); contextLimit > 0)
            record.contextLimit = contextLimit;
    }

    Task<ServerState> state() override
    {
        const Json health = co_await getJson("/health");
        ServerState state;
        if (health.contains("loaded_model"))
            state.loaded = textAt(health, "loaded_model") == model.info.id;
        co_return state;
    }

    Task<Result<>> unload() override { return postAndWait("/unload", "model", model.info.id); }
};

} // namespace

DialectEntry mlx_vlm()
{
    return entryOf<MlxVlm>("mlx-vlm");
}

} // namespace twinbench
