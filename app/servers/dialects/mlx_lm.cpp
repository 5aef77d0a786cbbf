#include "app/servers/dialect_list.h"
#include "app/storage/model_files.h"
#include "models/common/json.h"
#include "models/plan/secrets.h"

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
        traits.bansEos = true;
        traits.probabilities = ProbabilityApi::MlxLm;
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
        m_arguments = co_await listenerArguments("mlx_lm");
        m_startedWith = startedWith(parseJson(m_greeting.models.body), m_arguments);
        listed.removeIf([&](const ModelInfo& info) { return info.id == m_startedWith; });
        // Where nothing tells which model it was started with, that one still answers to a fixed name.
        listed << (m_startedWith.isEmpty() ? ModelInfo{launchModel, {launchModel, {}}}
                                           : ModelInfo{m_startedWith, labelFromId(m_startedWith)});
        co_return listed;
    }

    Result<ModelInfo> pick(const QList<ModelInfo>& listed, const QString& id) const override
    {
        if (id.isEmpty() || id == launchModel)
            return listed.last();
        // Its list leaves out models that are in one file.
        if (inspectModel(localFolder(id)))
            return ModelInfo{id, labelFromId(id)};
        return Dialect::pick(listed, id);
    }

    ModelInfo pickLaunched(const QList<ModelInfo>&, const QString& id) const override
    {
        return {launchModel, labelFromId(id)};
    }

    /// Under any other name than the fixed one, it would load its first model again, and without the adapter.
    Task<Result<>> resolve() override
    {
        if (model.info.id == launchModel || steadyPath(model.info.id) == steadyPath(m_startedWith))
            model.requestName = launchModel;
        co_return Result<>();
    }

    Task<QString> modelPath() override { co_return localFolder(model.info.id); }

    Task<> describe(ServerRecord& record, const StreamReport& firstReply) override
    {
        // The fingerprint is "mlx-lm version-MLX version-platform-GPU".
        record.version = firstReply.fingerprint.section('-', 0, 0);
        if (const QString mlx = firstReply.fingerprint.section('-', 1, 1); !mlx.isEmpty())
            record.settings["mlx"] = mlx;
        if (record.arguments.isEmpty() && model.requestName == launchModel)
            record.arguments = m_arguments;
        // The draft model serves whichever model a request names.
        record.speculative |= flagValue(m_arguments, {"--draft-model"}).has_value();
        co_return;
    }

    /// Its list is only a cache of downloads, and changes by itself. Nothing but the fixed name can come to mean
    /// another model.
    Task<TextMap> identity() override
    {
        const Json listing = co_await getJson("/v1/models");
        if (listing.is_null())
            co_return TextMap();
        if (model.requestName != launchModel)
            co_return TextMap{{"weights", steadyPath(model.info.id)}};
        const QStringList arguments = co_await listenerArguments("mlx_lm");
        const QString adapter = flagValue(arguments, {"--adapter-path"}).value_or("none");
        co_return toldFacts({{"weights", steadyPath(startedWith(listing, arguments))},
                             {"adapter", arguments.isEmpty() ? QString() : adapter}});
    }

    Task<QStringList> aliases() override
    {
        co_return model.requestName == launchModel ? QStringList{launchModel, m_startedWith} : QStringList();
    }

private:
    /// The list ends with that model only if it is a folder. A hub id shows only on the command line.
    static QString startedWith(const Json& listing, const QStringList& arguments)
    {
        const Json& listed = listAt(listing, "data");
        const QString last = listed.empty() ? QString() : textAt(listed.back(), "id");
        return last.startsWith('/') ? last : flagValue(arguments, {"--model"}).value_or(QString());
    }

    static constexpr const char* launchModel = "default_model";

    QStringList m_arguments;
    QString m_startedWith;
};

} // namespace

DialectEntry mlx_lm()
{
    return entryOf<MlxLm>("mlx-lm");
}

} // namespace twinbench
