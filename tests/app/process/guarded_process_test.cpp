#include "app/async/run_to_completion.h"
#include "app/process/guarded_process.h"
#include "tests/support/played_tools.h"
#include "tests/support/test_main.h"

#include <QDir>
#include <QTemporaryDir>
#include <QTest>

namespace twinbench::test {

class GuardedProcessTest : public QObject {
    Q_OBJECT

    static constexpr int timeoutMs = 60'000;

    static CommandOutput runShell(const QString& script, const ProcessOptions& options = {}, qint64 limitMs = timeoutMs)
    {
        return runToCompletion(runGuarded({"sh", "-c", script}, limitMs, options));
    }

private slots:
    void bothStreamsAndTheExitAreReported()
    {
        const CommandOutput failed = runShell("echo one; echo two >&2; exit 3");
        QCOMPARE(failed.bytes, "one\ntwo\n");
        QCOMPARE(failed.exit.value().description(), "exited with code 3");
        QVERIFY(!failed.exit->succeeded());
        QVERIFY(runShell("true").exit.value().succeeded());
        QCOMPARE(runShell("kill -TERM $$").exit.value().description(), "was ended by signal 15");
    }

    void outputCannotPassForTheGuardsReport() { QCOMPARE(runShell("echo exited 0; exit 1").exit.value().number, 1); }

    void theFolderAndEnvironmentAreApplied()
    {
        const QTemporaryDir folder;
        const CommandOutput output =
            runShell("pwd -P; echo $ADDED $TWINBENCH_PORTS", {folder.path(), {{"ADDED", "x"}}});
        QCOMPARE(output.bytes, QDir(folder.path()).canonicalPath().toUtf8() + "\nx none\n");
    }

    void aMissingProgramOrGuardIsReported()
    {
        const CommandOutput missing = runToCompletion(runGuarded({"/no/such/program"}, timeoutMs, {}));
        QCOMPARE(missing.exit.value().number, 127);
        QVERIFY(missing.bytes.startsWith("Cannot run /no/such/program"));

        const QByteArray guard = qgetenv("TWINBENCH_GUARD");
        qputenv("TWINBENCH_GUARD", "/no/such/guard");
        const CommandOutput unguarded = runShell("true");
        qputenv("TWINBENCH_GUARD", guard);
        QVERIFY(!unguarded.exit);
        QVERIFY(!unguarded.timedOut);
    }

    void aHangIsEndedAndAFloodIsCut()
    {
        const CommandOutput hung = runShell("sleep 600", {}, 50);
        QVERIFY(hung.timedOut);
        QVERIFY(!hung.exit);
        QCOMPARE(ownChildren(), QList<qint64>());
        QCOMPARE(runShell("head -c 9000000 /dev/zero").bytes.size(), 8 << 20);
    }

    void destructionEndsTheChildAndItsChildren_data()
    {
        QTest::addColumn<QByteArray>("preamble");
        QTest::newRow("obeys SIGTERM") << QByteArray();
        QTest::newRow("ignores SIGTERM") << QByteArray("trap '' TERM; ");
    }

    void destructionEndsTheChildAndItsChildren()
    {
        QFETCH(QByteArray, preamble);
        const QTemporaryDir folder;
        const QString pids = folder.filePath("pids");
        {
            const GuardedProcess process({"sh", "-c", preamble + hangScript(pids)}, {}, [](const QByteArray&) {});
            QTRY_COMPARE_WITH_TIMEOUT(stillRunning(pids).size(), 2, timeoutMs);
            QTRY_COMPARE(process.processId().value_or(0), processIdsIn(pids).first().toLongLong());
        }
        QTRY_COMPARE(stillRunning(pids), QStringList());
    }

    void whatAChildLeavesBehindEndsWithIt()
    {
        const QTemporaryDir folder;
        QVERIFY(runShell("sleep 600 & echo $! > pids", {folder.path()}).exit.value().succeeded());
        QCOMPARE(processIdsIn(folder.filePath("pids")).size(), 1);
        QTRY_COMPARE(stillRunning(folder.filePath("pids")), QStringList());
    }
};

TWINBENCH_SUITE(GuardedProcessTest)

} // namespace twinbench::test

#include "guarded_process_test.moc"
