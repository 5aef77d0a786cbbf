#include "app/servers/dialect_list.h"
#include "app/storage/model_files.h"
#include "models/common/json.h"

namespace twinbench {
namespace {

/// mlx_lm.server. It loads, and would download, whatever a request names, so only models on its disk are named.
class MlxLm : public Dialect {
public:
    MlxLm(HttpClient& client, const Greeting& greeting) : Dialect(client, greeting)
    {
        traits.promptKinds = {PromptKind::Text};
        traits.ownFields.clear();
        traits.loadsByRequest = true;
        // It throws reasoning text away, and still sends a chunk for each token.
        traits.stream.emptyChunkIsToken = true;
        traits.stream.keepAliveCountsUncached = true;
    }

    /// Any small Python server sends the same header, so the other marks count too.
    static bool recognises(const Greeting& greeting)
    {
        return greeting.models.server.startsWith("BaseHTTP") && greeting.owner.isEmpty() &&
               greeting.root.status == 404 && greeting.root.body == "Not Found" &&
               !textAt(parseJson(greeting.health.body), "status").isEmpty();
    }

    Task<QList<ModelInfo>> models() override
    {
        QList<ModelInfo> listed = co_await Dialect::models();
        // The model that was given at launch is listed only if it is a folder. Otherwise it answers to this fixed name.
        if (listed.isEmpty() || !listed.last().id.startsWith('/'))
            listed << ModelInfo{launchModel, {launchModel, {}}};
        co_return listed;
    }

    Result<ModelInfo> pick(const QList<ModelInfo>& listed, const QString& id) const override
    {
        // Its list leaves out models that are in one file.
        if (m_client.endpoint().isLoopback() && !id.isEmpty() && inspectModel(folderOf(id)))
            return ModelInfo{id, labelFromId(id)};
        return Dialect::pick(listed, id.isEmpty() ? listed.last().id : id);
    }

    /// Under any other spelling it would load the model a second time.
    ModelInfo pickLaunched(const QList<ModelInfo>&, const QString& id) const override
    {
        return {launchModel, labelFromId(id)};
    }

    Task<QString> modelPath() override { co_return folderOf(model.info.id); }

    Task<> describe(ServerRecord& record, const StreamReport& firstReply) override
    {
        // The fingerprint is "mlx-lm version-MLX version-platform-GPU".
        record.version = firstReply.fingerprint.section('-', 0, 0);
        if (const QString mlx = firstReply.fingerprint.section('-', 1, 1); !mlx.isEmpty())
            record.settings["mlx"] = mlx;
        co_return;
    }

    HttpRequest completion(const Prompt& prompt, int maxTokens, RequestFields fields) const override
    {
        HttpRequest request = Dialect::completion(prompt, maxTokens, fields);
        if (fields != RequestFields::All || model.eosTokens.isEmpty())
            return request;
        // It has no ignore_eos, so the end-of-text tokens are banned instead.
        Json body = parseJson(request.body);
        for (const int token : model.eosTokens)
            body.merge_patch({{"logit_bias", {{std::to_string(token), -1e4}}}});
        return {request.path, dumpJson(body)};
    }

private:
    static QString folderOf(const QString& id) { return id.startsWith('/') ? id : hubSnapshot(id); }

    static constexpr const char* launchModel = "default_model";
};

} // namespace

DialectEntry mlx_lm()
{
    return entryOf<MlxLm>("mlx-lm");
}

} // namespace twinbench
