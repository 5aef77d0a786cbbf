#include "app/servers/dialect.h"
#include "tests/app/servers/played_server.h"
#include "tests/support/run_sweep.h"
#include "tests/support/test_main.h"

#include <QJsonArray>
#include <QTest>

#include <atomic>

namespace twinbench::test {

/// Servers that speak OpenAI's stream, each played with the habits that its dialect is there for.
class OpenAiFamilyTest : public QObject {
    Q_OBJECT

    static void omitZeroCached(const Completion& completion, Reply& reply)
    {
        reply.pieces.last().bytes = closingEvents(completion, completion.maxTokens, completion.cachedTokens > 0);
    }

    static Plan coldPlan(const ScriptedServer& server, const QString& model)
    {
        Plan plan = planFor(server.url(), {256}, model);
        plan.modes = {Mode::ColdStart};
        plan.trials = 2;
        return plan;
    }

private slots:
    void vllmProvesByOmissionAndShowsOtherTraffic()
    {
        std::atomic_int generated = 0;
        const ScriptedServer server(
            {.ownedBy = "vllm",
             .contextLimit = 4096,
             .alter =
                 [&](const Completion& completion, Reply& reply) {
                     omitZeroCached(completion, reply);
                     generated += completion.maxTokens + (completion.promptTokens == 300 ? 9 : 0);
                 },
             .route =
                 [&](const Request& request) {
                     const QByteArray count = QByteArray::number(generated);
                     return routes({{"/version", R"({"version":"0.11.0"})"},
                                    {"/metrics", "vllm:generation_tokens_total{model_name=\"a b\"} " + count +
                                                     ".0\n"
                                                     "vllm:spec_decode_num_draft_tokens_total{} " +
                                                     QByteArray::number(generated * 2) +
                                                     "\n"
                                                     "vllm:spec_decode_num_accepted_tokens_total{} " +
                                                     count + '\n'}})(request);
                 }});
        const SweepRun sweep(planFor(server.url(), {256, 300}));
        QCOMPARE(sweep.server().dialect, "vllm");
        QCOMPARE(sweep.server().version, "0.11.0");
        QCOMPARE(sweep.server().contextLimit, 4096);
        QCOMPARE(sweep.cell(256).cacheProof, CacheProof::Counter);
        QCOMPARE(sweep.cell(256).draftAcceptance, 0.5);
        QVERIFY(sweep.cell(256).rounds.back().streams[0].trafficChecked);
        QVERIFY(!hasCode(sweep.cell(256).findings, FindingCode::Contended));
        QVERIFY(sweep.cell(300).hasFailed());
        QVERIFY(hasCode(sweep.cell(300).findings, FindingCode::Contended));
        QVERIFY(server.completions().last().body["stream_options"].toObject()["continuous_usage_stats"].toBool());
    }

    void busyServerIsWaitedFor()
    {
        std::atomic_int polls = 0;
        std::atomic_int pollsBeforeFirstRequest = -1;
        const ScriptedServer server({.ownedBy = "vllm",
                                     .alter =
                                         [&](const Completion& completion, Reply&) {
                                             if (completion.index == 0)
                                                 pollsBeforeFirstRequest = polls.load();
                                         },
                                     .route =
                                         [&](const Request& request) {
                                             const bool busy = request.path == "/metrics" && ++polls < 4;
                                             return routes({{"/metrics", QByteArray("vllm:num_requests_running ") +
                                                                             (busy ? "1" : "0")}})(request);
                                         }});
        QCOMPARE(SweepRun(planFor(server.url())).cell(256).roundsAccepted, 1);
        QCOMPARE(pollsBeforeFirstRequest, 4);
    }

    void routerIsAskedAgainForAVocabularyThatItListsLate_data()
    {
        QTest::addColumn<int>("listingsWithout");
        QTest::addColumn<int>("endTokenId");
        QTest::newRow("at once") << 0 << 2000;
        QTest::newRow("late") << 3 << 2000;
        QTest::newRow("never, as in older builds") << 1'000'000 << 28'800;
    }

    void routerIsAskedAgainForAVocabularyThatItListsLate()
    {
        QFETCH(int, listingsWithout);
        QFETCH(int, endTokenId);
        std::atomic_bool loaded = false;
        std::atomic_int listingsSinceLoad = 0;
        const ScriptedServer server({.route = [&](const Request& request) {
            if (request.path.startsWith("/models/"))
                loaded = request.path == "/models/load";
            const bool tellsVocabulary =
                loaded && request.path == "/v1/models" && ++listingsSinceLoad > listingsWithout;
            const QByteArray listing = R"({"data":[{"id":"m","owned_by":"llamacpp","path":"m.gguf",)" +
                                       QByteArray(tellsVocabulary ? R"("meta":{"n_vocab":2000},)" : "") +
                                       R"("status":{"value":")" + (loaded ? "loaded" : "unloaded") + R"("}}]})";
            return routes(
                {{"/models", listing}, {"/v1/models", listing}, {"/models/load", "{}"}, {"/models/unload", "{}"}})(
                request);
        }});
        const SweepRun sweep(planFor(server.url(), {256}, "m"));
        VERIFY_FINISHED(sweep);
        QCOMPARE(sweep.server().dialect, "llama-router");
        QCOMPARE(sweep.server().endTokenId, endTokenId);
    }

    void roundedCountersAreNotSubtracted()
    {
        QCOMPARE(metricIn("llamacpp:tokens_predicted_total 999999\n", "llamacpp:tokens_predicted_total"), 999'999);
        QVERIFY(!metricIn("llamacpp:tokens_predicted_total 1.23457e+06\n", "llamacpp:tokens_predicted_total"));
        QCOMPARE(metricIn("# a 1\na{x=\"1\"} 1.234567e+06\na{x=\"2\"} 1\na_more 5\n", "a"), 1'234'568);
    }

    void sglangTellsItsSettings()
    {
        const ScriptedServer server(
            {.ownedBy = "sglang",
             .alter = omitZeroCached,
             .route = routes({{"/get_server_info", R"({"version":"0.5","speculative_algorithm":"EAGLE"})"}})});
        const SweepRun sweep(planFor(server.url()));
        QCOMPARE(sweep.server().dialect + sweep.server().version, "sglang0.5");
        QCOMPARE(sweep.cell(256).cacheProof, CacheProof::Counter);
        QVERIFY(hasCode(sweep.cell(256).findings, FindingCode::Speculative));
        QCOMPARE(requestsTo(server, "/health"), 0);
    }

    void splashCountsItsFirstEmission()
    {
        const ScriptedServer server(
            {.decodeTps = 100,
             .alter =
                 [](const Completion&, Reply& reply) {
                     addLastEvent(
                         reply, R"({"timings":{"prompt_n":256,"predicted_ms":100,"draft_n":20,"draft_n_accepted":15},)"
                                R"("metrics":{"decode":{"tokens":8}}})");
                 },
             .route = routes({{"/status", R"({"maximum_context_tokens":1024,"active_requests":[]})"}})});
        Plan plan = planFor(server.url());
        plan.outputTokens = 12;
        const SweepRun sweep(plan);
        QCOMPARE(sweep.server().dialect, "splash");
        QVERIFY(sweep.server().contextLimit == 1024);
        QVERIFY(sweep.server().cacheOutlivesLoad);
        QCOMPARE(sweep.cell(256).serverDecodeTps, 80.0);
        QCOMPARE(sweep.cell(256).draftAcceptance, 0.75);
    }

    void omlxColdStartProvesNothingOfItsDiskCache()
    {
        std::atomic_bool loaded = false;
        const ScriptedServer server(
            {.models = {"a/b"}, .ownedBy = "omlx", .reportsCache = false, .route = [&](const Request& request) {
                 if (request.path.startsWith("/v1/models/a%2Fb/"))
                     loaded = request.path.endsWith("/load");
                 return routes({{"/api/status", loaded ? R"({"loaded_models":["a/b"]})" : R"({"loaded_models":[]})"},
                                {"/v1/models/a%2Fb/load", "{}"},
                                {"/v1/models/a%2Fb/unload", "{}"}})(request);
             }});
        const SweepRun sweep(coldPlan(server, "a/b"));
        const CellResult cell = sweep.cell(256, Mode::ColdStart);
        QVERIFY(cell.roundsAccepted == 2);
        QVERIFY(cell.loadMs);
        QVERIFY(cell.cacheProof == CacheProof::None);
        QVERIFY(!loaded);
    }

    void lmStudioIsLoadedOnceAndAnswers200ToAnything()
    {
        std::atomic_int contextLimit = 0;
        const ScriptedServer server(
            {.reportsCache = false, .route = [&](const Request& request) -> std::optional<Reply> {
                 if (request.path.startsWith("/api/v1/models/"))
                     contextLimit = request.json()["context_length"].toInt();
                 const QByteArray instance = contextLimit == 0
                                                 ? ""
                                                 : R"({"id":"i","config":{"flash_attention":true,"context_length":)" +
                                                       QByteArray::number(contextLimit) + "}}";
                 const auto known = routes(
                     {{"/lmstudio-greeting", R"({"lmstudio":true})"},
                      {"/api/v1/models/load", "{}"},
                      {"/api/v1/models/unload", "{}"},
                      {"/api/v1/models",
                       R"({"models":[{"key":"e","type":"embedding"},{"key":"other","loaded_instances":[{}]},{"key":"qwen",)"
                       R"("quantization":{"name":"Q6_K"},"max_context_length":32768,"loaded_instances":[)" +
                           instance + "]}]}"}})(request);
                 return known || request.path.startsWith("/v1/") ? known
                                                                 : Reply::plain(R"({"error":"Unexpected endpoint"})");
             }});
        const SweepRun warm(planFor(server.url(), {256}, "qwen"));
        QCOMPARE(warm.server().dialect, "lm-studio");
        QCOMPARE(warm.server().label.quant, "Q6_K");
        QCOMPARE(warm.server().contextLimit, 4096);
        QCOMPARE(warm.server().settings["flash_attention"], "true");
        QVERIFY(hasCode(warm.cell(256).findings, FindingCode::CacheUnproven));
        QVERIFY(warm.warnings.contains("also held other"));
        QVERIFY(requestsTo(server, "/api/v1/models/load") == 1);
        QVERIFY(contextLimit == 0);
        QCOMPARE(SweepRun(coldPlan(server, "qwen")).cell(256, Mode::ColdStart).cacheProof, CacheProof::FreshLoad);
    }

    void mlxLmCountsItsCacheInKeepAlives()
    {
        const ScriptedServer server(
            {.takesTokenIds = false,
             .reportsCache = false,
             .alter =
                 [](const Completion& completion, Reply& reply) {
                     // As while the model thinks: a chunk for each token, and no text.
                     for (int index = 0; index < completion.maxTokens; ++index)
                         reply.pieces[index].bytes =
                             R"(data: {"system_fingerprint":"0.30.2-0.29.1-macOS","choices":[{"text":"","finish_reason":null}]})"
                             "\n\n";
                     const QByteArray uncached = QByteArray::number(completion.promptTokens - completion.cachedTokens);
                     reply.pieces.prepend({0, ": keepalive " + uncached + '/' + uncached + "\n\n"});
                     reply.framing = Reply::Framing::UntilClose;
                 },
             .route =
                 [](const Request& request) {
                     auto reply = routes({{"/health", R"({"status": "ok"})"},
                                          {"/v1/models", R"({"data":[{"id":"org/listed"}]})"}})(request);
                     if (reply)
                         reply->headers = "Server: BaseHTTP/0.6 Python/3.12\r\n";
                     return reply;
                 }});
        const SweepRun sweep(planFor(server.url()));
        QCOMPARE(sweep.server().dialect + sweep.server().version, "mlx-lm0.30.2");
        QCOMPARE(sweep.cell(256).cacheProof, CacheProof::Counter);
        QCOMPARE(sweep.cell(256, Mode::Cached).roundsAccepted, 1);
        QCOMPARE(server.completions().last().body["model"].toString(), "default_model");

        const qsizetype sent = server.completions().size();
        QVERIFY(
            SweepRun(planFor(server.url(), {256}, "org/not-downloaded")).outcome.error.remedy.contains("org/listed"));
        QCOMPARE(server.completions().size(), sent);
    }

    void mlxVlmTimesAllItsTokens()
    {
        const ScriptedServer server(
            {.hasCompletions = false,
             .decodeTps = 100,
             .alter = [](const Completion&,
                         Reply& reply) { addLastEvent(reply, R"({"timings":{"predicted_n":12,"predicted_ms":120}})"); },
             .route =
                 [](const Request& request) {
                     auto reply = routes({{"/v1/models", R"({"data":[{"id":"vlm"}]})"}})(request);
                     if (reply)
                         reply->headers = "Server: mlx_vlm/0.6.15\r\n";
                     return reply;
                 }});
        Plan plan = planFor(server.url());
        plan.outputTokens = 12;
        const SweepRun sweep(plan);
        QCOMPARE(sweep.server().dialect + sweep.server().version, "mlx-vlm0.6.15");
        QCOMPARE(sweep.cell(256).serverDecodeTps, 100.0);
    }

    void exoIsAskedOnItsBenchmarkRoute()
    {
        const ScriptedServer server({.ownedBy = "exo", .route = [](const Request& request) -> std::optional<Reply> {
                                         if (request.path != "/bench/chat/completions" ||
                                             !request.json()["use_prefix_cache"].toBool())
                                             return std::nullopt;
                                         return Reply{.pieces = {{1, textEvent("a", true)}, {2, "data: [DONE]\n\n"}}};
                                     }});
        const SweepRun sweep(planFor(server.url()));
        QCOMPARE(sweep.server().dialect, "exo");
        QVERIFY(sweep.cell(256).roundsAccepted == 1);
        QVERIFY(server.completions().isEmpty());
    }

    void zincsOwnThinkTagIsNotTheFirstToken()
    {
        const ScriptedServer server(
            {.ownedBy = "zinc", .firstTokenMs = 20, .alter = [](const Completion&, Reply& reply) {
                 reply.pieces.prepend({0, textEvent("<think>\n", true)});
                 reply.pieces.last().bytes = "data: [DONE]\n\n";
             }});
        const CellResult cell = SweepRun(planFor(server.url())).cell(256);
        QVERIFY(cell.ttftMs);
        QVERIFY(cell.ttftMs->median >= 20);
        QVERIFY(hasCode(cell.findings, FindingCode::TokensEstimated));
        QCOMPARE(cell.rounds.back().streams[0].timing.eventCount, 4);
    }

    void llamaSwapPaysItsLoadInsideTheRequest()
    {
        std::atomic_bool running = false;
        const ScriptedServer server(
            {.models = {"m"},
             .ownedBy = "llama-swap",
             .alter = [&](const Completion& completion, Reply&) { running = completion.promptTokens != 300; },
             .route =
                 [&](const Request& request) {
                     running = running && request.path != "/api/models/unload/m";
                     return routes({{"/running", running ? R"({"running":[{"model":"m"}]})" : R"({"running":[]})"},
                                    {"/api/models/unload/m", "OK"}})(request);
                 }});
        const CellResult cold = SweepRun(coldPlan(server, "m")).cell(256, Mode::ColdStart);
        QVERIFY(cold.roundsAccepted == 2);
        QVERIFY(!cold.loadMs);
        QVERIFY(hasCode(cold.findings, FindingCode::CoarseStart));
        QCOMPARE(requestsTo(server, "/api/models/unload/m"), 3);

        // The model is swapped out after each prompt of 300 tokens.
        Plan plan = planFor(server.url(), {300, 400});
        plan.modes = {Mode::Uncached};
        const CellResult warm = SweepRun(plan).cell(400);
        QVERIFY(hasCode(warm.rounds.front().findings(), FindingCode::ModelReloaded));
        QVERIFY(warm.roundsAccepted == 1);
        QVERIFY(!hasCode(warm.findings, FindingCode::CoarseStart));
    }
};

TWINBENCH_SUITE(OpenAiFamilyTest)

} // namespace twinbench::test

#include "openai_family_test.moc"
