#include "models/analysis/imported_cells.h"
#include "models/import/tool_readers.h"
#include "models/input/text_tables.h"
#include "tests/models/import/imported_text.h"
#include "tests/support/test_main.h"

#include <QDirIterator>
#include <QRegularExpression>
#include <QStringEncoder>
#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

/// A new tool adds a file to tests/fixtures/import, which also seeds the fuzzer, and a row to the first test.
class ToolReadersTest : public QObject {
    Q_OBJECT

private slots:
    void eachKindGivesItsCells_data()
    {
        QTest::addColumn<QString>("kind");
        QTest::addColumn<QStringList>("cells");
        QTest::newRow("llama-bench.md") << "llama-bench"
                                        << QStringList{"llama 8B Q4_K_M (threads=8) | 0 uncached 1 | - - 80",
                                                       "llama 8B Q4_K_M (threads=8) | 4096 uncached 1 | - 1000 70",
                                                       "llama 8B Q4_K_M (threads=8) | 4096 follow-up 1 | - 850 -",
                                                       "llama 8B Q4_K_M (threads=4) | 4096 uncached 1 | - 900 -"};
        QTest::newRow("llama-bench-cut.json")
            << "llama-bench" << QStringList{"Tiny-1B Q8_0 | 1024 uncached 1 | - - 101"};
        QTest::newRow("llama-bench.csv") << "llama-bench"
                                         << QStringList{"llama 7B Q4_0 (fa=0) | 512 uncached 1 | - 2000 -",
                                                        "llama 7B Q4_0 (fa=1) | 512 uncached 1 | - 2500 -"};
        QTest::newRow("batched-bench.txt") << "llama-batched-bench"
                                           << QStringList{"Unnamed model | 1024 uncached 1 | 512 2000 100",
                                                          "Unnamed model | 1024 uncached 4 | 2048 500 50"};
        QTest::newRow("batched-bench.jsonl")
            << "llama-batched-bench" << QStringList{"Unnamed model | 1024 uncached 4 | 512 2000 50"};
        QTest::newRow("benchy.md")
            << "llama-benchy"
            << QStringList{"Tiny FP8 (machine=Test box prefix_caching=off) | 6144 uncached 1 | 1080 6144 70",
                           "Tiny FP8 (prefix_caching=on) | 4096 uncached 2 | 1090 4096 56",
                           "Tiny FP8 (prefix_caching=on) | 4096 follow-up 2 | 600 4000 51"};
        QTest::newRow("benchy.csv") << "llama-benchy" << QStringList{"tiny | 4096 follow-up 1 | 580 4096 70"};
        QTest::newRow("benchy.json") << "llama-benchy" << QStringList{"tiny | 2048 uncached 1 | 2100 1000 50"};
        QTest::newRow("mlx-benchmark.txt")
            << "mlx_lm.benchmark"
            << QStringList{"Tiny 4bit | 2048 uncached 1 | - 910 61", "Tiny 8bit | 8192 uncached 1 | - 800 40"};
        QTest::newRow("vllm.json") << "vllm bench serve" << QStringList{"Tiny | 1024 uncached 4 | 300 - 40"};
        QTest::newRow("vllm.log") << "vllm bench serve" << QStringList{"Tiny | 1024 uncached 3 | 300 - 40"};
        QTest::newRow("sweep-bench.md") << "llama-sweep-bench"
                                        << QStringList{"Unnamed model | 0 one-pass 1 | - - 50",
                                                       "Unnamed model | 256 one-pass 1 | 400 640 48",
                                                       "Unnamed model | 512 one-pass 1 | 900 568.889 45",
                                                       "Unnamed model | 768 one-pass 1 | 1700 451.765 -",
                                                       "Unnamed model | 256 follow-up 1 | - 512 -",
                                                       "Unnamed model | 512 follow-up 1 | - 320 -"};
        // Its steps have a gap, so they add up to nothing.
        QTest::newRow("sweep-bench.jsonl")
            << "llama-sweep-bench"
            << QStringList{"Unnamed model | 0 one-pass 1 | - - 50", "Unnamed model | 256 one-pass 1 | 400 640 -",
                           "Unnamed model | 512 one-pass 1 | - - 45", "Unnamed model | 768 one-pass 1 | - - -",
                           "Unnamed model | 512 follow-up 1 | - 320 -"};
        QTest::newRow("ds4-bench.csv") << "ds4-bench"
                                       << QStringList{"Unnamed model | 1024 one-pass 1 | 2000 512 30.5",
                                                      "Unnamed model | 2048 one-pass 1 | 6000 341.333 29.5",
                                                      "Unnamed model | 4096 one-pass 1 | 16000 256 28",
                                                      "Unnamed model | 1024 follow-up 1 | - 256 -",
                                                      "Unnamed model | 2048 follow-up 1 | - 204.8 -"};
        QTest::newRow("anubis.csv") << "Anubis" << QStringList{"tiny:4b Q8_0 | 100 uncached 1 | 210 510 61"};
        QTest::newRow("ollama-run.txt") << "ollama run --verbose"
                                        << QStringList{"tiny:4b Q8_0 | 1200 uncached 1 | - 600 50",
                                                       "tiny:4b Q8_0 | 1750 uncached 1 | - - 48",
                                                       "tiny:4b Q8_0 | 1550 follow-up 1 | - 400 -"};
        QTest::newRow("ollama-api.jsonl") << "Ollama's API" << QStringList{"tiny:4b | 1200 uncached 1 | - 600 50"};
        QTest::newRow("mlx-generate.txt") << "mlx_lm.generate"
                                          << QStringList{"Tiny 4bit (kv_bits=8) | 3000 uncached 1 | - 712.5 61.25",
                                                         "Tiny 4bit | 3000 uncached 1 | - 730 64"};
        QTest::newRow("lm-studio.json") << "LM Studio" << QStringList{"tiny-2b Q6_K | 900 uncached 1 | 750 - 72.5"};
        QTest::newRow("lm-studio-v1.json") << "LM Studio" << QStringList{"tiny-2b | 900 uncached 1 | 750 - 72.5"};
        QTest::newRow("omlx.txt") << "oMLX"
                                  << QStringList{"Tiny-9B 4bit | 1024 uncached 1 | 2048 500 50",
                                                 "Tiny-9B 4bit | 8192 uncached 1 | 20480 400 40",
                                                 "Tiny-9B 4bit | 1024 uncached 4 | 8000 128 25",
                                                 "Tiny-9B 4bit (prompts=same) | 1024 uncached 4 | 4000 256 26"};
        QTest::newRow("omlx.md") << "oMLX"
                                 << QStringList{"Tiny-9B 4bit | 1024 uncached 1 | 2048 500 50",
                                                "Tiny-9B 4bit | 1024 uncached 4 | 8000 128 25"};
        QTest::newRow("context-benchmarks.txt")
            << "llm_context_benchmarks"
            << QStringList{"Tiny 4bit | 1024 uncached 1 | - 910 66", "Tiny 4bit | 2048 uncached 1 | - 880 63",
                           "Tiny 4bit (pass=cached) | 2010 uncached 1 | - - 62",
                           "Tiny 4bit (pass=cached) | 1010 follow-up 1 | - 840 -"};
        QTest::newRow("context-benchmarks-post.txt")
            << "llm_context_benchmarks"
            << QStringList{"Tiny 4bit | 512 uncached 1 | - 905 67", "Tiny 4bit | 2048 uncached 1 | - 880 63"};
        QTest::newRow("context-benchmarks.csv") << "llm_context_benchmarks"
                                                << QStringList{"Unnamed model | 1030 uncached 1 | 1030 1000 60",
                                                               "Unnamed model | 2040 uncached 1 | 2125 960 57",
                                                               "Unnamed model | 4096 uncached 1 | 4500 902 51.5"};
        QTest::newRow("guidellm.json") << "guidellm"
                                       << QStringList{"Tiny | 1024 uncached 4 | 300 - 40",
                                                      "Tiny (arrivals=poisson rate=0.5) | 1024 uncached 2 | 300 - 40"};
        QTest::newRow("aiperf.json") << "aiperf" << QStringList{"Tiny | 1024 uncached 4 | 300 - 40"};
        QTest::newRow("aiperf.csv") << "aiperf" << QStringList{"Unnamed model | 1024 uncached 3 | 300 - 40"};
        QTest::newRow("aiperf.txt") << "aiperf" << QStringList{"Unnamed model | 1024 uncached 3 | 300 - 40"};
        QTest::newRow("lengths-in-names.md") << "table"
                                             << QStringList{"Tiny-4B bf16 | 2048 uncached 1 | - 1500.25 45.5",
                                                            "Tiny-4B q4 | 2048 uncached 1 | - 1400.25 120.5"};
        QTest::newRow("table.csv") << "table"
                                   << QStringList{"Tiny Q4 (nodes=1) | 1024 uncached 1 | 1000 1024.5 31.25",
                                                  "Tiny Q4 (nodes=1) | 4096 uncached 1 | 4100 1000.25 29.5",
                                                  "Tiny Q4 (nodes=2) | 4096 uncached 1 | 2300 1800.5 21.75"};
    }

    void eachKindGivesItsCells()
    {
        QFETCH(QString, kind);
        QFETCH(QStringList, cells);
        const QByteArray bytes = importFixture(QTest::currentDataTag());
        QVERIFY(looksLikeResults(bytes));
        QCOMPARE(importResults(bytes, {}).kind, kind);
        QCOMPARE(importedCells(importedSession(bytes)), cells);
        const QString windows = QString::fromUtf8(bytes).replace("\n", "\r\n");
        QCOMPARE(importedCells(
                     importedSession(QStringEncoder(QStringEncoder::Utf16LE, QStringEncoder::Flag::WriteBom)(windows))),
                 cells);
    }

    void everyToolHasAFixture()
    {
        QStringList kinds;
        for (QDirIterator files(TWINBENCH_FIXTURES "/import", QDir::Files); files.hasNext();)
            kinds << importResults(bytesOfFile(files.next()), {}).kind;
        for (const ToolReader& tool : toolReaders())
            QVERIFY2(kinds.contains(tool.name), tool.name);
    }

    void eachToolKeepsItsDefinition_data()
    {
        QTest::addColumn<QString>("timing");
        QTest::addColumn<QString>("count");
        for (const char* name : {"sweep-bench.md", "ds4-bench.csv"})
            QTest::newRow(name) << "in-process"
                                << "n tokens over n steps";
        for (const char* name : {"ollama-run.txt", "mlx-generate.txt", "omlx.txt", "context-benchmarks.txt"})
            QTest::newRow(name) << "in-process"
                                << "n tokens after the first, which reads high";
        for (const char* name : {"guidellm.json", "aiperf.csv"})
            QTest::newRow(name) << "over HTTP"
                                << "n − 1 tokens after the first";
        QTest::newRow("anubis.csv") << "over HTTP"
                                    << "n tokens after the first, which reads high";
        QTest::newRow("lm-studio.json") << "in-process"
                                        << "not stated";
    }

    void eachToolKeepsItsDefinition()
    {
        QFETCH(QString, timing);
        QFETCH(QString, count);
        const Session session = importedSession(importFixture(QTest::currentDataTag()));
        const auto parts = definitionOf(session.result("r1").cells.front());
        QVERIFY(parts.contains(DefinitionPart{"timing", timing}));
        QVERIFY(parts.contains(DefinitionPart{"decode count", count}));
    }

    void aiperfsColumnsMayComeInAnyOrder()
    {
        QStringList reversed;
        for (const QString& line : QString(importFixture("aiperf.csv")).split('\n')) {
            QStringList cells = cellsOfLine(line, ',');
            std::reverse(cells.begin(), cells.end());
            reversed << cells.join('\t');
        }
        QCOMPARE(importedCells(importedSession(reversed.join('\n').toUtf8())),
                 importedCells(importedSession(importFixture("aiperf.csv"))));
    }

    void lmStudiosReplyWithoutARateKeepsItsWait()
    {
        const Session session = importedSession(
            R"({"model": "m", "usage": {"prompt_tokens": "900"}, "stats": {"tokens_per_second": null, "time_to_first_token": 0.75}})");
        QCOMPARE(session.cell({"r1", 900})->ttftMs->median, 750);
    }

    void aStepKeepsItsDepthAndItsNewTokens()
    {
        const Session session = importedSession(importFixture("ds4-bench.csv"));
        QCOMPARE(session.cell({"r1", 1024, Mode::FollowUp})->summaries.front()->promptTokens, 1024);
        QCOMPARE(session.cell({"r1", 2048, Mode::FollowUp})->summaries.front()->promptTokens, 2048);
        QVERIFY(
            importedEvidence(*session.cell({"r1", 4096, Mode::OnePass})).join(' ').contains("the sum of the steps"));
        QCOMPARE(session.cell({"r1", 4096, Mode::OnePass})->marginalPrefillTps->median, 204.8);
        const QByteArray sweep = importFixture("sweep-bench.md");
        QCOMPARE(importedCells(importedSession(sweep, {.roles = {{"n_kv", ColumnRole::Context}}})),
                 importedCells(importedSession(sweep)));
    }

    void memoryAndAggregatesAreKept()
    {
        QCOMPARE(importedSession(importFixture("mlx-generate.txt")).cell({"r1", 3000})->peakMemoryGb, 3.125);
        QCOMPARE(importedSession(importFixture("anubis.csv")).cell({"r1", 100})->peakMemoryGb.value_or(0), 5.1);
        QCOMPARE(importedSession(importFixture("omlx.txt")).cell({"r1", 1024, Mode::Uncached, 4})->aggregateTps->median,
                 100.0);
        QCOMPARE(
            importedSession(importFixture("aiperf.txt")).cell({"r1", 1024, Mode::Uncached, 3})->aggregateTps->median,
            110.0);
    }

    void whatIsLeftOutOrAssumedIsSaid()
    {
        QVERIFY(
            importReport(importFixture("anubis.csv")).contains("Left out 1 row (line 5): the status is “cancelled”"));
        QVERIFY(importReport(importFixture("context-benchmarks.csv"))
                    .contains("8k had only 4,096 tokens, 16k had only 4,096 tokens"));
        QVERIFY(importReport(importFixture("context-benchmarks.txt")).contains("(line 14): no prompt length"));
        QVERIFY(importReport(importFixture("guidellm.json")).contains("Benchmark 2: 2 requests failed"));
        QVERIFY(importReport(importFixture("aiperf.csv")).contains("Guess: The number of streams"));
        QVERIFY(importProblem(importFixture("aiperf.json").replace("false", "true")).contains("cancelled"));
        QVERIFY(importProblem("Run Info,Run Info,Benchmark\nRun ID,Run Index,Type\n").contains("benchmarks.json"));
        QVERIFY(!importReport(importFixture("ollama-run.txt")).contains("Left out"));
    }

    void aForumMayShrinkTheSpaces()
    {
        const QByteArray copied = importFixture("omlx.txt");
        const QByteArray shrunk = QString::fromUtf8(copied).replace(QRegularExpression(" +"), " ").toUtf8();
        QCOMPARE(importedCells(importedSession(shrunk)), importedCells(importedSession(copied)));
    }

    void runsAreSetApartByWhatStandsAboveThem()
    {
        const QByteArray post =
            "## Alpha 7B\nOn battery.\n```\nprompt eval count: 30 token(s)\neval rate: 40.5 tokens/s\n```\n"
            "## Beta 9B\n```\nprompt eval count: 32 token(s)\neval rate: 20.5 tokens/s\n```\n";
        QCOMPARE(importedCells(importedSession(post)),
                 (QStringList{"Alpha 7B | 30 uncached 1 | - - 40.5", "Beta 9B | 32 uncached 1 | - - 20.5"}));
        const QByteArray unnamed = "prompt eval count: 30 token(s)\neval rate: 40.5 tokens/s\n";
        QCOMPARE(importResults(unnamed + unnamed, {}).rowCount, 2);
        QCOMPARE(
            importedCells(importedSession("31.5 tok/sec\n•\n200 tokens\n•\n0.50s to first token\n", {.context = 64})),
            QStringList{"Unnamed model | 64 uncached 1 | 500 - 31.5"});
    }

    void severalToolsInOneTextAreAllRead()
    {
        const Import imported = importResults(
            importFixture("mlx-generate.txt") + importFixture("omlx.txt") + importFixture("llama-bench.md"), {});
        QCOMPARE(imported.kind, "mlx_lm.generate and oMLX and llama-bench");
        QCOMPARE(imported.rowCount, 6);
    }
};

TWINBENCH_SUITE(ToolReadersTest)
#include "tool_readers_test.moc"
