#pragma once

#include "tests/support/http_server.h"

#include <QJsonObject>

#include <deque>

namespace twinbench::test {

/// One completion request, as the scripted server understood it.
struct Completion {
    QJsonObject body;
    /// The position of this request among all completions that the server received, from 0.
    int index = 0;
    bool chat = false;
    int promptTokens = 0;
    int cachedTokens = 0;
    int maxTokens = 0;
};

/// How a scripted server behaves. The default is a faultless OpenAI-compatible server with a prefix cache.
struct Script {
    QStringList models{"scripted-7b-Q4_K_M"};
    QString ownedBy = "scripted";
    std::optional<int> contextLimit;
    QString apiKey;
    bool takesTokenIds = true;
    bool hasCompletions = true;
    bool hasCache = true;
    bool reportsCache = true;
    /// Requests decoded at once; the others wait.
    int slotCount = 64;
    /// The server counts one token for each word, and two for a word of at least this many letters.
    int longWord = 7;
    double firstTokenMs = 2;
    double prefillTps = 1e6;
    double decodeTps = 1000;
    /// Alters the reply that the server was about to send.
    std::function<void(const Completion&, Reply&)> alter;
    /// Is offered every request first. It returns a reply, or none to let the server answer as usual.
    std::function<std::optional<Reply>(const Request&)> route;
    /// The port to listen on, or 0 for any free one.
    int port = 0;
};

/// An LLM server with known send times, on a loopback port and threads of its own.
class ScriptedServer {
public:
    explicit ScriptedServer(Script script = {}, const TlsIdentity& tls = {});

    int port() const { return m_http.port(); }
    QString url() const { return m_http.url(); }
    QList<Request> requests() const { return m_http.requests(); }
    void dropConnections(int count) { m_http.dropConnections(count); }
    QList<Completion> completions() const;

    /// Counts a prompt's tokens, looks it up in the prefix cache and adds it there. For a `route` that imitates another
    /// server's API.
    Completion admit(const QJsonObject& body);

private:
    Reply answer(const Request& request);
    Reply complete(const Request& request, bool chat);

    Script m_script;
    mutable std::mutex m_mutex;
    std::deque<std::vector<size_t>> m_cache;
    QList<Completion> m_completions;
    std::vector<double> m_slotFreeMs;
    HttpServer m_http;
};

/// `data: …` and an empty line.
QByteArray sse(const QJsonObject& event);
QByteArray textEvent(const QString& text, bool chat = false);
/// The last events of a stream: the finish reason with the counts, then [DONE].
QByteArray closingEvents(const Completion& completion, int outputTokens, bool withCache = true);

} // namespace twinbench::test
