#include "models/logs/views/log_overview.h"
#include "models/logs/views/log_tables.h"
#include "models/logs/views/log_words.h"
#include "tests/models/logs/log_fixtures.h"
#include "tests/support/llama_log.h"
#include "tests/support/test_main.h"

#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

/// What is read of each server's requests, finished or not.
class ServerLinesTest : public QObject {
    Q_OBJECT

    static QByteArray ollamaLine(const char* time, const QByteArray& message)
    {
        return QByteArray("time=2026-09-01T") + time + "Z level=INFO source=server.go:1 msg=" + message + '\n';
    }

    static QByteArray mlxLine(const char* time, const QByteArray& message)
    {
        return QByteArray("2026-08-01 ") + time + ",000 - INFO - " + message + '\n';
    }

private slots:
    void aLoadThatOllamaLogsTwiceCountsOnce()
    {
        const QByteArray start = R"("starting runner" cmd="ollama runner --model /models/a --port 1")";
        const QByteArray first = ollamaLine("10:00:05.000", R"("llama runner started in 5.00 seconds")") +
                                 ollamaLine("10:00:05.250", R"("llama runner started in 5.25 seconds")");
        const QByteArray second = ollamaLine("11:00:05.000", R"("llama runner started in 5.00 seconds")") +
                                  ollamaLine("11:00:05.001", R"("llama runner started in 5.00 seconds")");
        const LogReport whole =
            reportOfLog(ollamaLine("10:00:00.000", start) + first + ollamaLine("11:00:00.000", start) + second);
        QCOMPARE(whole.log.tally.modelLoads, 2);
        QCOMPARE(*whole.log.tally.modelLoadMs, 10'000.0);
        QCOMPARE(troubleCounts(whole.summary), "model-reloaded 1");

        // These lines alone do not say whether the models were the same.
        const LogReport picked = reportOfLog(first + second);
        QCOMPARE(picked.log.tally.modelLoads, 2);
        QCOMPARE(troubleCounts(picked.summary), "");
    }

    void mlxAccessLinesAreRequests()
    {
        const LogReport report = reportOfLog(logFixture("mlx-lm-crash.log"));
        QCOMPARE(report.summary.httpRequests, 3);
        QCOMPARE(report.summary.failedHttpRequests, 1);
        QCOMPARE(logTimeText(LogClock::dated, *report.log.accesses[0].time), "2026-08-01 10:00:02");
        const LogReport alone = reportOfLog("::1 - - [01/Aug/2026 10:00:02] \"POST /v1/completions HTTP/1.1\" 404 -\n");
        QCOMPARE(logKindNames(alone.log), QStringList{"mlx_lm.server"});
        QVERIFY(noTroubleText(alone.log, alone.summary).contains("that would explain 1 failed request"));
        QVERIFY(!parseServerLog("::1 - - [01/Aug/2026 10:00:02] \"GET /index.html HTTP/1.1\" 200 -\n", "web.log"));
    }

    void progressLinesAloneGiveAPartialRate()
    {
        const QByteArray about = "slot print_timing: id  2 | task 8 | ";
        const LogReport report =
            reportOfLog(llamaLogLine(20, about + "n_gen =    100, tg =  50.00 t/s, tg_3s =  50.00 t/s") +
                        llamaLogLine(23, about + "n_gen =    200, tg =  40.00 t/s, tg_3s =  33.33 t/s"));
        QCOMPARE(logAnswer(report.summary), "An unfinished request was decoding at 40.0 tok/s.");
        QCOMPARE(report.summary.decodeTps->median, 40.0);
        QVERIFY(report.notes.first().contains("partial"));
        QCOMPARE(logRequestTable(report.log, {0}, LogHeadings::csv).at(0, "partial").display(), "true");

        const LogReport ollama = reportOfLog(logFixture("ollama-mlx.log"));
        QCOMPARE(logAnswer(ollama.summary), "An unfinished request was in prefill at 256 tok/s.");
        QCOMPARE(ollama.log.requests.at(0).promptTokens(), 30'000);
        QVERIFY(!ollama.summary.ttftMs);
        QCOMPARE(*ollama.log.tally.modelLoadMs, 3000.0);
    }

    void aPrefillWhoseStartIsNotLoggedHasARateButNoTtft()
    {
        const LogReport report = reportOfLog(mlxLine("10:00:00", "Prompt processing progress: 2000/5000") +
                                             mlxLine("10:00:10", "Prompt processing progress: 5000/5000"));
        QCOMPARE(report.summary.partials.count, 1);
        QCOMPARE(report.summary.prefillTps->median, 300.0);
        QVERIFY(!report.summary.ttftMs);
    }

    void partialRequestsStayOutOfTheFiguresOfFinishedOnes()
    {
        const LoggedRequest done{.end = 30, .task = 2};
        const LogReport report =
            reportOfLog(llamaLogLine(10, "slot print_timing: id  0 | task 1 | n_decoded =    100, tg =  10.00 t/s") +
                        llamaLogLine(29, "slot print_timing: " + done.about() + "n_decoded =    100, tg =  90.00 t/s") +
                        done.lines());
        QCOMPARE(report.log.requests.size(), 2);
        QCOMPARE(report.summary.requests, 1);
        QCOMPARE(report.summary.decodeTps->p10, 100.0);
        QCOMPARE(report.summary.delivery->decodingTps, 100.0);
        QCOMPARE(report.summary.partials.decodeTps->max, 10.0);
        QCOMPARE(logOverview(report).spreads[0].series.at(0).points.size(), 1);
    }

    void aRequestThatEndsAfterARotationIsNotAlsoPartial()
    {
        const LoggedRequest done;
        LogParser parser;
        parser.beginSource("log.1");
        QVERIFY(parser.feed(llamaLogLine(9, "slot print_timing: " + done.about() + "n_gen = 100, tg = 90.00 t/s")));
        parser.endSource();
        QCOMPARE(parser.copyLog().tally.partialRequests, 1);
        parser.beginSource("log", true);
        QVERIFY(parser.feed(done.lines()));
        const ServerLog log = parser.takeLog();
        QCOMPARE(log.requests.size(), 1);
        QVERIFY(!log.requests[0].isPartial);
    }

    void aCancelledPrefillDoesNotSpoilTheNextButAnOverlappingOneDoes()
    {
        const QByteArray begin = "Prompt Cache: 0 sequences, 0.00 GB";
        const QByteArray progress = "Prompt processing progress: ";
        const LogReport retried = reportOfLog(mlxLine("10:00:00", begin) + mlxLine("10:00:04", progress + "2000/4000") +
                                              mlxLine("10:00:20", begin) + mlxLine("10:00:25", progress + "2000/4000") +
                                              mlxLine("10:00:30", progress + "4000/4000"));
        QCOMPARE(retried.summary.ttftMs->max, 10'000.0);
        QCOMPARE(retried.summary.partials.prefillTps->median, 500.0);

        const LogReport shared = reportOfLog(
            mlxLine("10:00:00", begin) + mlxLine("10:00:01", begin) + mlxLine("10:00:05", progress + "100/3000") +
            mlxLine("10:00:09", progress + "4000/4000") + mlxLine("10:00:12", progress + "3000/3000"));
        QCOMPARE(shared.summary.requests, 2);
        QVERIFY(!shared.summary.prefillTps);
    }

    void splashDoesNotEndAnotherServersRequest()
    {
        const LogReport report =
            reportOfLog("Prompt cache: using 0/500 tokens\nDone · input 500 · output 20 · 9.0 tok/s\n");
        QCOMPARE(report.log.untimedRequests(), 0);
        QVERIFY(!report.log.requests.at(0).cachedTokens);
    }

    void readsOmlx()
    {
        const LogReport report = reportOfLog(logFixture("omlx.log"));
        const LogRequest& unknown = report.log.requests.at(0);
        QCOMPARE(unknown.decodeTps(), 40.0);
        QCOMPARE(unknown.ttftMs(), 4000.0);
        QCOMPARE(unknown.promptOverTtftTps(), 600.0);
        QVERIFY(!unknown.prefillTps());
        const LogRequest& hit = report.log.requests.at(1);
        QCOMPARE(hit.prefillTps(), 552.0);
        QVERIFY(!hit.promptOverTtftTps());
        QVERIFY(!report.log.requests.at(2).decodeTps());
        QCOMPARE(report.summary.cachedShare, 2048 / 5000.0);
        QVERIFY(notesSay(report, "cache share is a floor"));
        QCOMPARE(report.summary.httpRequests, 5);
        QCOMPARE(*report.log.tally.modelLoadMs, 4000.0);
        QCOMPARE(troubleCounts(report.summary), "out-of-memory 1, oversize-prompt 1");
        QCOMPARE(troubleCost(report.summary.trouble[0]), "1 request failed");
        QCOMPARE(reportOfLog(logFixture("omlx.log").replace(" - ", " – ")).log.accesses, report.log.accesses);
    }

    void omlxsRateIsDecodeOnlyForAStream_data()
    {
        QTest::addColumn<QByteArray>("figures");
        QTest::addColumn<double>("decodeTps");
        QTest::addColumn<double>("ttftMs");
        QTest::newRow("not streamed") << QByteArray("600 tokens in 8.23s (72.9 tok/s)") << -1.0 << -1.0;
        QTest::newRow("older stream") << QByteArray("600 tokens in 15.00s (50.0 tok/s)") << 50.0 << 3000.0;
        QTest::newRow("TTFT lost in rounding") << QByteArray("6000 tokens in 120.50s (50.0 tok/s)") << 50.0 << -1.0;
        QTest::newRow("diffusion") << QByteArray("600 tokens in 15.00s (50.0 tok/s e2e, output=90.0 tok/s)") << -1.0
                                   << -1.0;
    }

    void omlxsRateIsDecodeOnlyForAStream()
    {
        QFETCH(QByteArray, figures);
        const LogReport report = reportOfLog(
            "2026-06-01 10:00:00,000 - omlx.server - INFO - Chat completion: " + figures + ", prompt: 900\n");
        QTEST(report.log.requests.at(0).decodeTps().value_or(-1), "decodeTps");
        QTEST(report.log.requests.at(0).ttftMs().value_or(-1), "ttftMs");
    }

    void readsVllmMlxAndRapidMlx()
    {
        const LogReport report = reportOfLog(logFixture("vllm-mlx.log"));
        QCOMPARE(report.log.requests.at(0).decodeTps(), 30.0);
        QCOMPARE(report.log.requests.at(0).prefillTps(), 500.0);
        QCOMPARE(report.log.requests.at(1).decodeTps(), 25.0);
        QCOMPARE(report.log.requests.at(1).ttftMs(), 400.0);
        QVERIFY(!report.log.requests.at(1).prefillTps());
        QCOMPARE(report.log.requests.at(2).promptTokens(), 40);
        QVERIFY(!report.log.requests.at(2).decodeTps());
        QCOMPARE(report.summary.httpRequests, 4);
        QCOMPARE(report.summary.failedHttpRequests, 1);
        QCOMPARE(troubleCounts(report.summary), "");

        // As `ts` stamps it.
        const QByteArray stamp = "2026-08-01 10:00:00.123456 ";
        const LogReport stamped = reportOfLog(stamp + logFixture("vllm-mlx.log").trimmed().replace('\n', '\n' + stamp));
        QCOMPARE(stamped.summary.delivery.value().decodingTps, 55.0);

        const LogReport rapid = reportOfLog("INFO:rapid_mlx.routes.anthropic:Anthropic messages (stream): prompt=900 + "
                                            "completion=80 tokens in 4.00s (20.0 tok/s)\n");
        QCOMPARE(logKindNames(rapid.log), QStringList{"Rapid-MLX"});
        QCOMPARE(rapid.log.requests.at(0).promptTokens(), 900);
        QCOMPARE(rapid.summary.wholeTps->median, 20.0);
        QVERIFY(!rapid.summary.decodeTps);
    }

    void readsMlxVlm()
    {
        const LogReport report = reportOfLog(logFixture("mlx-vlm.log"));
        QCOMPARE(report.summary.decodeTps->median, 30.0);
        QCOMPARE(report.summary.prefillTps->median, 500.0);
    }

    void lmStudiosTtftIsNoFinerThanItsClock()
    {
        const LogReport report = reportOfLog(logFixture("lm-studio-mlx.log"));
        QCOMPARE(report.summary.httpRequests, 2);
        QCOMPARE(report.log.requests.at(0).prefillTps(), 300.0);
        QCOMPARE(report.summary.prefillTps->count, 1);
        QCOMPARE(logTtftText(report.summary, *report.log.requests.at(1).ttftMs()), "under 1.00 s");
        QCOMPARE(troubleCounts(report.summary), "unread-error 1");
    }

    void theCacheProofReadsEachServersLines_data()
    {
        QTest::addColumn<QByteArray>("lines");
        QTest::addColumn<int>("cached");
        QTest::addColumn<int>("processed");
        const auto row = [](const char* name, const QByteArray& lines, int cached, int processed) {
            QTest::newRow(name) << lines << cached << processed;
        };
        const QByteArray progress = mlxLine("10:00:00", "Prompt processing progress: 5/70");
        row("llama-server", LoggedRequest().lines(), -1, 100);
        row("two requests", LoggedRequest().lines() + LoggedRequest{.task = 1}.lines(), -1, -1);
        row("llama.cpp's own", "llama_perf_context_print: prompt eval time = 9.00 ms /  12 tokens (\n", -1, 12);
        row("Splash", "14:02:11 Started · input 10,000 · cached 6,000\n", 6000, -1);
        row("Ollama", ollamaLine("10:00:00", R"("loading cache slot" id=0 cache=81 prompt=60 used=7 remaining=53)"), 7,
            -1);
        row("Ollama MLX", logFixture("ollama-mlx.log"), 10'000, -1);
        row("LM Studio GGUF", "2025-07-01 09:00:00 [DEBUG]\n Cache reuse summary: 90/100 of prompt (90%)\n", 90, -1);
        row("LM Studio MLX", "[2026-07-01 09:00:00][DEBUG] [cache_wrapper][INFO]: Prompt cache: using 0/40 tokens\n", 0,
            -1);
        row("LM Studio, two requests", logFixture("lm-studio-mlx.log"), -1, -1);
        row("mlx_lm", progress + mlxLine("10:00:01", "Prompt processing progress: 70/70"), -1, 70);
        row("mlx_lm, two requests", progress + mlxLine("10:00:01", "Prompt processing progress: 9/9"), -1, -1);
        row("mlx-vlm", logFixture("mlx-vlm.log"), 500, -1);
        row("oMLX", logFixture("omlx.log"), 2048, -1);
        row("cut off", ollamaLine("10:00:00", R"("cache hit" total=900 matched=800 cached=800)").chopped(2), -1, -1);
        row("a prompt",
            R"({"prompt": "prompt eval time = 1.00 ms / 5 tokens"})"
            "\n",
            -1, -1);
    }

    void theCacheProofReadsEachServersLines()
    {
        QFETCH(QByteArray, lines);
        const LogProof proof = readLogProof(QString::fromUtf8(lines));
        QTEST(proof.cachedTokens.value_or(-1), "cached");
        QTEST(proof.processedTokens.value_or(-1), "processed");
    }

    void theCacheProofReadsWhatMlxHolds()
    {
        QCOMPARE(readLogProof(mlxLine("10:00:00", "Prompt Cache: 2 sequences, 0.25 GB")).heldCacheBytes, 250'000'000);
    }
};

TWINBENCH_SUITE(ServerLinesTest)
#include "server_lines_test.moc"
