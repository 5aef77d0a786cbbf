#include "app/platform/paths.h"
#include "app/storage/files.h"
#include "tests/support/run_program.h"
#include "tests/support/test_main.h"
#include "tests/support/twin_sessions.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QProcess>
#include <QTemporaryDir>
#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

class CompareCommandTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_folder;
    QString m_output;
    QString m_notes;

    int compare(const QString& arguments)
    {
        QProcess program;
        program.setWorkingDirectory(m_folder.path());
        program.start(TWINBENCH_PROGRAM, ("compare " + arguments).split(' '));
        program.waitForFinished();
        m_output = program.readAllStandardOutput();
        m_notes = program.readAllStandardError();
        return program.exitCode();
    }

private slots:
    void initTestCase()
    {
        const Plan plan = uncachedPlanOf({"m-7b-Q4_0", "m-7b-Q8_0"}, {1024, 4096});
        QVERIFY(writeFile(m_folder.filePath("a"), twinSession(plan, "studio-a").bytes()));
        QVERIFY(writeFile(m_folder.filePath("b"), twinSession(plan, "studio-b", {.prefillTps = 118}).bytes()));
        QVERIFY(writeFile(m_folder.filePath("c"), twinSession(uncachedPlanOf({"other"}, {8192}), "studio-c").bytes()));
    }

    void eachFormatTellsTheSameStory()
    {
        QCOMPARE(compare("a b"), 0);
        const QString headline = "studio-b prefills 3.2× slower at every tier; decode is the same within 3%. From one "
                                 "launch, with an assumed spread between launches.";
        QVERIFY(m_output.startsWith(headline));
        QVERIFY(m_output.contains("spread between launches"));
        QCOMPARE(compare("a b --format csv"), 0);
        QVERIFY(m_output.startsWith("model,quant,setup,context,mode,concurrency,metric,a,b,ratio,ratio_low,ratio_high,"
                                    "verdict,reason,a_machine,b_machine,a_row,b_row,basis"));
        QCOMPARE(m_output.count(",slower,"), 8);
        QCOMPARE(compare("a b c --format json"), 0);
        const QJsonValue comparisons = QJsonDocument::fromJson(m_output.toUtf8())["comparisons"];
        QCOMPARE(comparisons[0]["headline"].toString(), headline);
        QCOMPARE(comparisons[0]["cells"].toArray().size(), 12);
        QCOMPARE(comparisons[1]["verdict"].toString(), "not-comparable");
    }

    void severalSessionsStandOnASideOrInformOneFromTheLibrary()
    {
        const Plan plan = uncachedPlanOf({"m-7b-Q4_0"}, {1024});
        QVERIFY(QDir().mkpath(libraryFolder()));
        for (int hour = 1; hour <= 6; ++hour) {
            const QByteArray bytes = twinSession(plan, "studio-h", {.hoursLater = hour}).bytes();
            QVERIFY(writeFile(m_folder.filePath(QString::number(hour)), bytes));
            QVERIFY(writeFile(libraryFolder() + QString("/%1.twinbench").arg(hour), bytes));
        }
        QCOMPARE(compare("--a 1 --a 2 --a 3 --b 4 --b 5 --b 6 --format csv"), 0);
        QCOMPARE(m_output.count(",launches\r\n"), 3);
        QCOMPARE(compare("1 2 --format csv"), 0);
        QCOMPARE(m_output.count(",history\r\n"), 3);
        QCOMPARE(compare("1 2 --format csv --no-history"), 0);
        QCOMPARE(m_output.count(",assumed\r\n"), 3);
        for (const QStringList& options : {QStringList(), QStringList{"--anonymize"}}) {
            const QStringList files{m_folder.filePath("1"), m_folder.filePath("2")};
            const ProgramRun run =
                runTwinbench(QStringList{"export", "--table", "comparison", "--format", "csv"} + files + options);
            QVERIFY2(run.out.count(",history\r\n") == 3, qPrintable(run.out + run.err));
        }
        for (const char* mistake : {"--a 1", "--a 1 2 --b 3", "--a 1 --a 1 --b 2", "--a 1 --b 2 -o 2 --force"})
            QCOMPARE(compare(mistake), 2);
    }

    void theGateTripsOnlyOnProofAndNeverPassesBlind()
    {
        QCOMPARE(compare("a b --fail-below 0.9"), 1);
        QVERIFY(m_notes.contains("studio-b is below 90% of studio-a"));
        QCOMPARE(compare("a b --fail-below 25%"), 0);
        QCOMPARE(compare("b a --fail-below 0.9"), 0);
        QCOMPARE(compare("a c --fail-below 0.9"), 2);
    }

    void aCellThatFailsOnlyOnBTripsTheGate()
    {
        const auto cutAt4K = [](TrialRecord& trial) {
            trial.ending = trial.cell.context == 4096 ? Ending::Cut : Ending::Complete;
        };
        const Plan plan = uncachedPlanOf({"m-7b-Q4_0"}, {1024, 4096});
        QVERIFY(writeFile(m_folder.filePath("d"), twinSession(plan, "studio-d", {.alter = cutAt4K}).bytes()));
        QCOMPARE(compare("a d --fail-below 0.7"), 1);
        QVERIFY2(m_notes.contains("at 4K, uncached: studio-d has no accepted trial here (cut-stream)."),
                 qPrintable(m_notes));
        const QString headline = m_output.section('\n', 0, 0);
        QVERIFY2(headline.contains("studio-d failed in 1 cell that studio-a measured."), qPrintable(headline));
        QVERIFY2(!headline.contains("the same"), qPrintable(headline));
        QCOMPARE(compare("d a --fail-below 0.7"), 0);
    }

    void theOutputGoesByItsExtensionAndSparesSessions()
    {
        QCOMPARE(compare("a b -o out.csv"), 0);
        QVERIFY(readFile(m_folder.filePath("out.csv"), 1 << 20)->startsWith("model,quant,"));
        for (const char* output : {"./b", "other.twinbench", "out.pdf"})
            QCOMPARE(compare(QString("a b --force -o ") + output), 2);
        QCOMPARE(compare("a b"), 0);
    }

    void strangersShowWhatEachHoldsAndCanBePairedByHand()
    {
        QCOMPARE(compare("a c"), 0);
        QVERIFY(m_output.contains("no cell in common"));
        QVERIFY(m_output.contains("What each holds"));
        QVERIFY(m_output.contains("8K"));
        QCOMPARE(compare("a b --pair q4=q8"), 0);
        QVERIFY(m_output.contains("m-7b Q4_0 ↔ m-7b Q8_0"));
        QCOMPARE(compare("a --row q4 --row q8"), 0);
        QVERIFY2(m_output.startsWith("m-7b Q8_0 against m-7b Q4_0: prefill and decode are the same within 3%."),
                 qPrintable(m_output));
    }

    void slipsAreRefused()
    {
        for (const char* arguments : {"a", "a nowhere", "a b --margin x", "a b --fail-below nan", "a b --format xml",
                                      "a --row q4", "a b --pair q4", "a a a a a a a a a"}) {
            QVERIFY2(compare(arguments) == 2, arguments);
            QVERIFY2(m_output.isEmpty(), arguments);
            QVERIFY2(m_notes.startsWith("twinbench: "), arguments);
        }
    }
};

TWINBENCH_SUITE(CompareCommandTest)
#include "compare_command_test.moc"
