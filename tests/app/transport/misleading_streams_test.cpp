#include "app/servers/ollama_decoder.h"
#include "app/servers/sse_decoder.h"
#include "tests/app/transport/playback.h"
#include "tests/support/scripted_server.h"
#include "tests/support/test_main.h"

#include <QElapsedTimer>
#include <QTest>

#include <numeric>

namespace twinbench::test {

/// Streams that have misled other benchmarks. Each is judged at its known send times, so that the figures are exact,
/// and is also played over a socket, where the same tokens must arrive and none before it was sent.
class MisleadingStreamsTest : public QObject {
    Q_OBJECT

    static QByteArray delta(const QByteArray& fields)
    {
        return R"(data: {"choices":[{"delta":{)" + fields + "}}]}\n\n";
    }

    static QList<Piece> every(double gapMs, double fromMs, int count, const QByteArray& event = textEvent(" ab"))
    {
        QList<Piece> pieces;
        for (int index = 0; index < count; ++index)
            pieces << Piece{fromMs + index * gapMs, event};
        return pieces;
    }

    static QList<Piece> closed(QList<Piece> pieces, int tokens, int asked = 0, int prompt = 1000)
    {
        return pieces << Piece{pieces.last().atMs, closingEvents({.promptTokens = prompt, .maxTokens = asked}, tokens)};
    }

    static void compareWithSocket(const Reply& reply, const StreamReport& exact)
    {
        const HttpServer server([&](const Request&) { return reply; });
        QElapsedTimer wholeRequest;
        wholeRequest.start();
        const StreamReport live = readFrom(server.url());
        const qint64 wholeRequestUs = wholeRequest.nsecsElapsed() / 1000;
        QCOMPARE(live.ending, exact.ending);
        QCOMPARE(live.usage, exact.usage);
        QCOMPARE(live.events.textBytes, exact.events.textBytes);
        // However busy the machine is, an event arrives after it was sent and before the request returns.
        // tests/bench/transport_bench.cpp measures how close to the send time it is stamped.
        QCOMPARE(live.events.gapsUs.size(), exact.events.gapsUs.size());
        qint64 sentUs = 0;
        qint64 arrivedUs = 0;
        for (size_t event = 0; event < exact.events.gapsUs.size(); ++event) {
            sentUs += exact.events.gapsUs[event];
            arrivedUs += live.events.gapsUs[event];
            QCOMPARE_GE(arrivedUs, sentUs);
            QCOMPARE_LE(arrivedUs, wholeRequestUs);
        }
    }

    static TrialResult play(const QList<Piece>& pieces, int asked, Reply reply = {})
    {
        reply.pieces = pieces;
        const StreamReport exact = readAtSendTimes(reply);
        compareWithSocket(reply, exact);
        return verdictOn(exact, asked);
    }

    static std::unique_ptr<StreamDecoder> ollamaDecoder() { return std::make_unique<OllamaDecoder>(); }

    static QString codes(const TrialResult& trial) { return codesOf(trial.findings).join(' '); }

private slots:
    void cleanStreamGivesItsFigures()
    {
        const auto trial = play(closed(every(2, 50, 21), 21), 21);
        QCOMPARE(codes(trial), "");
        QCOMPARE(trial.figures.ttftMs, 50.0);
        QCOMPARE(trial.figures.prefillTps, 20'000.0);
        QCOMPARE(trial.figures.decodeTps, 500.0);
    }

    void roleOnlyChunkIsNotTheFirstToken()
    {
        const Piece role{0, R"(data: {"choices":[{"delta":{"role":"assistant","content":null}}],"usage":null})"
                            "\n\n"};
        QCOMPARE(play(closed(QList{role} + every(1, 200, 16), 16), 16).figures.ttftMs, 200.0);
    }

    void emptyChunkWithinPrefillIsNotTheFirstToken()
    {
        const auto trial = play(closed(QList{Piece{90, delta(R"("content":"")")}} + every(1, 220, 16), 16), 16);
        QCOMPARE(trial.figures.ttftMs, 220.0);
        QCOMPARE(trial.figures.decodeTps, 1000.0);
    }

    void reasoningCountsUnderEitherName()
    {
        for (const char* fields :
             {R"("reasoning_content":"ab")", R"("reasoning":"ab")", R"("reasoning":"ab","reasoning_content":"ab")"}) {
            const auto trial = play(closed(every(2, 30, 16, delta(fields)), 16), 16);
            QCOMPARE(trial.figures.ttftMs, 30.0);
            QCOMPARE(trial.figures.decodeTps, 500.0);
            QCOMPARE(trial.record->events.textBytes.front(), 2);
        }
    }

    void longReasoningWithoutUsageIsRatedOverAllTokens()
    {
        QList<Piece> pieces = every(0.1, 10, 1811, delta(R"("reasoning_content":"a")"));
        pieces << Piece{191.1, textEvent("b", true)} << Piece{191.1, "data: [DONE]\n\n"};
        const auto trial = play(pieces, 1812);
        QCOMPARE(trial.figures.decodeTps, 10'000.0);
        QCOMPARE(codes(trial), "cache-unproven tokens-estimated");
        QVERIFY(!trial.figures.promptTokens);
    }

    void severalTokensInAChunkAreCountedFromUsage()
    {
        const auto trial = play(closed(every(6, 20, 11), 33), 33);
        QCOMPARE(trial.figures.decodeTps, 500.0);
        QCOMPARE(codes(trial), "multi-token-events");
        const auto curve = tokensPerEvent(trial.record->events, trial.figures.outputTokens);
        QCOMPARE(std::accumulate(curve.begin(), curve.end(), 0.0), 33.0);
    }

    void largeFirstChunkIsLeftOutOfDecode()
    {
        const auto trial =
            play(closed(QList{Piece{20, textEvent(QString(" ab").repeated(20))}} + every(1, 21, 44), 64), 64);
        QCOMPARE(trial.timing.firstTokens, 20);
        QCOMPARE(trial.figures.decodeTps, 1000.0);
    }

    void tokenCountDoesNotDependOnTheSplit()
    {
        const auto trial = play(closed({{1, textEvent("Hel")}, {2, textEvent("lo")}, {3, textEvent(" world")}}, 2), 2);
        QCOMPARE(trial.figures.outputTokens, 2);
    }

    void errorInsideA200Fails()
    {
        const auto trial = play({{1, R"(data: {"error":{"message":"engine is dead"}})"
                                     "\n\ndata: [DONE]\n\n"}},
                                16);
        QCOMPARE(trial.status, Status::Failed);
        QCOMPARE(codes(trial), "server-error");
        QVERIFY(trial.findings.first().detail.contains("engine is dead"));
        QVERIFY(!trial.figures.ttftMs);
    }

    void paddedErrorBodyInsideA200Fails()
    {
        const auto trial = play({{0, "   "}, {5, R"( {"error":"prompt is too long"})"}}, 16);
        QCOMPARE(codes(trial), "over-context");
    }

    void emptyDeltasAndNullsAreTolerated()
    {
        const QList<Piece> odd{
            {1, delta("")}, {2, delta(R"("content":null,"tool_calls":null)")}, {3, "data: {\"choices\":[]}\n\n"}};
        const auto trial = play(closed(odd + every(1, 10, 16), 16), 16);
        QCOMPARE(codes(trial), "");
        QCOMPARE(trial.figures.ttftMs, 10.0);
    }

    void silentTruncationIsExcluded()
    {
        const auto trial = play(closed(every(1, 10, 16), 16, 16, 250), 16);
        QCOMPARE(codes(trial), "truncated");
        QCOMPARE(trial.status, Status::Excluded);
    }

    void earlyStopKeepsTtftAndWithholdsDecode()
    {
        const auto trial = play(closed(every(1, 10, 2), 2, 128), 128);
        QCOMPARE(codes(trial), "short-output");
        QCOMPARE(trial.figures.ttftMs, 10.0);
        QVERIFY(!trial.figures.decodeTps);
    }

    void commentsAndDisguisedKeepAlivesAreNotTokens()
    {
        const QList<Piece> waiting{{0, ": keep-alive\n\n"},
                                   {1, ":\n\n"},
                                   {2, ": keepalive 2048/8192\n\n"},
                                   {3, R"(data: {"model":"keepalive","created":0,"choices":[{"text":""}]})"
                                       "\n\n"}};
        const auto trial = play(closed(waiting + every(1, 40, 16), 16), 16);
        QCOMPARE(trial.figures.ttftMs, 40.0);
        QCOMPARE(trial.figures.cachedTokens, 0);
        QCOMPARE(readAtSendTimes({.pieces = waiting}).prefillShare, 0.25);
    }

    void halfHourPrefillIsMeasured()
    {
        const auto trial = verdictOn(readAtSendTimes({.pieces = closed(every(100, 2'028'000, 16), 16)}), 16);
        QCOMPARE(codes(trial), "");
        QCOMPARE(trial.figures.ttftMs, 2'028'000.0);
    }

    void everythingInOneWriteGivesNoFigure()
    {
        const auto trial = play(closed({{30, textEvent(" ab").repeated(16)}}, 16), 16);
        QCOMPARE(codes(trial), "buffered-stream");
        QVERIFY(!trial.figures.decodeTps);
        QVERIFY(!trial.figures.ttftMs);
    }

    void bufferThatLetsGoBeforeTheEndIsStillABuffer()
    {
        const QByteArray forty = textEvent(" ab").repeated(40);
        QCOMPARE(codes(play(closed({{40, forty}, {80, forty}}, 80), 80)), "buffered-stream");
        const Piece timer{30, "data: {\"timings\":{\"predicted_ms\":900}}\n\n"};
        QCOMPARE(codes(play(closed(every(0.2, 20, 40) << timer, 40), 40)), "buffered-stream");
    }

    void countFarBeyondTheStreamGivesNoRate() { QVERIFY(!play(closed(every(1, 10, 33), 1057), 33).figures.decodeTps); }

    void textBeforeThePrefillIsAnEarlyEvent()
    {
        const auto trial = play(closed(QList{Piece{1, textEvent("<think>")}} + every(1, 150, 16), 17), 17);
        QCOMPARE(codes(trial), "early-event");
        QCOMPARE(trial.status, Status::Excluded);
    }

    void veryFastButConsistentIsAccepted()
    {
        const auto trial = play(closed(every(0.05, 0.2, 129), 129), 129);
        QCOMPARE(codes(trial), "");
        QCOMPARE(trial.figures.decodeTps, 20'000.0);
    }

    void usageIsReadWhereverItAppearsAndTheLastWins()
    {
        const QByteArray zeros = R"(data: {"choices":[{"text":"a"}],"usage":{"prompt_tokens":0,"completion_tokens":0}})"
                                 "\n\n";
        const auto trial = play(closed(every(1, 10, 16, zeros), 16), 16);
        QCOMPARE(trial.figures.promptTokens, 1000);
        QCOMPARE(trial.figures.decodeTps, 1000.0);
    }

    void waitBeyondTheServersPrefillIsOverhead()
    {
        const Piece timers{216, "data: {\"timings\":{\"prompt_ms\":100,\"predicted_ms\":30}}\n\n"};
        const auto trial = play(closed(every(1, 200, 16) << timers, 16), 16);
        QCOMPARE(codes(trial), "server-overhead");
        QCOMPARE(trial.figures.serverPrefillTps, 10'000.0);
        QCOMPARE(trial.figures.serverDecodeTps, 500.0);
    }

    void streamWithoutItsEndIsCut()
    {
        QCOMPARE(codes(play(every(1, 1, 16), 16, {.framing = Reply::Framing::UntilClose})), "cut-stream");
        QCOMPARE(codes(play(every(1, 1, 16), 16, {.finish = Reply::Finish::HangUp})), "cut-stream");
        QCOMPARE(codes(play(closed(every(1, 1, 8) << Piece{9, "data: {\"choices\":[{\"te\n\n"}, 16), 16)),
                 "cut-stream");
    }

    void replyWithoutTokensFails() { QCOMPARE(codes(play({{1, "data: [DONE]\n\n"}}, 16)), "empty-reply"); }

    void wholeReplyWithoutItsEndMarkerCounts()
    {
        QList<Piece> pieces = closed(every(5, 105, 16), 16, 16);
        pieces.last().bytes.replace("data: [DONE]\n\n", "");
        for (const auto finish : {Reply::Finish::Clean, Reply::Finish::HangUp, Reply::Finish::StaySilent}) {
            const auto trial = play(pieces, 16, {.finish = finish});
            QCOMPARE(codes(trial), "");
            QCOMPARE(trial.figures.decodeTps, 200.0);
        }
    }

    void ollamasLastLineCountsWithoutItsFlag()
    {
        QList<Piece> pieces = every(5, 105, 16, "{\"response\":\" a\"}\n");
        pieces << Piece{180, R"({"done_reason":"length","prompt_eval_count":1000,"eval_count":16})"};
        const auto trial = verdictOn(readAtSendTimes({.pieces = pieces}, ollamaDecoder), 16);
        QCOMPARE(trial.status, Status::Accepted);
        QCOMPARE(trial.figures.decodeTps, 200.0);
    }

    void ollamasRepeatErrorKeepsTheWait()
    {
        QList<Piece> pieces = every(5, 105, 100, "{\"response\":\" a\"}\n");
        pieces << Piece{600, "{\"error\":\"prediction aborted, token repeat limit reached\"}\n"};
        const auto trial = verdictOn(readAtSendTimes({.pieces = pieces}, ollamaDecoder), 129);
        QCOMPARE(trial.status, Status::Accepted);
        QVERIFY(hasCode(trial.findings, FindingCode::ShortOutput));
        QCOMPARE(trial.figures.ttftMs, 105.0);
    }

    void errorIsQuotedInWhateverFormItComes_data()
    {
        QTest::addColumn<QByteArray>("body");
        QTest::addColumn<QString>("code");
        QTest::addColumn<QString>("quote");
        QTest::newRow("plain text") << QByteArray("data: The engine is resting\n\n") << "server-error"
                                    << "engine is resting";
        QTest::newRow("named event") << QByteArray("event: error\ndata: {\"message\":\"Context length exceeded\"}\n\n")
                                     << "over-context"
                                     << "Context length exceeded";
        QTest::newRow("no event") << QByteArray("Out of memory\n") << "out-of-memory"
                                  << "Out of memory";
        QTest::newRow("Metal") << QByteArray("data: {\"error\":{\"message\":\"Compute error.\"}}\n\n")
                               << "out-of-memory"
                               << "Compute error. From llama-server on a Mac";
        QTest::newRow("memory guard") << QByteArray("data: {\"error\":{\"code\":\"prefill_memory_exceeded\"}}\n\n")
                                      << "out-of-memory"
                                      << "prefill_memory_exceeded";
        QTest::newRow("clean close") << QByteArray(": keep-alive\n\n") << "empty-reply"
                                     << "memory limit";
    }

    void errorIsQuotedInWhateverFormItComes()
    {
        QFETCH(QByteArray, body);
        QFETCH(QString, code);
        QFETCH(QString, quote);
        const auto trial = play({{1, body}}, 16);
        QCOMPARE(codes(trial), code);
        QVERIFY2(trial.findings.first().detail.contains(quote), qPrintable(trial.findings.first().detail));
    }

    void exosWrappedProgressKeepsALongPrefillAlive()
    {
        QList<Piece> pieces;
        for (int step = 1; step <= 30; ++step) {
            pieces << Piece{step * 100.0, R"(: prefill_progress {"PrefillProgressChunk":{"processed_tokens":)" +
                                              QByteArray::number(step) +
                                              R"(,"total_tokens":40}})"
                                              "\n\n"};
        }
        QCOMPARE(readAtSendTimes({.pieces = pieces}).prefillShare, 0.75);
        const HttpServer server(
            [&](const Request&) { return Reply{.pieces = closed(pieces + every(1, 3100, 16), 16)}; });
        QCOMPARE(readFrom(server.url(), {1500, 60'000}).ending, Ending::Complete);
    }

    void draftsAndReasoningAreReadFromTheDetailsOfUsage()
    {
        const Piece details{20, R"(data: {"usage":{"completion_tokens_details":{"reasoning_tokens":4,)"
                                R"("accepted_prediction_tokens":9,"rejected_prediction_tokens":3}}})"
                                "\n\n"};
        const Usage usage = readAtSendTimes({.pieces = closed(every(1, 1, 16) << details, 16)}).usage;
        QCOMPARE(usage.reasoningTokens, 4);
        QCOMPARE(usage.draftTokens, 12);
        QCOMPARE(usage.draftAccepted, 9);
    }

    void compressedStreamIsRefused()
    {
        QCOMPARE(codes(play(closed(every(1, 1, 16), 16), 16, {.headers = "Content-Encoding: gzip\r\n"})),
                 "server-error");
    }

    void anySplitFramingAndLineEndReadsTheSame()
    {
        const QList<Piece> pieces = closed(QList{Piece{1, ": hi\n\n"}} + every(1, 5, 3, textEvent(" 模型")), 3);
        const StreamReport whole = readAtSendTimes({.pieces = pieces});
        QCOMPARE(whole.events.gapsUs, (std::vector<qint64>{5000, 1000, 1000}));
        for (const auto framing : {Reply::Framing::Chunked, Reply::Framing::UntilClose, Reply::Framing::Length}) {
            for (const char* lineEnd : {"\n", "\r\n"}) {
                Reply reply{.pieces = pieces, .framing = framing};
                for (Piece& piece : reply.pieces)
                    piece.bytes.replace("\n", lineEnd);
                for (qsizetype readSize = 1; readSize <= 200; ++readSize) {
                    const StreamReport split = readAtSendTimes(reply, plainDecoder, readSize);
                    QCOMPARE(split.events, whole.events);
                    QCOMPARE(split.usage, whole.usage);
                    QCOMPARE(split.ending, Ending::Complete);
                }
            }
        }
    }

    void endlessLineAndEndlessReplyAreRefused()
    {
        const Reply longLine{.pieces = every(0, 0, 17, QByteArray(1 << 20, 'x'))};
        QVERIFY(readAtSendTimes(longLine).error.contains("16 MiB"));
        QVERIFY(
            readAtSendTimes({.pieces = every(0, 0, 21, textEvent("a").repeated(1000))}).error.contains("far beyond"));
    }
};

TWINBENCH_SUITE(MisleadingStreamsTest)

} // namespace twinbench::test

#include "misleading_streams_test.moc"
