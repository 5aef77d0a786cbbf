#include "models/plan/vocabulary.h"
#include "tests/app/servers/met_server.h"
#include "tests/app/servers/played_llama.h"
#include "tests/support/run_sweep.h"
#include "tests/support/test_main.h"

#include <QTest>

namespace twinbench::test {

/// llama-server by itself, behind its router and behind llama-swap.
class LlamaFamilyTest : public QObject {
    Q_OBJECT

    static Task<ServerRecord> described(Dialect& dialect)
    {
        ServerRecord record;
        const StreamReport firstReply;
        co_await dialect.describe(record, firstReply);
        co_return record;
    }

private slots:
    void quantIsTheFilesOwnType_data()
    {
        QTest::addColumn<QByteArray>("path");
        QTest::addColumn<QByteArray>("fileType");
        QTest::addColumn<QString>("quant");
        const auto row = [](const char* name, const QByteArray& path, const QByteArray& fileType,
                            const QString& quant) { QTest::newRow(name) << path << fileType << quant; };
        row("unnamed", "/m/model.gguf", "Q4_K - Medium", "Q4_K_M");
        row("misnamed", "/m/model-Q8_0.gguf", "Q3_K - Large", "Q3_K_L");
        row("named more exactly", "/m/model-UD-Q4_K_XL.gguf", "Q4_K - Medium", "UD-Q4_K_XL");
        row("no letter", "/m/model.gguf", "Q2_K - Medium", "Q2_K");
        row("bits", "/m/model.gguf", "IQ2_XXS - 2.0625 bpw", "IQ2_XXS");
        row("mix", "/m/model.gguf", "IQ3_S mix - 3.66 bpw", "IQ3_M");
        row("all", "/m/model.gguf", "all F32", "F32");
        row("guessed", "/m/model-Q6_K.gguf", "(guessed) Q8_0", "Q6_K");
        row("older build", "/m/model-Q6_K.gguf", "", "Q6_K");
    }

    void quantIsTheFilesOwnType()
    {
        QFETCH(QByteArray, path);
        QFETCH(QByteArray, fileType);
        const ScriptedServer server(
            {.models = {"alias"}, .ownedBy = "llamacpp", .route = routes({{"/props", llamaProps(path, fileType)}})});
        QTEST(MetServer(server.url()).dialect->model.info.label.quant, "quant");
    }

    void newNameForTheSameFileIsAnAliasAndAnotherFileIsAChange()
    {
        ChangingRoutes told(llamaServerRoutes());
        const ScriptedServer server({.route = told.route()});
        const MetServer met(server.url());
        const TextMap before = met.identity();
        told.replace("first", "second");
        QCOMPARE(met.identity(), before);
        QVERIFY(met.aliases().contains("second"));
        told.replace("a.gguf", "b.gguf");
        QVERIFY(!met.aliases().contains("second"));
        told.replace("500", "900");
        told.replace("b11400", "b11401");
        told.replace("Q4_K - Medium", "Q8_0");
        QCOMPARE(met.changesSince(before), (QStringList{"build", "quant", "size in bytes", "weights"}));
    }

    void routerIsAskedNothingThatLoads()
    {
        ChangingRoutes told(
            {{"/props", R"({"role":"router"})"},
             {"/models",
              R"({"data":[{"id":"m","aliases":["best"],"status":{"value":"unloaded","args":["-m","/a.gguf"]}}]})"}});
        const ScriptedServer server({.route = told.route()});
        const MetServer met(server.url());
        const TextMap before = met.identity();
        QCOMPARE(met.aliases(), (QStringList{"best", "/a.gguf"}));
        told.replace("/a.gguf", "/b.gguf");
        QCOMPARE(met.changesSince(before), QStringList{"weights"});
        for (const Request& request : server.requests())
            QVERIFY2(!request.path.contains("model="), request.path);
    }

    void replayIsMarkedWhereNgramsArePooled()
    {
        ChangingRoutes told(llamaServerRoutes());
        told.set("/slots", R"([{"speculative":true,"params":{"speculative.types":"none,ngram-mod"}}])");
        const ScriptedServer server({.route = told.route()});
        const SweepRun pooled(planFor(server.url()));
        QVERIFY(hasCode(pooled.cell(256, Mode::Cached).findings, FindingCode::DraftedReplay));
        QVERIFY(!hasCode(pooled.cell(256).findings, FindingCode::DraftedReplay));
        told.replace("ngram-mod", "ngram-simple");
        QVERIFY(!hasCode(SweepRun(planFor(server.url())).cell(256, Mode::Cached).findings, FindingCode::DraftedReplay));
    }

    void settingsThatRaiseMarksSurviveAnonymising()
    {
        const TextMap settings{{"speculative.types", "none,ngram-mod"},
                               {"speculation", "unknown"},
                               {"other_nodes", "1"},
                               {"pflash", "on"}};
        QCOMPARE(publicSettings(settings, [](const QString&) { return QString("private"); }), settings);
    }

    void swapAliasIsMeasuredWithItsServersFacts()
    {
        const ScriptedServer server({.route = routes(llamaSwapRoutes())});
        const SweepRun sweep(planFor(server.url(), {256}, "fast"));
        QCOMPARE(sweep.cell(256).roundsAccepted, 1);
        QCOMPARE(server.completions().last().body["model"].toString(), "fast");
        QCOMPARE(sweep.server().otherModels, QStringList());
        QCOMPARE(sweep.server().arguments, (QStringList{"llama-server", "--port", "{port}", "-m", "/my models/a.gguf",
                                                        "--api-key", "<redacted>"}));
        QCOMPARE(sweep.server().version, "b11400");
        QCOMPARE(sweep.server().label.quant, "Q4_K_M");
        QCOMPARE(sweep.server().contextLimit, 2048);
        QCOMPARE(sweep.server().slotCount, 2);
        QVERIFY(sweep.cell(256).rounds.back().streams[0].trafficChecked);
    }

    void swapPeersAndSelectorsAreRefused()
    {
        const ScriptedServer server({.route = routes(llamaSwapRoutes())});
        QCOMPARE(MetServer(server.url(), "m").listedIds(), (QStringList{"m", "fast", "n"}));
        QVERIFY(MetServer(server.url(), "far/m").chosen.error().cause.contains("another machine, far"));
        QCOMPARE(MetServer(server.url(), "any").chosen.error().remedy, "Name one of m, n.");
    }

    void swapIdentityOutlastsANewPortAndStartsNothing()
    {
        ChangingRoutes told(llamaSwapRoutes());
        const ScriptedServer server({.route = told.route()});
        const MetServer met(server.url(), "fast");
        QCOMPARE(runToCompletion(described(*met.dialect)).version, "b11400");
        const TextMap before = met.identity();
        QVERIFY(!before["command"].contains("sk-hidden"));
        QVERIFY(met.aliases().contains("m"));
        QVERIFY(!met.aliases().contains("n"));
        told.replace("5800", "5807");
        QCOMPARE(met.identity(), before);
        told.replace("a.gguf", "b.gguf");
        QCOMPARE(met.changesSince(before), (QStringList{"command", "weights"}));

        told.set("/running", R"({"running":[]})");
        const qsizetype asked = server.requests().size();
        QCOMPARE(met.identity(), TextMap());
        QCOMPARE(runToCompletion(met.dialect->state()).loaded, false);
        for (const Request& request : server.requests().mid(asked))
            QCOMPARE(request.path, "/running");
    }
};

TWINBENCH_SUITE(LlamaFamilyTest)

} // namespace twinbench::test

#include "llama_family_test.moc"
