#include "models/records/session_reader.h"
#include "models/views/health_charts.h"
#include "models/views/probe_tables.h"
#include "models/views/warm_up_views.h"
#include "tests/support/recorded_probes.h"
#include "tests/support/session_builder.h"
#include "tests/support/test_main.h"

#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

class MachineFindingsTest : public QObject {
    Q_OBJECT

    const Plan m_plan = planOf({"qwen-32b-Q4_K_M"}, {4096});
    const CellKey m_cell{"r1", 4096};
    const QDateTime m_start = trialOf(m_cell, 1).startedAt.addSecs(100);

    /// Two seconds of prefill and two of decode.
    qint64 addTrialAt(SessionBuilder& builder, int second) const
    {
        TrialRecord trial = trialOf(m_cell, 2000, 32);
        trial.startedAt = m_start.addSecs(second);
        return builder.addTrial(trial);
    }

    void addReadings(SessionBuilder& builder, int from, int to, HostRecord reading) const
    {
        reading.spanMs = 1000;
        for (int second = from + 1; second <= to; ++second) {
            reading.at = m_start.addSecs(second);
            builder.add(reading);
        }
    }

    static ProbeRecord on(ProbeOccasion occasion, ProbeRecord probe)
    {
        probe.occasion = occasion;
        return probe;
    }

    static QString codes(const SessionBuilder& builder, qint64 trial)
    {
        return codesOf(builder.trial(trial).findings).join(' ');
    }

private slots:
    void readingsMarkOnlyTheTrialsTheyOverlap()
    {
        SessionBuilder builder(m_plan);
        const QList<qint64> trials{addTrialAt(builder, 0), addTrialAt(builder, 10), addTrialAt(builder, 20),
                                   addTrialAt(builder, 30)};
        QCOMPARE(codes(builder, trials[1]), "");
        addReadings(builder, 0, 5, {.ownCores = 8, .otherCores = 0.2, .memoryPressure = 0, .swappedBytes = 16'384});
        addReadings(builder, 5, 15, {.otherCores = 3, .processes = {{9, "make", 2.9}}});
        addReadings(builder, 15, 25, {.swappedBytes = 80'000'000});
        addReadings(builder, 25, 35, {.thermalLevel = 2});
        QCOMPARE(codes(builder, trials[0]), "");
        QCOMPARE(codes(builder, trials[1]), "machine-busy");
        QVERIFY(builder.trial(trials[1]).findings[0].detail.contains("led by make"));
        QCOMPARE(codes(builder, trials[2]), "memory-pressure");
        QCOMPARE(codes(builder, trials[3]), "thermal");
        QCOMPARE(builder.cell(m_cell).roundsAccepted, 4);

        Session reloaded;
        QVERIFY(SessionReader().feed(builder.bytes(), [&](Record record) { reloaded.apply(std::move(record)); }));
        QVERIFY(reloaded.machineLog().host == builder.session().machineLog().host);
        QVERIFY(reloaded.cell(m_cell)->findings == builder.cell(m_cell).findings);
        QCOMPARE(hostCharts(reloaded).size(), 2);
    }

    void powerGivesJoulesPerToken()
    {
        SessionBuilder builder(m_plan);
        addTrialAt(builder, 0);
        QVERIFY(!builder.cell(m_cell).decodeJoulesPerToken);
        addReadings(builder, -2, 0, {.gpuWatts = 1});
        addReadings(builder, 0, 2, {.gpuWatts = 102.4});
        addReadings(builder, 2, 4, {.gpuWatts = 64});
        addReadings(builder, 4, 6, {.gpuWatts = 1});
        QCOMPARE(builder.cell(m_cell).prefillJoulesPerToken.value().median, 0.05);
        QCOMPARE(builder.cell(m_cell).decodeJoulesPerToken.value().median, 2.0);
    }

    void aFailedCheckExcludesTheTrialsSinceTheLastGoodOne()
    {
        SessionBuilder builder(m_plan);
        const ProbeRecord healthy = besideHealthyTwin(studioProbe());
        builder.add(on(ProbeOccasion::BeforeSweep, healthy));
        const qint64 early = addTrialAt(builder, 0);
        builder.add(on(ProbeOccasion::BetweenRows, healthy));
        const qint64 late = addTrialAt(builder, 10);
        QCOMPARE(builder.cell(m_cell).roundsAccepted, 2);
        builder.add(on(ProbeOccasion::AfterServerDeath, besideHealthyTwin(studioProbe({12, 12, 12}))));
        builder.add(on(ProbeOccasion::BetweenRows, healthy));
        const qint64 again = addTrialAt(builder, 20);
        QCOMPARE(codes(builder, early) + codes(builder, again), "");
        QCOMPARE(codes(builder, late), "machine-unhealthy");
        QCOMPARE(builder.cell(m_cell).roundsAccepted, 2);
    }

    void aSweepThatBeganSickOnPurposeKeepsItsTrials()
    {
        SessionBuilder builder(m_plan);
        builder.add(on(ProbeOccasion::BeforeSweep, wedgedProbe()));
        const qint64 trial = addTrialAt(builder, 0);
        builder.add(on(ProbeOccasion::BetweenRows, wedgedProbe()));
        QCOMPARE(codes(builder, trial), "machine-suspect");
        QCOMPARE(builder.cell(m_cell).roundsAccepted, 1);
        QVERIFY(sessionHealthText(builder.session()).startsWith("wedged-clock: Compute is 3.30× down"));
    }

    void warmUpsBracketTheOnset()
    {
        const auto ladder = [](int day, double rate, const QString& machine = "studio-a") {
            return WarmUp{QDateTime(QDate(2026, 3, day), QTime(9, 0)), machine, "Qwen on mlx-lm", 2560, rate};
        };
        QList<WarmUp> history{ladder(1, 345), ladder(2, 110), ladder(3, 355), ladder(4, 350),
                              ladder(5, 900, "studio-b")};
        QVERIFY(!warmUpWarning(ladder(6, 300), history));
        QVERIFY(!warmUpWarning(ladder(6, 100, "studio-c"), history));
        for (int day = 6; day < 20; ++day)
            history << ladder(day, 118);
        QCOMPARE(warmUpWarning(ladder(21, 149), history).value_or(""),
                 "Qwen on mlx-lm warmed up at 149 tok/s at 2,560 tokens; on studio-a it usually does 350. "
                 "That changed between 2026-03-04 09:00 and 2026-03-06 09:00.");
        QCOMPARE(warmUpTable(latestWarmUps(history), history).rows.size(), size_t{2});
        QCOMPARE(warmUpTable(latestWarmUps(history), history).at(0, "note").display(), "Under half its usual speed");
        QVERIFY(warmUpChart(latestWarmUps(history).first(), history).series[0].points.back().hollow);
        QVERIFY(parseWarmUps("torn\n" + warmUpLine(history[0]) + warmUpLine(history[0])) == QList{history[0]});
    }

    void warmUpsAreUsualOnlyForTheSameWeightsAndAfterTwo()
    {
        const auto at = [](int minute, double rate, const QString& digest) {
            return WarmUp{QDateTime(QDate(2026, 3, 1), QTime(15, minute)), "studio-a", "Qwen Q4_0", 2560, rate, digest};
        };
        QVERIFY(!warmUpWarning(at(3, 100, "a"), {at(1, 900, "a")}));
        const QList<WarmUp> history = parseWarmUps(warmUpLine(at(1, 900, "a")) + warmUpLine(at(2, 900, "a")));
        QVERIFY(warmUpWarning(at(3, 100, "a"), history));
        QVERIFY(!warmUpWarning(at(3, 100, "b"), history));
        QVERIFY(mergedWarmUps({at(1, 900, ""), at(1, 900, "a")}) == QList{at(1, 900, "a")});
    }

    void aSessionsWarmUpIsItsTopRung()
    {
        SessionBuilder builder(m_plan);
        TrialRecord top = trialOf({"r1", 2560}, 8000);
        top.role = Role::WarmUp;
        builder.addTrial(top);
        const QList<WarmUp> warmUps = warmUpsOf(builder.session());
        QCOMPARE(warmUps.size(), 1);
        QCOMPARE(warmUps[0].prefillTps, 320.0);
    }
};

TWINBENCH_SUITE(MachineFindingsTest)

#include "machine_findings_test.moc"
