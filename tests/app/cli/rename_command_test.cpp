#include "app/storage/files.h"
#include "app/storage/session_file.h"
#include "tests/support/run_program.h"
#include "tests/support/test_main.h"
#include "tests/support/twin_sessions.h"

#include <QTemporaryDir>
#include <QTest>

namespace twinbench::test {

class RenameCommandTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_folder;
    QString m_path = m_folder.filePath("s.twinbench");

    ProgramRun rename(const QStringList& options) const
    {
        return runTwinbench(QStringList{"rename", m_path} + options);
    }
    QByteArray stored() const { return *readFile(m_path, 1 << 24); }

    void renameEverything() const
    {
        const ProgramRun run = rename({"--model", "alpha-7b=Falcon", "--setup", "threads=8=Eight threads", "--server",
                                       "attic=Lab engine", "--machine", "studio-a=Big Mac", "--name", "For the post"});
        QVERIFY2(run.exitCode == 0, qPrintable(run.err));
    }

private slots:
    void init()
    {
        Plan plan = uncachedPlanOf({"alpha-7b-Q4_K_M", "alpha-7b-Q8_0", "beta-3b-Q4_K_M"}, {1024, 2048, 4096});
        plan.servers["attic"] = {.url = "http://127.0.0.1:2"};
        plan.rows[2].server = "attic";
        plan.rows[2].setup.name = "threads=8";
        QVERIFY(writeFile(m_path, twinSession(plan, "studio-a").bytes()));
    }

    void aNameHoldsForEveryRowAndCanBeTakenBack()
    {
        const QByteArray measured = stored();
        QVERIFY(rename({}).out.contains("model    alpha-7b\n"));
        QCOMPARE(stored(), measured);
        renameEverything();
        QVERIFY(stored().startsWith(measured));
        const Session renamed = loadSession(m_path)->session;
        QCOMPARE(renamed.name(), "For the post");
        QCOMPARE(renamed.machineName(), "Big Mac");
        QCOMPARE(renamed.result("r1").title(), "Falcon Q4_K_M");
        QCOMPARE(renamed.result("r2").title(), "Falcon Q8_0");
        QCOMPARE(renamed.result("r3").title(), "beta-3b Q4_K_M (Eight threads)");
        QCOMPARE(renamed.result("r3").serverName(), "Lab engine");
        QCOMPARE(renamed.result("r1").serverName(), "local");

        QVERIFY(rename({"--model", "Falcon=Hawk"}).out.contains("Hawk (recorded as alpha-7b)"));
        QCOMPARE(rename({"--model", "alpha-7b="}).exitCode, 0);
        QCOMPARE(loadSession(m_path)->session.result("r2").title(), "alpha-7b Q8_0");
    }

    void noOutputKeepsAnOldName()
    {
        renameEverything();
        for (const char* words :
             {"export", "export --table trials", "export --format html --appendix", "export --format svg --footer full",
              "export --table grid --format md", "compare --row r1 --row r3 --format csv", "predict --contexts 8K",
              "predict --contexts 8K --format csv"}) {
            const ProgramRun run = runTwinbench(QString(words).split(' ') << m_path);
            QVERIFY2(run.out.contains("Falcon"), qPrintable(words + run.err));
            // The plan that repeats the sweep must keep what the servers know.
            const QString shown = QString(run.out).section("Appendix: how to repeat it", 0, 0);
            for (const char* old : {"alpha-7b", "threads=8", "attic", "studio-a"})
                QVERIFY2(!shown.contains(old), qPrintable(words + (": " + shown.mid(shown.indexOf(old) - 60, 120))));
        }
    }

    void twoNamesCanBeSwapped()
    {
        QCOMPARE(rename({"--model", "alpha-7b=beta-3b", "--model", "beta-3b=alpha-7b"}).exitCode, 0);
        const Session swapped = loadSession(m_path)->session;
        QCOMPARE(swapped.result("r1").modelName(), "beta-3b");
        QCOMPARE(swapped.result("r3").modelName(), "alpha-7b");
    }

    void aRefusalSaysWhyAndChangesNothing_data()
    {
        QTest::addColumn<QStringList>("options");
        QTest::addColumn<QString>("words");
        QTest::newRow("unknown") << QStringList{"--model", "gamma=G"} << "one of “alpha-7b”, “beta-3b”";
        QTest::newRow("no new name") << QStringList{"--machine", "studio-a"} << "OLD=NEW";
        QTest::newRow("taken") << QStringList{"--machine", "studio-a=M", "--model", "alpha-7b=BETA-3b "}
                               << "would both be called";
        QTest::newRow("too long") << QStringList{"--model", "alpha-7b=" + QString(101, 'x')} << "at most 100";
        QTest::newRow("invisible") << QStringList{"--model", "alpha-7b=\u200b"} << "cannot be shown";
        QTest::newRow("empty title") << QStringList{"--name", " "} << "--name is empty";
    }

    void aRefusalSaysWhyAndChangesNothing()
    {
        QFETCH(QStringList, options);
        QFETCH(QString, words);
        const QByteArray before = stored();
        const ProgramRun run = rename(options);
        QCOMPARE(run.exitCode, 2);
        QVERIFY2(run.err.contains(words), qPrintable(run.err));
        QCOMPARE(stored(), before);
    }

    void aSessionThatIsBeingWrittenIsRefused()
    {
        const auto writer = SessionFile::open(m_path);
        const QByteArray before = stored();
        QCOMPARE(rename({"--model", "alpha-7b=Falcon"}).exitCode, 2);
        QCOMPARE(stored(), before);
    }

    void tablesFollow()
    {
        renameEverything();
        for (const char* table : {"cells", "trials"}) {
            const QString csv = runTwinbench({"export", m_path, "--format", "csv", "--table", table}).out;
            QVERIFY2(csv.contains("Big Mac,local,Falcon,Q8_0,"), qPrintable(csv));
            QVERIFY2(csv.contains("Big Mac,Lab engine,beta-3b,Q4_K_M,Eight threads,"), qPrintable(csv));
        }
    }

    void anonymisingKeepsTheNamesOfModelsAndDropsThoseOfPlaces()
    {
        renameEverything();
        const QString csv = runTwinbench({"export", m_path, "--format", "csv", "--anonymize"}).out;
        QVERIFY2(csv.contains("Falcon"), qPrintable(csv));
        QVERIFY(csv.contains("Eight threads"));
        for (const char* place : {"Big Mac", "studio-a", "Lab engine", "attic"})
            QVERIFY2(!csv.contains(place), place);
    }
};

TWINBENCH_SUITE(RenameCommandTest)

} // namespace twinbench::test

#include "rename_command_test.moc"
