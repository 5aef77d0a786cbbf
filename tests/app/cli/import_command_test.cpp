#include "models/import/import.h"
#include "tests/support/imported.h"
#include "tests/support/run_program.h"
#include "tests/support/test_main.h"

#include <QTemporaryDir>
#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

class ImportCommandTest : public QObject {
    Q_OBJECT

    QString write(const QString& name, const QByteArray& bytes) const
    {
        QFile file(m_folder.filePath(name));
        return file.open(QIODevice::WriteOnly) && file.write(bytes) == bytes.size() ? file.fileName() : QString();
    }

    QTemporaryDir m_folder;

private slots:
    void importsThenPredicts()
    {
        const QString table = write(
            "speeds.csv", "context;Geschwindigkeit;prefill_tps\n1K;50,0;500\n2K;40,0;500\n4K;OOM;\n7K;20,0;500\n");
        const QString config =
            write("config.json", R"({"num_hidden_layers": 2, "hidden_size": 64, "num_attention_heads": 4,)"
                                 R"( "intermediate_size": 128, "vocab_size": 9})");
        const QString session = m_folder.filePath("speeds.twinbench");
        const ProgramRun imported =
            runTwinbench({"import", table, "--model", "Tiny-Q4_0", "--column", "geschwindigkeit=decode_tps",
                          "--architecture", config, "-o", session});
        QVERIFY2(imported.exitCode == 0, qPrintable(imported.err));
        QVERIFY(imported.err.contains("Left out 1 row (line 4)"));
        QVERIFY(imported.err.contains("--machine"));

        const QStringList lines =
            runTwinbench({"predict", session, "--contexts", "17K", "--format", "csv", "--min-decode", "5"})
                .out.split("\r\n");
        QVERIFY(lines[0].startsWith(
            "model,quant,setup,context,decode_tps,decode_tps_low,decode_tps_high,ttft_ms,ttft_ms_low,ttft_ms_high,"));
        QVERIFY2(lines[1].startsWith("Tiny,Q4_0,,17408,10,"), qPrintable(lines[1]));
        QVERIFY2(lines[1].contains(",34816,"), qPrintable(lines[1]));
        QVERIFY2(lines[1].endsWith(",predicted,predicted"), qPrintable(lines[1]));
        const QString report = runTwinbench({"predict", session, "--contexts", "17K"}).out;
        QVERIFY2(report.contains("~10.0 ("), qPrintable(report));
        QVERIFY2(report.contains("of it KV cache"), qPrintable(report));
        QCOMPARE(runTwinbench({"predict", session, "--contexts", "lots"}).exitCode, 2);
        QCOMPARE(runTwinbench({"run", "--resume", session}).exitCode, 2);
    }

    void namesAndAContextAreGivenAsOptions()
    {
        const QString table = write("workers.csv", "workers,tok/s\n1,20.5\n2,30.5\n");
        const QString session = m_folder.filePath("workers.twinbench");
        QVERIFY(runTwinbench({"import", table, "--context", "lots", "-o", session}).err.contains("--context: “lots”"));
        const ProgramRun imported = runTwinbench({"import", table, "--context", "2K", "--title", "More workers",
                                                  "--server", "MLX", "--credit", "A. Writer", "-o", session});
        QVERIFY2(imported.exitCode == 0, qPrintable(imported.err));
        for (const char* field :
             {R"("name":"More workers")", R"("server":"MLX")", R"("credit":"A. Writer")", R"("context":2048)"})
            QVERIFY2(bytesOfFile(session).contains(field), field);
    }

    void aRefusalLeavesFilesAsTheyWere()
    {
        const QString good = write("good.csv", "model,context,decode_tps\na,1K,30\n");
        const QString kept = write("kept.twinbench", "earlier");
        QVERIFY(runTwinbench({"import", good, "-o", kept}).err.contains("--force"));
        QCOMPARE(runTwinbench({"import", write("bad.csv", "model,score\na,1\n"), "-o", kept, "--force"}).exitCode, 2);
        QCOMPARE(runTwinbench({"import", good, "-o", good, "--force"}).exitCode, 2);
        QFile huge(write("huge.csv", {}));
        QVERIFY(huge.resize(limits::maxImportBytes + 1));
        QVERIFY(runTwinbench({"import", huge.fileName(), "-o", kept, "--force"}).err.contains("64 MiB"));
        QCOMPARE(bytesOfFile(kept), "earlier");
        QCOMPARE(runTwinbench({"import", good, "-o", kept, "--force"}).exitCode, 0);
    }
};

TWINBENCH_SUITE(ImportCommandTest)
#include "import_command_test.moc"
