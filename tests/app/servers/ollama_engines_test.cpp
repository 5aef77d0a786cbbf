#include "tests/app/servers/met_server.h"
#include "tests/app/servers/played_ollama.h"
#include "tests/support/run_sweep.h"
#include "tests/support/test_main.h"

#include <QTest>

namespace twinbench::test {

/// The Ollama releases that have several engines, which do not run here.
class OllamaEnginesTest : public QObject {
    Q_OBJECT

    /// A tag with a GGUF and an MLX child, of which Ollama prefers the second, and an embedding model.
    struct TwoEngines {
        Reply answer(const Request& request)
        {
            const QJsonObject body = request.json();
            const bool isMlx = body["runner"].toString("mlx") == "mlx";
            if (request.path == "/api/show") {
                return Reply::json({{"details", QJsonObject{{"format", isMlx ? "safetensors" : "gguf"}}},
                                    {"parameters", parameters},
                                    {"modelfile", modelfile},
                                    {"model_info", QJsonObject{{"general.architecture", "llama"},
                                                               {"llama.block_count", 2},
                                                               {"llama.embedding_length", 64},
                                                               {"llama.attention.head_count", 4},
                                                               {"llama.attention.head_count_kv", 4}}}});
            }
            const QByteArray loaded = isMlx ? R"({"name":"q:latest","digest":"bb","runner":"mlx","context_length":512})"
                                            : R"({"name":"q:latest","digest":"aa","runner":"llamacpp"})";
            told.set("/api/ps", R"({"models":[)" + (body["keep_alive"] == 0 ? QByteArray() : loaded) + "]}");
            return decoding.generate(body);
        }

        QString parameters;
        QString modelfile;
        ChangingRoutes told{
            {{"/", "Ollama is running"},
             {"/api/version", R"({"version":"0.40.0"})"},
             {"/api/ps", R"({"models":[]})"},
             {"/api/tags", R"({"models":[{"name":"q:latest","digest":"aa","size":5,"details":{"runner":"llamacpp",)"
                           R"("format":"gguf","quantization_level":"Q4_K_M","context_length":32768}},)"
                           R"({"name":"q:latest","digest":"bb","size":6,"details":{"runner":"mlx",)"
                           R"("format":"safetensors","quantization_level":"NVFP4","context_length":32768}},)"
                           R"({"name":"embed:latest","capabilities":["embedding"]}]})"}}};
        PlayedOllama decoding{[](const Completion&, QJsonObject& last, Reply& reply) {
            for (int index = 0; index < reply.pieces.size(); ++index)
                reply.pieces[index].atMs = 2 + 10 * index;
            last["eval_duration"] = static_cast<double>(reply.pieces.size()) * 10e6;
        }};
        ScriptedServer server{{.route = [this](const Request& request) {
            return request.method == "POST" ? std::optional(answer(request)) : told.route()(request);
        }}};

        QJsonObject lastRequest() const { return decoding.server.completions().last().body; }
    };

private slots:
    void eachEngineIsListedOnceAndEmbeddersAreNot()
    {
        const TwoEngines ollama;
        QCOMPARE(MetServer(ollama.server.url(), "q").listedIds(), (QStringList{"q:latest@llamacpp", "q:latest"}));
        QCOMPARE(MetServer(ollama.server.url(), "q@mlx").dialect->model.info.id, "q:latest");
        QVERIFY(!MetServer(ollama.server.url(), "q@ggml").chosen);
    }

    void shortNameGetsThePreferredEngineAndItsOwnFacts()
    {
        const TwoEngines ollama;
        Plan plan = planFor(ollama.server.url(), {1024}, "q");
        plan.outputTokens = 12;
        const SweepRun sweep(plan);
        VERIFY_FINISHED(sweep);
        QCOMPARE(ollama.lastRequest()["runner"].toString(), "mlx");
        QCOMPARE(sweep.server().label, (ModelLabel{"q", "NVFP4"}));
        QCOMPARE(sweep.server().weightsBytes, 6);
        QCOMPARE(sweep.server().settings["runner"], "mlx");
        QCOMPARE(sweep.server().settings["format"], "safetensors");
        QCOMPARE(sweep.server().contextLimit, 32768);
        QVERIFY(!sweep.server().shape.kvBytesPerToken);
        QCOMPARE(sweep.cell(1024).serverDecodeTps, 100.0);
        QVERIFY(hasCode(sweep.cell(1024).findings, FindingCode::SpeculationUnknown));
    }

    void otherEngineIsAskedForByName()
    {
        const TwoEngines ollama;
        const SweepRun sweep(planFor(ollama.server.url(), {1024}, "q@llamacpp"));
        VERIFY_FINISHED(sweep);
        QCOMPARE(ollama.lastRequest()["model"].toString(), "q:latest");
        QCOMPARE(sweep.server().label, (ModelLabel{"q", "Q4_K_M"}));
        QCOMPARE(sweep.server().settings["runner"], "llamacpp");
        QVERIFY(sweep.server().shape.kvBytesPerToken);
        QVERIFY(!sweep.server().speculative);
        QVERIFY(!hasCode(sweep.cell(1024).findings, FindingCode::SpeculationUnknown));
    }

    void speculationIsFoundInTheModelAndTheRequest_data()
    {
        QTest::addColumn<QString>("parameters");
        QTest::addColumn<QString>("modelfile");
        QTest::addColumn<QByteArray>("request");
        QTest::addColumn<bool>("speculates");
        const QString drafter = "FROM q\nDRAFT /blobs/d\n";
        QTest::newRow("parameter") << "top_k 2\ndraft_num_predict     4"
                                   << "" << QByteArray() << true;
        QTest::newRow("request") << ""
                                 << "" << QByteArray(R"({"options":{"draft_num_predict":3}})") << true;
        QTest::newRow("draft file") << "" << drafter << QByteArray() << true;
        QTest::newRow("turned off") << "" << drafter << QByteArray(R"({"options":{"draft_num_predict":0}})") << false;
    }

    void speculationIsFoundInTheModelAndTheRequest()
    {
        QFETCH(QString, parameters);
        QFETCH(QString, modelfile);
        QFETCH(QByteArray, request);
        const TwoEngines ollama{parameters, modelfile};
        Plan plan = planFor(ollama.server.url(), {256}, "q@llamacpp");
        plan.rows[0].setup.request = request;
        QTEST(hasCode(SweepRun(plan).cell(256).findings, FindingCode::Speculative), "speculates");
    }

    void batchSizeDoesNotFollowTheTiers()
    {
        const PlayedOllama ollama;
        for (const int longest : {1024, 40'000})
            QCOMPARE(SweepRun(planFor(ollama.server.url(), {256, longest})).server().settings["num_batch"], "512");
        QCOMPARE(ollama.server.completions().last().body["options"].toObject()["num_batch"].toInt(), 512);
    }

    void modelsOwnBatchSizeIsKept()
    {
        const TwoEngines ollama{"num_batch 2048"};
        QCOMPARE(SweepRun(planFor(ollama.server.url(), {256}, "q@llamacpp")).server().settings["num_batch"], "2048");
        QVERIFY(!ollama.lastRequest()["options"].toObject().contains("num_batch"));
    }

    void thinkingIsTurnedOff()
    {
        const PlayedOllama ollama;
        VERIFY_FINISHED(SweepRun(planFor(ollama.server.url())));
        QCOMPARE(ollama.server.completions().last().body["think"], QJsonValue(false));
    }

    void identityOutlastsAnUnloadAndNotANewPull()
    {
        TwoEngines ollama;
        const MetServer met(ollama.server.url(), "q");
        QVERIFY(runToCompletion(met.dialect->load()));
        const TextMap before = met.identity();
        QCOMPARE(before,
                 (TextMap{{"digest", "bb"}, {"loaded digest", "bb"}, {"runner", "mlx"}, {"version", "0.40.0"}}));
        QVERIFY(runToCompletion(met.dialect->unload()));
        QCOMPARE(met.changesSince(before), QStringList());
        ollama.told.replace(R"("bb")", R"("cc")");
        QCOMPARE(met.changesSince(before), QStringList{"digest"});
    }

    void copyOfATagIsTheSameModel()
    {
        ChangingRoutes told(
            {{"/", "Ollama is running"},
             {"/api/tags",
              R"({"models":[{"name":"a","digest":"1"},{"name":"copy","digest":"1"},{"name":"b","digest":"2"}]})"},
             {"/api/ps", R"({"models":[{"name":"a","digest":"1"}]})"}});
        const ScriptedServer server({.route = told.route()});
        const MetServer met(server.url(), "copy");
        QCOMPARE(runToCompletion(met.dialect->state()).loaded, true);
        QVERIFY(met.aliases().contains("a"));
        QVERIFY(!met.aliases().contains("b"));
    }
};

TWINBENCH_SUITE(OllamaEnginesTest)

} // namespace twinbench::test

#include "ollama_engines_test.moc"
