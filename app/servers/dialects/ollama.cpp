#include "app/servers/dialect_list.h"
#include "app/servers/ollama_decoder.h"
#include "models/common/json.h"
#include "models/common/text.h"
#include "models/plan/variations.h"
#include "models/weights/architecture.h"

#include <QRegularExpression>

#include <algorithm>

namespace twinbench {
namespace {

/// One row of /api/tags. A tag that can run on several engines has a row for each.
struct OllamaTag {
    QString name;
    /// "mlx", "llamacpp" or "ggml". Older releases do not tell it.
    QString runner;
    QString format;
    QString digest;

    static OllamaTag of(const Json& item)
    {
        return {textAt(item, "name"), textAt(item, "details.runner"), textAt(item, "details.format"),
                textAt(item, "digest")};
    }

    bool runsOnMlx() const { return runner == "mlx" || format == "safetensors"; }

    /// Its row in /api/tags or /api/ps; null if it has none. In the latter, a copy may stand under its original's name.
    const Json& rowIn(const Json& listing, bool underAnyName = true) const
    {
        static const Json absent;
        for (const Json& item : listAt(listing, "models")) {
            const OllamaTag other = of(item);
            const QString itsRunner = item.contains("runner") ? textAt(item, "runner") : other.runner;
            const bool isCopy = underAnyName && !digest.isEmpty() && other.digest == digest;
            if ((other.name == name || isCopy) && (runner.isEmpty() || itsRunner.isEmpty() || itsRunner == runner))
                return item;
        }
        return absent;
    }
};

/// The native API, raw. The OpenAI routes add a template, truncate in silence and cannot set the context limit.
class Ollama : public Dialect {
public:
    Ollama(HttpClient& client, const Greeting& greeting) : Dialect(client, greeting)
    {
        traits.promptKinds = {PromptKind::Text};
        traits.canUnload = true;
        traits.probabilities = ProbabilityApi::Ollama;
    }

    static bool recognises(const Greeting& greeting) { return greeting.root.body.startsWith("Ollama is running"); }

    Task<QString> version() override
    {
        const Json reply = co_await getJson("/api/version");
        co_return textAt(reply, "version");
    }

    /// The engine that Ollama would choose is listed under the tag's name, and each other one as "name@runner".
    Task<QList<ModelInfo>> models() override
    {
        const Json tags = co_await getJson("/api/tags");
        const Json running = co_await getJson("/api/ps");
        QList<ModelInfo> listed;
        for (const Json& item : listAt(tags, "models")) {
            const OllamaTag tag = OllamaTag::of(item);
            // Cloud models are measured on someone else's machine.
            if (item.contains("remote_host") || tag.name.endsWith(":cloud") || tag.name.endsWith("-cloud"))
                continue;
            const QString usual = co_await usualRunner(tags, tag);
            const QString quant = textAt(item, "details.quantization_level");
            ModelInfo info{tag.runner == usual ? tag.name : tag.name + '@' + tag.runner,
                           bestLabel({{}, quant == "unknown" ? QString() : quant}, tag.name), sizeAt(item, "size"),
                           countAt(item, "details.context_length"), !tag.rowIn(running).is_null()};
            QStringList capabilities = textsAt(item, "capabilities");
            if (!info.contextLimit) {
                const Json shown = co_await show(tag);
                info.contextLimit = trainedContextLimit(shown);
                capabilities << textsAt(shown, "capabilities");
            }
            m_tags[info.id] = tag;
            if (capabilities.isEmpty() || capabilities.contains("completion"))
                listed << info;
        }
        co_return listed;
    }

    Result<ModelInfo> pick(const QList<ModelInfo>& listed, const QString& id) const override
    {
        for (const ModelInfo& info : listed) {
            const OllamaTag tag = m_tags.value(info.id);
            const QString name = id.section('@', 0, -2);
            if (id.contains('@') && id.section('@', -1) == tag.runner &&
                (name == tag.name || name + ":latest" == tag.name))
                return info;
        }
        return Dialect::pick(listed, id);
    }

    /// The engine is fixed here, since Ollama may add another to the tag at any load, and then prefer that.
    Task<Result<>> resolve() override
    {
        m_tag = m_tags.value(model.info.id, {model.info.id});
        m_shown = co_await show(m_tag);
        co_return Result<>();
    }

    Task<QString> modelPath() override
    {
        static const QRegularExpression from("^FROM (/.+)$", QRegularExpression::MultilineOption);
        co_return from.match(textAt(m_shown, "modelfile")).captured(1);
    }

    Task<> describe(ServerRecord& record, const StreamReport&) override
    {
        const Json running = co_await getJson("/api/ps");
        const Json& own = m_tag.rowIn(running);
        record.settings.insert(toldFacts(
            {{"runner", own.contains("runner") ? textAt(own, "runner") : m_tag.runner}, {"format", m_tag.format}}));
        if (const auto size = sizeAt(own, "size"), onGpu = sizeAt(own, "size_vram"); size > 0 && onGpu)
            record.settings["on_gpu"] = text("%1%", *onGpu * 100 / *size);
        if (record.digest.isEmpty())
            record.digest = textAt(own, "digest");
        record.ignoredFields = ignoredFields();
        const Json fields = loadFields();
        const bool hasDrafter = textAt(m_shown, "modelfile").contains("\nDRAFT ");
        const std::optional<int> drafted = optionOf(fields, "draft_num_predict");
        // The MLX runner takes any prompt that the model can, whatever /api/ps says, and has no batch option. What
        // /api/show tells of such a model is too little for a shape.
        if (m_tag.runsOnMlx()) {
            record.speculative |= hasDrafter;
            if (!hasDrafter)
                record.settings["speculation"] = "unknown";
            co_return;
        }
        record.speculative |= drafted ? *drafted > 0 : hasDrafter;
        const int asked = countAt(fields, "options.num_ctx").value_or(model.wantedContextLimit);
        record.contextLimit = countAt(own, "context_length").value_or(asked);
        record.settings["num_ctx"] = QString::number(*record.contextLimit);
        if (const auto batch = optionOf(fields, "num_batch"))
            record.settings["num_batch"] = QString::number(*batch);
        if (!record.shape.kvBytesPerToken)
            record.shape = shapeFromModelInfo(jsonAt(m_shown, "model_info"));
    }

    Task<ServerState> state() override
    {
        const Json running = co_await getJson("/api/ps");
        ServerState state;
        if (running.is_object())
            state.loaded = !m_tag.rowIn(running).is_null();
        co_return state;
    }

    Task<TextMap> identity() override
    {
        const Json tags = co_await getJson("/api/tags");
        const Json running = co_await getJson("/api/ps");
        const QString release = co_await version();
        const Json& loaded = m_tag.rowIn(running);
        co_return toldFacts({{"digest", textAt(m_tag.rowIn(tags, false), "digest")},
                             {"loaded digest", textAt(loaded, "digest")},
                             {"runner", textAt(loaded, "runner")},
                             {"version", release}});
    }

    Task<QStringList> aliases() override
    {
        const Json tags = co_await getJson("/api/tags");
        const QString digest = textAt(m_tag.rowIn(tags, false), "digest");
        QStringList names{m_tag.name, m_tag.name + '@' + m_tag.runner};
        for (const Json& item : listAt(tags, "models")) {
            if (!digest.isEmpty() && textAt(item, "digest") == digest)
                names << textAt(item, "name");
        }
        co_return names;
    }

    Task<Result<>> load() override { return postAndWait("/api/generate", "model", m_tag.name, dumpJson(loadFields())); }

    Task<Result<>> unload() override
    {
        Json fields = runnerField(m_tag);
        fields["keep_alive"] = 0;
        return postAndWait("/api/generate", "model", m_tag.name, dumpJson(fields));
    }

    HttpRequest completion(const Prompt& prompt, int maxTokens, RequestFields) const override
    {
        Json body = loadFields();
        body.merge_patch(
            {{"model", jsonText(m_tag.name)}, {"prompt", jsonText(prompt.text)}, {"raw", true}, {"stream", true}});
        body["options"]["num_predict"] = maxTokens;
        return {"/api/generate", dumpJson(body)};
    }

    std::unique_ptr<StreamDecoder> decoder() const override
    {
        return std::make_unique<OllamaDecoder>(m_tag.runsOnMlx());
    }

private:
    /// Ollama passes over a field that it does not know. Its MLX runner also has none of the options for loading.
    QStringList ignoredFields() const
    {
        static const QRegularExpression known(
            R"(^(options\..*|format.*|keep_alive|think|raw|truncate|shift|runner|system|template|suffix|(top_)?logprobs)$)");
        static const QRegularExpression forLoading(
            R"(^(options\.)?(num_(batch|ctx|gpu|thread)|use_mmap|draft_num_predict)$)");
        QStringList fields = changedSettings({}, {.request = model.requestFields}).keys();
        fields.removeIf([&](const QString& field) {
            return field.contains(forLoading) ? !m_tag.runsOnMlx() : field.contains(known);
        });
        return fields;
    }

    static Json runnerField(const OllamaTag& tag)
    {
        return tag.runner.isEmpty() ? Json::object() : Json{{"runner", jsonText(tag.runner)}};
    }

    /// Null if it fails.
    Task<Json> show(OllamaTag tag)
    {
        const auto shown = co_await postJson("/api/show", "model", tag.name, dumpJson(runnerField(tag)));
        co_return shown ? *shown : Json();
    }

    /// The engine that serves this tag when a request names none.
    Task<QString> usualRunner(const Json& tags, OllamaTag tag)
    {
        QStringList runners;
        for (const Json& item : listAt(tags, "models")) {
            if (textAt(item, "name") == tag.name)
                runners << textAt(item, "details.runner");
        }
        if (runners.size() == 1)
            co_return tag.runner;
        tag.runner.clear();
        const Json shown = co_await show(tag);
        const OllamaTag usual = OllamaTag::of(shown);
        const QStringList preferred{usual.runner, usual.runsOnMlx() ? "mlx" : "llamacpp", "ggml"};
        const auto first = std::find_first_of(preferred.begin(), preferred.end(), runners.cbegin(), runners.cend());
        co_return first == preferred.end() ? runners.first() : *first;
    }

    /// From the request, or else from the model's own parameters.
    std::optional<int> optionOf(const Json& fields, const QString& option) const
    {
        if (const auto sent = countAt(fields, "options." + option.toStdString()))
            return sent;
        const QRegularExpression line('^' + option + R"(\s+(\d{1,9})$)", QRegularExpression::MultilineOption);
        const QRegularExpressionMatch match = line.match(textAt(m_shown, "parameters"));
        return match.hasMatch() ? std::optional(match.captured(1).toInt()) : std::nullopt;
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
        // With thinking on, Ollama holds the first tokens back, even of a raw prompt, to see whether they open a tag.
        Json body =
            parseJson(R"({"stream": false, "truncate": false, "shift": false, "think": false, "keep_alive": "30m",
                                  "options": {"temperature": 0, "seed": 1, "stop": []}})");
        body["options"]["num_ctx"] = model.wantedContextLimit;
        // Left to itself, Ollama takes the batch size from the window, so a longer tier would speed up the others.
        constexpr int usualBatch = 512;
        if (!m_tag.runsOnMlx() && !optionOf(body, "num_batch"))
            body["options"]["num_batch"] = usualBatch;
        body.merge_patch(runnerField(m_tag));
        if (!model.requestFields.isEmpty())
            body.merge_patch(parseJson(withOllamaOptionsInPlace(model.requestFields)));
        if (!body["options"].is_object())
            body["options"] = Json::object();
        return body;
    }

    /// By the ids that `models` gave them.
    QMap<QString, OllamaTag> m_tags;
    OllamaTag m_tag;
    /// What /api/show tells of the chosen model.
    Json m_shown;
};

} // namespace

DialectEntry ollama()
{
    return entryOf<Ollama>("ollama");
}

} // namespace twinbench
