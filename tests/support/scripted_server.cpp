#include "tests/support/scripted_server.h"

#include <QJsonArray>
#include <QJsonDocument>

#include <algorithm>

namespace twinbench::test {
namespace {

Reply refusal(int status, const QString& message)
{
    return Reply::json({{"error", QJsonObject{{"message", message}}}}, status);
}

std::vector<size_t> tokensOf(const QJsonObject& body, int longWord)
{
    std::vector<size_t> tokens;
    for (const QJsonValue id : body["prompt"].toArray())
        tokens.push_back(id.toInt());
    if (!tokens.empty())
        return tokens;
    constexpr size_t chatHeader = 12;
    const bool chat = body.contains("messages");
    const QJsonArray messages =
        chat ? body["messages"].toArray() : QJsonArray{QJsonObject{{"content", body["prompt"]}}};
    for (const QJsonValue message : messages) {
        if (message["role"] != "assistant")
            tokens.insert(tokens.end(), chat ? chatHeader : 1, 0);
        for (const QString& word : message["content"].toString().simplified().split(' '))
            tokens.insert(tokens.end(), word.size() >= longWord ? 2 : 1, qHash(word));
    }
    return tokens;
}

double steadyMs()
{
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

} // namespace

QByteArray sse(const QJsonObject& event)
{
    return "data: " + QJsonDocument(event).toJson(QJsonDocument::Compact) + "\n\n";
}

QByteArray textEvent(const QString& text, bool chat)
{
    const QJsonObject choice =
        chat ? QJsonObject{{"delta", QJsonObject{{"content", text}}}} : QJsonObject{{"text", text}};
    return sse({{"choices", QJsonArray{choice}}});
}

QByteArray closingEvents(const Completion& completion, int outputTokens, bool withCache)
{
    QJsonObject usage{{"prompt_tokens", completion.promptTokens}, {"completion_tokens", outputTokens}};
    if (withCache)
        usage["prompt_tokens_details"] = QJsonObject{{"cached_tokens", completion.cachedTokens}};
    const QJsonObject choice{{"finish_reason", outputTokens < completion.maxTokens ? "stop" : "length"}};
    return sse({{"choices", QJsonArray{choice}}, {"usage", usage}}) + "data: [DONE]\n\n";
}

ScriptedServer::ScriptedServer(Script script, const TlsIdentity& tls)
    : m_script(std::move(script)), m_slotFreeMs(m_script.slotCount),
      m_http([this](const Request& request) { return answer(request); }, tls, m_script.port)
{
}

QList<Completion> ScriptedServer::completions() const
{
    const std::lock_guard lock(m_mutex);
    // A copy that shares no storage, for the reason given in HttpServer::requests.
    return {m_completions.cbegin(), m_completions.cend()};
}

Completion ScriptedServer::admit(const QJsonObject& body)
{
    constexpr size_t cachedPrompts = 200;
    std::vector<size_t> tokens = tokensOf(body, m_script.longWord);
    const std::lock_guard lock(m_mutex);
    Completion completion{body,
                          static_cast<int>(m_completions.size()),
                          body.contains("messages"),
                          static_cast<int>(tokens.size()),
                          0,
                          body["max_tokens"].toInt(16)};
    for (const std::vector<size_t>& earlier : m_cache) {
        const auto shared = std::mismatch(tokens.begin(), tokens.end() - 1, earlier.begin(), earlier.end()).first;
        completion.cachedTokens = std::max(completion.cachedTokens, static_cast<int>(shared - tokens.begin()));
    }
    if (m_script.hasCache)
        m_cache.push_back(std::move(tokens));
    if (m_cache.size() > cachedPrompts)
        m_cache.pop_front();
    m_completions << completion;
    return completion;
}

Reply ScriptedServer::answer(const Request& request)
{
    if (!m_script.apiKey.isEmpty() && request.headers.value("authorization") != "Bearer " + m_script.apiKey.toUtf8())
        return refusal(401, "Invalid API key: " + request.headers.value("authorization"));
    if (const auto routed = m_script.route ? m_script.route(request) : std::nullopt)
        return *routed;
    if (request.path == "/v1/models") {
        QJsonArray models;
        for (const QString& id : std::as_const(m_script.models)) {
            QJsonObject model{{"id", id}, {"object", "model"}, {"owned_by", m_script.ownedBy}};
            if (m_script.contextLimit)
                model["max_model_len"] = *m_script.contextLimit;
            models << model;
        }
        return Reply::json({{"object", "list"}, {"data", models}});
    }
    if (request.path == "/v1/chat/completions" || (request.path == "/v1/completions" && m_script.hasCompletions))
        return complete(request, request.path.contains("chat"));
    return Reply::plain("Not Found", 404, "text/plain");
}

Reply ScriptedServer::complete(const Request& request, bool chat)
{
    const double receivedMs = steadyMs();
    const QJsonObject body = request.json();
    if (body["prompt"].isArray() && !m_script.takesTokenIds)
        return refusal(400, "prompt must be a string");
    const Completion completion = admit(body);
    if (m_script.contextLimit && completion.promptTokens + completion.maxTokens > *m_script.contextLimit)
        return refusal(400, "The request exceeds the maximum context length.");

    const double prefillMs =
        m_script.firstTokenMs + (completion.promptTokens - completion.cachedTokens) * 1000 / m_script.prefillTps;
    const double gapMs = 1000 / m_script.decodeTps;
    double atMs = prefillMs;
    {
        const std::lock_guard lock(m_mutex);
        double& freeMs = *std::min_element(m_slotFreeMs.begin(), m_slotFreeMs.end());
        atMs += std::max(0.0, freeMs - receivedMs);
        freeMs = receivedMs + atMs + (completion.maxTokens - 1) * gapMs;
    }
    Reply reply;
    const QByteArray token = textEvent(" ab", chat);
    for (int index = 0; index < completion.maxTokens; ++index)
        reply.pieces << Piece{atMs + index * gapMs, token};
    reply.pieces << Piece{reply.pieces.last().atMs,
                          closingEvents(completion, completion.maxTokens, m_script.reportsCache)};
    if (m_script.alter)
        m_script.alter(completion, reply);
    return reply;
}

} // namespace twinbench::test
