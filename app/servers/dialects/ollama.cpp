#include "app/servers/dialect_list.h"
#include "app/servers/ollama_decoder.h"
#include "models/common/json.h"
#include "models/common/text.h"
#include "models/weights/architecture.h"

#include <QRegularExpression>

namespace twinbench {
namespace {

/// The native API, raw. The OpenAI routes add a template, truncate in silence and cannot set the context limit.
class Ollama : public Dialect {
public:
    Ollama(HttpClient& client, const Greeting& greeting) : Dialect(client, greeting)
    {
        traits.promptKinds = {PromptKind::Text};
        traits.canUnload = true;
    }

    static bool recognises(const Greeting& greeting) { return greeting.root.body.startsWith("Ollama is running"); }

    Task<QString> version() override
    {
        const Json reply = co_await getJson("/api/version");
        co_return textAt(reply, "version");
    }

    Task<QList<ModelInfo>> models() override
    {
        const Json tags = co_await getJson("/api/tags");
        const Json running = co_await getJson("/api/ps");
        QList<ModelInfo> listed;
        for (const Json& item : listAt(tags, "models")) {
            const QString id = textAt(item, "name");
            // Cloud models are measured on someone else's machine.
            if (item.contains("remote_host") || id.endsWith(":cloud") || id.endsWith("-cloud"))
                continue;
            const QString quant = textAt(item, "details.quantization_level");
            ModelInfo info{id, bestLabel({{}, quant == "unknown" ? QString() : quant}, id), sizeAt(item, "size"),
                           countAt(item, "details.context_length"), !named(running, id).is_null()};
            if (!info.contextLimit) {
                const auto shown = co_await postJson("/api/show", "model", id);
                info.contextLimit = shown ? trainedContextLimit(*shown) : std::nullopt;
            }
            listed << info;
        }
        co_return listed;
    }

    Task<QString> modelPath() override
    {
        static const QRegularExpression from("^FROM (/.+)$", QRegularExpression::MultilineOption);
        const auto shown = co_await postJson("/api/show", "model", model.info.id);
        co_return shown ? from.match(textAt(*shown, "modelfile")).captured(1) : QString();
    }

    Task<> describe(ServerRecord& record, const StreamReport&) override
    {
        const Json running = co_await getJson("/api/ps");
        const Json& own = named(running, model.info.id);
        const int asked = countAt(loadFields(), "options.num_ctx").value_or(model.wantedContextLimit);
        record.contextLimit = countAt(own, "context_length").value_or(asked);
        record.settings["num_ctx"] = QString::number(*record.contextLimit);
        if (const auto size = sizeAt(own, "size"), onGpu = sizeAt(own, "size_vram"); size > 0 && onGpu)
            record.settings["on_gpu"] = text("%1%", *onGpu * 100 / *size);
        if (record.digest.isEmpty())
            record.digest = textAt(own, "digest");
        if (!record.shape.kvBytesPerToken) {
            const auto shown = co_await postJson("/api/show", "model", model.info.id);
            if (shown)
                record.shape = shapeFromModelInfo(jsonAt(*shown, "model_info"));
        }
    }

    Task<ServerState> state() override
    {
        const Json running = co_await getJson("/api/ps");
        ServerState state;
        if (running.is_object())
            state.loaded = !named(running, model.info.id).is_null();
        co_return state;
    }

    Task<Result<>> load() override
    {
        return postAndWait("/api/generate", "model", model.info.id, dumpJson(loadFields()));
    }

    Task<Result<>> unload() override
    {
        return postAndWait("/api/generate", "model", model.info.id, R"({"keep_alive": 0})");
    }

    HttpRequest completion(const Prompt& prompt, int maxTokens, RequestFields) const override
    {
        Json body = loadFields();
        body.merge_patch(
            {{"model", jsonText(model.info.id)}, {"prompt", jsonText(prompt.text)}, {"raw", true}, {"stream", true}});
        body["options"]["num_predict"] = maxTokens;
        return {"/api/generate", dumpJson(body)};
    }

    std::unique_ptr<StreamDecoder> decoder() const override { return std::make_unique<OllamaDecoder>(); }

private:
    static const Json& named(const Json& listing, const QString& id)
    {
        static const Json absent;
        for (const Json& item : listAt(listing, "models")) {
            if (textAt(item, "name") == id)
                return item;
        }
        return absent;
    }

    static std::optional<int> trainedContextLimit(const Json& shown)
    {
        const Json& facts = jsonAt(shown, "model_info");
        for (auto fact = facts.begin(); facts.is_object() && fact != facts.end(); ++fact) {
            if (QString::fromStdString(fact.key()).section('.', 1) == "context_length")
                return countAt(*fact, {});
        }
        return std::nullopt;
    }

    /// The same in every request of a row, since a change reloads the model.
    Json loadFields() const
    {
        Json body = parseJson(R"({"stream": false, "truncate": false, "shift": false, "keep_alive": "30m",
                                  "options": {"temperature": 0, "seed": 1, "stop": []}})");
        body["options"]["num_ctx"] = model.wantedContextLimit;
        if (!model.requestFields.isEmpty())
            body.merge_patch(parseJson(model.requestFields));
        if (!body["options"].is_object())
            body["options"] = Json::object();
        return body;
    }
};

} // namespace

DialectEntry ollama()
{
    return entryOf<Ollama>("ollama");
}

} // namespace twinbench
