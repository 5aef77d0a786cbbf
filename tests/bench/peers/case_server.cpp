// case_server: lists the cases. case_server CASE BOOK: prints its port, and serves until its input closes.
// In truth it takes 200 ms to the first token of a 1,024-token prompt, and then decodes at 200 tok/s.

#include "tests/support/scripted_server.h"

#include <QCoreApplication>
#include <QFile>
#include <QJsonArray>

#include <atomic>
#include <cstdio>

using namespace twinbench::test;

namespace {

constexpr int tier = 1024;
constexpr double tierMs = 200;
constexpr double tokenMs = 5;

/// What one reply holds. A case changes it before it is written out.
struct Performance {
    int promptTokens = 0;
    int cachedTokens = 0;
    int outputTokens = 0;
    /// Requests of this size that came before.
    int earlier = 0;
    bool chat = false;
    double slowness = 1;
    int firstChunk = 1;
    int laterChunks = 1;
    QString field = "content";
    QList<Piece> prelude;
    bool inOneWrite = false;
    /// Of `outputTokens`, those that are reasoned first and never sent, and those that `usage` leaves out.
    int hiddenTokens = 0;
    int uncountedTokens = 0;
    /// Events are held until there are that many: only the first ones, or all.
    int firstBlock = 1;
    int laterBlocks = 1;
    double pauseMs = 0;
    /// Tokens reach the client this many times slower than the server's timer says they were made.
    std::optional<double> deliverySlowness;
    QString model = "scripted";
    enum class End { Clean, NoMarker, Cut, Error, Empty } end = End::Clean;

    QByteArray event(const QJsonArray& choices, const QJsonValue& usage = {}) const
    {
        return sse({{"id", "scripted"},
                    {"object", chat ? "chat.completion.chunk" : "text_completion"},
                    {"model", model},
                    {"choices", choices},
                    {"usage", usage}});
    }

    QByteArray delta(const QJsonObject& fields, const QJsonValue& finish = {}) const
    {
        QJsonObject choice{{"index", 0}, {"finish_reason", finish}};
        if (chat || !fields.contains("content"))
            choice["delta"] = fields;
        else
            choice["text"] = fields["content"];
        return event({choice});
    }

    QJsonObject usage() const
    {
        return {{"prompt_tokens", promptTokens},
                {"completion_tokens", outputTokens - uncountedTokens},
                {"total_tokens", promptTokens + outputTokens - uncountedTokens},
                {"completion_tokens_details", QJsonObject{{"reasoning_tokens", hiddenTokens}}},
                {"prompt_tokens_details", QJsonObject{{"cached_tokens", cachedTokens}}}};
    }
};

struct Case {
    const char* name;
    void (*play)(Performance&);
};

const Case cases[] = {
    {"faultless", [](Performance&) {}},
    {"role before the first token",
     [](Performance& p) {
         p.prelude = {{0, p.delta({{"role", "assistant"}})}};
     }},
    {"empty text within prefill",
     [](Performance& p) {
         p.prelude = {{80, p.delta({{"content", ""}})}};
     }},
    {"keep-alives",
     [](Performance& p) {
         p.prelude = {{0, p.delta({{"content", ""}})}, {1, ":\n\n"}, {2, ": keepalive 1/2\n\n"}};
     }},
    {"all reasoning", [](Performance& p) { p.field = "reasoning_content"; }},
    {"5 tokens a chunk", [](Performance& p) { p.firstChunk = p.laterChunks = 5; }},
    {"20 tokens in the first chunk", [](Performance& p) { p.firstChunk = 20; }},
    {"text before prefill",
     [](Performance& p) {
         p.prelude = {{0, p.delta({{"content", "<think>"}})}};
     }},
    {"buffered by a proxy", [](Performance& p) { p.inOneWrite = true; }},
    {"stops after 2 tokens", [](Performance& p) { p.outputTokens = 2; }},
    {"error inside a 200", [](Performance& p) { p.end = Performance::End::Error; }},
    {"cut halfway", [](Performance& p) { p.end = Performance::End::Cut; }},
    {"prompt truncated", [](Performance& p) { p.promptTokens /= 4; }},
    {"prompt served from cache", [](Performance& p) { p.cachedTokens = p.promptTokens * 9 / 10; }},
    {"slower with each request", [](Performance& p) { p.slowness = 1 + 0.2 * p.earlier; }},
    {"another model answers",
     [](Performance& p) {
         p.model = "other";
         p.slowness = 0.5;
     }},
    {"count leaves 25 tokens out", [](Performance& p) { p.uncountedTokens = 25; }},
    {"25 tokens of unsent reasoning", [](Performance& p) { p.hiddenTokens = 25; }},
    {"proxy blocks of 5 events", [](Performance& p) { p.firstBlock = p.laterBlocks = 5; }},
    {"first 7 events together", [](Performance& p) { p.firstBlock = 7; }},
    {"one pause of 2 s", [](Performance& p) { p.pauseMs = 2000; }},
    {"stream slower than its timer", [](Performance& p) { p.deliverySlowness = 2.5; }},
    {"two speeds in turn", [](Performance& p) { p.slowness = 1 + p.earlier % 2; }},
    {"no end marker", [](Performance& p) { p.end = Performance::End::NoMarker; }},
    {"empty reply", [](Performance& p) { p.end = Performance::End::Empty; }},
    {"whole reply in one event", [](Performance& p) { p.firstChunk = p.outputTokens; }},
};

QList<Piece> tokenEventsOf(const Performance& p)
{
    const double prefillMs = p.slowness * tierMs * (p.promptTokens - p.cachedTokens) / tier;
    const double gapMs = tokenMs * p.slowness * p.deliverySlowness.value_or(1);
    const int tokens = p.end == Performance::End::Cut ? p.outputTokens / 2 : p.outputTokens;
    // A first chunk of a few tokens comes on time, as if they had been drafted during the prefill.
    const int drafted = p.firstChunk < tokens ? p.firstChunk : 1;
    QList<Piece> pieces;
    for (int written = p.hiddenTokens; written < tokens;) {
        const int count = std::min(pieces.isEmpty() ? p.firstChunk : p.laterChunks, tokens - written);
        written += count;
        pieces << Piece{prefillMs + (written - drafted) * gapMs + (written > tokens / 2 ? p.pauseMs : 0),
                        p.delta({{p.field, QString(" ab").repeated(count)}})};
    }
    for (qsizetype first = 0, end = 0; first < pieces.size(); first = end) {
        end = std::min(pieces.size(), first + (first == 0 ? p.firstBlock : p.laterBlocks));
        for (qsizetype index = first; index < end; ++index)
            pieces[index].atMs = pieces[end - 1].atMs;
    }
    return pieces;
}

Reply streamOf(const Performance& p, int asked)
{
    if (p.end == Performance::End::Error)
        return {.pieces = {{1, sse({{"error", QJsonObject{{"message", "engine is dead"}}}}) + "data: [DONE]\n\n"}}};
    if (p.end == Performance::End::Empty)
        return {.pieces = {{1, "data: [DONE]\n\n"}}};
    Reply reply{.pieces = p.prelude + tokenEventsOf(p), .punctual = true};
    const double atMs = reply.pieces.last().atMs;
    if (p.end == Performance::End::Cut) {
        reply.finish = Reply::Finish::HangUp;
        return reply;
    }
    QByteArray last = p.delta({}, p.outputTokens < asked ? "stop" : "length") + p.event({}, p.usage());
    if (p.deliverySlowness)
        last.insert(last.lastIndexOf('}'),
                    R"(,"timings":{"predicted_ms":)" + QByteArray::number((p.outputTokens - 1) * tokenMs) + '}');
    reply.pieces << Piece{atMs, last + (p.end == Performance::End::NoMarker ? "" : "data: [DONE]\n\n")};
    if (p.inOneWrite) {
        QByteArray whole;
        for (const Piece& piece : std::as_const(reply.pieces))
            whole += piece.bytes;
        reply.pieces = {{atMs, whole}};
    }
    return reply;
}

Reply replyTo(const Completion& completion, const Case& played, std::atomic_int& longRequests)
{
    const int asked = completion.body["max_completion_tokens"].toInt(completion.maxTokens);
    Performance p{.promptTokens = completion.promptTokens,
                  .cachedTokens = completion.cachedTokens > 64 ? completion.cachedTokens : 0,
                  .outputTokens = asked,
                  .chat = completion.chat};
    // The peers size their text with a tokenizer that this server lacks, so it takes their word.
    const QJsonValue content = completion.body["messages"][0]["content"];
    if (content.toString(content[0]["text"].toString()).size() > tier)
        p.promptTokens = tier;
    if (!completion.body["stream"].toBool()) {
        const QJsonObject choice{{"message", QJsonObject{{"content", "ab"}}}, {"finish_reason", "length"}};
        return Reply::json({{"choices", QJsonArray{choice}}, {"usage", p.usage()}});
    }
    // Each tool's short checks of the server are left to pass. A prompt of text may fall just short of the tier.
    if (p.promptTokens >= tier * 98 / 100) {
        p.earlier = longRequests++;
        played.play(p);
    }
    return streamOf(p, asked);
}

} // namespace

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    const Case* played = std::find_if(std::begin(cases), std::end(cases),
                                      [&](const Case& each) { return argc == 3 && qstrcmp(each.name, argv[1]) == 0; });
    if (played == std::end(cases)) {
        for (const Case& each : cases)
            std::puts(each.name);
        return argc == 1 ? 0 : 2;
    }
    QFile book(argv[2]);
    if (!book.open(QIODevice::ReadOnly))
        qFatal("Cannot read %s.", argv[2]);
    const QMap<QByteArray, Reply> pages{{"/book", Reply::plain(book.readAll(), 200, "text/plain")},
                                        {"/health", Reply::plain("{}")}};
    std::atomic_int longRequests = 0;
    const ScriptedServer server({.models = {"scripted"},
                                 .alter = [&](const Completion& completion,
                                              Reply& reply) { reply = replyTo(completion, *played, longRequests); },
                                 .route =
                                     [&](const Request& request) {
                                         return pages.contains(request.path) ? std::optional(pages[request.path])
                                                                             : std::nullopt;
                                     }});
    std::printf("%d\n", server.port());
    std::fflush(stdout);
    while (std::getchar() != EOF) {
    }
    return 0;
}
