#include "models/import/import.h"
#include "tests/support/imported.h"
#include "tests/support/run_program.h"
#include "tests/support/test_main.h"

#include <QRegularExpression>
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

    void theAdviceOfARefusalWorks_data()
    {
        QTest::addColumn<QByteArray>("file");
        // What the analyst would write for NAME.
        QTest::addColumn<QString>("name");
        // For each way out in the order given, a part of the session that it leads to.
        QTest::addColumn<QStringList>("outcomes");
        const QString at4K = R"("context":4096)";
        QTest::newRow("no speed") << QByteArray("context,Tempo (t)\n1K,20.5\n") << "Tempo (t)"
                                  << QStringList{R"("decode_tps":{"value":20.5)"};
        QTest::newRow("a speed or a length")
            << QByteArray("context,TG\n1K,64\n") << "TG" << QStringList(2, R"("decode_tps":{"value":64)");
        QTest::newRow("no context") << QByteArray("len (K),decode_tps\n8,20.5\n") << "len (K)"
                                    << QStringList{at4K, R"("context":8192)"};
        QTest::newRow("a bare grid") << QByteArray("quant,1K,4K\nQ4,30.5,20.5\n") << ""
                                     << QStringList{R"("decode_tps":{"value":20.5)"};
        QTest::newRow("no unit") << QByteArray("context,TTFT\n1K,2.5\n") << ""
                                 << QStringList{R"("ttft_ms":{"value":2.5)", R"("ttft_ms":{"value":2500)"};
        QTest::newRow("no unit, in a series") << QByteArray("context,A TTFT,B TTFT\n1K,2.5,3.5\n") << ""
                                              << QStringList{R"("ttft_ms":{"value":3.5)", R"("ttft_ms":{"value":3500)"};
        QTest::newRow("no decimal mark") << QByteArray("context\tprefill_tps\n1K\t1,234\n") << ""
                                         << QStringList{R"("value":1234)", R"("value":1.234)"};
        QTest::newRow("a window") << QByteArray("context_length,ttft_ms\n16384,9.5\n") << ""
                                  << QStringList{R"("context":16384)"};
        QTest::newRow("two lengths") << QByteArray("ctx,prompt_tokens,prefill_tps\n4096,512,400.5\n8192,512,300.5\n")
                                     << ""
                                     << QStringList{R"("context":8192,"mode":"uncached")", R"("ctx":"8192")",
                                                    R"("context":8192,"mode":"follow-up")"};
        QTest::newRow("averages alone") << QByteArray("Averages: prompt_tps=9.0, generation_tps=4.0, peak_memory=5.0\n")
                                        << "" << QStringList{at4K};
        QTest::newRow("a rate alone") << QByteArray("eval rate: 40.50 tokens/s\n") << "" << QStringList{at4K};
        QTest::newRow("a chat's line") << QByteArray("31.5 tok/sec • 200 tokens • 0.50s to first token\n") << ""
                                       << QStringList{at4K};
    }

    void theAdviceOfARefusalWorks()
    {
        static const QRegularExpression wayOut(R"(--(?:column|context|decimal) [\w=]+(?: --column [\w=]+)?)");
        QFETCH(QByteArray, file);
        QFETCH(QString, name);
        QFETCH(QStringList, outcomes);
        const QString session = m_folder.filePath("advised.twinbench");
        const QStringList command{"import", write("refused.txt", file), "-o", session, "--force"};
        const ProgramRun refused = runTwinbench(command);
        QCOMPARE(refused.exitCode, 2);
        for (const auto& advice : wayOut.globalMatch(refused.err)) {
            QVERIFY2(!outcomes.isEmpty(), qPrintable(refused.err));
            const ProgramRun followed =
                runTwinbench(command + advice.captured().split(' ').replaceInStrings("NAME", name));
            QVERIFY2(followed.exitCode == 0, qPrintable(advice.captured() + ": " + followed.err));
            QVERIFY2(bytesOfFile(session).contains(outcomes.takeFirst().toUtf8()), bytesOfFile(session));
        }
        QCOMPARE(outcomes, QStringList());
    }

    void theMachinesOfOneFileAreRankedAndCompared()
    {
        const QString session = m_folder.filePath("chips.twinbench");
        const ProgramRun imported =
            runTwinbench({"import", TWINBENCH_FIXTURES "/import/chips.md", "--context", "512", "-o", session});
        QVERIFY2(imported.err.contains("Guess: The first column is taken to name the machine"),
                 qPrintable(imported.err));
        const QString factors = runTwinbench({"compare", session}).out;
        QVERIFY2(factors.contains(QRegularExpression("M3 Max +65.5 +3.20×")), qPrintable(factors));
        QVERIFY2(factors.contains("M3 Max is the fastest, at 3.20×"), qPrintable(factors));
        const QString pair =
            runTwinbench({"compare", session, "--row", "F16 (machine=M2", "--row", "F16 (machine=M3"}).out;
        QVERIFY2(pair.contains("3.92×"), qPrintable(pair));
        const QString chart = m_folder.filePath("ranking.svg");
        QCOMPARE(runTwinbench({"export", session, "--chart", "ranking", "--figure", "decode", "-o", chart}).exitCode,
                 0);
        const QByteArray drawn = bytesOfFile(chart);
        QVERIFY(drawn.contains("Q4_0, M3 Max"));
        QVERIFY(drawn.contains("Q4_0, M2, 8 GPU Cores"));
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
