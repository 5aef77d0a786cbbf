#include "app/servers/dialect_list.h"
#include "models/common/json.h"

namespace twinbench {
namespace {

/// ZINC streams only chat, sends no counts there, and opens a thinking reply itself before the prefill.
class Zinc : public Dialect {
public:
    Zinc(HttpClient& client, const Greeting& greeting) : Dialect(client, greeting)
    {
        traits.promptKinds = {PromptKind::Chat};
        traits.ownFields.clear();
        traits.stream.ownPrefix = "<think>";
    }

    static bool recognises(const Greeting& greeting) { return greeting.owner == "zinc"; }

    /// It also lists models that it could download.
    Task<QList<ModelInfo>> models() override
    {
        QList<ModelInfo> listed = co_await Dialect::models();
        const Json listing = parseJson(m_greeting.models.body);
        for (const Json& item : listAt(listing, "data")) {
            if (flagAt(item, "installed") == false)
                listed.removeIf([&](const ModelInfo& info) { return info.id == textAt(item, "id"); });
        }
        co_return listed;
    }

    Task<ServerState> state() override
    {
        const Json health = co_await getJson("/health");
        ServerState state;
        if (const auto active = countAt(health, "active_requests"))
            state.busy = *active + countAt(health, "queued_requests").value_or(0);
        co_return state;
    }
};

} // namespace

DialectEntry zinc()
{
    return entryOf<Zinc>("zinc");
}

} // namespace twinbench
