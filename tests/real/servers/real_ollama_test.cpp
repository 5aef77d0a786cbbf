#include "app/storage/files.h"
#include "tests/support/real_servers.h"
#include "tests/support/run_program.h"
#include "tests/support/run_sweep.h"
#include "tests/support/test_main.h"

namespace twinbench::test {

class RealOllamaTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_home;
    std::optional<RealServer> m_server;

    bool holdsAModel() { return runToCompletion(m_server->client.get("/api/ps")).body.contains("reference"); }

private slots:
    void initTestCase()
    {
        REQUIRE_FOUND(findProgram("ollama"));
        const QString program = *findProgram("ollama");
        m_server.emplace(LaunchCommand{{program, "serve"},
                                       {{"HOME", m_home.path()},
                                        {"OLLAMA_MODELS", m_home.filePath("models")},
                                        {"OLLAMA_HOST", "127.0.0.1:{port}"},
                                        {"OLLAMA_NO_CLOUD", "1"},
                                        {"OLLAMA_DEBUG", "1"}}});
        VERIFY_READY(*m_server);
        QVERIFY(
            writeFile(m_home.filePath("Modelfile"), "FROM " + referenceFile().toUtf8() + "\nPARAMETER num_thread 1\n"));
        const ProgramRun created =
            runProgram("env", {"HOME=" + m_home.path(), "OLLAMA_HOST=" + m_server->url(), program, "create",
                               "reference", "-f", m_home.filePath("Modelfile")});
        QVERIFY2(created.exitCode == 0, qPrintable(created.err));
    }

    void cleanupTestCase() { m_server.reset(); }

    void isListedWithoutLoading()
    {
        const QString csv = runTwinbench({"servers", "--url", m_server->url(), "--format", "csv"}).out;
        QVERIFY2(csv.contains(",ollama,0."), qPrintable(csv));
        QVERIFY2(csv.contains(",reference:latest,reference,Q4_0,"), qPrintable(csv));
        QVERIFY2(csv.contains(",131072,false"), qPrintable(csv));
        QVERIFY(!holdsAModel());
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
