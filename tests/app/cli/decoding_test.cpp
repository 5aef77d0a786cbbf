#include "app/storage/files.h"
#include "tests/support/run_program.h"
#include "tests/support/test_main.h"

#include <QTemporaryDir>
#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

/// Each command that reads a file that people save says so if it is not UTF-8. "\374" is "ü" in Windows-1252.
class DecodingTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_folder;

    QString write(const QString& name, const QByteArray& bytes) const
    {
        const QString path = m_folder.filePath(name);
        return writeFile(path, bytes) ? path : QString();
    }

    static QByteArray planWith(const QByteArray& field)
    {
        return "{\"format\": \"twinbench-plan/1\",\n" + field +
               ",\n\"contexts\": [1024], \"servers\": {\"s\": {\"launch\": [\"/bin/false\", \"{port}\"]}},"
               "\"rows\": [{\"server\": \"s\", \"id\": \"m-7b-Q4_0\"}]}";
    }

    static QString warningAbout(const QString& path, int line)
    {
        return QString("%1: Line %2 is the first with bytes that are not UTF-8").arg(path).arg(line);
    }

private slots:
    void aPlanIsReadWithAWarning()
    {
        const QString path = write("plan.json", planWith("\"name\": \"M\374ller\""));
        const ProgramRun run = runTwinbench({"contract", path});
        QCOMPARE(run.exitCode, 0);
        QVERIFY2(run.err.contains(warningAbout(path, 2)), qPrintable(run.err));

        const ProgramRun clean = runTwinbench({"contract", write("clean.json", planWith("\"name\": \"Müller\""))});
        QCOMPARE(clean.exitCode, 0);
        QVERIFY(!clean.err.contains("UTF-8"));
    }

    void aPlanThatDoesNotParseNamesTheEncoding()
    {
        const ProgramRun run = runTwinbench({"contract", write("spaces.json", planWith("\240\"trials\": 3"))});
        QCOMPARE(run.exitCode, 2);
        QVERIFY2(run.err.contains("Save the file as UTF-8"), qPrintable(run.err));
    }

    void aContractIsReadWithAWarning()
    {
        const QByteArray contract =
            runTwinbench({"contract", write("own.json", planWith("\"trials\": 3"))}).out.toUtf8();
        const QString path = write("contract.json", "// f\374r Sam\n" + contract);
        const ProgramRun run = runTwinbench({"contract", path});
        QVERIFY2(run.err.contains(warningAbout(path, 1)), qPrintable(run.err));
    }

    void aPromptFileIsReadWithAWarning()
    {
        const QString prompts = write("prompts.txt", "One line.\r\nAnother.\r\nM\374ller");
        const QString plan = write("prompted.json", planWith("\"prompt_file\": \"prompts.txt\""));
        const ProgramRun run = runTwinbench({"run", plan, "--no-probe", "-o", m_folder.filePath("prompted.twinbench")});
        QVERIFY2(run.err.contains(warningAbout(prompts, 3)), qPrintable(run.err));
    }

    void notesAreReadWithAWarning()
    {
        const QString session = m_folder.filePath("speeds.twinbench");
        QCOMPARE(runTwinbench({"import", write("speeds.csv", "model,context,decode_tps\na,1K,30\n"), "-o", session})
                     .exitCode,
                 0);
        const QString notes = write("notes.txt", "M\374ller");
        const ProgramRun run =
            runTwinbench({"export", session, "--notes", notes, "-o", m_folder.filePath("report.html")});
        QCOMPARE(run.exitCode, 0);
        QVERIFY2(run.err.contains(warningAbout(notes, 1)), qPrintable(run.err));
    }
};

TWINBENCH_SUITE(DecodingTest)
#include "decoding_test.moc"
