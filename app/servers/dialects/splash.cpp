#include "app/servers/dialect_list.h"
#include "models/common/json.h"

namespace twinbench {
namespace {

/// Splash can keep its cache on disk, and its first event can hold several drafted tokens.
class Splash : public Dialect {
public:
    Splash(HttpClient& client, const Greeting& greeting) : Dialect(client, greeting)
    {
        traits.ownFields = R"({"ignore_eos": true, "return_progress": true})";
        traits.cacheOutlivesLoad = true;
        traits.tokenizeField = "content";
        traits.stream.readMore = [](const Json& event, Usage& usage) {
            if (const auto steps = countAt(event, "metrics.decode.tokens"))
                usage.decodeSteps = steps;
        };
    }

    static bool recognises(const Greeting& greeting) { return contextLimitIn(greeting).has_value(); }

    Task<QList<ModelInfo>> models() override
    {
        QList<ModelInfo> listed = co_await Dialect::models();
        for (ModelInfo& info : listed)
            info.contextLimit = contextLimitIn(m_greeting);
        co_return listed;
    }

    Task<ServerState> state() override
    {
        const Json status = co_await getJson("/status");
        ServerState state{.requests = sizeAt(status, "requests.submitted")};
        if (const Json& active = jsonAt(status, "active_requests"); active.is_array())
            state.busy = static_cast<int>(active.size());
        if (const auto released = flagAt(status, "weights.released"))
            state.loaded = !*released;
        co_return state;
    }

private:
    static std::optional<int> contextLimitIn(const Greeting& greeting)
    {
        return countAt(parseJson(greeting.status.body), "maximum_context_tokens");
    }
};

} // namespace

DialectEntry splash()
{
    return entryOf<Splash>("splash");
}

} // namespace twinbench
