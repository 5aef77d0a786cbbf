#include "app/servers/meet_server.h"

#include "app/servers/dialect_list.h"
#include "models/common/json.h"
#include "models/common/text.h"

namespace twinbench {
namespace {

Error unreachable(const HttpClient& client, const HttpReply& reply)
{
    const QString url = client.endpoint().url();
    if (reply.failure.contains("certificate", Qt::CaseInsensitive)) {
        return {text("The certificate of %1 is not trusted (%2).", url, reply.failure),
                "Add its authority to the system's, or name that one's file in SSL_CERT_FILE and start Twinbench from "
                "that shell."};
    }
    // This is how macOS tells an app that it was denied the local network.
    if (reply.failure.contains("unreachable", Qt::CaseInsensitive) || reply.failure.contains("No route")) {
        return {text("Cannot reach %1 (%2).", url, reply.failure),
                "Check the address. On a Mac, allow Twinbench, or the terminal that started it, in System Settings > "
                "Privacy & Security > Local Network."};
    }
    if (reply.connectUs)
        return {text("%1 does not answer as an HTTP server (%2).", url, reply.failure),
                "Check the port, and http against https."};
    return {text("Cannot reach %1 (%2).", url, reply.failure), "Start the server, or check the address and port."};
}

/// Asks for one token. Returns 200 if it came, the HTTP status if the server wants an API key, and otherwise 0.
Task<int> tryForToken(HttpClient& client, Dialect& dialect)
{
    static constexpr std::array kinds{PromptKind::Text, PromptKind::Chat};
    for (const PromptKind kind : kinds) {
        const HttpRequest request = dialect.completion({kind, {}, "Hello"}, 1, RequestFields::Least);
        const HttpReply reply = co_await client.post(request.path, request.body, 120'000);
        if (reply.status == 401 || (reply.ok() && reply.body.contains(R"("choices")")))
            co_return reply.status;
    }
    co_return 0;
}

} // namespace

Error keyRefusal(const HttpClient& client, int status)
{
    const QString url = client.endpoint().url();
    if (client.apiKey().isEmpty()) {
        return {text("%1 wants an API key (status %2).", url, status),
                "Name the variable that holds it with --api-key-env or api_key_env, or type it in the window."};
    }
    return {text("%1 refused the API key (status %2).", url, status), "Check the key."};
}

Task<Result<std::unique_ptr<Dialect>>> meetServer(HttpClient& client, QString name, bool tryCompletion, QString modelId)
{
    const Greeting greeting = co_await greet(client, HttpClient::usualTimeoutMs);
    if (greeting.models.status == 0)
        co_return unreachable(client, greeting.models);
    if (greeting.wantsKey())
        co_return keyRefusal(client, greeting.models.status);
    // llama-server lists its model even without the key, so only /props shows that one is needed.
    if (greeting.props.status == 401 && greeting.owner == "llamacpp")
        co_return keyRefusal(client, greeting.props.status);
    const QString url = client.endpoint().url();
    if (greeting.models.status == 503 || (greeting.props.status == 503 && greeting.owner == "llamacpp") ||
        saysStillLoading(greeting.health))
        co_return notReady(client);

    auto dialect = dialectFor(client, greeting, name);
    int status = greeting.listsModels || dialect->name != plainDialectName ? 200 : 0;
    if (status == 0 && tryCompletion) {
        dialect->model.info.id = modelId;
        status = co_await tryForToken(client, *dialect);
    }
    if (status == 401)
        co_return keyRefusal(client, status);
    if (status != 200) {
        co_return Error{text("%1 is a web server, but not an LLM server: it lists no models at /v1/models.", url),
                        "Check the port; “twinbench servers” lists the local ones."};
    }
    co_return std::move(dialect);
}

} // namespace twinbench
