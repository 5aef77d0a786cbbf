#include "models/compare/comparison_tables.h"
#include "models/compare/gate.h"
#include "models/compare/settlement.h"
#include "tests/support/test_main.h"
#include "tests/support/twin_sessions.h"

#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

class ComparisonTest : public QObject {
    Q_OBJECT

    const Plan m_plan = uncachedPlanOf({"qwen-32b-Q4_K_M"}, {1024, 4096, 16384, 65536});

    static SessionComparison compared(const Session& a, const Session& b)
    {
        const auto sides = sidesOf({&a, &b});
        return compareSides(sides[0], sides[1]);
    }

    SessionComparison against(const TwinSpeeds& speeds) const
    {
        return compared(twinSession(m_plan, "studio-a").session(), twinSession(m_plan, "studio-b", speeds).session());
    }

    static QStringList differencesOf(const SessionComparison& comparison)
    {
        QStringList lines;
        for (const SideDifference& one : comparison.differences)
            lines << one.what + ": " + one.a + " | " + one.b;
        return lines;
    }

private slots:
    void aWedgedClockReadsAsCompute()
    {
        const SessionComparison comparison = against({.prefillTps = 118});
        QCOMPARE(comparison.answer, "studio-b prefills 3.2× slower at every tier; decode is the same within 3%.");
        QCOMPARE(comparison.hint->code, "compute");
        QVERIFY(comparison.differences.isEmpty());
        const Table table = comparisonTable({comparison});
        QCOMPARE(table.at(0, "metric").display(), "ttft_ms");
        QVERIFY(*table.at(0, "ratio_low").number() > 3);
        QCOMPARE(table.at(0, "verdict").display(), "slower");
        QCOMPARE(*table.at(1, "ratio").number(), *table.at(1, "b").number() / *table.at(1, "a").number());
    }

    void aPooledRatioLiesAmongItsCellsDespiteOutliers()
    {
        const auto stallOnce = [](TrialRecord& trial) { trial.events.gapsUs.front() *= trial.trial == 2 ? 20 : 1; };
        const SessionComparison comparison = against({.alter = stallOnce});
        QVERIFY(std::abs(*comparison.overall(Mode::Uncached, Metric::Ttft)->ratio - 1) < 0.03);
    }

    void aSickBaselineIsTheOneThatTheHintNames()
    {
        const SessionComparison comparison = against({.prefillTps = 1200});
        QCOMPARE(comparison.verdict, RatioVerdict::Faster);
        QVERIFY(comparison.hint->reading.contains("down on studio-a"));
    }

    void fasterDecodeOnOtherWeightsIsLabelledAndHidesNoHint()
    {
        const Plan other = uncachedPlanOf({"qwen-32b-4bit"}, m_plan.contexts);
        const SessionComparison comparison =
            compared(twinSession(m_plan, "a").session(),
                     twinSession(other, "b", {.prefillTps = 118, .decodeTps = 90}).session());
        QVERIFY2(comparison.answer.endsWith("faster at every tier (different weights)."),
                 qPrintable(comparison.headline));
        QCOMPARE(comparison.hint.value_or(PatternHint()).code, "compute");
    }

    void erraticAndDownReadsAsLoad()
    {
        QCOMPARE(against({.prefillTps = 80, .decodeTps = 12, .noise = 0.2}).hint->code, "load");
        QVERIFY(!against({.prefillTps = 180, .decodeTps = 15}).hint);
    }

    void longTiersAloneReadAsMemory()
    {
        const SessionComparison comparison = against(
            {.alter = [](TrialRecord& trial) { trial.events.gapsUs[0] *= trial.cell.context >= 16384 ? 3 : 1; }});
        QCOMPARE(comparison.answer, "studio-b prefills 3.0× slower at 16K and above; decode is the same within 3%.");
        QCOMPARE(comparison.hint->code, "long-context");
    }

    void healthyTwinsGetAnAnswer()
    {
        const SessionComparison comparison = against({});
        QCOMPARE(comparison.headline, "studio-b against studio-a: prefill and decode are the same within 3%. From one "
                                      "launch, with an assumed spread between launches.");
        QVERIFY(!comparison.hint);
    }

    void aSureGapInsideTheMarginIsSameUntilTheMarginShrinks()
    {
        Plan plan = m_plan;
        plan.launches = 5;
        const SessionBuilder a = twinSession(plan, "a", {.noise = 0.0005});
        const SessionBuilder b = twinSession(plan, "b", {.decodeTps = 29.4, .noise = 0.0005});
        QCOMPARE(compareSides({&a.session()}, {&b.session()}).verdict, RatioVerdict::Same);
        QCOMPARE(compareSides({&a.session()}, {&b.session()}, {0.01}).verdict, RatioVerdict::Slower);
    }

    void singleTrialsOnBothSidesProveNothingAndAskForMore()
    {
        const SessionComparison comparison =
            compared(twinSession(m_plan, "studio-a", {.trials = 1}).session(),
                     twinSession(m_plan, "studio-b", {.prefillTps = 118, .trials = 1}).session());
        QCOMPARE(comparison.verdict, RatioVerdict::Unresolved);
        QVERIFY2(comparison.headline.contains("unresolved (0.31×, with no interval)"), qPrintable(comparison.headline));
        QCOMPARE(applyGate(comparison, 0.9).outcome, GateResult::Outcome::CannotJudge);
        QCOMPARE(settlementOf(comparison).sentence(),
                 "12 ratios are unresolved. About 5 more launches on each side, taken in turn, would settle them.");
    }

    void theGateNeedsTheWholeIntervalBelow()
    {
        QCOMPARE(cellsShownBelow(against({.decodeTps = 24}), 0.9).size(), 4U);
        QVERIFY(cellsShownBelow(against({.decodeTps = 28.5}), 0.9).empty());
        QVERIFY(cellsShownBelow(against({.prefillTps = 800}), 0.9).empty());
    }

    void modesAreNeverDivided_data()
    {
        QTest::addColumn<int>("mode");
        QTest::newRow("cold start") << static_cast<int>(Mode::ColdStart);
        QTest::newRow("follow-up") << static_cast<int>(Mode::FollowUp);
    }
    void modesAreNeverDivided()
    {
        QFETCH(int, mode);
        Plan other = m_plan;
        other.modes = {static_cast<Mode>(mode)};
        const SessionComparison comparison =
            compared(twinSession(m_plan, "a").session(), twinSession(other, "b").session());
        QCOMPARE(comparison.headline,
                 "a and b have no cell in common: uncached is not comparable with " + nameOf(other.modes[0]) + '.');
        QVERIFY(!comparison.cells.empty());
        for (const CellRatio& cell : comparison.cells) {
            QVERIFY(!cell.ratio);
            QVERIFY(cell.verdict == RatioVerdict::NotComparable);
            QVERIFY(cell.reasons[0].startsWith("Different modes"));
        }
    }

    void nothingUnpairedIsDropped()
    {
        const auto failAt4K = [](TrialRecord& trial) {
            trial.ending = trial.cell.context == 4096 && trial.cell.row == "r1" ? Ending::Cut : Ending::Complete;
        };
        const SessionBuilder b = twinSession(uncachedPlanOf({"qwen-32b-Q4_K_M", "llama-8b-Q8_0"}, {1024, 4096, 8192}),
                                             "b", {.alter = failAt4K});
        const Table table = unpairedTable(compared(twinSession(m_plan, "a").session(), b.session()));
        QStringList lines;
        for (size_t row = 0; row < table.rows.size(); ++row)
            lines << table.at(row, "tiers").display() + ": " + table.at(row, "why").display();
        QCOMPARE(lines, (QStringList{"8K: a does not have this cell.", "16K, 64K: b does not have this cell.",
                                     "4K: b has no accepted trial here (cut-stream).",
                                     "1K, 4K, 8K: No row of a pairs with this one."}));
    }

    void speculationOnOneSideIsAServingResult()
    {
        const SessionComparison comparison = against({.decodeTps = 99, .alter = [](TrialRecord& trial) {
                                                          trial.usage.draftTokens = 80;
                                                          trial.usage.draftAccepted = 50;
                                                      }});
        QVERIFY(comparison.headline.contains(
            "decodes 3.3× faster at every tier (speculation on one side: a serving result"));
        QVERIFY(differencesOf(comparison).contains("speculation: off | on"));
        QVERIFY(!comparison.hint);
        for (const CellRatio& cell : comparison.cells)
            QCOMPARE(cell.servingResult, cell.metric == Metric::Decode);
    }

    void whatDiffersIsListedAndPortsAndFoldersAreNot()
    {
        const auto machine = [&](bool isB) {
            Plan plan = m_plan;
            plan.outputTokens = isB ? 129 : 65;
            const auto built = twinSession(plan, isB ? "b" : "a", {.prefillTps = isB ? 118.0 : 377.0});
            return sessionFromBytes(editedBytes(built.bytes(), [&](RecordBody& body) {
                if (auto* run = std::get_if<RunRecord>(&body)) {
                    run->machine.gpuCores = isB ? 60 : 80;
                    run->machine.powerMode = isB ? "low" : "automatic";
                } else if (auto* server = std::get_if<ServerRecord>(&body)) {
                    server->version = isB ? "b2" : "b1";
                    server->weightsBytes = 19'900'000'000 + isB;
                    server->arguments = QString(isB ? "/x/llama-server -m /x/m.gguf --port 2 -fa off -t 8"
                                                    : "llama-server -t 8 -m m.gguf --port 1 -fa on")
                                            .split(' ');
                }
            }));
        };
        const SessionComparison comparison = compared(machine(false), machine(true));
        QCOMPARE(differencesOf(comparison),
                 (QStringList{"GPU cores: 80 | 60", "power mode: automatic | low",
                              "weights size: 19,900,000,000 bytes | 19,900,000,001 bytes",
                              "server: llama-server b1 | llama-server b2", "arguments: -fa on | -fa off",
                              "output length: 65 tokens | 129 tokens"}));
        QVERIFY(comparison.hint->nextCheck.startsWith("what differs (GPU cores, power mode"));
    }

    void twoRowsOfOneSessionCompareTheSameWay()
    {
        const SessionBuilder builder = twinSession(
            uncachedPlanOf({"m-Q4_0", "m-Q8_0"}, {1024, 4096}), "a", {.alter = [](TrialRecord& trial) {
                for (size_t event = 1; trial.cell.row == "r2" && event < trial.events.gapsUs.size(); ++event)
                    trial.events.gapsUs[event] *= 3;
            }});
        const auto comparison = compareSides(rowSide(builder.session(), "r1"), rowSide(builder.session(), "r2"));
        QCOMPARE(comparison.answer, "m Q8_0 decodes 3.0× slower at every tier; prefill is the same within 3%.");
        QCOMPARE(differencesOf(comparison), QStringList{"weights: Q4_0 | Q8_0"});
        QCOMPARE(comparison.hint->nextCheck, "both rows ran on one machine, so look to what differs (weights).");
    }
};

TWINBENCH_SUITE(ComparisonTest)
#include "comparison_test.moc"
