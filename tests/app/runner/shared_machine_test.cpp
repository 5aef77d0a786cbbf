#include "app/storage/machine_lock.h"
#include "tests/support/run_sweep.h"
#include "tests/support/scripted_server.h"
#include "tests/support/test_main.h"

#include <QTest>

#include <mutex>

namespace twinbench::test {

class SharedMachineTest : public QObject {
    Q_OBJECT

private slots:
    void sweepHoldsTheMachineUntilItEnds()
    {
        // The server answers on threads of its own.
        std::mutex mutex;
        QString holders;
        const ScriptedServer server({.alter = [&](const Completion&, Reply&) {
            const std::lock_guard lock(mutex);
            holders = machineHolders();
        }});
        SweepRun sweep;
        sweep.request.startedFrom = "over ssh";
        sweep.run(planFor(server.url()));
        VERIFY_FINISHED(sweep);
        const std::lock_guard lock(mutex);
        QVERIFY2(holders.startsWith("a sweep over ssh (process "), qPrintable(holders));
        QCOMPARE(machineHolders(), QString());
        QVERIFY(!hasCode(sweep.cell(256).findings, FindingCode::MachineBusy));
    }

    void sweepThatNeedsTheMachineIsRefusedAndSendsNothing()
    {
        const ScriptedServer server;
        const MachineLock other("a hardware check in the window");
        SweepRun sweep;
        sweep.request.needsIdleMachine = true;
        sweep.run(planFor(server.url()));
        QCOMPARE(sweep.outcome.kind, RunOutcome::Kind::NotStarted);
        QVERIFY(sweep.outcome.error.cause.contains("a hardware check in the window"));
        QCOMPARE(server.requests().size(), 0);
        QVERIFY(!QFile::exists(sweep.request.sessionPath));
    }

    void anyOtherWarnsOnceAndMarksOnlyTheTrialsThatOverlap()
    {
        std::optional<MachineLock> other;
        const ScriptedServer server({.alter = [&](const Completion& completion, Reply&) {
            if (completion.promptTokens == 300)
                other.emplace("a sweep in the window");
            else if (completion.promptTokens == 400)
                other.reset();
        }});
        Plan plan = planFor(server.url(), {200, 300, 400, 500});
        plan.modes = {Mode::Uncached};
        const SweepRun sweep(plan);
        VERIFY_FINISHED(sweep);
        QCOMPARE(sweep.warnings.count("also busy with a sweep in the window"), 1);
        const Session stored = loadSession(sweep.request.sessionPath)->session;
        QList<int> marked;
        for (const CellResult& cell : stored.result("r1").cells) {
            QCOMPARE(cell.roundsAccepted, 1);
            if (hasCode(cell.findings, FindingCode::MachineBusy))
                marked << cell.key.context;
        }
        QCOMPARE(marked, QList({300, 400}));
    }
};

TWINBENCH_SUITE(SharedMachineTest)

} // namespace twinbench::test

#include "shared_machine_test.moc"
