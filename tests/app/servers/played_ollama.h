#pragma once

#include "tests/app/servers/played_server.h"

#include <QJsonDocument>

#include <atomic>

namespace twinbench::test {

/// A scripted server that speaks Ollama's own API, with one model, "qwen3", which it loads and unloads.
struct PlayedOllama {
    /// Changes a completion's reply, and `last`, the line that ends it.
    using Alter = std::function<void(const Completion&, QJsonObject& last, Reply&)>;
    /// Sees each request first. If it returns true, the request is never answered.
    using Hangs = std::function<bool(const Request&)>;

    explicit PlayedOllama(Alter alter = {}, Hangs hangs = {}) : alter(std::move(alter)), hangs(std::move(hangs)) {}

    Reply generate(const QJsonObject& body)
    {
        contextLimit = body["keep_alive"] == 0 ? 0 : body["options"]["num_ctx"].toInt();
        if (!body.contains("prompt"))
            return Reply::json({{"done", true}});
        const Completion completion = server.admit(body);
        const int tokens = body["options"]["num_predict"].toInt();
        Reply reply{.contentType = "application/x-ndjson",
                    .pieces = QList<Piece>(tokens, {0, "{\"response\":\" a\"}\n"})};
        for (int index = 0; index < tokens; ++index)
            reply.pieces[index].atMs = 2 + 2 * index;
        QJsonObject last{{"done", true},
                         {"done_reason", "length"},
                         {"prompt_eval_count", completion.promptTokens},
                         {"prompt_eval_duration", 2e6},
                         {"eval_count", tokens},
                         {"load_duration", 110e6}};
        if (alter)
            alter(completion, last, reply);
        if (!last.isEmpty())
            reply.pieces << Piece{reply.pieces.last().atMs, QJsonDocument(last).toJson(QJsonDocument::Compact) + '\n'};
        return reply;
    }

    Alter alter;
    Hangs hangs;
    /// 0 while the model is not loaded.
    std::atomic_int contextLimit = 0;
    ScriptedServer server{{.route = [this](const Request& request) -> std::optional<Reply> {
        if (hangs && hangs(request))
            return Reply{.finish = Reply::Finish::StaySilent, .sendsHead = false};
        if (request.path == "/api/generate")
            return generate(request.json());
        return routes({{"/", "Ollama is running"},
                       {"/api/tags", R"({"models":[{"name":"qwen3:latest","details":{"quantization_level":"Q4_K_M"}},)"
                                     R"({"name":"big:cloud","remote_host":"elsewhere"}]})"},
                       {"/api/ps", contextLimit == 0 ? QByteArray(R"({"models":[]})")
                                                     : R"({"models":[{"name":"qwen3:latest","context_length":)" +
                                                           QByteArray::number(contextLimit) + "}]}"}})(request);
    }}};
};

} // namespace twinbench::test
