#include "app/servers/dialect_list.h"
#include "app/servers/dialects/llama_server.h"
#include "models/common/json.h"
#include "models/common/text.h"
#include "models/plan/secrets.h"

namespace twinbench {
namespace {

/// llama-server started without a model: a child process for each model that is asked for.
class LlamaRouter : public LlamaServer {
public:
    LlamaRouter(HttpClient& client, const Greeting& greeting) : LlamaServer(client, greeting)
    {
        traits.canUnload = true;
    }

    static bool recognises(const Greeting& greeting) { return isRouter(greeting); }

    Task<QList<ModelInfo>> models() override
    {
        const Json listing = co_await getJson("/models");
        QList<ModelInfo> listed;
        for (const Json& item : listAt(listing, "data")) {
            const QString id = textAt(item, "id");
            const QString status = textAt(item, "status.value");
            // To load a preset that names a hub repository and no file, the router would download it.
            const bool wouldDownload = status == "unloaded" && pathIn(item).isEmpty() &&
                                       textAt(item, "source") != "cache" && flagAt(item, "in_cache") != true;
            if (status != "downloading" && status != "incomplete" && !wouldDownload) {
                listed << ModelInfo{id, bestLabel({{}, labelFromId(pathIn(item)).quant}, id), sizeAt(item, "meta.size"),
                                    countAt(item, "meta.n_ctx"), status == "loaded"};
            }
        }
        co_return listed;
    }

    Task<QString> modelPath() override
    {
        const Json item = co_await chosenItem();
        co_return pathIn(item);
    }

    Task<> describe(ServerRecord& record, const StreamReport& firstReply) override
    {
        co_await LlamaServer::describe(record, firstReply);
        const Json item = co_await chosenItem();
        record.arguments = textsAt(item, "status.args");
        // The file's type is listed only while the model is loaded.
        if (record.label.quant.isEmpty())
            record.label.quant = quantOfFileType(textAt(item, "meta.ftype"));
    }

    Task<TextMap> identity() override
    {
        const Json item = co_await chosenItem();
        Json props{{"model_path", jsonText(pathIn(item))}};
        if (textAt(item, "status.value") == "loaded") {
            const Json told = co_await getJson(routeTo("/props"));
            if (told.contains("model_path"))
                props = told;
        }
        co_return factsIn(props, item);
    }

    Task<QStringList> aliases() override
    {
        const Json item = co_await chosenItem();
        QStringList names = textsAt(item, "aliases") << pathIn(item);
        names.removeAll(QString());
        co_return names;
    }

    Task<ServerState> state() override
    {
        const Json item = co_await chosenItem();
        ServerState state;
        const QString status = textAt(item, "status.value");
        if (status == "loaded")
            state = co_await LlamaServer::state();
        if (!status.isEmpty())
            state.loaded = status == "loaded";
        co_return state;
    }

    Task<Result<>> load() override
    {
        Json item = co_await chosenItem();
        if (textAt(item, "status.value") == "unloaded") {
            const Result<> asked = co_await postAndWait("/models/load", "model", model.info.id);
            if (!asked)
                co_return asked;
        }
        for (qint64 waitedMs = 0; waitedMs < loadTimeoutMs;) {
            item = co_await chosenItem();
            const QString status = textAt(item, "status.value");
            if (status == "loaded" || status == "sleeping")
                co_return Result<>();
            if (status != "loading")
                break;
            const qint64 pauseMs = std::clamp<qint64>(waitedMs / 100, 2, 100);
            co_await sleepFor(pauseMs);
            waitedMs += pauseMs;
        }
        co_return Error{text("The router could not load %1.", oneLine(model.info.id)), "See the router's log."};
    }

    Task<Result<>> unload() override { return postAndWait("/models/unload", "model", model.info.id); }

    /// The router reports a model as loaded a moment before it lists the size of its vocabulary, so this waits for the
    /// size. A guess could give token ids that the server refuses, and the launch would then be measured with text
    /// prompts instead. The wait is short because older builds never list the size. Waiting in `load` would add to the
    /// measured time of a cold start.
    Task<std::optional<int>> vocabularySize() override
    {
        constexpr int mostPolls = 40;
        std::optional<int> size = co_await LlamaServer::vocabularySize();
        for (int polls = 0; !size && polls < mostPolls; ++polls) {
            co_await sleepFor(25);
            size = co_await LlamaServer::vocabularySize();
        }
        co_return size;
    }

private:
    static QString pathIn(const Json& item)
    {
        return flagValue(textsAt(item, "status.args"), {"-m", "--model"}).value_or(textAt(item, "path"));
    }

    QString routeTo(const QString& path) const override
    {
        return path + "?autoload=false&model=" + escapedId(model.info.id);
    }

    Task<Json> chosenItem()
    {
        const Json listing = co_await getJson("/models");
        co_return itemWith(listAt(listing, "data"), "id", model.info.id);
    }
};

} // namespace

DialectEntry llama_router()
{
    return entryOf<LlamaRouter>("llama-router");
}

} // namespace twinbench
