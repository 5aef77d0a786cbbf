#include "tests/app/transport/playback.h"

#include "app/async/run_to_completion.h"
#include "app/servers/sse_decoder.h"
#include "tests/support/session_builder.h"

namespace twinbench::test {
namespace {

Task<QList<StreamReport>> request(Endpoint endpoint, int streams, StreamDeadlines deadlines, QString apiKey)
{
    TimingThread thread;
    HttpClient client(thread, endpoint, apiKey);
    const QList<HttpRequest> requests(streams, HttpRequest{"/v1/completions", R"({"prompt": "a", "max_tokens": 3})"});
    std::vector<StreamReader> readers;
    for (int stream = 0; stream < streams; ++stream)
        readers.emplace_back(plainDecoder(), 2000);
    const std::function<void()> tick = [] {};
    co_await runStreams(client, requests, readers, deadlines, tick);
    QList<StreamReport> reports;
    for (const StreamReader& reader : readers)
        reports << reader.report();
    co_return reports;
}

} // namespace

std::unique_ptr<StreamDecoder> plainDecoder()
{
    return std::make_unique<SseDecoder>();
}

StreamReport readAtSendTimes(const Reply& reply, const DecoderMaker& decoder, qsizetype readSize)
{
    StreamReader reader(decoder(), 2000);
    reader.read({0, WireEvent::Kind::Sent, 0});
    const QList<Piece> pieces = reply.onTheWire();
    for (const Piece& piece : pieces) {
        for (qsizetype from = 0; from < piece.bytes.size(); from += readSize)
            reader.read({0, WireEvent::Kind::Data, qRound64(piece.atMs * 1000), piece.bytes.mid(from, readSize)});
    }
    reader.read({0, WireEvent::Kind::Closed, qRound64(pieces.value(pieces.size() - 1).atMs * 1000)});
    return reader.report();
}

StreamReport readFrom(const QString& url, StreamDeadlines deadlines, const QString& apiKey)
{
    return runToCompletion(request(*parseEndpoint(url), 1, deadlines, apiKey)).first();
}

QList<StreamReport> readTogether(const QString& url, int streams)
{
    return runToCompletion(request(*parseEndpoint(url), streams, {60'000, 60'000}, {}));
}

TrialResult verdictOn(const StreamReport& report, int askedTokens)
{
    SessionBuilder builder(planOf({"model"}, {1000}));
    TrialRecord trial = trialOf({"r1", 1000}, 1, 100, askedTokens);
    trial.events = report.events;
    trial.usage = report.usage;
    trial.ending = *report.ending;
    trial.finishReason = report.finishReason;
    trial.httpStatus = report.httpStatus;
    trial.error = report.error;
    trial.streamedReasoning = report.streamedReasoning;
    return builder.trial(builder.addTrial(trial));
}

} // namespace twinbench::test
