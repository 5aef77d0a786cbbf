#include "app/remote/protocol.h"
#include "app/storage/files.h"
#include "models/common/text.h"
#include "models/plan/plays.h"
#include "models/views/answers.h"
#include "models/views/play_tables.h"
#include "tests/support/run_program.h"
#include "tests/support/run_sweep.h"
#include "tests/support/scripted_server.h"
#include "tests/support/test_main.h"

#include <QJsonArray>
#include <QTest>

#include <sys/stat.h>

namespace twinbench::test {

class AgentSweepTest : public QObject {
    Q_OBJECT

    static Plan agentsOn(const ScriptedServer& server, const QList<int>& agents = {1}, const QString& trace = {})
    {
        Plan plan = withWorkload(planFor(server.url(), {512}), WorkloadKind::Agent);
        plan.concurrency = agents;
        plan.outputTokens = 12;
        plan.trials = 1;
        if (!trace.isEmpty())
            plan.promptFile = TWINBENCH_FIXTURES "/traces/" + trace;
        return plan;
    }

    static CellResult cellOf(const SweepRun& sweep, int agents = 1)
    {
        return sweep.cell(sweep.session.plan().contexts.value(0), Mode::Agent, agents);
    }

private slots:
    void aCleanServerLosesNothing_data()
    {
        QTest::addColumn<bool>("chat");
        QTest::addColumn<QString>("trace");
        QTest::addColumn<int>("turns");
        QTest::newRow("text") << false << "" << 24;
        QTest::newRow("chat") << true << "" << 24;
        QTest::newRow("WEKA") << false << "weka.json" << 5;
        QTest::newRow("Mooncake") << true << "mooncake.jsonl" << 3;
        QTest::newRow("agentperf-local") << false << "agentperf.jsonl" << 3;
    }

    void aCleanServerLosesNothing()
    {
        QFETCH(bool, chat);
        QFETCH(QString, trace);
        QFETCH(int, turns);
        const ScriptedServer server({.hasCompletions = !chat, .decodeTps = 500});
        Plan plan = agentsOn(server, {1}, trace);
        plan.trials = 2;
        const SweepRun sweep(plan);
        VERIFY_FINISHED(sweep);
        const CellResult cell = cellOf(sweep);
        QVERIFY2(cell.roundsAccepted == 2, qPrintable(codesOf(cell.findings).join(' ')));
        QCOMPARE(cell.reuse, 1.0);
        QCOMPARE(cell.lostMs, 0.0);
        for (const RoundResult& play : cell.rounds) {
            QCOMPARE(std::ssize(play.streams), turns);
            // Each play has its own salt, so no more than a chat header is left from the one before.
            QVERIFY(play.play->turns.front().cachedTokens < 16);
        }
        const QByteArray stored = *readFile(sweep.request.sessionPath, 1 << 24);
        QVERIFY(!stored.contains("hinge"));
        QVERIFY(!stored.contains("count_part"));
        QVERIFY(!stored.contains("ab ab"));
    }

    void aConversationThatOutgrowsTheWindowIsCutWithAWord()
    {
        const ScriptedServer server({.contextLimit = 2000, .decodeTps = 500});
        const SweepRun sweep(agentsOn(server));
        const CellResult cell = cellOf(sweep);
        QCOMPARE(cell.roundsAccepted, 1);
        QVERIFY(hasCode(cell.findings, FindingCode::ConversationCut));
        QVERIFY(cell.rounds.back().streams.size() < 24);
        QVERIFY(std::ranges::none_of(sweep.trials,
                                     [](const TrialRecord& trial) { return trial.turn && trial.httpStatus != 200; }));
    }

    void aWindowThatOnlyARefusalShowsCutsItToo()
    {
        const ScriptedServer server({.decodeTps = 500, .alter = [](const Completion& request, Reply& reply) {
                                         if (request.promptTokens > 1500 && request.cachedTokens > 100)
                                             reply =
                                                 Reply::plain("The request exceeds the maximum context length.", 400);
                                     }});
        const SweepRun sweep(agentsOn(server));
        const CellResult cell = cellOf(sweep);
        QVERIFY(cell.playMs);
        const QString answer = answersOf(sweep.session).at(0).sentences.first();
        QVERIFY2(answer.contains(text("all %1 turns", cell.rounds.back().streams.size() - 1)), qPrintable(answer));
        QVERIFY(hasCode(cell.findings, FindingCode::ConversationCut));
        QVERIFY(!hasCode(cell.findings, FindingCode::TurnsFailed));
    }

    void agentsAreStaggeredAndEachWaitsForItsOwnReply()
    {
        const ScriptedServer server({.slotCount = 2});
        Plan plan = agentsOn(server, {4});
        plan.play = {.turns = 6, .think = 0.01};
        const SweepRun sweep(plan);
        VERIFY_FINISHED(sweep);
        const RoundResult play = cellOf(sweep, 4).rounds.back();
        QCOMPARE(play.streams.size(), 24U);
        std::map<int, double> endsMs;
        std::set<double> startsMs;
        for (size_t index = 0; index < play.streams.size(); ++index) {
            const TrialRecord& sent = *play.streams[index].record;
            const TurnResult& turn = play.play->turns[index];
            if (sent.turn->number == 1)
                startsMs.insert(turn.dueMs);
            else
                QVERIFY(std::abs(turn.dueMs - endsMs[sent.stream] - static_cast<double>(sent.turn->pauseMs)) < 0.01);
            endsMs[sent.stream] = turn.endMs;
            QCOMPARE(play.streams[index].figures.ttftMs.value_or(turn.waitMs()), turn.waitMs());
        }
        QCOMPARE(startsMs.size(), 4U);
    }

    void aServerThatRefusesEveryTurnEndsThePlay()
    {
        const ScriptedServer server({.alter = [](const Completion& request, Reply& reply) {
            if (request.promptTokens > 600 && request.promptTokens < 2400)
                reply = Reply::plain("Overloaded", 429);
        }});
        Plan plan = agentsOn(server, {2});
        plan.play = {.think = 0, .limits = {10}};
        const SweepRun sweep(plan);
        VERIFY_FINISHED(sweep);
        QVERIFY(cellOf(sweep, 2).hasFailed());
        const Table table = agentsTable(sweep.session);
        QCOMPARE(table.at(table.rows.size() - 1, "meets"), Value("no"));
    }

    void aStoppedPlayKeepsItsTurnsAndIsPlayedAnewOnResume()
    {
        std::atomic_bool hangs = true;
        const ScriptedServer server({.decodeTps = 500, .alter = [&](const Completion& request, Reply& reply) {
                                         if (hangs && request.promptTokens > 1200 && request.cachedTokens > 100)
                                             reply = {.finish = Reply::Finish::StaySilent};
                                     }});
        SweepRun sweep;
        sweep.request.keepsEmptySession = false;
        sweep.request.seed = 5;
        sweep.onTrial = [&](SweepJob& job, const TrialRecord& trial) {
            if (hangs && trial.turn && trial.turn->number == 3)
                job.stop();
        };
        sweep.run(agentsOn(server));
        QCOMPARE(turnsTable(loadSession(sweep.request.sessionPath)->session).at(2, "status"), Value("unfinished"));
        hangs = false;
        sweep.resume();
        VERIFY_FINISHED(sweep);
        QCOMPARE(cellOf(sweep).rounds.size(), 1U);
        QCOMPARE(cellOf(sweep).roundsAccepted, 1);
        QCOMPARE(turnsTable(sweep.session).rows.size(), 27U);
    }

    void aPipeIsRefusedAsATrace()
    {
        const ScriptedServer server;
        const QTemporaryDir folder;
        Plan plan = agentsOn(server);
        plan.promptFile = folder.filePath("pipe");
        QCOMPARE(mkfifo(qPrintable(plan.promptFile), 0600), 0);
        QVERIFY(SweepRun(plan).outcome.error.cause.endsWith("pipe is not a file."));
    }

    void aTraceThatHasChangedIsNotResumed()
    {
        const ScriptedServer server;
        SweepRun sweep;
        Plan plan = agentsOn(server);
        plan.promptFile = sweep.folder.filePath("trace.jsonl");
        const QByteArray trace = *readFile(TWINBENCH_FIXTURES "/traces/mooncake.jsonl", 1 << 20);
        QVERIFY(writeFile(plan.promptFile, trace));
        sweep.run(plan);
        QCOMPARE(sweep.session.plan().contexts, QList{1024});
        QVERIFY(writeFile(plan.promptFile, trace + trace));
        sweep.resume();
        QVERIFY(sweep.outcome.error.cause.contains("It is not the trace that the session has played"));
    }

    void theCommandLineRunsAndExportsAConversation()
    {
        const ScriptedServer server({.decodeTps = 500});
        const QTemporaryDir folder;
        const QString session = folder.filePath("agents.twinbench");
        const ProgramRun run = runTwinbench(
            {"run", "--url",           server.url(), "--workload", "agent", "--contexts", "256", "--turns",
             "4",   "--output-tokens", "12",         "--agents",   "1,2",   "--think",    "0",   "--max-wait",
             "60",  "--trials",        "1",          "--no-probe", "-o",    session});
        QVERIFY2(run.exitCode == 0, qPrintable(run.out + run.err));
        QVERIFY2(run.out.contains("unresolved"), qPrintable(run.out + run.err));
        QCOMPARE(runTwinbench({"export", session, "--table", "agents", "--columns", "agents,meets"}).out.simplified(),
                 "agents,meets 1,unresolved 2,unresolved");
        const QString anonymous = folder.filePath("anonymous.twinbench");
        QCOMPARE(runTwinbench({"export", session, "--anonymize", "-o", anonymous}).exitCode, 0);
        QCOMPARE(runTwinbench({"export", anonymous, "--table", "turns", "--columns", "turn"}).out.count('\n'), 13);
        for (const char* chart : {"turns", "conversation"})
            QVERIFY(runTwinbench({"export", session, "--chart", chart}).out.contains("Needed prefill"));
        QVERIFY(runTwinbench({"export", session, "--format", "html", "--appendix"})
                    .out.contains("alf of the turns start within"));
        QVERIFY(runTwinbench({"run", "--url", server.url(), "--agents", "2"}).err.contains("Add --workload agent."));
    }

    void aTwinThatLacksTheWorkloadIsToldApart()
    {
        const ScriptedServer server;
        QCOMPARE(featuresNeededBy(agentsOn(server)), QStringList{"agent"});
        QVERIFY(greetedFeatures(remoteGreeting().trimmed()).contains("cache-audit"));
    }
};

TWINBENCH_SUITE(AgentSweepTest)

} // namespace twinbench::test

#include "agent_sweep_test.moc"
