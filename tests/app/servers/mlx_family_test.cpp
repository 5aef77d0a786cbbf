#include "app/servers/discovery.h"
#include "app/storage/files.h"
#include "tests/app/servers/met_server.h"
#include "tests/app/servers/played_mlx.h"
#include "tests/support/run_sweep.h"
#include "tests/support/test_main.h"

#include <QTest>

#include <atomic>

namespace twinbench::test {

/// The servers that are built on MLX.
class MlxFamilyTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_folder;

    QByteArray folder() const { return m_folder.path().toUtf8(); }

    static constexpr const char* pythonServer = "BaseHTTP/0.6 Python/3.12";

private slots:
    void initTestCase()
    {
        QVERIFY(writeFile(m_folder.filePath("config.json"),
                          R"({"quantization":{"bits":4},"eos_token_id":[2,7],"max_position_embeddings":8192})"));
        QVERIFY(writeFile(m_folder.filePath("model.safetensors"), "weights"));
    }

    void mlxLmIsAskedForItsFirstModelByTheFixedName()
    {
        ChangingRoutes told(mlxLmRoutes(folder()));
        const ScriptedServer server({.route = told.route(pythonServer)});
        for (const QString& id : {QString(), m_folder.path() + '/', QString("default_model")}) {
            QCOMPARE(SweepRun(planFor(server.url(), {256}, id)).server().label.quant, "4bit");
            QCOMPARE(server.completions().last().body["model"].toString(), "default_model");
            QCOMPARE(server.completions().last().body["logit_bias"].toObject().keys(), (QStringList{"2", "7"}));
        }
        VERIFY_FINISHED(SweepRun(planFor(server.url(), {256}, "org/other")));
        QCOMPARE(server.completions().last().body["model"].toString(), "org/other");
    }

    void mlxLmsDownloadsAreNoChangeAndItsFirstModelIs()
    {
        ChangingRoutes told(mlxLmRoutes(folder()));
        const ScriptedServer server({.route = told.route(pythonServer)});
        const MetServer met(server.url());
        const TextMap before = met.identity();
        QVERIFY(met.aliases().contains("default_model"));
        told.replace("org/other", "org/new");
        QCOMPARE(met.identity(), before);
        told.replace(folder(), "/elsewhere");
        QCOMPARE(met.changesSince(before), QStringList{"weights"});

        told.set("/v1/models", R"({"data":[{"id":"org/only"}]})");
        const MetServer unnamed(server.url());
        QCOMPARE(unnamed.identity(), TextMap());
    }

    void mlxVlmsLoadedModelIsPickedWithItsFiles()
    {
        ChangingRoutes told(mlxVlmRoutes(folder()));
        const ScriptedServer server({.hasCompletions = false, .route = told.route("mlx_vlm/0.8.6")});
        const SweepRun sweep(planFor(server.url()));
        VERIFY_FINISHED(sweep);
        QCOMPARE(sweep.server().weightsBytes, 7);
        QVERIFY(sweep.server().cacheOutlivesLoad);
        QCOMPARE(server.completions().last().body["logit_bias"].toObject().keys(), (QStringList{"2", "7"}));
        QCOMPARE(requestsTo(server, "/unload"), 0);
    }

    void mlxVlmUnloadsWhatItWasMadeToLoad()
    {
        ChangingRoutes told({{"/v1/models", R"({"data":[{"id":"m","loaded":false}]})"},
                             {"/health", R"({"loaded_model":null})"},
                             {"/unload", "{}"}});
        const ScriptedServer server(
            {.alter = [&](const Completion&, Reply&) { told.set("/health", R"({"loaded_model":"m"})"); },
             .route =
                 [&](const Request& request) {
                     if (request.path == "/unload")
                         told.set("/health", R"({"loaded_model":null})");
                     return told.route("mlx_vlm/0.8.6")(request);
                 }});
        VERIFY_FINISHED(SweepRun(planFor(server.url())));
        QVERIFY(!server.completions().isEmpty());
        QCOMPARE(MetServer(server.url()).dialect->model.info.loaded, false);
    }

    void mlxVlmIsNotUnloadedWhereThatWouldLoseSomething()
    {
        ChangingRoutes told(mlxVlmRoutes(folder()));
        const ScriptedServer server({.route = told.route("mlx_vlm/0.8.6")});
        const MetServer plain(server.url());
        QVERIFY(plain.dialect->traits.canUnload);
        const TextMap before = plain.identity();
        told.replace("null", R"("/adapter")");
        QVERIFY(!MetServer(server.url()).dialect->traits.canUnload);
        QCOMPARE(plain.changesSince(before), QStringList{"adapter"});
        told.replace(R"("/adapter")", "null");
        told.replace(R"("text_generation":{})", R"("text_generation":{},"tts":{})");
        QVERIFY(!MetServer(server.url()).dialect->traits.canUnload);
    }

    void serverThatAnswersWhileItLoadsIsNotReady()
    {
        ChangingRoutes vlm({{"/v1/models", R"({"data":[]})"}, {"/health", R"({"preload_in_progress":true})"}});
        ChangingRoutes rapid(rapidMlxRoutes(folder()));
        rapid.replace(R"("ready":true)", R"("ready":false)");
        for (const auto& route : {vlm.route("mlx_vlm/0.8.6"), rapid.route()}) {
            const ScriptedServer server({.route = route});
            QCOMPARE(SweepRun(planFor(server.url())).outcome.error.remedy, "Try again when it has loaded its model.");
        }
    }

    void omlxAliasAndProfileLeadToTheirFolder()
    {
        const ScriptedServer server({.route = routes(omlxRoutes(folder()))});
        for (const char* id : {"fast", "fast:cold"}) {
            const SweepRun sweep(planFor(server.url(), {256}, id));
            VERIFY_FINISHED(sweep);
            QCOMPARE(sweep.cell(256).roundsAccepted, 1);
            QCOMPARE(server.completions().last().body["model"].toString(), id);
            QCOMPARE(sweep.server().otherModels, QStringList());
            QCOMPARE(sweep.server().label.quant, "4bit");
            QVERIFY(!sweep.server().digest.isEmpty());
        }
    }

    void omlxAliasThatMovesIsAChange()
    {
        ChangingRoutes told(omlxRoutes(folder()));
        const ScriptedServer server({.route = told.route()});
        const MetServer met(server.url(), "fast");
        const TextMap before = met.identity();
        told.replace(R"(["Qwen-4bit"])", "[]");
        QCOMPARE(met.identity(), before);
        QVERIFY(!met.aliases().contains("other"));
        told.set("/v1/models/status", R"({"models":[{"id":"other","model_alias":"fast","model_path":"/other"}]})");
        QCOMPARE(met.changesSince(before), QStringList{"weights"});
    }

    void replayThatEndsLateInABlockIsMarked()
    {
        const ScriptedServer server({.ownedBy = "omlx",
                                     .alter =
                                         [](Completion completion, Reply& reply) {
                                             completion.cachedTokens -= completion.cachedTokens % 2048;
                                             reply.pieces.last().bytes =
                                                 closingEvents(completion, completion.maxTokens);
                                         },
                                     .route = routes({{"/v1/models/scripted-7b-Q4_K_M/load", "{}"}})});
        const SweepRun sweep(planFor(server.url(), {4000, 4096, 8192}));
        QVERIFY(hasCode(sweep.cell(4000, Mode::Cached).findings, FindingCode::PartialReplay));
        for (const int tier : {4096, 8192}) {
            const CellResult cell = sweep.cell(tier, Mode::Cached);
            QCOMPARE(cell.rounds.at(0).streams[0].figures.cachedTokens, tier);
            QVERIFY(!hasCode(cell.findings, FindingCode::PartialReplay));
            QVERIFY(!hasCode(cell.findings, FindingCode::OffTier));
        }
    }

    void exoOffersOnlyRunningModelsAndTellsItsCluster()
    {
        PlayedExo cluster;
        const MetServer met(cluster.server.url());
        QCOMPARE(met.listedIds(), QStringList{"org/running"});
        const TextMap before = met.identity();
        const SweepRun sweep(planFor(cluster.server.url()));
        QCOMPARE(sweep.server().settings, (TextMap{{"chips", "Apple M3 Ultra, Apple M4 Max"},
                                                   {"link", "mlxjaccl"},
                                                   {"nodes", "2"},
                                                   {"other_nodes", "1"},
                                                   {"sharding", "tensor"}}));
        QVERIFY(hasCode(sweep.cell(256).findings, FindingCode::OtherMachines));
        cluster.told.replace(R"(,"n2":"r2")", "");
        QCOMPARE(met.changesSince(before), (QStringList{"chips", "number of nodes"}));
        QVERIFY(!hasCode(SweepRun(planFor(cluster.server.url())).cell(256).findings, FindingCode::OtherMachines));
    }

    void exoKeepsOnlyPromptsThatMayRecur()
    {
        const PlayedExo cluster;
        Plan plan = planFor(cluster.server.url());
        QCOMPARE(SweepRun(plan).cell(256, Mode::Cached).roundsAccepted, 1);
        plan.modes = {Mode::Uncached};
        QCOMPARE(SweepRun(plan).cell(256).cacheProof, CacheProof::Counter);
        QVERIFY(!cluster.server.completions().last().body.contains("use_prefix_cache"));
    }

    void vllmMlxIsGivenTimeAndShowsOtherTraffic()
    {
        std::atomic_int requests = 0;
        const ScriptedServer server(
            {.models = {"m"},
             .ownedBy = "vllm-mlx",
             .reportsCache = false,
             .alter = [&](const Completion& completion,
                          Reply&) { requests += std::abs(completion.promptTokens - 300) < 8 ? 2 : 1; },
             .route =
                 [&](const Request& request) {
                     return routes(
                         {{"/v1/status", R"({"model":"m","mtp":{"enabled":true},"total_requests_processed":)" +
                                             QByteArray::number(requests) + '}'}})(request);
                 }});
        const SweepRun sweep(planFor(server.url(), {256, 300}));
        QCOMPARE(sweep.server().dialect, "vllm-mlx");
        QVERIFY(sweep.server().cacheOutlivesLoad);
        QVERIFY(sweep.server().speculative);
        QVERIFY(server.completions().last().body["timeout"].toInt() > 3600);
        QVERIFY(server.completions().first().body["prompt"].isString());
        QVERIFY(!hasCode(sweep.cell(256).findings, FindingCode::Contended));
        QVERIFY(hasCode(sweep.cell(300).findings, FindingCode::Contended));
    }

    void rapidMlxProvesByOmissionAndOwnsUpToCompression()
    {
        ChangingRoutes told(rapidMlxRoutes(folder()));
        const ScriptedServer server({.alter =
                                         [](const Completion& completion, Reply& reply) {
                                             reply.pieces.last().bytes = closingEvents(completion, completion.maxTokens,
                                                                                       completion.cachedTokens > 4);
                                         },
                                     .route = told.route()});
        const SweepRun sweep(planFor(server.url()));
        QCOMPARE(sweep.server().dialect + sweep.server().version, "rapid-mlx0.16.10");
        QCOMPARE(sweep.server().contextLimit, 4096);
        QVERIFY(sweep.server().cacheOutlivesLoad);
        QCOMPARE(sweep.cell(256).cacheProof, CacheProof::Counter);
        QVERIFY(!hasCode(sweep.cell(256).findings, FindingCode::PromptCompressed));
        told.replace("tokens_total 0", "tokens_total 9000");
        QVERIFY(hasCode(SweepRun(planFor(server.url())).cell(256).findings, FindingCode::PromptCompressed));
    }

    void rapidMlxsShortNameBelongsToTheModelBeforeIt()
    {
        ChangingRoutes told(rapidMlxRoutes(folder()));
        const ScriptedServer server({.route = told.route()});
        const MetServer met(server.url(), "short");
        QCOMPARE(met.dialect->model.info.bytes, 7);
        QCOMPARE(met.aliases(), QStringList{m_folder.path()});
        QVERIFY(!MetServer(server.url(), "org/second").dialect->model.info.bytes);
        const TextMap before = met.identity();
        told.replace(folder(), "org/new");
        QCOMPARE(met.changesSince(before), QStringList{"weights"});
    }

    void usualPortsIncludeRapidMlxsRange()
    {
        qunsetenv("TWINBENCH_PORTS");
        const Result<QList<int>> ports = discoveryPorts();
        qputenv("TWINBENCH_PORTS", "none");
        for (int port = 8000; port <= 8009; ++port)
            QVERIFY(ports->contains(port));
    }
};

TWINBENCH_SUITE(MlxFamilyTest)

} // namespace twinbench::test

#include "mlx_family_test.moc"
