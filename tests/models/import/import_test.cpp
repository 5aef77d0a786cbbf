#include "models/analysis/imported_cells.h"
#include "models/compare/comparison.h"
#include "models/display/table_formats.h"
#include "models/input/typed_numbers.h"
#include "models/views/session_tables.h"
#include "tests/models/import/imported_text.h"
#include "tests/support/session_builder.h"
#include "tests/support/test_main.h"

#include <QDirIterator>
#include <QRegularExpression>
#include <QStringEncoder>
#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

class ImportTest : public QObject {
    Q_OBJECT

private slots:
    void aPaddedTableOrOneWithUnitsIsNotTakenForProse()
    {
        for (const char* table :
             {"engine, context, decode_tps\nA, 4096, 31.2\n", "engine;  context;  decode_tps\nA;  4096;  31.2\n",
              "engine\tcontext\tdecode_tps\n\ttokens\ttok/s\nA\t4096\t31.2\n"})
            QCOMPARE(importedSession(table).cell({"r1", 4096})->decodeTps->median, 31.2);
    }

    void aServingResultWithoutAReadableFigureIsLeftOut()
    {
        const Import imported =
            importResults("{\"completed\":8,\"total_input_tokens\":8192,\"output_throughput\":\"x\"}", {});
        QVERIFY(imported.problem);
        QVERIFY(imported.problem->cause.contains("none of its figures"));
    }

    void aMeanGivesNoTrialsAndNoInterval()
    {
        const Session session = importedSession(importFixture("llama-bench.md"), {.source = "post.md"});
        const CellResult& cell = *session.cell({"r1", 4096});
        QVERIFY(!cell.decodeTps->interval);
        QVERIFY(cell.decodeTps->samples.empty());
        QVERIFY(trialsTable(session).rows.empty());
        const Table cells = cellsTable(session);
        QCOMPARE(cells.at(1, "origin"), Value("imported"));
        QCOMPARE(cells.at(1, "cache_proof"), Value("none"));
        QCOMPARE(cells.at(1, "machine"), Value("Test GPU"));
        const QString evidence = importedEvidence(cell).join('\n');
        for (const char* fact : {"post.md, line 5, 9 (llama-bench b4321)", "in-process", "n tokens over n steps",
                                 "from an empty cache", "a mean of 70.0 ± 0.250"})
            QVERIFY2(evidence.contains(fact), qPrintable(evidence));
    }

    void samplesGiveAnInterval()
    {
        const Session session = importedSession(importFixture("llama-bench-cut.json"));
        QCOMPARE(*session.cell({"r1", 1024})->decodeTps, *estimate({100, 101, 106}));
        QCOMPARE(session.runs().first().startedAt.date(), QDate(2025, 3, 4));
    }

    void rowsLeftOutAreCountedWithTheReason()
    {
        QVERIFY(importReport(importFixture("llama-bench.md")).contains("Left out 1 row (line 10): pp+tg blends"));
        QVERIFY(importReport(importFixture("llama-bench-cut.json")).contains("(line 25): damaged or cut off"));
        QVERIFY(importReport(importFixture("llama-bench.csv")).contains("(line 4): damaged or cut off"));
        QVERIFY(importReport(importFixture("table.csv")).contains("(line 5): no figure (“oom”)"));
        QVERIFY(importReport(importFixture("vllm.json")).contains("2 requests failed"));
        const QString report = importReport(
            "model,context,decode_tps\na,1K,30\na,2K,—\na,4K,OOM\na,8K,OOM\na,long,9\na,16K,9,5\na,32K,-3\na,64K,~8\n");
        for (const char* reason : {"Read 1 result", "no figure (“—”)", "2 rows (lines 4, 5): no figure (“OOM”)",
                                   "“long” is not a prompt length", "4 fields under a header of 3", "“-3”", "“~8”"})
            QVERIFY2(report.contains(reason), qPrintable(report));
    }

    void tablesAsPeopleSaveThem_data()
    {
        QTest::addColumn<QByteArray>("bytes");
        QTest::newRow("BOM") << QByteArray("\xEF\xBB\xBFmodel,context,ttft_ms,decode_tps\nTiny,4096,1234.5,29.5");
        QTest::newRow("semicolons") << QByteArray("sep=;\nmodel;context;ttft_ms;decode_tps\nTiny;4.096;1.234,5;29,5\n");
        QTest::newRow("title") << QByteArray("Model speeds, by context,,\n,,,\n\nMODEL,Context,TTFT (ms),Decode "
                                             "(tok/s),\n,,,\nTiny,4K,\"1,234.5\",29.5,\n\n");
        QTest::newRow("tabs and CR") << QByteArray(
            "model\tctx\tTime to first token\tTokens/s\rTiny\t4 096\t1.2345 s\t29.5 tok/s\r");
        QTest::newRow("quoted commas") << QByteArray(
            "model,context,ttft_ms,decode_tps\n\"Tiny\" , 4096.0,\"1234,5\",\"29,5\"\n");
        QTest::newRow("JSON Lines") << QByteArray("starting\n{\"model\": \"Tiny\", \"prompt_tokens\": 4096, \"ttft\": "
                                                  "{\"s\": 1.2345}, \"gen_tps\": 2.95e1}\n{\"model\": \"Ti");
        QTest::newRow("letter case and a total")
            << QByteArray("model,context,ttft_ms,decode_tps\nTiny,4K,1234.5,\nTINY,4K,,29.5\nTotal,8K,1234.5,29.5\n");
        QTest::newRow("colours and wide digits")
            << QByteArray("\x1B[1m|model|context|ttft_ms|tps|\x1B[0m\n|-|-|-|-|\n|Tiny|４K|1234.5|29.5|\n");
        QTest::newRow("Markdown") << QByteArray(
            "Model | Context | TTFT ms | Decode\n--|--|--|--\n**Tiny** | 4k | 1234.5 | 29.5\n");
    }

    void tablesAsPeopleSaveThem()
    {
        QFETCH(QByteArray, bytes);
        QCOMPARE(importedCells(importedSession(bytes)), QStringList{"Tiny | 4096 uncached 1 | 1234.5 - 29.5"});
    }

    void llamaBenchSurvivesASpreadsheet()
    {
        // Its second row has one value too many, and is matched to the header by its figures.
        const QByteArray original = importFixture("llama-bench.csv");
        const QStringList expected = importedCells(importedSession(original));
        QCOMPARE(importedCells(importedSession(QByteArray(original).replace(',', ';').replace(".000000", ",000000"))),
                 expected);
        QCOMPARE(importedCells(importedSession(QByteArray(original).replace("204800000", "204,800,000"))), expected);
        QByteArray pasted = original;
        pasted.replace(pasted.indexOf("Test GPU"), 8, "Test\u00A0GPU");
        QCOMPARE(importedCells(importedSession(pasted)), expected);
    }

    void figuresSurviveBytesThatDoNotDecode_data()
    {
        QTest::addColumn<QByteArray>("figures");
        // As a spreadsheet saves them in Windows-1252.
        QTest::newRow("plain") << QByteArray("4096;1234,5;29,5");
        QTest::newRow("no-break thousands") << QByteArray("4\240"
                                                          "096;1\240"
                                                          "234,5;29,5");
        QTest::newRow("no-break units") << QByteArray("4096;1234,5\240ms;29,5\240tok/s");
        QTest::newRow("plus or minus") << QByteArray("4096;1234,5 \261 3,5;29,5\261"
                                                     "0,2");
        QTest::newRow("both") << QByteArray("4096;1234,5\240\261\240"
                                            "3,5\240ms;29,5");
    }

    void figuresSurviveBytesThatDoNotDecode()
    {
        QFETCH(QByteArray, figures);
        const Import imported = importResults("model;context;ttft_ms;decode_tps\nM\374ller;" + figures, {});
        QCOMPARE(importedCells(sessionOf(imported)), QStringList{"M\uFFFDller | 4096 uncached 1 | 1234.5 - 29.5"});
        QVERIFY(imported.report().value(1).startsWith("Line 2 is the first with bytes that are not UTF-8"));
        QVERIFY(imported.report().value(1).contains("names that differ only there count as one"));
        QVERIFY(imported.report().value(1).contains("Save the file as UTF-8"));
    }

    void aFigureIsNotGuessedWhereTheLostByteDecidesIt_data()
    {
        QTest::addColumn<QString>("cell");
        for (const char* cell : {"900 ?s", "900?s", "30?32", "30 ? 32", "95?105", "950?120"})
            QTest::newRow(cell) << QString(cell).replace('?', QChar::ReplacementCharacter);
    }

    void aFigureIsNotGuessedWhereTheLostByteDecidesIt()
    {
        QFETCH(QString, cell);
        QVERIFY(!readNumber(cell, '.'));
    }

    void onlyAByteOrderMarkChoosesAnotherEncoding()
    {
        const QString table = "model,context,decode_tps\nMüller,4096,29.5\n";
        const Import marked =
            importResults(QStringEncoder(QStringEncoder::Utf16BE, QStringEncoder::Flag::WriteBom)(table), {});
        QCOMPARE(importedCells(sessionOf(marked)), QStringList{"Müller | 4096 uncached 1 | - - 29.5"});
        QCOMPARE(marked.warning, "");
        QVERIFY(
            importProblem(QStringEncoder(QStringEncoder::Utf16LE)(table)).contains("UTF-16 without a byte order mark"));
    }

    void ambiguityIsNamedAndCanBeSettled()
    {
        const QByteArray marks = "model\tcontext\tprefill_tps\na\t1K\t1,234\n";
        QVERIFY(importProblem(marks).contains("Line 2: “1,234”"));
        QCOMPARE(importedSession(marks, {.decimalMark = '.'}).cell({"r1", 1024})->prefillTps->median, 1234.0);
        QCOMPARE(importedSession(marks, {.decimalMark = ','}).cell({"r1", 1024})->prefillTps->median, 1.234);
        const QByteArray unitless = "model,context,TTFT\na,1K,2.5\n";
        QVERIFY(importProblem(unitless).contains("seconds or milliseconds"));
        QCOMPARE(importedSession(unitless, {.roles = {{"ttft", ColumnRole::TtftS}}}).cell({"r1", 1024})->ttftMs->median,
                 2500.0);
        const QByteArray contextLimit = "model,context_length,avg_ttft_ms,avg_tps\na,16384,9.5,100\n";
        QVERIFY(importProblem(contextLimit).contains("looks like the server's context window"));
        const Session anyway = importedSession(contextLimit, {.roles = {{"context_length", ColumnRole::Context}}});
        QVERIFY(importedEvidence(*anyway.cell({"r1", 16384})).join(' ').contains("the prompt was shorter"));
    }

    void whatAFileLacksIsNamed()
    {
        QVERIFY(
            importProblem("model,quant,accuracy\na,Q4,5.1\n").contains("lacks a column of TTFT, prefill or decode"));
        QVERIFY(importProblem("model,decode_tps\na,5.1\n").contains("lacks a column with the prompt's length"));
        QVERIFY(importProblem("| model | test | t/s |\n|-|-|-|\nSegmentation fault\n")
                    .contains("ended before its first result"));
        QVERIFY(
            importProblem("Averages: prompt_tps=9.0, generation_tps=4.0, peak_memory=5.0").contains("prompt's length"));
        QVERIFY(importProblem(importFixture("table.csv"), {.roles = {{"speed", Metric::Decode}}})
                    .contains("no column “speed”"));
        QVERIFY(importProblem({}).contains("no table"));
        QVERIFY(importProblem("PK\3\4").contains("Save the sheet as CSV"));
        QVERIFY(importProblem(QByteArray(limits::maxImportLines + 1, '\n')).contains("1,000,000 lines"));
    }

    void aGridOfTiersIsMappedByHandAndNamed()
    {
        const Import unmapped = importResults(importFixture("grid.txt").replace("Decode, tok/s", ""), {});
        QVERIFY(unmapped.problem->remedy.contains("value=decode_tps"));
        QCOMPARE(unmapped.columns.last().example, "10.5");
        const Session session = importedSession(
            importFixture("grid.txt"), {.machine = "studio", .model = "Tiny", .roles = {{"value", Metric::Decode}}});
        QCOMPARE(importedCells(session).size(), 5);
        QCOMPARE(importedCells(session).last(), "Tiny Q4 | 4096 uncached 1 | - - 29");
        QCOMPARE(session.machine().name, "studio");
    }

    void tablesOfAPost_data()
    {
        QTest::addColumn<QByteArray>("pasted");
        QTest::addColumn<QStringList>("cells");
        QTest::newRow("grids between prose, the second without a figure's name")
            << QByteArray("We ran 3 trials, at batch 1.\n\nAlpha 7B — TPS grid:\n\n      1K    4K\n Q4  30.5  29.0\n\n"
                          "At 1K: fast, and at 4K, too.\n\n2. Beta V2.5 (1T MoE)\n\n      1K    4K\n Q8   9.8     —\n")
            << QStringList{"Alpha 7B Q4 | 1024 uncached 1 | - - 30.5", "Alpha 7B Q4 | 4096 uncached 1 | - - 29",
                           "Beta V2.5 Q8 | 1024 uncached 1 | - - 9.8"};
        QTest::newRow("a column for each quant")
            << QByteArray("Alpha 7B TTFT — by quant:\n\nContext\tQ2\tQ8\n1K\t30s\t1.5 min\n")
            << QStringList{"Alpha 7B Q2 | 1024 uncached 1 | 30000 - -", "Alpha 7B Q8 | 1024 uncached 1 | 90000 - -"};
        QTest::newRow("a row for each figure")
            << QByteArray("\tAlpha Q4\tBeta Q4\nTPS @ 1K\t60.5\t30.5\nTTFT @ 1K\t5s\t12s\n")
            << QStringList{"Alpha Q4 | 1024 uncached 1 | 5000 - 60.5", "Beta Q4 | 1024 uncached 1 | 12000 - 30.5"};
        QTest::newRow("approximate figures")
            << QByteArray("Context\tPrompt TPS\tDrop\n1K\t~300\tbaseline\n8K\t~270\t-10%\n")
            << QStringList{"Unnamed model | 1024 uncached 1 | - 300 -", "Unnamed model | 8192 uncached 1 | - 270 -"};
        const QStringList engines{"Unnamed model (Hare) | 4096 uncached 1 | 1200 3200.5 -",
                                  "Unnamed model (Snail) | 4096 uncached 1 | 2500 1600.5 -"};
        QTest::newRow("two engines, with single spaces")
            << QByteArray("Context Hare prefill Hare TTFT Snail prefill Snail TTFT Hare / Snail\n"
                          "4,096 3,200.5 tok/s 1.2 s 1,600.5 tok/s 2.5 s 2.00x\n")
            << engines;
        QTest::newRow("two engines, in Markdown")
            << QByteArray("|Context|Hare prefill|Hare TTFT|Snail prefill|Snail TTFT|\n|-|-|-|-|-|\n"
                          "|4,096|3,200.5 tok/s|1.2 s|1,600.5 tok/s|2.5 s|\n")
            << engines;
    }

    void tablesOfAPost()
    {
        QFETCH(QByteArray, pasted);
        QFETCH(QStringList, cells);
        QCOMPARE(importedCells(importedSession(pasted)), cells);
        QVERIFY(looksLikeResults(pasted));
    }

    void twoSettingsWithoutAContext_data()
    {
        QTest::addColumn<QByteArray>("typed");
        QTest::newRow("a line each") << QByteArray(
            "workers,speculation,tok/s\n1,off,20.25\n1,on,70.5\n2,off,30.5\n2,on,120.5\n");
        QTest::newRow("workers down") << QByteArray("Decode, tok/s\nworkers off on\n1 20.25 70.5\n2 30.5 120.5\n");
        QTest::newRow("both in the corner")
            << QByteArray("Decode\nworkers \\ speculation\toff\ton\n1\t20.25\t70.5\n2\t30.5\t120.5\n");
        QTest::newRow("workers in the corner") << QByteArray("TPS\nworkers\t1\t2\noff\t20.25\t30.5\non\t70.5\t120.5\n");
        QTest::newRow("workers across") << QByteArray("TPS\n\n,1 worker,2 workers\noff,20.25,30.5\non,70.5,120.5\n");
    }

    void twoSettingsWithoutAContext()
    {
        QFETCH(QByteArray, typed);
        QVERIFY(importProblem(typed).contains("--context"));
        const Session session = importedSession(typed, {.context = 1024});
        QMap<double, QString> workers;
        for (const RowSpec& row : session.rows())
            workers[session.result(row.key).cells.front().decodeTps->median] = row.setup.tags.value("workers");
        QCOMPARE(workers, (QMap<double, QString>{{20.25, "1"}, {70.5, "1"}, {30.5, "2"}, {120.5, "2"}}));
    }

    void columnsAreStackedOnlyOnEvidence()
    {
        const QByteArray table = "context,left,right\n1K,20.5,700.5\n";
        QVERIFY(importProblem(table).contains("left, right"));
        QVERIFY(importProblem("context,min_tps,max_tps\n1K,20.5,21.5\n").contains("lacks a column"));
        QCOMPARE(importResults(table, {.roles = {{"left", Metric::Decode}, {"right", Metric::Prefill}}}).rowCount, 1);
        QCOMPARE(importResults(table, {.roles = {{"left", Metric::Decode}, {"right", Metric::Decode}}}).rowCount, 2);
        QVERIFY(importResults("M3 Ultra, decode\n\n     1K   4K\nQ4  3.5  2.5\n", {}).lacksModel);
        QVERIFY(importProblem("TTFT\n\n     1K   4K\nQ4  3.5  4.5\n").contains("Nothing says"));
    }

    void aGivenServerDoesNotMergeThoseThatAreNamed()
    {
        const Session session =
            importedSession("engine,context,tps\nhare,1K,30\nsnail,1K,10\n", {.server = "MLX", .context = 4096});
        QCOMPARE(session.plan().servers.keys(), (QStringList{"hare", "snail"}));
        QCOMPARE(session.plan().contexts, QList{1024});
    }

    void rowsThatDifferAreNeverPooled()
    {
        QCOMPARE(
            importedCells(
                importedSession("model,context,decode_tps,cooling,watts\na,1K,30,fan,101\na,1K,20,none,88\n")),
            (QStringList{"a (cooling=fan) | 1024 uncached 1 | - - 30", "a (cooling=none) | 1024 uncached 1 | - - 20"}));
        QCOMPARE(importedCells(importedSession(
                     "|model|test|t/s|\n|-|-|-|\n|a Q4_0|tg32|30|\n|a Q4_0|tg64|29|\n|a Q4_0|tg64|28|\n")),
                 (QStringList{"a Q4_0 (tg=32) | 0 uncached 1 | - - 30", "a Q4_0 (tg=64) | 0 uncached 1 | - - 29",
                              "a Q4_0 (repeat=2 tg=64) | 0 uncached 1 | - - 28"}));
        const Table machines = cellsTable(importedSession("machine,model,context,decode_tps\nx,a,1K,30\ny,a,1K,20\n"));
        QCOMPARE(machines.at(0, "machine"), Value("x"));
        QCOMPARE(machines.at(1, "machine"), Value("y"));
        const Session runs = importedSession("model,trial,context,decode_tps\na,1,1K,30\na,2,1K,31\na,3,1K,35\n");
        QCOMPARE(*runs.cell({"r1", 1024})->decodeTps, *estimate({30, 31, 35}));
    }

    void mergedCellsAreFilledAndNamelessRowsLeftOut()
    {
        const QByteArray merged = "model,quant,context,decode_tps\nA,Q4,1K,30\n,,2K,29\n,Q8,1K,18\nB,,1K,60\n,,2K,58\n";
        QCOMPARE(importedCells(importedSession(merged)),
                 (QStringList{"A Q4 | 1024 uncached 1 | - - 30", "A Q4 | 2048 uncached 1 | - - 29",
                              "A Q8 | 1024 uncached 1 | - - 18", "B | 1024 uncached 1 | - - 60",
                              "B | 2048 uncached 1 | - - 58"}));
        QVERIFY(importReport(merged).contains("taken from the row above"));
        QVERIFY(importReport("context,model,decode_tps\n1K,A,30\n2K,,29\n").contains("(line 3): no model"));
    }

    void ownCsvKeepsFiguresAndIntervals()
    {
        Plan plan = planOf({"=Tiny-Q4_0"}, {1024});
        plan.modes = {Mode::Uncached};
        plan.rows[0].setup.request = R"({"top_k":1,"a":2})";
        SessionBuilder builder(plan);
        for (const double ttft : {500, 520, 590}) {
            builder.addTrial(trialOf({"r1", 1024}, ttft, 50));
            builder.addRound({trialOf({"r1", 1024, Mode::Uncached, 2}, ttft, 40),
                              trialOf({"r1", 1024, Mode::Uncached, 2}, 2 * ttft, 20)});
        }
        builder.add(AnnotationRecord{AnnotationKind::Exclude, builder.addTrial(trialOf({"r1", 1024}, 9000)), "noise"});
        for (const Table& table : {cellsTable(builder.session()), trialsTable(builder.session())}) {
            const Session session = importedSession(toCsv(table));
            QCOMPARE(importedCells(session), importedCells(builder.session()));
            for (const CellResult& cell : session.result("r1").cells)
                QCOMPARE(qRound(cell.ttftMs->interval->high), qRound(builder.cell(cell.key).ttftMs->interval->high));
        }
    }

    void compareSaysWhereDefinitionsDiffer()
    {
        SessionBuilder measured(planOf({"Tiny-4bit"}, {2048}));
        measured.addTrial(trialOf({"r1", 2048}, 2000, 60));
        const Session imported = importedSession(importFixture("mlx-benchmark.txt"));
        QStringList lines;
        for (const SideDifference& one : compareSides({&measured.session(), "a"}, {&imported, "b"}).differences)
            lines << one.what + ": " + one.a + " / " + one.b;
        QVERIFY2(lines.contains("definition: timing: over HTTP / in-process"), qPrintable(lines.join('\n')));
        QCOMPARE(lines.filter("definition: decode count").size(), 1);
        QVERIFY(lines.filter("definition: prefill").isEmpty());
    }

    void plansAndLogsAreNotTakenForResults()
    {
        QVERIFY(!looksLikeResults(
            R"({"rows": [{"id": "a.gguf", "model": "a"}], "contexts": ["1K"], "output_tokens": 65})", "json"));
        QVERIFY(!looksLikeResults("model\tquant\t1K\t4K\nTiny\tQ4\tx\t1\n"));
        QVERIFY(looksLikeResults(importFixture("grid.txt")));
        for (QDirIterator logs(TWINBENCH_FIXTURES "/logs", QDir::Files); logs.hasNext();)
            QVERIFY2(!looksLikeResults(bytesOfFile(logs.next())), qPrintable(logs.fileName()));
    }
};

TWINBENCH_SUITE(ImportTest)
#include "import_test.moc"
