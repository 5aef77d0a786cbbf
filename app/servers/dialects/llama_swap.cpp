#include "app/servers/dialect_list.h"
#include "app/servers/dialects/llama_server.h"
#include "models/common/json.h"
#include "models/common/text.h"
#include "models/plan/secrets.h"

#include <QProcess>
#include <QRegularExpression>
#include <QUrl>

namespace twinbench {
namespace {

/// llama-swap starts a server for the model that a request names, and passes the request on. That server may be of any
/// kind. Where it is llama-server, its own routes are read too, but only while it runs, since any request starts it.
class LlamaSwap : public LlamaServer {
public:
    LlamaSwap(HttpClient& client, const Greeting& greeting) : LlamaServer(client, greeting)
    {
        traits = {.canUnload = true, .loadsByRequest = true};
    }

    static bool recognises(const Greeting& greeting) { return greeting.owner == "llama-swap"; }

    Task<QString> version() override { return Dialect::version(); }
    Task<QString> modelPath() override { return Dialect::modelPath(); }

    Task<QList<ModelInfo>> models() override
    {
        QList<ModelInfo> listed = co_await Dialect::models();
        const Json running = co_await getJson("/running");
        listed.removeIf([&](const ModelInfo& info) { return refusalOf(info.id).has_value(); });
        for (ModelInfo& info : listed)
            info.loaded = runs(running, processOf(info.id));
        co_return listed;
    }

    Result<ModelInfo> pick(const QList<ModelInfo>& listed, const QString& id) const override
    {
        if (const auto refusal = refusalOf(id))
            return *refusal;
        return Dialect::pick(listed, id);
    }

    Task<Result<>> resolve() override
    {
        m_process = processOf(model.info.id);
        co_return Result<>();
    }

    Task<> describe(ServerRecord& record, const StreamReport& firstReply) override
    {
        const Json running = co_await getJson("/running");
        const Json own = co_await getJson("/api/version");
        record.arguments = commandIn(running);
        record.settings.insert(toldFacts({{"llama_swap", textAt(own, "version")}}));
        if (!isReady(running))
            co_return;
        const Json props = co_await getJson(routeTo("/props"));
        m_hasLlamaServer = jsonAt(props, "default_generation_settings").is_object();
        if (!m_hasLlamaServer)
            co_return;
        record.version = textAt(props, "build_info");
        if (record.label.quant.isEmpty())
            record.label.quant =
                bestLabel({{}, quantOfFileType(textAt(props, "model_ftype"))}, textAt(props, "model_path")).quant;
        co_await LlamaServer::describe(record, firstReply);
    }

    Task<ServerState> state() override
    {
        const Json running = co_await getJson("/running");
        ServerState state;
        if (m_hasLlamaServer && isReady(running))
            state = co_await LlamaServer::state();
        if (!state.loaded)
            state.loaded = runs(running, m_process);
        co_return state;
    }

    Task<TextMap> identity() override
    {
        const Json running = co_await getJson("/running");
        TextMap facts;
        if (m_hasLlamaServer && isReady(running))
            facts = co_await LlamaServer::identity();
        facts["command"] = withoutSecrets(commandIn(running)).join(' ');
        co_return toldFacts(facts);
    }

    /// A reply names the model as the server behind knows it.
    Task<QStringList> aliases() override
    {
        const Json listing = co_await getJson("/v1/models");
        const Json running = co_await getJson("/running");
        QStringList names{m_process};
        for (const Json& item : listAt(listing, "data")) {
            if (textAt(item, "id") == m_process || textAt(item, "meta.llamaswap.modelID") == m_process)
                names << textAt(item, "id") << textsAt(item, "meta.llamaswap.aliases");
        }
        const QStringList command = commandIn(running);
        names << flagValue(command, {"-m", "--model"}).value_or(QString())
              << flagValue(command, {"-a", "--alias", "--served-model-name"}).value_or(QString()).split(',');
        names.removeAll(QString());
        co_return names;
    }

    Task<Result<>> unload() override
    {
        return postAndWait("/api/models/unload/" + escapedId(m_process), "model", m_process);
    }

private:
    QString routeTo(const QString& path) const override { return "/upstream/" + escapedId(m_process) + path; }

    Json entryOfName(const QString& id) const
    {
        return jsonAt(itemWith(listAt(m_listing, "data"), "id", id), "meta.llamaswap");
    }

    /// The name in /running, where an alias never shows.
    QString processOf(const QString& id) const
    {
        const Json entry = entryOfName(id);
        return textAt(entry, "type") == "alias" ? textAt(entry, "modelID") : id;
    }

    /// For the listed names that are not one model on llama-swap's own machine.
    std::optional<Error> refusalOf(const QString& id) const
    {
        const Json entry = entryOfName(id);
        const QString type = textAt(entry, "type");
        if (type == "peer") {
            return Error{text("llama-swap passes “%1” on to another machine, %2.", oneLine(id, 200),
                              oneLine(textAt(entry, "peerID"), 100)),
                         "Give that machine's own address, so that its figures are not filed under this one."};
        }
        if (type != "selector" && type != "profile")
            return std::nullopt;
        const QString targets = oneLine(textsAt(entry, "targets").join(", "));
        return Error{text("“%1” is a %2 of llama-swap, and may stand for another model at each request.",
                          oneLine(id, 200), type),
                     targets.isEmpty() ? "Name the model itself." : text("Name one of %1.", targets)};
    }

    static std::optional<bool> runs(const Json& reply, const QString& id)
    {
        return reply.contains("running") ? std::optional(!itemWith(listAt(reply, "running"), "model", id).is_null())
                                         : std::nullopt;
    }

    bool isReady(const Json& running) const
    {
        return textAt(itemWith(listAt(running, "running"), "model", m_process), "state") == "ready";
    }

    /// Without its comments, and without the port, which llama-swap hands out anew when its models change.
    QStringList commandIn(const Json& running) const
    {
        static const QRegularExpression layout(R"(^\s*#.*$|\\\s*$)", QRegularExpression::MultilineOption);
        const Json& process = itemWith(listAt(running, "running"), "model", m_process);
        QString command = textAt(process, "cmd").remove(layout);
        if (const int port = QUrl(textAt(process, "proxy")).port(); port > 0)
            command.replace(QRegularExpression(QString(R"(\b%1\b)").arg(port)), "{port}");
        return QProcess::splitCommand(command);
    }

    Json m_listing = parseJson(m_greeting.models.body);
    QString m_process;
    bool m_hasLlamaServer = false;
};

} // namespace

DialectEntry llama_swap()
{
    return entryOf<LlamaSwap>("llama-swap");
}

} // namespace twinbench
