#include "models/compare/comparison_tables.h"
#include "models/compare/gate.h"
#include "models/compare/history.h"
#include "models/compare/joined_sides.h"
#include "models/compare/launch_history.h"
#include "models/compare/ratio_words.h"
#include "models/compare/settlement.h"
#include "tests/support/test_main.h"
#include "tests/support/twin_sessions.h"

#include <QTest>

#include <cmath>
#include <list>

namespace twinbench::test {

/// What a verdict rests on, what withholds it, and what the gate makes of that.
class LaunchVerdictsTest : public QObject {
    Q_OBJECT

    using Outcome = GateResult::Outcome;

    const Plan m_plan = uncachedPlanOf({"qwen-32b-Q4_K_M"}, {1024, 4096, 16384});
    std::list<Session> m_sessions;

    const Session* measured(const QString& machine, const TwinSpeeds& speeds = {})
    {
        return &m_sessions.emplace_back(twinSession(m_plan, machine, speeds).session());
    }

    /// Sessions of studio-a, an hour apart from `firstHour` on, with these decode rates.
    QList<const Session*> repeats(const QList<double>& rates, int firstHour = 1)
    {
        QList<const Session*> sessions;
        for (const double rate : rates)
            sessions << measured("studio-a",
                                 {.decodeTps = rate, .hoursLater = firstHour + static_cast<int>(sessions.size())});
        return sessions;
    }

    static SessionComparison compared(const Session* a, const Session* b, const LaunchHistory* history = nullptr)
    {
        const auto sides = sidesOf({a, b});
        return compareSides(sides[0], sides[1], {.history = history});
    }

    static LaunchHistory historyOf(const QList<const Session*>& sessions)
    {
        LaunchHistory history;
        for (const Session* session : sessions)
            history.addRepeats(*session);
        return history;
    }

    static const PooledRatio& decodeOf(const SessionComparison& comparison)
    {
        return *comparison.overall(Mode::Uncached, Metric::Decode);
    }

    static void shareMachine(TrialRecord& trial) { trial.machineShared = true; }

private slots:
    void aRatioHasOneSpelling_data()
    {
        QTest::addColumn<double>("multiple");
        QTest::addColumn<double>("error");
        QTest::addColumn<QString>("verdict");
        QTest::addColumn<QString>("phrase");
        QTest::newRow("small gain") << 1.09 << 0.014 << "faster"
                                    << "9% faster (6 to 12%)";
        QTest::newRow("small loss") << 0.9 << 0.014 << "slower"
                                    << "10% slower (7 to 12%)";
        QTest::newRow("large") << 1 / 3.4 << 0.02 << "slower"
                               << "3.4× slower";
        QTest::newRow("large and vague") << 3.0 << 0.2 << "faster"
                                         << "3.0× faster (2.0 to 4.4×)";
        QTest::newRow("same") << 1.004 << 0.005 << "same"
                              << "the same within 3%";
        QTest::newRow("near the margin") << 1.012 << 0.01 << "unresolved"
                                         << "unresolved (−0.8 to +3.2%)";
        QTest::newRow("unknown") << 1.1 << 0.3 << "unresolved"
                                 << "unresolved (0.61 to 2.0× the speed)";
    }
    void aRatioHasOneSpelling()
    {
        QFETCH(double, multiple);
        QFETCH(double, error);
        QFETCH(QString, verdict);
        for (const auto& [metric, ratio] :
             {std::pair(Metric::Decode, multiple), std::pair(Metric::Ttft, 1 / multiple)}) {
            const JudgedRatio judged{Mode::Uncached, metric, ratio, LogRatio{std::log(ratio), error, 1e6},
                                     *fromName<RatioVerdict>(verdict)};
            QTEST(ratioPhrase(judged, 0.03), "phrase");
        }
    }

    void anUnresolvedRatioSaysWhy()
    {
        JudgedRatio judged{Mode::Uncached, Metric::Decode, 0.55, LogRatio{std::log(0.55), 0.29, 1e6}};
        QVERIFY(whyUnresolved(judged, 0.03).startsWith("There seems to be a gap"));
        judged.isWithheld = true;
        QCOMPARE(whyUnresolved(judged, 0.03), "Other load or drift could have made this gap.");
        judged.logRatio->standardError = 0.4;
        QCOMPARE(whyUnresolved(judged, 0.03), "The launches cannot tell whether the gap is within 3%.");
    }

    void anEstimateLiesInsideItsInterval()
    {
        // The mean of these trials lies far from their median.
        int count = 0;
        const auto twoLevels = [&](TrialRecord& trial) { trial.events.gapsUs[0] *= ++count % 5 < 2 ? 2 : 1; };
        const auto comparison =
            compared(measured("a", {.trials = 40}), measured("b", {.trials = 40, .alter = twoLevels}));
        for (const CellRatio& cell : comparison.cells) {
            QCOMPARE(std::sqrt(cell.interval()->low * cell.interval()->high), *cell.ratio);
            QCOMPARE(*cell.ratio, cell.b->median / cell.a->median);
        }
    }

    void theMachinesOwnRepeatsTakeThePlaceOfTheAssumption()
    {
        const Session* before = measured("studio-a");
        const Session* after = measured("studio-a", {.decodeTps = 34.5, .hoursLater = 100});
        const SessionComparison assumed = compared(before, after);
        QCOMPARE(decodeOf(assumed).verdict, RatioVerdict::Faster);
        QCOMPARE(comparisonTable({assumed}).at(0, "basis").display(), "assumed");

        const LaunchHistory unsteady = historyOf(repeats({30, 34, 27, 33, 26}));
        const SessionComparison informed = compared(before, after, &unsteady);
        QCOMPARE(decodeOf(informed).verdict, RatioVerdict::Unresolved);
        QCOMPARE(comparisonTable({informed}).at(0, "basis").display(), "history");
        QVERIFY2(informed.headline.endsWith("this machine's earlier launches."), qPrintable(informed.headline));

        // Another machine's repeats say nothing of this one.
        QCOMPARE(decodeOf(compared(measured("studio-b"), measured("studio-c"), &unsteady)).basis, Basis::Assumed);
    }

    void aSteadyPastFindsASmallerGapAndAWedgedDayHidesNoOther()
    {
        const LaunchHistory steady = historyOf(repeats({30, 30.1, 29.9, 9, 30.05, 29.95}));
        const Session* before = measured("studio-a");
        const Session* after = measured("studio-a", {.decodeTps = 31.4, .hoursLater = 100});
        QCOMPARE(decodeOf(compared(before, after)).verdict, RatioVerdict::Unresolved);
        QCOMPARE(decodeOf(compared(before, after, &steady)).verdict, RatioVerdict::Faster);
    }

    void aSessionOrItsCopyIsNoRepeatOfItself()
    {
        const QList<const Session*> sessions = repeats({30, 31, 32});
        LaunchHistory history;
        history.addCompared(sessions[0]->runs().first());
        for (const Session* session : sessions + sessions)
            history.addRepeats(*session);
        QVERIFY(!history.spreadOf(*sessions[0], sessions[0]->result("r1"), {"r1", 1024}, Metric::Decode).isKnown());
    }

    void severalSessionsASideCountAsLaunches()
    {
        const QList<const Session*> a = repeats({30, 31, 29, 30.5});
        const auto sides = joinedSides(a, repeats({36, 35, 37, 36.5}, 10));
        const SessionComparison comparison = compareSides(sides->first(), sides->last());
        QCOMPARE(decodeOf(comparison).verdict, RatioVerdict::Faster);
        QVERIFY2(comparison.headline.endsWith("From 4 launches a side."), qPrintable(comparison.headline));

        const auto scattered = joinedSides(repeats({30, 38, 24}), repeats({36, 27, 33}, 10));
        QCOMPARE(decodeOf(compareSides(scattered->first(), scattered->last())).verdict, RatioVerdict::Unresolved);
        QVERIFY(joinedSides(a + a.first(1), repeats({30}, 20)).error().cause.contains("named twice"));
    }

    void sessionsOfOneSideThatAllCameFirstGetAWiderInterval()
    {
        const auto sideOf = [&](double rate, const QList<int>& hours) {
            QList<const Session*> sessions;
            for (const int hour : hours) {
                // The median is the same in every session, and the trials scatter by 10% around it.
                const auto scatter = [rate, trial = 0](TrialRecord& record) mutable {
                    const int round = trial++ / 3;
                    const double factor = std::exp(0.1 * (round - 1));
                    record = trialOf(record.cell, 1000, rate * factor, 65);
                };
                sessions << measured("studio-a", {.alter = scatter, .hoursLater = hour});
            }
            return sessions;
        };
        const auto verdictOf = [&](const QList<int>& hoursOfA, const QList<int>& hoursOfB) {
            const auto sides = joinedSides(sideOf(30, hoursOfA), sideOf(51, hoursOfB));
            return decodeOf(compareSides(sides->first(), sides->last())).verdict;
        };
        QCOMPARE(verdictOf({1, 3, 5, 7, 9}, {2, 4, 6, 8, 10}), RatioVerdict::Faster);
        QCOMPARE(verdictOf({1, 2, 3, 4, 5}, {6, 7, 8, 9, 10}), RatioVerdict::Unresolved);
    }

    void aRowThatOnlyALaterSessionOfASideHasIsComparedToo()
    {
        const Session other =
            twinSession(uncachedPlanOf({"llama-8b-Q8_0"}, {1024}), "studio-a", {.hoursLater = 1}).session();
        const Session both =
            twinSession(uncachedPlanOf({"llama-8b-Q8_0", "qwen-32b-Q4_K_M"}, {1024}), "studio-b").session();
        const auto sides = joinedSides({measured("studio-a"), &other}, {&both});
        QCOMPARE(compareSides(sides->first(), sides->last()).ratiosOf(Mode::Uncached, Metric::Decode).size(), 2U);
    }

    void historyMarksOnlyWhatLiesBeyondTheUsualSpread()
    {
        const QList<const Session*> sessions = repeats({30, 31.5, 28.8, 31.2, 28.5, 32, 28.2, 15, 15.5});
        const CellHistory history = cellHistory(*sessions.first(), {"r1", 1024}, Metric::Decode, sessions);
        QList<int> marked;
        for (int index = 0; index < std::ssize(history.points); ++index) {
            if (history.points[index].change.differs())
                marked << index;
        }
        QCOMPARE(marked, QList{7});
    }

    void otherLoadReachesRatioHeadlineTableAndGate()
    {
        const SessionComparison comparison =
            compared(measured("a"), measured("b", {.prefillTps = 200, .alter = shareMachine}));
        QCOMPARE(comparison.verdict, RatioVerdict::Unresolved);
        QVERIFY2(comparison.headline.contains("Other programs were using the CPU on b."),
                 qPrintable(comparison.headline));
        QVERIFY(comparisonTable({comparison}).at(0, "reason").display().contains("machine-busy"));
        QVERIFY(!comparison.hint);
        const GateResult gate = applyGate(comparison, 0.9);
        QCOMPARE(gate.outcome, Outcome::CannotJudge);
        QVERIFY(gate.notes.join(' ').contains("Other programs were using the CPU"));
    }

    void loadOnBothSidesIsListedAndIsTheFirstSuspect()
    {
        const SessionComparison comparison =
            compared(measured("a", {.alter = shareMachine}), measured("b", {.prefillTps = 100, .alter = shareMachine}));
        QCOMPARE(comparison.verdict, RatioVerdict::Slower);
        QVERIFY(!comparisonText(comparison).contains(nothingDiffers));
        QCOMPARE(comparison.hint->code, "load");
    }

    void loadOnTheFasterSideExplainsNothing()
    {
        QCOMPARE(compared(measured("a", {.alter = shareMachine}), measured("b", {.prefillTps = 200})).verdict,
                 RatioVerdict::Slower);
    }

    void theGateTripsOnACellThatBLacks_data()
    {
        QTest::addColumn<QString>("how");
        for (const char* how : {"skipped", "never reached", "not planned"})
            QTest::newRow(how) << how;
    }
    void theGateTripsOnACellThatBLacks()
    {
        QFETCH(QString, how);
        SessionBuilder b = twinSession(uncachedPlanOf({"qwen-32b-Q4_K_M"}, {1024, 4096}), "b");
        if (how != "not planned")
            b.add(PlanRecord{m_plan});
        if (how == "skipped")
            b.add(SkipRecord{{"r1", 16384}, "too-slow", "Too slow."});
        const SessionComparison comparison = compared(measured("a"), &b.session());
        QCOMPARE(applyGate(comparison, 0.9).outcome, Outcome::Trips);
        QCOMPARE(comparison.verdict, RatioVerdict::Unresolved);
        QVERIFY2(comparison.headline.contains("Not compared: 1 cell (16K) that b lacks."),
                 qPrintable(comparison.headline));
        // What only b has is no regression.
        QCOMPARE(applyGate(compared(&b.session(), measured("a")), 0.9).outcome, Outcome::Passes);
    }

    void theGateTripsOnASingleTrialThatIsTenTimesSlower()
    {
        SessionBuilder b = twinSession(uncachedPlanOf({"qwen-32b-Q4_K_M"}, {1024, 4096}), "b");
        b.addTrial(trialOf({"r1", 16384}, 10'000 * 16384 / 377.0, 3, m_plan.outputTokens));
        const SessionComparison comparison = compared(measured("a"), &b.session());
        QCOMPARE(comparison.verdict, RatioVerdict::Slower);
        QCOMPARE(applyGate(comparison, 0.9).outcome, Outcome::Trips);
    }

    void theGateDoesNotPassASideThatSeemsToRunAtHalfSpeed()
    {
        int undecided = 0;
        for (quint64 seed = 1; seed <= 20; ++seed) {
            const auto comparison =
                compared(measured("a", {.noise = 0.1, .seed = seed}),
                         measured("b", {.prefillTps = 200, .decodeTps = 16, .noise = 0.1, .seed = seed}));
            const GateResult gate = applyGate(comparison, 0.9);
            QVERIFY2(gate.outcome != Outcome::Passes, qPrintable(comparison.headline));
            undecided += gate.outcome == Outcome::CannotJudge;
        }
        QVERIFY(undecided > 0);
    }

    void aRowThatWasLeftOutByHandDoesNotTripTheGate()
    {
        const Plan plan = uncachedPlanOf({"m-Q4_0", "m-Q8_0"}, {1024});
        const Session a = twinSession(plan, "a").session();
        const Session b = twinSession(plan, "b").session();
        for (const RowPair& leftOut : {RowPair{"", "r2"}, RowPair{"r2", ""}})
            QCOMPARE(applyGate(compareSides({&a}, {&b}, {.pairs = {leftOut}}), 0.9).outcome, Outcome::Passes);
    }

    void settlingAddsAlternatingLaunchesToTheUnresolvedTiersAndUsesThoseAlone()
    {
        const Plan plan = uncachedPlanOf({"m-Q4_0", "m-Q8_0"}, {1024, 4096});
        const auto slowB = [](TrialRecord& trial) {
            const double factor = trial.cell.row == "r2" && trial.cell.context == 4096 ? 1.05 : 1;
            trial.events.gapsUs[0] = std::llround(static_cast<double>(trial.events.gapsUs[0]) * factor);
        };
        SessionBuilder builder = twinSession(plan, "a", {.noise = 0.002, .alter = slowB});
        const auto comparison = [&] {
            return compareSides(rowSide(builder.session(), "r1"), rowSide(builder.session(), "r2"));
        };
        Settlement settlement = settlementOf(comparison());
        settlement.a.insert(settlement.b);
        const Plan revised = withExtraLaunches(builder.session(), settlement.a);
        QVERIFY(revised.alternates());
        QCOMPARE(revised.launchesOf(revised.rows[1], 1024), 1);
        QCOMPARE(revised.launchesOf(revised.rows[1], 4096), 1 + settlement.mostLaunches);

        builder.add(PlanRecord{revised});
        SkewedNoise noise(1);
        for (int launch = 2; launch <= 1 + settlement.mostLaunches; ++launch) {
            for (const char* row : {"r1", "r2"}) {
                // The machine is slower now than at the first launch.
                TrialRecord trial = trialOf({row, 4096}, 14'000 * noise.next(0.003), 30, plan.outputTokens);
                trial.laterLaunch = launch;
                slowB(trial);
                builder.addTrial(trial);
            }
        }
        const SessionComparison settled = comparison();
        const CellRatio* cell = settled.ratiosOf(Mode::Uncached, Metric::Prefill).back();
        QCOMPARE(cell->verdict, RatioVerdict::Slower);
        QCOMPARE(cell->launches, settlement.mostLaunches);
        QCOMPARE(cell->logRatio->strictness, 4.0);
    }
};

TWINBENCH_SUITE(LaunchVerdictsTest)

} // namespace twinbench::test

#include "launch_verdicts_test.moc"
