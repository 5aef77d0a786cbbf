#include "app/remote/protocol.h"
#include "app/storage/files.h"
#include "models/views/session_tables.h"
#include "tests/support/run_sweep.h"
#include "tests/support/scripted_server.h"
#include "tests/support/test_main.h"

#include <QJsonArray>
#include <QTest>

namespace twinbench::test {

class OnePassSweepTest : public QObject {
    Q_OBJECT

    static Plan passOn(const ScriptedServer& server, const QList<int>& tiers = {256, 1024, 4096})
    {
        Plan plan = planFor(server.url(), tiers);
        plan.modes = {Mode::OnePass};
        return plan;
    }

private slots:
    void aServerThatTellsNoIdsGetsTextWithItsOwnReplies_data()
    {
        QTest::addColumn<bool>("chat");
        QTest::newRow("completions") << false;
        QTest::newRow("chat") << true;
    }

    void aServerThatTellsNoIdsGetsTextWithItsOwnReplies()
    {
        QFETCH(bool, chat);
        const ScriptedServer server({.hasCompletions = !chat});
        const SweepRun sweep(passOn(server));
        VERIFY_FINISHED(sweep);
        for (const int tier : {256, 1024, 4096}) {
            const CellResult cell = sweep.cell(tier, Mode::OnePass);
            QCOMPARE(cell.roundsAccepted, 1);
            QCOMPARE(cell.cacheProof, CacheProof::Counter);
            QVERIFY2(!hasCode(cell.findings, FindingCode::OffTier), qPrintable(cell.findings.value(0).detail));
            QVERIFY(!hasCode(cell.findings, FindingCode::PrefixNotKept));
        }
        const QList<Completion> requests = server.completions();
        const Completion& deepest = *std::ranges::max_element(requests, {}, &Completion::promptTokens);
        const auto replies = std::ssize(sweep.session.result("r1").steps) - 1;
        const auto nonEmpty = replies - sweep.trialsAs(Role::EmptyStep).size();
        QCOMPARE(chat ? deepest.body["messages"].toArray().size() / 2
                      : deepest.body["prompt"].toString().count("Once upon a time ab ab"),
                 chat ? replies : nonEmpty);
        QVERIFY(!readFile(sweep.request.sessionPath, 1 << 24)->contains("ab ab"));
    }

    void aServerWithoutACacheIsFoundOutAtTheSecondStep()
    {
        const ScriptedServer server({.hasCache = false});
        const SweepRun sweep(passOn(server));
        VERIFY_FINISHED(sweep);
        QCOMPARE(sweep.warnings.count("does not keep a prompt between steps"), 1);
        QCOMPARE(std::ranges::count_if(sweep.trials,
                                       [](const TrialRecord& trial) {
                                           return trial.isStepOfPass() && cacheExpectationOf(trial).isReplay();
                                       }),
                 1);
        QVERIFY(sweep.cell(4096, Mode::OnePass).ttftMs);
        QVERIFY(hasCode(sweep.cell(4096, Mode::OnePass).findings, FindingCode::PrefixNotKept));
    }

    void aPassStoppedBeforeItsFirstTierIsKeptAndResumed()
    {
        std::atomic_bool hangs = true;
        const ScriptedServer server({.alter = [&](const Completion& request, Reply& reply) {
            if (hangs && request.promptTokens > 3000 && request.cachedTokens > 0)
                reply = {.finish = Reply::Finish::StaySilent};
        }});
        SweepRun sweep;
        sweep.request.keepsEmptySession = false;
        sweep.onTrial = [&](SweepJob& job, const TrialRecord& trial) {
            if (hangs && trial.role == Role::Step && trial.cell.context == 2560)
                job.stop();
        };
        sweep.run(passOn(server, {4096}));
        const size_t kept = curveTable(loadSession(sweep.request.sessionPath)->session).rows.size();
        QVERIFY(kept >= 5);
        hangs = false;
        sweep.resume();
        VERIFY_FINISHED(sweep);
        QCOMPARE(sweep.cell(4096, Mode::OnePass).roundsAccepted, 1);
        QVERIFY(curveTable(sweep.session).rows.size() > kept);
    }

    void aSweepThatTheWarmUpShowsToBeLongIsOfferedOnePass()
    {
        const ScriptedServer server({.prefillTps = 5000});
        SweepRun sweep;
        sweep.onTrial = [](SweepJob& job, const TrialRecord& trial) {
            if (trial.role == Role::Measure)
                job.stop();
        };
        Plan plan = planFor(server.url(), {256, 1 << 20});
        plan.trials = 20;
        sweep.run(plan);
        QCOMPARE(sweep.warnings.count("add “--modes one-pass --trials 1”"), 1);
    }

    void aTwinThatLacksTheModeIsToldApart()
    {
        const ScriptedServer server;
        QCOMPARE(featuresNeededBy(passOn(server)), QStringList{"one-pass"});
        QVERIFY(greetedFeatures(remoteGreeting().trimmed()).contains("one-pass"));
    }
};

TWINBENCH_SUITE(OnePassSweepTest)

} // namespace twinbench::test

#include "one_pass_sweep_test.moc"
