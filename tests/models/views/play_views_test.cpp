#include "models/compare/comparison.h"
#include "models/compare/contract.h"
#include "models/figures/picture.h"
#include "models/plan/default_plan.h"
#include "models/plan/launch_command.h"
#include "models/plan/plan_json.h"
#include "models/plan/revision.h"
#include "models/records/record_json.h"
#include "models/schedule/forecast.h"
#include "models/views/answers.h"
#include "models/views/play_tables.h"
#include "tests/models/schedule/played_agents.h"
#include "tests/support/test_main.h"

#include <QTest>

namespace twinbench::test {

class PlayViewsTest : public QObject {
    Q_OBJECT

    static Plan planOfAgent(const QStringList& rows = {"a"})
    {
        return PlayedAgents::planOfWorkload(WorkloadKind::Agent, 4096, rows);
    }

    static BarSpec barsOf(const PlayedAgents& run, ChartKind chart)
    {
        return std::get<BarSpec>(*pictureOf(sourceRowsOf({{&run.session()}}), {chart}));
    }

private slots:
    void aBarForEachTurnAddsUpToTheConversation()
    {
        PlayedAgents run(planOfAgent());
        run.canRewind = false;
        run.play();
        const BarSpec turns = barsOf(run, ChartKind::Turns);
        QCOMPARE(turns.bars.size(), 24U);
        std::map<QString, double> parts;
        for (const Bar& bar : turns.bars) {
            for (const BarPart& part : bar.parts)
                parts[part.name] += part.value;
        }
        QCOMPARE(parts.size(), 3U);
        QCOMPARE(parts["Needed prefill"] + parts["Wasted prefill"] + parts["Decode"], run.cell().playMs->median);
        QCOMPARE(parts["Wasted prefill"], *run.cell().lostMs);
        QCOMPARE(barsOf(run, ChartKind::Conversation).bars.at(0).value, run.cell().playMs->median);
    }

    void aPlayUnderWayIsDrawnAndGivesNoFigure()
    {
        PlayedAgents whole(planOfAgent());
        whole.play();
        Session growing;
        for (const QByteArray& line : whole.builder.bytes().split('\n')) {
            const auto record = parseRecord(line);
            const auto* trial = record ? std::get_if<TrialRecord>(&record->body) : nullptr;
            if (record)
                growing.apply(*record);
            const CellResult* cell = trial && trial->turn ? growing.cell(trial->cell) : nullptr;
            if (!cell)
                continue;
            const auto bars = std::get<BarSpec>(*pictureOf(sourceRowsOf({{&growing}}), {ChartKind::Turns})).bars;
            QCOMPARE(std::ssize(bars), trial->turn->number);
            QCOMPARE(cell->playMs.has_value(), trial->turn->end.has_value());
            QVERIFY(!cell->hasFailed());
            QVERIFY(cell->findings.isEmpty());
        }
        QCOMPARE(turnsTable(growing), turnsTable(whole.session()));
    }

    void shortRepliesAreCorrectedToEqualOutput()
    {
        Plan plan = planOfAgent();
        plan.outputTokens = 200;
        PlayedAgents full(plan);
        full.play();
        PlayedAgents cut(plan);
        cut.alterTurn = [](TrialRecord& trial) {
            trial.usage.outputTokens = 10;
            trial.finishReason = "stop";
            trial.events.gapsUs.resize(10);
            trial.events.textBytes.resize(10);
        };
        cut.play();
        QVERIFY(std::abs(cut.cell().playMs->median / full.cell().playMs->median - 1) < 1e-4);
        QCOMPARE(codesOf(cut.cell().findings), QStringList{"short-replies"});
        const Table table = agentsTable(cut.session());
        QVERIFY(table.at(0, "output_share").number() < 0.4);
        QVERIFY(table.at(0, "measured_s").number() < *table.at(0, "total_s").number() - 10);
    }

    void rowsAndTwinsCompareByTotalTime()
    {
        Plan plan = planOfAgent({"m-Q4_K_M", "m-Q8_0"});
        plan.trials = 3;
        PlayedAgents rows(plan);
        rows.onWarmUp = [&, warmUp = rows.onWarmUp](const QString& row) {
            rows.tokenMs = row == "r1" ? 1 : 3;
            warmUp(row);
        };
        rows.noise = 0.01;
        rows.play();
        const QString first = answersOf(rows.session()).at(0).sentences.first();
        QVERIFY2(first.startsWith("Q4_K_M gets through the conversation 2."), qPrintable(first));
        PlayedAgents twin(plan);
        twin.tokenMs = 6;
        twin.noise = 0.01;
        twin.play();
        const QString headline = compareSides({&rows.session(), "a"}, {&twin.session(), "b"}).headline;
        QVERIFY2(headline.startsWith("b gets through the conversation"), qPrintable(headline));
    }

    void amongManyRowsOneWithoutACacheIsSingledOut()
    {
        PlayedAgents run(planOfAgent({"m-Q2_K", "m-Q4_K_M", "m-Q6_K", "m-Q8_0"}));
        run.onWarmUp = [&, warmUp = run.onWarmUp](const QString& row) {
            run.cachedPrompts = row == "r1" ? 0 : 100;
            warmUp(row);
        };
        run.play();
        const QString answer = answersOf(run.session()).at(0).sentences.join(' ');
        QVERIFY2(answer.contains("kept all that could be reused (Q4_K_M)"), qPrintable(answer));
        QVERIFY2(answer.contains("keeps no prompt cache (Q2_K)"), qPrintable(answer));
    }

    void differentConversationsAreNotCompared()
    {
        PlayedAgents whole(planOfAgent());
        whole.play();
        Plan plan = planOfAgent();
        plan.play.turns = 12;
        PlayedAgents shorter(plan);
        shorter.play();
        const SessionComparison comparison = compareSides({&whole.session(), "a"}, {&shorter.session(), "b"});
        QVERIFY(!comparison.hasRatios());
        QCOMPARE(comparison.headline, "a and b played different conversations, so their times are not comparable.");
        const auto both =
            pictureOf(sourceRowsOf({{&whole.session(), "a"}, {&shorter.session(), "b"}}), {ChartKind::Conversation});
        QVERIFY(std::get<BarSpec>(*both).caption.contains("not comparable"));
        QVERIFY(!checkRevision(planOfAgent(), planOfAgent().rows, plan));
    }

    void theTimeLeftIsForecastFromTheWarmUp()
    {
        PlayedAgents run(planOfAgent());
        run.decodeMs = 10;
        run.play(1);
        const double forecastS = secondsLeftIn(run.session()).value();
        run.play();
        QVERIFY2(std::abs(std::log(forecastS * 1000 / run.cell().playMs->median)) < 0.3,
                 qPrintable(significant(forecastS)));
    }

    void aPlanAndItsContractKeepTheWorkload()
    {
        const auto plan =
            parsePlan(R"({"rows": ["m-Q4_0.gguf"], "workload": "Agent", "contexts": ["8K"], "agents": [1, 4],
            "turns": 12, "think": 0.5, "max_wait_s": 10, "min_decode_tps": 15})",
                      "/plans");
        QCOMPARE(plan->outputTokens, 200);
        QCOMPARE(*parsePlan(serializePlan(*plan), "/plans"), *plan);
        const Contract contract = *parseContract(serializeContract(contractOf(*plan, {})));
        const Plan again = *planFromContract(contract, {{"s", launchedLlamaServer(), "m.gguf"}}, {});
        QCOMPARE(std::tie(again.modes, again.concurrency, again.play.turns, again.play.think),
                 std::tie(plan->modes, plan->concurrency, plan->play.turns, plan->play.think));
        const LaunchCommand command = launchCommand(*plan, plan->rows[0], "m.gguf", std::nullopt);
        QVERIFY(command.environment.isEmpty());
        QVERIFY(command.arguments[command.arguments.indexOf("-c") + 1].toInt() >
                4 * longestTurnOf(*plan, {"r1", 8192, Mode::Agent, 4}));
        QVERIFY(parsePlan(R"({"rows": ["m.gguf"], "workload": "agent", "trace": "t.jsonl"})", "/plans"));
    }

    void aFieldOfAnotherWorkloadIsRefused_data()
    {
        QTest::addColumn<QString>("fields");
        QTest::addColumn<QString>("cause");
        QTest::newRow("agents") << R"("agents": [2])"
                                << "agents: it is only for the agent workload.";
        QTest::newRow("turns") << R"("turns": 2)"
                               << "turns is only for the agent workload.";
        QTest::newRow("limit") << R"("workload": "cache-audit", "max_wait_s": 2)"
                               << "max_wait_s is only for";
        QTest::newRow("cold") << R"("workload": "agent", "modes": ["cold-start"])"
                              << "modes: it does not go with";
        QTest::newRow("mixed") << R"("modes": ["agent", "cached"])"
                               << "agent is a workload of its own.";
        QTest::newRow("no turn") << R"("workload": "agent", "turns": 0)"
                                 << "turns is 0.";
        QTest::newRow("no agent") << R"("workload": "agent", "agents": [0])"
                                  << "agents is 0.";
        QTest::newRow("unknown") << R"("workload": "chat")"
                                 << "workload: “chat” is not a workload.";
    }

    void aFieldOfAnotherWorkloadIsRefused()
    {
        QFETCH(QString, fields);
        QFETCH(QString, cause);
        const auto plan = parsePlan(R"({"rows": ["m.gguf"], "contexts": ["1K"], )" + fields.toUtf8() + '}', "/plans");
        QVERIFY(!plan);
        QVERIFY2(plan.error().cause.startsWith(cause), qPrintable(plan.error().cause));
    }
};

TWINBENCH_SUITE(PlayViewsTest)

} // namespace twinbench::test

#include "play_views_test.moc"
