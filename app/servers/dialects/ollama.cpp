#include "app/servers/dialect_list.h"
#include "models/common/json.h"
#include "models/common/text.h"
#include "models/weights/architecture.h"

#include <QRegularExpression>

namespace twinbench {
namespace {

class OllamaDecoder : public StreamDecoder {
public:
    void readLine(QByteArrayView line, qint64 atUs) override
    {
        if (line.isEmpty())
            return;
        const Json event = parseJson(line);
        if (!event.is_object())
            return end(Ending::Cut, "A line of the stream is not valid JSON.");
        if (event.contains("error"))
            return end(Ending::ServerError, text("The server reported: %1", errorMessageIn(line.toByteArray())));
        if (const QString piece = textAt(event, "response") + textAt(event, "thinking"); !piece.isEmpty()) {
            addEvent(atUs, piece.toUtf8().size());
            m_repeats = piece.trimmed() == m_lastPiece ? m_repeats + 1 : 0;
            m_lastPiece = piece.trimmed();
        }
        if (flagAt(event, "done") != true)
            return;
        report.finishReason = oneLine(textAt(event, "done_reason"), 40);
        report.usage = {.promptTokens = countAt(event, "prompt_eval_count"),
                        .cachedTokens = countAt(event, "prompt_eval_cached_count"),
                        .outputTokens = countAt(event, "eval_count"),
                        .prefillMs = millisecondsAt(event, "prompt_eval_duration"),
                        .decodeMs = millisecondsAt(event, "eval_duration"),
                        .loadMs = millisecondsAt(event, "load_duration")};
        end(Ending::Complete);
    }

    /// After about 30 repeats of one piece, Ollama closes the stream in good order but without its last line.
    void readEnd(bool whole) override
    {
        constexpr int guardRepeats = 25;
        if (whole && m_repeats >= guardRepeats)
            end(Ending::Abandoned);
        else
            end(Ending::Cut, "The stream ended without its last line.");
    }

private:
    static std::optional<double> millisecondsAt(const Json& event, const char* key)
    {
        const auto nanoseconds = numberAt(event, key);
        return nanoseconds ? std::optional(*nanoseconds / 1e6) : std::nullopt;
    }

    QString m_lastPiece;
    int m_repeats = 0;
};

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
