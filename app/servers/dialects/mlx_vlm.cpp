#include "app/servers/dialect_list.h"
#include "app/storage/model_files.h"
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
        traits.bansEos = true;
        traits.loadsByRequest = true;
        // Its decode time is worked back from a rate over all n tokens.
        traits.stream.readMore = [](const Json& event, Usage& usage) {
            if (const auto tokens = countAt(event, "timings.predicted_n"))
                usage.decodeSteps = tokens;
        };
    }

    static bool recognises(const Greeting& greeting) { return greeting.models.server.startsWith("mlx_vlm"); }

    Task<QString> version() override { co_return QString::fromUtf8(m_greeting.models.server).section('/', 1); }

    Task<QList<ModelInfo>> models() override
    {
        const Json health = co_await getJson("/health");
        // /unload drops every model. A request brings back only the text model, and that without its adapter.
        traits.canUnload =
            textAt(health, "loaded_adapter").isEmpty() &&
            jsonAt(health, "loaded_models").size() <= (textAt(health, "loaded_model").isEmpty() ? 0U : 1U);
        QList<ModelInfo> listed = co_await Dialect::models();
        for (ModelInfo& info : listed) {
            if (info.loaded != true && health.contains("loaded_model"))
                info.loaded = info.id == textAt(health, "loaded_model");
        }
        co_return listed;
    }

    Result<ModelInfo> pick(const QList<ModelInfo>& listed, const QString& id) const override
    {
        const Result<ModelInfo> picked = Dialect::pick(listed, id);
        // A folder is listed only while it is loaded.
        if (!picked && inspectModel(localFolder(id)))
            return ModelInfo{.id = id, .label = labelFromId(id), .loaded = false};
        return picked;
    }

    Task<QString> modelPath() override { co_return localFolder(model.info.id); }

    Task<> describe(ServerRecord& record, const StreamReport&) override
    {
        const Json health = co_await getJson("/health");
        if (const auto contextLimit = countAt(health, "effective_context_limit"); contextLimit > 0)
            record.contextLimit = contextLimit;
        // Its prefix cache is off unless asked for, and is then on disk too.
        record.cacheOutlivesLoad = flagAt(health, "apc_enabled") == true;
    }

    Task<ServerState> state() override
    {
        const Json health = co_await getJson("/health");
        const Json metrics = co_await getJson("/metrics");
        ServerState state{.requests = sizeAt(metrics, "summary.requests_started"),
                          .busy = countAt(metrics, "summary.in_flight")};
        if (health.contains("loaded_model"))
            state.loaded = textAt(health, "loaded_model") == model.info.id;
        co_return state;
    }

    /// A request loads the model that it names, so another one in memory is no change.
    Task<TextMap> identity() override
    {
        const HttpReply reply = co_await m_client.get("/health");
        if (!reply.ok())
            co_return TextMap();
        const Json health = parseJson(reply.body);
        TextMap facts{{"weights", steadyPath(model.info.id)}, {"engine", QString::fromUtf8(reply.server)}};
        if (const QString adapter = textAt(health, "loaded_adapter"); textAt(health, "loaded_model") == model.info.id)
            facts["adapter"] = adapter.isEmpty() ? "none" : adapter;
        co_return toldFacts(facts);
    }

    Task<Result<>> unload() override { return postAndWait("/unload", "model", model.info.id); }
};

} // namespace

DialectEntry mlx_vlm()
{
    return entryOf<MlxVlm>("mlx-vlm");
}

} // namespace twinbench
