#include "models/plan/default_plan.h"
#include "models/plan/plays.h"
#include "models/views/play_tables.h"
#include "tests/real/servers/mlx_test_model.h"
#include "tests/support/real_ollama.h"
#include "tests/support/run_sweep.h"
#include "tests/support/test_main.h"

namespace twinbench::test {

class RealAgentTest : public QObject {
    Q_OBJECT

    static Plan playOf(WorkloadKind workload, const QString& url, const QString& model)
    {
        Plan plan = withWorkload(planFor(url, {256}, model), workload);
        plan.outputTokens = 12;
        plan.trials = 1;
        plan.play.think = 0.01;
        if (workload == WorkloadKind::Agent)
            plan.play.turns = 10;
        return plan;
    }

    static Plan onLlamaServer(WorkloadKind workload, const QStringList& arguments)
    {
        Plan plan = playOf(workload, {}, referenceFile());
        plan.servers["server"] = launchedLlamaServer();
        plan.rows[0].setup.args = QStringList{"-t", "1"} + arguments;
        return plan;
    }

    static void verifyMostIsReused(const SweepRun& sweep, double share)
    {
        VERIFY_FINISHED(sweep);
        const CellResult cell = sweep.cell(sweep.session.plan().contexts.first(), Mode::Agent);
        QVERIFY2(cell.playMs, qPrintable(cell.findings.value(0).detail));
        QVERIFY2(cell.reuse >= share, qPrintable(QString::number(cell.reuse.value_or(-1))));
    }

private slots:
    void onLlamaServerExpectedAndCountedCacheAgreeOnEveryTurn_data()
    {
        QTest::addColumn<QString>("trace");
        QTest::addColumn<int>("agents");
        QTest::newRow("built-in") << "" << 1;
        QTest::newRow("two agents") << "" << 2;
        QTest::newRow("a trace") << TWINBENCH_FIXTURES "/traces/weka.json" << 1;
    }

    void onLlamaServerExpectedAndCountedCacheAgreeOnEveryTurn()
    {
        QFETCH(QString, trace);
        QFETCH(int, agents);
        REQUIRE_FOUND(findProgram(llamaServerName));
        Plan plan = onLlamaServer(WorkloadKind::Agent, {"-np", "2", "--no-kv-unified"});
        plan.promptFile = trace;
        plan.concurrency = {agents};
        const SweepRun sweep(plan);
        VERIFY_FINISHED(sweep);
        const QList<TrialRecord> turns = sweep.trialsAs(Role::Measure);
        QVERIFY(turns.size() >= 5);
        for (const TrialRecord& turn : turns) {
            // Two random prompts may begin with the same id.
            const int beyond = turn.usage.cachedTokens.value_or(-1) - turn.expectedCachedTokens.value_or(0);
            QVERIFY2(beyond == 0 || beyond == 1,
                     qPrintable(QString("%1 at turn %2").arg(beyond).arg(turn.turn->number)));
            QCOMPARE(turn.usage.promptTokens, turn.sentTokens);
        }
    }

    void withOneSlotAndNoHostCacheTheOtherConversationIsNamed()
    {
        REQUIRE_FOUND(findProgram(llamaServerName));
        const SweepRun sweep(onLlamaServer(WorkloadKind::CacheAudit, {"--cache-ram", "0"}));
        const Table audit = cacheAuditTable(sweep.session);
        QCOMPARE(audit.rows.size(), 7U);
        for (size_t line = 0; line < audit.rows.size(); ++line) {
            const bool isLost = audit.at(line, "case") == Value("other-conversation");
            QCOMPARE(audit.at(line, "verdict"), Value(isLost ? "lost" : "kept"));
            QCOMPARE(audit.at(line, "detail"), Value(isLost ? "another conversation pushed it out of the cache" : ""));
        }
    }

    void llamaServerTakesRecordedMessages()
    {
        REQUIRE_FOUND(findProgram(llamaServerName));
        Plan plan = onLlamaServer(WorkloadKind::Agent, {});
        plan.promptFile = TWINBENCH_FIXTURES "/traces/agentperf.jsonl";
        verifyMostIsReused(SweepRun(plan), 0.99);
    }

    void ollama()
    {
        REQUIRE_FOUND(findProgram("ollama"));
        const RealOllama ollama;
        QVERIFY(ollama.create("reference", referenceFile()));
        Plan plan = playOf(WorkloadKind::Agent, ollama.server.url(), "reference");
        plan.servers["server"].log = ollama.server.log();
        verifyMostIsReused(SweepRun(plan), 0.95);
    }

    void mlxServer()
    {
        REQUIRE_FOUND(findProgram(mlxServerName));
        REQUIRE_FOUND(inspectModel(mlxTestModel()));
        const QTemporaryDir folder;
        const ProgramRun written = writeSmallMlxModel(folder.path());
        QVERIFY2(written.exitCode == 0, qPrintable(written.err));
        Plan plan = playOf(WorkloadKind::Agent, {}, folder.path());
        plan.servers["server"] = launchedMlxServer();
        verifyMostIsReused(SweepRun(plan), 0.95);
    }
};

TWINBENCH_SUITE(RealAgentTest)

} // namespace twinbench::test

#include "real_agent_test.moc"
