#include "tests/app/servers/met_server.h"
#include "tests/app/servers/played_server.h"
#include "tests/support/run_sweep.h"
#include "tests/support/test_main.h"

#include <QJsonArray>
#include <QTest>

namespace twinbench::test {

class LmStudioTest : public QObject {
    Q_OBJECT

    /// One model with two variants. A load applies what it is sent, and then whatever `forced` holds.
    struct PlayedLmStudio {
        std::optional<Reply> answer(const Request& request)
        {
            const std::lock_guard lock(mutex);
            if (request.path == "/api/v1/models/unload") {
                config = {};
                return Reply::json({});
            }
            if (request.path == "/api/v1/models/load") {
                config = request.json();
                config.remove("model");
                config.remove("echo_load_config");
                for (const QString& key : forced.keys())
                    config[key] = forced[key];
                return Reply::json({{"instance_id", "mine"}, {"load_config", config}});
            }
            if (request.path == "/v1/responses")
                return respond(request.json());
            if (request.path != "/api/v1/models")
                return told.route()(request);
            const QJsonObject entry{
                {"key", "qwen"},
                {"format", "gguf"},
                {"max_context_length", 32768},
                {"variants", QJsonArray{"qwen@q4_k_m", "qwen@q8_0"}},
                {"selected_variant", selected},
                {"loaded_instances",
                 config.isEmpty() ? QJsonArray() : QJsonArray{QJsonObject{{"id", "mine"}, {"config", config}}}}};
            return Reply::json({{"models", QJsonArray{entry}}});
        }

        Reply respond(const QJsonObject& body)
        {
            const int tokens = body["max_output_tokens"].toInt();
            const Completion completion = server.admit({{"prompt", body["input"]}});
            Reply reply{.pieces = {{0, "event: response.created\n" + sse({{"type", "response.created"}})}}};
            for (int index = 0; index < tokens; ++index)
                reply.pieces << Piece{20.0 + index, sse({{"type", index == 0 ? "response.reasoning_text.delta"
                                                                             : "response.output_text.delta"},
                                                         {"delta", " a"}})};
            const QJsonObject usage{{"input_tokens", completion.promptTokens},
                                    {"output_tokens", tokens},
                                    {"input_tokens_details", QJsonObject{{"cached_tokens", completion.cachedTokens}}}};
            reply.pieces << Piece{20.0 + tokens,
                                  sse({{"type", "response.completed"}, {"response", QJsonObject{{"usage", usage}}}})};
            return reply;
        }

        template <class Change>
        void change(Change apply)
        {
            const std::lock_guard lock(mutex);
            apply();
        }

        /// Empty while the model is not loaded.
        QJsonObject config;
        QJsonObject forced;
        QString selected = "qwen@q4_k_m";
        std::mutex mutex;
        ChangingRoutes told{{{"/lmstudio-greeting", R"({"lmstudio":true})"},
                             {"/api/v0/completions", R"({"runtime":{"name":"llama.cpp-metal","version":"2.1"}})"}}};
        ScriptedServer server{
            {.reportsCache = false,
             .alter = [](const Completion&, Reply& reply) { addLastEvent(reply, R"({"system_fingerprint":"mine"})"); },
             .route = [this](const Request& request) { return answer(request); }}};
    };

    static QJsonObject usersSettings()
    {
        return {{"context_length", 8192},
                {"eval_batch_size", 2048},
                {"flash_attention", false},
                {"num_experts", 4},
                {"offload_kv_cache_to_gpu", false}};
    }

    static Plan coldStarts(const PlayedLmStudio& studio)
    {
        Plan plan = planFor(studio.server.url());
        plan.modes = {Mode::ColdStart};
        return plan;
    }

private slots:
    void versionIsTheRuntimesAndNeverTheModelsName()
    {
        PlayedLmStudio studio;
        QCOMPARE(SweepRun(planFor(studio.server.url())).server().version, "llama.cpp-metal 2.1");
        studio.told.set("/api/v0/completions", R"({"error":"Unexpected endpoint"})");
        const SweepRun sweep(planFor(studio.server.url()));
        VERIFY_FINISHED(sweep);
        QCOMPARE(sweep.server().version, "");
    }

    void selectedVariantIsRecordedAndAnotherIsExplained()
    {
        PlayedLmStudio studio;
        const SweepRun sweep(planFor(studio.server.url(), {256}, "qwen@Q4_K_M"));
        VERIFY_FINISHED(sweep);
        QCOMPARE(sweep.server().settings["variant"], "q4_k_m");
        QCOMPARE(sweep.server().settings["format"], "gguf");
        QCOMPARE(SweepRun(planFor(studio.server.url(), {256}, "qwen@q8_0")).outcome.error.remedy,
                 "Select that variant in LM Studio, and start again.");
    }

    void requestsNameTheInstance()
    {
        PlayedLmStudio studio{usersSettings()};
        VERIFY_FINISHED(SweepRun(planFor(studio.server.url())));
        for (const Completion& completion : studio.server.completions())
            QCOMPARE(completion.body["model"].toString(), "mine");
    }

    void coldStartsKeepTheUsersSettings()
    {
        PlayedLmStudio studio{usersSettings()};
        QCOMPARE(SweepRun(coldStarts(studio)).cell(256, Mode::ColdStart).roundsAccepted, 1);
        QCOMPARE(requestsTo(studio.server, "/api/v1/models/load"), 1);
        QCOMPARE(studio.config, usersSettings());
    }

    void coldStartWithOtherSettingsFails()
    {
        PlayedLmStudio studio{usersSettings(), {{"flash_attention", true}}};
        const SweepRun sweep(coldStarts(studio));
        const TrialRecord first = sweep.trialsAs(Role::Measure).value(0);
        QCOMPARE(first.ending, Ending::Unreachable);
        QVERIFY2(first.error.contains("flash_attention at true, where it had been false"), qPrintable(first.error));
    }

    void windowThatWasNotGrantedIsExplained()
    {
        PlayedLmStudio studio{{}, {{"context_length", 4096}}};
        const SweepRun sweep(planFor(studio.server.url(), {256, 8192}));
        QCOMPARE(sweep.cell(8192).skip->code, FindingCode::TooBig);
        QVERIFY2(sweep.warnings.contains("asked for a context window of 8,448 tokens and loaded 4,096"),
                 qPrintable(sweep.warnings));
    }

    void responsesRouteProvesTheCache()
    {
        PlayedLmStudio studio;
        Plan plan = planFor(studio.server.url());
        plan.servers["server"].dialect = "lm-studio-responses";
        const SweepRun sweep(plan);
        VERIFY_FINISHED(sweep);
        QCOMPARE(sweep.cell(256).cacheProof, CacheProof::Counter);
        QCOMPARE(sweep.cell(256).rounds.back().streams[0].timing.eventCount, 4);
        QVERIFY(sweep.cell(256).ttftMs->median >= 20);
        QCOMPARE(sweep.cell(256, Mode::Cached).roundsAccepted, 1);
    }

    void failedResponseIsQuoted()
    {
        const ScriptedServer server({.route = [](const Request& request) -> std::optional<Reply> {
            if (request.path != "/v1/responses")
                return routes({{"/api/v0/models", R"({"data":[{"id":"m"}]})"}})(request);
            return Reply{
                .pieces = {{0,
                            R"(data: {"type":"response.failed","response":{"error":{"message":"The engine crashed"}}})"
                            "\n\n"}}};
        }});
        Plan plan = planFor(server.url());
        plan.servers["server"].dialect = "lm-studio-responses";
        const SweepRun sweep(plan);
        const QString told = sweep.trials.value(0).error + sweep.outcome.error.cause;
        QVERIFY2(told.contains("The engine crashed"), qPrintable(told));
    }

    void identityOutlastsAnUnloadAndNotAnotherVariant()
    {
        PlayedLmStudio studio{usersSettings()};
        const MetServer met(studio.server.url());
        const TextMap before = met.identity();
        QCOMPARE(met.aliases(), (QStringList{"qwen@q4_k_m", "mine"}));
        QVERIFY(runToCompletion(met.dialect->unload()));
        QCOMPARE(met.identity(), before);
        studio.change([&] { studio.selected = "qwen@q8_0"; });
        QCOMPARE(met.changesSince(before), QStringList{"variant"});
    }
};

TWINBENCH_SUITE(LmStudioTest)

} // namespace twinbench::test

#include "lm_studio_test.moc"
