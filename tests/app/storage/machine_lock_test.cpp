#include "app/platform/paths.h"
#include "app/storage/files.h"
#include "app/storage/machine_lock.h"
#include "tests/support/played_tools.h"
#include "tests/support/test_main.h"

#include <QDir>
#include <QProcess>
#include <QTemporaryDir>
#include <QTest>

#include <array>
#include <barrier>
#include <thread>

namespace twinbench::test {

class MachineLockTest : public QObject {
    Q_OBJECT

    std::optional<QTemporaryDir> m_home;
    QByteArray m_suiteHome = qgetenv("TWINBENCH_HOME");

    static QStringList lockFiles() { return QDir(cacheFolder() + "/measuring").entryList(QDir::Files); }

private slots:
    void init() { qputenv("TWINBENCH_HOME", m_home.emplace().path().toUtf8()); }
    void cleanup() { qputenv("TWINBENCH_HOME", m_suiteHome); }

    void aHolderIsNamedToOthersUntilItGoes()
    {
        QVERIFY(checkMachineIdle());
        {
            const MachineLock sweep("a sweep");
            const QString name = QString("a sweep (process %1)").arg(QCoreApplication::applicationPid());
            QVERIFY(sweep.checkAlone());
            QCOMPARE(machineHolders(), name);
            QVERIFY(checkMachineIdle().error().cause.contains(name));

            const MachineLock check("a check");
            QCOMPARE(check.others(), name);
            QVERIFY(sweep.checkAlone().error().cause.contains("a check"));
            QVERIFY(machineHolders().contains(" and "));
        }
        QVERIFY(checkMachineIdle());
        QCOMPARE(lockFiles(), QStringList());
    }

    void aKilledHolderDoesNotHoldOn()
    {
        const QString pids = m_home->filePath("pids");
        const PlayedCpuProbe cpu(m_home->path(), hangScript(pids));
        QProcess probe;
        probe.start(TWINBENCH_PROGRAM, {"probe"});
        QTRY_VERIFY_WITH_TIMEOUT(!processIdsIn(pids).isEmpty(), 60'000);
        QVERIFY2(machineHolders().endsWith(QString("(process %1)").arg(probe.processId())),
                 qPrintable(machineHolders()));
        probe.kill();
        QVERIFY(probe.waitForFinished());
        QCOMPARE(lockFiles().size(), 1);
        QCOMPARE(machineHolders(), "");
        QCOMPARE(lockFiles(), QStringList());
    }

    void ofTwoThatStartTogetherAtMostOneIsAlone()
    {
        constexpr int rounds = 200;
        std::barrier together(2);
        std::array<std::array<bool, rounds>, 2> wasAlone{};
        const auto compete = [&](int side) {
            for (bool& alone : wasAlone[side]) {
                together.arrive_and_wait();
                const MachineLock lock("a sweep");
                alone = static_cast<bool>(lock.checkAlone());
                together.arrive_and_wait();
            }
        };
        std::thread other(compete, 1);
        compete(0);
        other.join();
        for (int round = 0; round < rounds; ++round)
            QVERIFY(int{wasAlone[0][round]} + int{wasAlone[1][round]} <= 1);
    }

    void anotherHomeHasALockOfItsOwn()
    {
        const MachineLock sweep("a sweep");
        QCOMPARE(QDir(m_home->filePath("measuring")).entryList(QDir::Files).size(), 1);
        qputenv("TWINBENCH_HOME", m_suiteHome);
        QCOMPARE(machineHolders(), "");
    }

    void aFolderThatCannotBeWrittenStopsNobody()
    {
        QVERIFY(writeFile(m_home->filePath("measuring"), "a file in the folder's place"));
        QVERIFY(MachineLock("a sweep").checkAlone());
    }
};

TWINBENCH_SUITE(MachineLockTest)

} // namespace twinbench::test

#include "machine_lock_test.moc"
