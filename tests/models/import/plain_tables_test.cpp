#include "models/import/import_preview.h"
#include "tests/models/import/imported_text.h"
#include "tests/support/test_main.h"

#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

class PlainTablesTest : public QObject {
    Q_OBJECT

private slots:
    void aTableThatCouldBeMisreadGivesItsCells_data()
    {
        QTest::addColumn<QByteArray>("table");
        QTest::addColumn<QStringList>("cells");
        QTest::addColumn<QString>("said");
        QTest::newRow("headings name setups")
            << QByteArray("# Tuning\n## Plain\n|Context|Gen TPS|\n|-|-|\n|1k|30.5|\n## Draft of 3\n|Context|Gen "
                          "TPS|\n|-|-|\n|1k|50.5|\n")
            << QStringList{"Unnamed model (Plain) | 1024 uncached 1 | - - 30.5",
                           "Unnamed model (Draft of 3) | 1024 uncached 1 | - - 50.5"}
            << "different headings";
        QTest::newRow("headings over different contexts")
            << QByteArray(
                   "**Cool**\n|Context|Gen TPS|\n|-|-|\n|1k|30.5|\n\n**Hot**\n|Context|Gen TPS|\n|-|-|\n|4k|20.5|\n")
            << QStringList{"Unnamed model (Cool) | 1024 uncached 1 | - - 30.5",
                           "Unnamed model (Hot) | 4096 uncached 1 | - - 20.5"}
            << "";
        QTest::newRow("headings name models")
            << QByteArray("## Alpha 7B\n### Results\n|Context|Gen TPS|\n|-|-|\n|1k|30.5|\n## beta:9b\n### "
                          "Results\n|Context|Gen TPS|\n|-|-|\n|1k|20.5|\n")
            << QStringList{"Alpha 7B | 1024 uncached 1 | - - 30.5", "beta:9b | 1024 uncached 1 | - - 20.5"}
            << "named after the lines above";
        QTest::newRow("headings name machines")
            << QByteArray("## M2 Max\n|Context|Gen TPS|\n|-|-|\n|1k|30.5|\n## Mac mini M4\n|Context|Gen "
                          "TPS|\n|-|-|\n|1k|20.5|\n")
            << QStringList{"Unnamed model (machine=M2 Max) | 1024 uncached 1 | - - 30.5",
                           "Unnamed model (machine=Mac mini M4) | 1024 uncached 1 | - - 20.5"}
            << "";
        QTest::newRow("headings that name only figures")
            << QByteArray(
                   "## Decode\n|Context|Gen TPS|\n|-|-|\n|1k|30.5|\n## TTFT\n|Context|TTFT (ms)|\n|-|-|\n|1k|900|\n")
            << QStringList{"Unnamed model | 1024 uncached 1 | 900 - 30.5"} << "";
        QTest::newRow("rows under a heading without a header")
            << QByteArray("## Cool\n|Context|Gen TPS|\n|-|-|\n|1k|30.5|\n## Hot\n|1k|20.5|\n")
            << QStringList{"Unnamed model (Cool) | 1024 uncached 1 | - - 30.5",
                           "Unnamed model (Hot) | 1024 uncached 1 | - - 20.5"}
            << "";
        QTest::newRow("titles in a sheet")
            << QByteArray("Cool,\ncontext,decode_tps\n1k,30.5\n,\nHot,\ncontext,decode_tps\n1k,20.5\n")
            << QStringList{"Unnamed model (Cool) | 1024 uncached 1 | - - 30.5",
                           "Unnamed model (Hot) | 1024 uncached 1 | - - 20.5"}
            << "";
        QTest::newRow("titles under one header") << QByteArray("context,decode_tps\nCool,\n1k,30.5\nHot,\n1k,20.5\n")
                                                 << QStringList{"Unnamed model (Cool) | 1024 uncached 1 | - - 30.5",
                                                                "Unnamed model (Hot) | 1024 uncached 1 | - - 20.5"}
                                                 << "";
        QTest::newRow("replies that stop by themselves")
            << QByteArray("context,output_tokens,decode_tps\n1k,317,30\n1k,891,32\n2k,402,28\n")
            << QStringList{"Unnamed model | 1024 uncached 1 | - - 31", "Unnamed model | 2048 uncached 1 | - - 28"}
            << "lines 2 and 3";
        QTest::newRow("replies of asked lengths")
            << QByteArray("context,output_tokens,decode_tps\n1k,128,32\n1k,512,30\n")
            << QStringList{"Unnamed model (tg=128) | 1024 uncached 1 | - - 32",
                           "Unnamed model (tg=512) | 1024 uncached 1 | - - 30"}
            << "";
        QTest::newRow("lengths named like speeds")
            << QByteArray("PP,TG,prefill t/s,decode t/s\n512,128,400.5,40.5\n")
            << QStringList{"Unnamed model | 512 uncached 1 | - 400.5 40.5"} << "taken for a length";
        QTest::newRow("speeds named like lengths") << QByteArray("context,PP,TG\n1k,412,41\n")
                                                   << QStringList{"Unnamed model | 1024 uncached 1 | - 412 41"} << "";
        QTest::newRow("other plain names")
            << QByteArray("prompt_eval_count,gen steady t/s,time_to_first_token_sec\n2048,33.5,1.5\n")
            << QStringList{"Unnamed model | 2048 uncached 1 | 1500 - 33.5"} << "";
        QTest::newRow("a row of round numbers")
            << QByteArray(
                   "ctx,n_batch,prefill_tps,decode_tps\n1024,2048,300.5,24\n2048,1024,256,23\n4096,2048,512,128\n")
            << QStringList{"Unnamed model (n_batch=2048) | 1024 uncached 1 | - 300.5 24",
                           "Unnamed model (n_batch=2048) | 4096 uncached 1 | - 512 128",
                           "Unnamed model (n_batch=1024) | 2048 uncached 1 | - 256 23"}
            << "";
        QTest::newRow("a blank among aligned cells")
            << QByteArray("context   prefill_tps   decode_tps\n1024      700.5         35.5\n2048                    "
                          "25.5\n4096      600.5\n")
            << QStringList{"Unnamed model | 1024 uncached 1 | - 700.5 35.5",
                           "Unnamed model | 2048 uncached 1 | - - 25.5", "Unnamed model | 4096 uncached 1 | - 600.5 -"}
            << "";
        QTest::newRow("a blank in an aligned grid")
            << QByteArray("Decode\n\n       1K     4K\nQ4   30.5   29.5\nQ8           9.5\n")
            << QStringList{"Unnamed model Q4 | 1024 uncached 1 | - - 30.5",
                           "Unnamed model Q4 | 4096 uncached 1 | - - 29.5",
                           "Unnamed model Q8 | 4096 uncached 1 | - - 9.5"}
            << "";
        QTest::newRow("a short row") << QByteArray("context,prefill_tps,decode_tps,notes\n1k,700.5,35.5\n2k,25.5\n")
                                     << QStringList{"Unnamed model | 1024 uncached 1 | - 700.5 35.5"}
                                     << "(line 3): 2 fields under a header of 4";
        QTest::newRow("a unit in the header")
            << QByteArray("Context (K),decode_tps\n0.5,40.5\n16,20.5\n32K,10.5\n")
            << QStringList{"Unnamed model | 512 uncached 1 | - - 40.5", "Unnamed model | 16384 uncached 1 | - - 20.5",
                           "Unnamed model | 32768 uncached 1 | - - 10.5"}
            << "1,024 tokens";
        QTest::newRow("a row of units") << QByteArray("context,ttft,decode\nK,s,tok/s\n16,2.5,20.5\n")
                                        << QStringList{"Unnamed model | 16384 uncached 1 | 2500 - 20.5"} << "";
        QTest::newRow("runs that did not finish")
            << QByteArray("context,decode_tps,status,error,success\n1k,30,done,,true\n1k,5,aborted,,true\n1k,6,done,"
                          "connection reset,true\n1k,7,done,,false\n")
            << QStringList{"Unnamed model | 1024 uncached 1 | - - 30"} << "the error is “connection reset”";
        QTest::newRow("a status that is not known")
            << QByteArray("context,decode_tps,status\n1k,30,odd\n")
            << QStringList{"Unnamed model | 1024 uncached 1 | - - 30"} << "“odd” is taken for a success";
        QTest::newRow("prompts are no labels")
            << QByteArray("context,decode_tps,prompt\n1k,30,Hello\n1k,32,Sum it up\n")
            << QStringList{"Unnamed model | 1024 uncached 1 | - - 31"} << "free text";
        QTest::newRow("a description keeps rows apart")
            << QByteArray("context,decode_tps,about\n1k,30,As it came out of the box.\n1k,50,With a draft model.\n")
            << QStringList{"Unnamed model | 1024 uncached 1 | - - 30",
                           "Unnamed model (repeat=2) | 1024 uncached 1 | - - 50"}
            << "--column about=setting";
        QTest::newRow("cached tokens") << QByteArray("prompt_tokens,cached_tokens,prefill_tps,decode_tps\n1000,3,500.5,"
                                                     "30.5\n3000,1000,400.5,28.5\n4000,3999,9.5,27.5\n")
                                       << QStringList{"Unnamed model | 1000 uncached 1 | - 500.5 30.5",
                                                      "Unnamed model | 3000 uncached 1 | - - 28.5",
                                                      "Unnamed model | 4000 uncached 1 | - - 27.5",
                                                      "Unnamed model | 1000 follow-up 1 | - 400.5 -"}
                                       << "filed as a follow-up";
        QTest::newRow("a depth beside a prompt")
            << QByteArray("depth,prompt_tokens,prefill_tps\n0,512,500.5\n4096,512,400.5\n")
            << QStringList{"Unnamed model | 512 uncached 1 | - 500.5 -", "Unnamed model | 4096 follow-up 1 | - 400.5 -"}
            << "";
        QTest::newRow("llama-bench's tests as columns")
            << QByteArray("|depth|pp512|tg128|\n|-|-|-|\n|0|500.5|40.5|\n|4096|400.5|35.5|\n")
            << QStringList{"Unnamed model | 0 uncached 1 | - - 40.5", "Unnamed model | 512 uncached 1 | - 500.5 -",
                           "Unnamed model | 4096 uncached 1 | - - 35.5", "Unnamed model | 4096 follow-up 1 | - 400.5 -"}
            << "llama-bench's tests";
        QTest::newRow("tests down and engines across, in a quotation")
            << QByteArray("> |model|test|t/s (hare)|t/s (snail)|Speedup|\n> |-|-|-|-|-|\n> "
                          "|[m](page)|pp512|500.5|250.5|2.0|\n> |m|tg128|40.5|20.5|1.9|\n")
            << QStringList{"m (hare) | 0 uncached 1 | - - 40.5", "m (hare) | 512 uncached 1 | - 500.5 -",
                           "m (snail) | 0 uncached 1 | - - 20.5", "m (snail) | 512 uncached 1 | - 250.5 -"}
            << "";
        QTest::newRow("a test that names both lengths") << QByteArray("Model,Test,tg TPS\nm,pp4096/tg128,40.5\n")
                                                        << QStringList{"m | 4096 uncached 1 | - - 40.5"} << "";
        QTest::newRow("a second header in another order")
            << QByteArray("context,decode_tps,prefill_tps\n1k,30.5,500\nctx,prefill_tps,decode_tps\n2k,400,20.5\n")
            << QStringList{"Unnamed model | 1024 uncached 1 | - 500 30.5",
                           "Unnamed model | 2048 uncached 1 | - 400 20.5"}
            << "";
        QTest::newRow("a warm-up and statistics")
            << QByteArray("run,context,decode\nWarm-up,1k,10.5\n1,1k,30.5\nstddev,1k,0.5\n")
            << QStringList{"Unnamed model | 1024 uncached 1 | - - 30.5"} << "“decode” has no unit";
        QTest::newRow("a setting named like a count")
            << QByteArray("context,draft_tokens,decode_tps\n1k,0,30.5\n1k,4,45.5\n")
            << QStringList{"Unnamed model (draft_tokens=0) | 1024 uncached 1 | - - 30.5",
                           "Unnamed model (draft_tokens=4) | 1024 uncached 1 | - - 45.5"}
            << "";
        QTest::newRow("lengths under Prompt")
            << QByteArray("Prompt,Generation\nshort,30.5 t/s\n9001 tokens,20.5 t/s\n")
            << QStringList{"Unnamed model | 9001 uncached 1 | - - 20.5"} << "“Prompt” is taken for the prompt's length";
        QTest::newRow("a column that names the phase")
            << QByteArray("context,phase,tok/s\n1k,prefill,512\n1k,decode,40.5\n")
            << QStringList{"Unnamed model | 1024 uncached 1 | - 512 40.5"} << "";
        QTest::newRow("contexts in the names")
            << QByteArray("model,Decode @ 4K,Decode @ 32K,TTFT 4K (s)\nm,40.5,30.5,2.5\n")
            << QStringList{"m | 4096 uncached 1 | 2500 - 40.5", "m | 32768 uncached 1 | - - 30.5"} << "";
        QTest::newRow("a rate under a line that names it")
            << QByteArray("Prefill speed\n\n|context|tok/s|\n|-|-|\n|1k|700.5|\n")
            << QStringList{"Unnamed model | 1024 uncached 1 | - 700.5 -"} << "taken for prefill";
        QTest::newRow("a rate that says nothing")
            << QByteArray("context,tok/s\n1k,70.5\n") << QStringList{"Unnamed model | 1024 uncached 1 | - - 70.5"}
            << "--column tok_s=prefill_tps";
    }

    void aTableThatCouldBeMisreadGivesItsCells()
    {
        QFETCH(QByteArray, table);
        QFETCH(QStringList, cells);
        QFETCH(QString, said);
        QCOMPARE(importedCells(importedSession(table)), cells);
        if (!said.isEmpty())
            QVERIFY2(importReport(table).contains(said), qPrintable(importReport(table)));
    }

    void aPlainTableNeedsNoGuess()
    {
        QCOMPARE(importResults("model,context,prefill_tps,decode_tps\na,1K,500.5,30.5\na,2K,480,29\n", {}).guesses,
                 QStringList());
    }

    void chipsDownAndQuantsAcrossGiveMachines()
    {
        const Table preview = previewOf(importResults(importFixture("chips.md"), {.context = 512}));
        QCOMPARE(preview.rows.size(), 5);
        QCOMPARE(preview.at(0, "Machine"), Value("M2, 8 GPU Cores"));
        QCOMPARE(preview.at(0, "Quant"), Value("Q4_0"));
        QCOMPARE(preview.at(4, "Machine"), Value("M3 Max"));
        QCOMPARE(preview.at(4, "Model"), Value("Tiny 7B"));
        QVERIFY(!preview.columns.contains("Setup"));
    }
};

TWINBENCH_SUITE(PlainTablesTest)
#include "plain_tables_test.moc"
