#include "app/servers/discovery.h"

#include "app/async/spawn.h"
#include "app/servers/meet_server.h"
#include "app/settings/settings.h"
#include "models/common/text.h"

namespace twinbench {
namespace {

Task<Result<FoundServer>> lookAt(Endpoint endpoint, QString apiKey, bool uninvited)
{
    TimingThread thread;
    HttpClient client(thread, endpoint, apiKey);
    // Any program may be listening on a usual port, so it gets only a short time to answer.
    if (uninvited) {
        const HttpReply knock = co_await client.get("/v1/models", 3000);
        if (knock.status == 0)
            co_return Error{knock.failure, {}};
    }
    const auto dialect = co_await meetServer(client, QString(), false);
    if (!dialect) {
        // A bare refusal could be any web server's; one in JSON is likely an LLM server's.
        const HttpReply reply = co_await client.get("/v1/models", 3000);
        const bool likelyLlm = reply.body.contains("llamacpp") ||
                               ((reply.status == 401 || reply.status == 503) && reply.body.trimmed().startsWith('{'));
        if (uninvited && likelyLlm)
            co_return FoundServer{.url = endpoint.url(), .problem = dialect.error().message()};
        co_return dialect.error();
    }
    FoundServer found{endpoint.url(), (*dialect)->name};
    found.version = co_await (*dialect)->version();
    found.models = co_await (*dialect)->models();
    found.staysWarm = !(*dialect)->traits.canUnload;
    co_return found;
}

Task<QList<FoundServer>> lookAtPorts(QList<int> ports)
{
    QList<FoundServer> servers;
    for (const int port : ports) {
        const Endpoint endpoint{false, "127.0.0.1", port};
        const auto found = co_await lookAt(endpoint, QString(), true);
        if (found)
            servers << *found;
    }
    co_return servers;
}

Task<Result<FoundServer>> lookAtUrl(QString url, QString apiKey)
{
    const auto endpoint = parseEndpoint(url);
    if (!endpoint)
        co_return endpoint.error();
    co_return co_await lookAt(*endpoint, apiKey, false);
}

} // namespace

Result<QList<int>> discoveryPorts()
{
    const bool fromVariable = !qEnvironmentVariableIsEmpty("TWINBENCH_PORTS");
    const QString typed =
        fromVariable ? qEnvironmentVariable("TWINBENCH_PORTS") : Settings().get(setting::serverPorts).join(' ');
    // Rapid-MLX takes the first free port from 8000 to 8009.
    if (typed.trimmed().isEmpty())
        return QList<int>{8080, 9931, 11434, 1234, 8000, 8001, 8002,  8003,
                          8004, 8005, 8006,  8007, 8008, 8009, 30000, 52415};
    return parsePorts(typed, fromVariable ? "TWINBENCH_PORTS" : "The list of ports");
}

Result<QList<int>> parsePorts(const QString& typed, const QString& source)
{
    constexpr int mostPorts = 64;
    QList<int> ports;
    for (const QString& word : splitList(typed.trimmed().toLower() == "none" ? QString() : typed)) {
        const int port = word.toInt();
        if (port < 1 || port > 65535 || ports.size() == mostPorts) {
            return Error{text("%1 cannot take “%2”.", source, oneLine(word, 20)),
                         text("List up to %1 ports, such as 8080,11434, or write none.", mostPorts)};
        }
        if (!ports.contains(port))
            ports << port;
    }
    return ports;
}

void findServers(const QList<int>& ports, QObject* context, std::function<void(QList<FoundServer>)> done)
{
    spawn(lookAtPorts(ports), context, std::move(done));
}

void describeServer(const QString& url, const QString& apiKey, QObject* context,
                    std::function<void(Result<FoundServer>)> done)
{
    spawn(lookAtUrl(url, apiKey), context, std::move(done));
}

} // namespace twinbench
