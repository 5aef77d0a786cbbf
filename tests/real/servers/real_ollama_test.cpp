#include "tests/app/servers/met_server.h"
#include "tests/support/real_ollama.h"
#include "tests/support/run_sweep.h"
#include "tests/support/test_main.h"

namespace twinbench::test {

class RealOllamaTest : public QObject {
    Q_OBJECT

    std::optional<RealOllama> m_ollama;
    RealServer* m_server = nullptr;

    bool holdsAModel() { return runToCompletion(m_server->client.get("/api/ps")).body.contains("reference"); }

private slots:
    void initTestCase()
    {
        REQUIRE_FOUND(findProgram("ollama"));
        m_server = &m_ollama.emplace().server;
        const Result<> created = m_ollama->create("reference", referenceFile());
        QVERIFY2(created, created ? "" : qPrintable(created.error().cause));
    }

    void cleanupTestCase() { m_ollama.reset(); }

    void isListedWithoutLoading()
    {
        const QString csv = runTwinbench({"servers", "--url", m_server->url(), "--format", "csv"}).out;
        QVERIFY2(csv.contains(",ollama,0."), qPrintable(csv));
        QVERIFY2(csv.contains(",reference:latest,reference,Q4_0,"), qPrintable(csv));
        QVERIFY2(csv.contains(",131072,false"), qPrintable(csv));
        QVERIFY(!holdsAModel());
    }

    void identityOutlastsAnUnload()
    {
        const MetServer met(m_server->url(), "reference");
        const TextMap unloaded = met.identity();
        QCOMPARE(unloaded.keys(), (QStringList{"digest", "version"}));
        QVERIFY(runToCompletion(met.dialect->load()));
        TextMap loaded = met.identity();
        QVERIFY(runToCompletion(met.dialect->unload()));
        QCOMPARE(loaded.take("loaded digest"), unloaded["digest"]);
        loaded.remove("runner");
        QCOMPARE(loaded, unloaded);
        QTRY_VERIFY(!holdsAModel());
    }

    void warmAndColdSessionIsProvenAndLeavesNothingLoaded()
    {
        Plan plan = planFor(m_server->url(), {256, 1024}, "reference");
        plan.servers["server"].log = m_server->log();
        plan.modes << Mode::ColdStart;
        plan.outputTokens = 33;
        const SweepRun sweep(plan);
        VERIFY_FINISHED(sweep);
        QCOMPARE(sweep.server().contextLimit, 4096);
        QCOMPARE(sweep.server().loggedMemory.cacheTokens, 4096);
        QCOMPARE(sweep.server().loggedMemory.cacheBytes, 4096 * sweep.server().shape.kvBytesPerToken.value());
        for (const int tier : {256, 1024}) {
            const CellResult unseen = sweep.cell(tier);
            QVERIFY2(unseen.ttftMs, qPrintable(codesOf(unseen.findings).join(' ')));
            QVERIFY2(unseen.cacheProof <= CacheProof::Log, qPrintable(codesOf(unseen.findings).join(' ')));
            QVERIFY(std::abs(*unseen.rounds.back().first().usage.promptTokens - tier) <= tier / 100);
            QVERIFY(sweep.cell(tier, Mode::Cached).ttftMs);
            const CellResult cold = sweep.cell(tier, Mode::ColdStart);
            QVERIFY(cold.loadMs);
            QVERIFY(cold.cacheProof != CacheProof::None);
            QVERIFY(cold.rounds.back().first().residentShare);
        }
        QVERIFY(!holdsAModel());
    }
};

TWINBENCH_SUITE(RealOllamaTest)

} // namespace twinbench::test

#include "real_ollama_test.moc"
