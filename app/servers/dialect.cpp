#include "app/servers/dialect.h"

#include "app/async/offload.h"
#include "app/host/host_readings.h"
#include "app/servers/dialect_list.h"
#include "app/storage/model_files.h"
#include "models/common/json.h"
#include "models/common/text.h"

#include <QFileInfo>
#include <QUrl>

namespace twinbench {
namespace {

ModelInfo listedModel(const Json& item)
{
    const QString id = textAt(item, "id");
    ModelInfo info{id, bestLabel({{}, textAt(item, "quantization")}, id)};
    for (const char* path : {"context_length", "max_context_length", "max_model_len", "meta.n_ctx"}) {
        if (const auto contextLimit = countAt(item, path); contextLimit > 0)
            info.contextLimit = contextLimit;
    }
    for (const char* path : {"size_bytes", "meta.size"}) {
        if (const auto bytes = sizeAt(item, path); bytes > 0)
            info.bytes = bytes;
    }
    info.loaded = flagAt(item, item.contains("loaded") ? "loaded" : "active");
    return info;
}

/// Written by hand: a JSON tree of a quarter of a million ids costs time between trials.
QByteArray idList(const std::vector<int>& ids)
{
    QByteArray list;
    for (const int id : ids)
        list.append(list.isEmpty() ? '[' : ',').append(QByteArray::number(id));
    return list + ']';
}

QString listOf(const QList<ModelInfo>& models)
{
    constexpr int mostShown = 20;
    QStringList ids;
    for (const ModelInfo& model : models.mid(0, mostShown))
        ids << oneLine(model.id, 200);
    return ids.join(", ") + (models.size() > mostShown ? text(" and %1 more", models.size() - mostShown) : QString());
}

} // namespace

bool isSpellingOf(const QString& name, const QString& id)
{
    const QString file = id.section('/', -1);
    const QStringList spellings{id, id.endsWith(":latest") ? id.chopped(7) : id, file,
                                file.endsWith(".gguf") ? file.chopped(5) : file};
    return spellings.contains(name, Qt::CaseInsensitive) ||
           (name.endsWith(".gguf") && !id.contains('/') && name.section('/', -1) == id);
}

Task<QString> Dialect::version()
{
    co_return QString();
}

Task<QList<ModelInfo>> Dialect::models()
{
    const Json listing = parseJson(m_greeting.models.body);
    QList<ModelInfo> listed;
    for (const Json& item : listAt(listing, "data")) {
        if (!textAt(item, "id").isEmpty())
            listed << listedModel(item);
    }
    co_return listed;
}

Result<ModelInfo> Dialect::pick(const QList<ModelInfo>& listed, const QString& id) const
{
    if (!m_greeting.listsModels && name == plainDialectName)
        return ModelInfo{id, labelFromId(id)};
    const QString url = m_client.endpoint().url();
    QList<ModelInfo> meant;
    for (const ModelInfo& model : listed) {
        if (model.id == id || (id.isEmpty() && listed.size() == 1))
            return model;
        if (id.isEmpty() ? model.loaded == true : isSpellingOf(id, model.id))
            meant << model;
    }
    if (meant.size() == 1)
        return meant.first();
    if (listed.isEmpty())
        return Error{text("%1 has no models.", url), "Add one with the server's own tools; Twinbench downloads none."};
    return Error{id.isEmpty() ? text("%1 has %2 models, and none is named.", url, listed.size())
                              : text("%1 has no model “%2”.", url, oneLine(id, 200)),
                 text("Choose from %1.", listOf(listed))};
}

ModelInfo Dialect::pickLaunched(const QList<ModelInfo>& listed, const QString& id) const
{
    const auto picked = pick(listed, listed.size() == 1 ? QString() : id);
    return picked ? *picked : ModelInfo{id, labelFromId(id)};
}

Task<Result<>> Dialect::resolve()
{
    co_return Result<>();
}

Task<QString> Dialect::modelPath()
{
    co_return QString();
}

Task<> Dialect::describe(ServerRecord&, const StreamReport&)
{
    co_return;
}

Task<ServerState> Dialect::state()
{
    co_return ServerState();
}

Task<TextMap> Dialect::identity()
{
    const Json listing = co_await getJson("/v1/models");
    const Json& listed = listAt(listing, "data");
    const Json& item = listed.size() == 1 ? listed.front() : itemWith(listed, "id", model.info.id);
    const QString root = textAt(item, "root");
    // The same weights may be served under a new name, so the name counts only where nothing better is told.
    co_return toldFacts({{root.isEmpty() ? "model" : "weights", steadyPath(root.isEmpty() ? textAt(item, "id") : root)},
                         {"quant", textAt(item, "quantization")},
                         {"engine", textAt(item, "owned_by")},
                         {"size in bytes", countFact(listedModel(item).bytes)}});
}

Task<QStringList> Dialect::aliases()
{
    const Json listing = co_await getJson("/v1/models");
    const Json& own = itemWith(listAt(listing, "data"), "id", model.info.id);
    QStringList names = textsAt(own, "aliases") << textAt(own, "root") << model.requestName;
    names.removeAll(QString());
    // vLLM lists each name of a model by itself, all with one root.
    for (const Json& item : listAt(listing, "data")) {
        if (names.contains(textAt(item, "root")))
            names << textAt(item, "id");
    }
    co_return names;
}

Task<Result<>> Dialect::load()
{
    co_return Result<>();
}

Task<Result<>> Dialect::unload()
{
    co_return Error{"This server has no call to unload a model.", "Let Twinbench launch it."};
}

Task<std::optional<int>> Dialect::vocabularySize()
{
    const Json listing = co_await getJson("/v1/models");
    for (const Json& item : listAt(listing, "data")) {
        if (const auto size = countAt(item, "meta.n_vocab"); size >= 16 && textAt(item, "id") == model.info.id)
            co_return size;
    }
    co_return std::nullopt;
}

Task<std::optional<int>> Dialect::countTokens(QString text)
{
    if (traits.tokenizeField.isEmpty())
        co_return std::nullopt;
    const Json more{{"model", jsonText(model.info.id)}, {"add_special", true}};
    const auto reply = co_await postJson("/tokenize", traits.tokenizeField.constData(), text, dumpJson(more), 60'000);
    if (!reply || listAt(*reply, "tokens").empty())
        co_return std::nullopt;
    co_return static_cast<int>(listAt(*reply, "tokens").size());
}

HttpRequest Dialect::completion(const Prompt& prompt, int maxTokens, RequestFields fields) const
{
    Json body{{"max_tokens", maxTokens}, {"temperature", 0}, {"stream", true}};
    if (!model.info.id.isEmpty())
        body["model"] = jsonText(model.requestName.isEmpty() ? model.info.id : model.requestName);
    if (fields != RequestFields::Least)
        body["stream_options"]["include_usage"] = true;
    if (fields == RequestFields::All && !traits.ownFields.isEmpty())
        body.merge_patch(parseJson(traits.ownFields));
    if (fields == RequestFields::All && traits.bansEos) {
        for (const int token : model.eosTokens)
            body["logit_bias"][std::to_string(token)] = -1e4;
    }
    if (prompt.wantsReplyIds && fields == RequestFields::All)
        body[traits.replyIdsField] = true;
    if (!model.requestFields.isEmpty())
        body.merge_patch(parseJson(model.requestFields));
    body.erase("prompt");
    if (!prompt.recordedMessages.isEmpty()) {
        body["messages"] = parseJson(prompt.recordedMessages);
        if (!prompt.recordedTools.isEmpty()) {
            body["tools"] = parseJson(prompt.recordedTools);
            // A server that parses tool calls holds each back until it is whole, and ends the reply there.
            body.emplace("tool_choice", "none");
        }
        return {traits.chatPath, dumpJson(body)};
    }
    if (prompt.kind == PromptKind::Chat) {
        body["messages"] = Json::array();
        for (const QString& message : prompt.earlierMessages + QStringList{prompt.text}) {
            const char* role = body["messages"].size() % 2 == 0 ? "user" : "assistant";
            body["messages"].push_back({{"role", role}, {"content", jsonText(message)}});
        }
        return {traits.chatPath, dumpJson(body)};
    }
    const QByteArray sent = prompt.kind == PromptKind::Text ? dumpJson(jsonText(prompt.text)) : idList(prompt.ids);
    return {prompt.wantsReplyIds ? traits.replyIdsPath : "/v1/completions",
            dumpJson(body).chopped(1) + R"(,"prompt":)" + sent + '}'};
}

std::unique_ptr<StreamDecoder> Dialect::decoder() const
{
    return std::make_unique<SseDecoder>(traits.stream);
}

Task<Json> Dialect::getJson(QString path)
{
    const HttpReply reply = co_await m_client.get(path);
    co_return reply.ok() ? parseJson(reply.body) : Json();
}

Task<Result<Json>> Dialect::postJson(QString path, const char* key, QString value, QByteArray more, qint64 timeoutMs)
{
    Json body = more.isEmpty() ? Json::object() : parseJson(more);
    body[key] = jsonText(value);
    const HttpReply reply = co_await m_client.post(path, dumpJson(body), timeoutMs);
    Json answer = parseJson(reply.body);
    if (reply.ok() && jsonAt(answer, "error").is_null())
        co_return Result<Json>(std::move(answer));
    const QString why = reply.status == 0 ? reply.failure : errorMessageIn(reply.body);
    co_return Result<Json>(Error{text("%1 failed: %2.", path, why.isEmpty() ? text("status %1", reply.status) : why),
                                 "See the server's log."});
}

Task<Result<>> Dialect::postAndWait(QString path, const char* key, QString value, QByteArray more)
{
    const auto reply = co_await postJson(path, key, value, more, loadTimeoutMs);
    co_return reply ? Result<>() : reply.error();
}

Task<QStringList> Dialect::listenerArguments(QString program)
{
    if (!m_client.endpoint().isLoopback())
        co_return QStringList();
    const auto ask = [port = m_client.endpoint().port](const std::atomic_bool&) {
        const std::optional<qint64> listener = platform::listenerOn(port);
        return listener ? platform::commandLineOf(*listener) : QStringList();
    };
    const QStringList arguments = co_await offload(ask);
    // What listens may be a proxy or a tunnel.
    co_return arguments.join(' ').contains(program) ? arguments : QStringList();
}

QString Dialect::localFolder(const QString& id) const
{
    if (!m_client.endpoint().isLoopback() || id.isEmpty())
        return {};
    return id.startsWith('/') ? id : hubSnapshot(id);
}

QString Dialect::steadyPath(const QString& id) const
{
    const QString canonical = QFileInfo(localFolder(id)).canonicalFilePath();
    return canonical.isEmpty() ? id : canonical;
}

QString escapedId(const QString& id)
{
    return QString::fromLatin1(QUrl::toPercentEncoding(id));
}

TextMap toldFacts(TextMap facts)
{
    facts.removeIf([](TextMap::iterator fact) { return fact->isEmpty(); });
    return facts;
}

QString countFact(std::optional<qint64> count)
{
    return count > 0 ? QString::number(*count) : QString();
}

const Json& itemWith(const Json& list, const char* key, const QString& value)
{
    static const Json absent;
    for (const Json& item : listAt(list, {})) {
        if (textAt(item, key) == value)
            return item;
    }
    return absent;
}

std::optional<qint64> metricIn(const QByteArray& metrics, QByteArrayView name)
{
    std::optional<qint64> sum;
    for (const QByteArray& line : metrics.split('\n')) {
        if (line.size() <= name.size() || !line.startsWith(name) ||
            (line[name.size()] != ' ' && line[name.size()] != '{'))
            continue;
        const QByteArray value =
            line.mid(std::max(name.size(), line.lastIndexOf('}') + 1)).simplified().split(' ').first();
        // llama-server prints six significant digits, so from a million on its counters cannot be subtracted.
        const bool rounded = value.contains('e') && value.indexOf('e') <= 7 && name.startsWith("llamacpp");
        if (const double number = value.toDouble(); !rounded && number >= 0 && number < 1e18)
            sum = sum.value_or(0) + static_cast<qint64>(number);
    }
    return sum;
}

} // namespace twinbench
