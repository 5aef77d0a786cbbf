#include "tests/models/import/imported_text.h"
#include "tests/support/test_main.h"

#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

/// What people paste: figures in any unit, and runs with words between them.
class PastedPostsTest : public QObject {
    Q_OBJECT

    static QByteArray ollamaRun(int prompt, int prefill, int decode)
    {
        return QString("total duration: 9s\nprompt eval count: %1 token(s)\nprompt eval rate: %2 tokens/s\n"
                       "eval duration: 5s\neval rate: %3 tokens/s\n")
            .arg(prompt)
            .arg(prefill)
            .arg(decode)
            .toUtf8();
    }

    static QStringList cellsOf(const QByteArray& bytes, const ImportOptions& options = {})
    {
        return importedCells(importedSession(bytes, options)).replaceInStrings("Unnamed model", "?");
    }

private slots:
    void aChosenRoleConvertsTheColumnsUnit_data()
    {
        QTest::addColumn<QString>("role");
        QTest::addColumn<QString>("figures");
        QTest::newRow("prefill (ms/token)") << "prefill_tps"
                                            << "- 500 -";
        QTest::newRow("prefill (k tok/s)") << "prefill_tps"
                                           << "- 2000 -";
        QTest::newRow("time per token (s)") << "decode_tps"
                                            << "- - 0.5";
        QTest::newRow("out (tok/s)") << "ms_per_token"
                                     << "- - 2";
        QTest::newRow("wait (s)") << "ttft_ms"
                                  << "2000 - -";
        QTest::newRow("wait (ms)") << "ttft_s"
                                   << "2 - -";
        QTest::newRow("time to first token (s)") << "ttft_s"
                                                 << "2000 - -";
    }

    void aChosenRoleConvertsTheColumnsUnit()
    {
        QFETCH(QString, role);
        QFETCH(QString, figures);
        const QByteArray name = QTest::currentDataTag();
        const ImportOptions options{.roles = {{columnKey(name), allColumnRoles()[columnRoleNames().indexOf(role)]}}};
        QCOMPARE(cellsOf("context," + name + "\n1024,2.0\n", options), QStringList{"? | 1024 uncached 1 | " + figures});
    }

    void aTimeIsRefusedAsASpeed()
    {
        const QByteArray table = "context,prefill (s),decode (s)\n1024,2.0,5.1\n";
        QVERIFY(importProblem(table).contains("--column prefill_s=ttft_s"));
        QVERIFY(!importProblem(table).contains("=decode_tps"));
        QVERIFY(importProblem(table, {.roles = {{"decode_s", Metric::Decode}}}).contains("is in s, which cannot"));
    }

    void theRateOfSeveralStreamsIsOfferedAsTheirTotal()
    {
        const QByteArray table = "Context,Throughput (tok/s),Concurrency\n1K,50.1,1\n1K,160.5,4\n";
        QVERIFY(importProblem(table).contains("--column throughput_tok_s=aggregate_tps"));
        const Session session = importedSession(table, {.roles = {{"throughput_tok_s", Metric::Aggregate}}});
        QCOMPARE(session.cell({"r1", 1024, Mode::Uncached, 4})->aggregateTps->median, 160.5);
        QVERIFY(importReport(table, {.roles = {{"throughput_tok_s", Metric::Decode}}}).contains("=aggregate_tps"));
    }

    void givesItsCellsAndSaysWhatItAssumed_data()
    {
        QTest::addColumn<QByteArray>("post");
        QTest::addColumn<QStringList>("cells");
        QTest::addColumn<QString>("said");
        const auto row = [](const char* name, const QByteArray& post, const QStringList& cells, const QString& said) {
            QTest::newRow(name) << post << cells << said;
        };
        row("a row of units", "|Context|Prefill|Decode|\n|-|-|-|\n|tokens|s|ms/tok|\n|1024|2.1|25|\n",
            {"? | 1024 uncached 1 | - - 40"}, "“2.1 s” is a time and no speed");
        row("units in cells", "Context,Prefill,Decode,TTFT\n1024,1.2k t/s,25 ms/tok,7m 16s\n",
            {"? | 1024 uncached 1 | 436000 1200 40"}, "Read 1 result");
        row("two cells without a figure", "Context,Prefill,Decode,TTFT\n1024,700 t/s,30-35 t/s,0:47\n",
            {"? | 1024 uncached 1 | - 700 -"}, "“30-35 t/s” is no figure");
        row("remarks", "Context,Decode tok/s\n1024,40.2 (+12%)\n2048,28.5*\n",
            {"? | 1024 uncached 1 | - - 40.2", "? | 2048 uncached 1 | - - 28.5"}, "“28.5*” is read without");
        row("two speeds in a cell", "|Context|PP/TG (t/s)|\n|-|-|\n|4K|810 / 50.1|\n|8K|45.5|\n",
            {"? | 4096 uncached 1 | - 810 50.1"}, "(line 4): no figure");
        row("tabs after Markdown",
            "|Model|Context|Decode tok/s|\n|-|-|-|\n|a|1K|40.5|\n\nModel\tContext\tDecode "
            "tok/s\nb\t1K\t20.5\nc\t1K\tOOM\n",
            {"a | 1024 uncached 1 | - - 40.5", "b | 1024 uncached 1 | - - 20.5"}, "(line 7)");
        row("a name before each line",
            "Alpha-8B: 70.5 tok/sec • 99 tokens • 0.5s to first token\n"
            "Beta-27B: 20.5 tok/sec • 77 tokens • 0.9s to first token\n",
            {"Alpha-8B | 64 uncached 1 | 500 - 70.5", "Beta-27B | 64 uncached 1 | 900 - 20.5"}, "Read 2 results");
        const QByteArray first = ollamaRun(30, 100, 40);
        const QByteArray second = ollamaRun(30, 50, 12);
        const QByteArray command = "$ ollama run alpha:8b --verbose\n";
        const QString ofFirst = "alpha:8b | 30 uncached 1 | - 100 40";
        row("a name without a size", "alpha:8b\n" + first + "\nmistral\n" + second,
            {ofFirst, "? (mistral) | 30 uncached 1 | - 50 12"}, "Guess: The words above line 10");
        row("a sentence after a command", command + first + "My other card is slower.\n" + second,
            {ofFirst, "? (from line 9) | 30 uncached 1 | - 50 12"}, "Guess: The words above line 9");
        row("another model is loaded", command + first + ">>> /load beta:27b\nLoading model\n>>> hi\n" + second,
            {ofFirst, "beta:27b | 30 uncached 1 | - 50 12"}, "Read 2 results");
        row("a later turn", command + first + ">>> more\nA reply\n" + ollamaRun(500, 900, 39),
            {ofFirst, "alpha:8b | 500 uncached 1 | - - 39"}, "a chat's later turn");
        row("a prompt from the cache", command + first + command + ollamaRun(40, 9000, 39),
            {ofFirst, "alpha:8b | 40 uncached 1 | - - 39"}, "seems to have come from the cache");
    }

    void givesItsCellsAndSaysWhatItAssumed()
    {
        QFETCH(QByteArray, post);
        QFETCH(QStringList, cells);
        QFETCH(QString, said);
        QCOMPARE(cellsOf(post, {.context = 64}), cells);
        const QString report = importReport(post, {.context = 64});
        QVERIFY2(report.contains(said), qPrintable(report));
    }

    void aMachineDoesNotReachPastOtherWords()
    {
        const QStringList cells =
            cellsOf("M4 Max:\n" + ollamaRun(30, 100, 40) + "My RTX 4090 gets\n" + ollamaRun(30, 900, 120));
        QCOMPARE(cells, (QStringList{"? (machine=M4 Max) | 30 uncached 1 | - 100 40",
                                     "? (My RTX 4090 gets) | 30 uncached 1 | - 900 120"}));
    }

    void theLineAboveTheBannerHeadsTheRun()
    {
        const QByteArray run = "oMLX - LLM inference, optimized for your Mac\nhttps://github.com/jundot/omlx\n" +
                               importFixture("omlx.txt") + '\n';
        QCOMPARE(importResults("M4 Pro 64GB\n" + run + "M5 Max 128GB\n" + run, {}).machine, "2 machines");
        const QStringList cells = cellsOf("MTP off:\n" + run + "MTP on:\n" + run);
        QVERIFY2(cells.contains("Tiny-9B 4bit (MTP off) | 8192 uncached 1 | 20480 400 40"),
                 qPrintable(cells.join('\n')));
        QVERIFY(cells.contains("Tiny-9B 4bit (MTP on) | 8192 uncached 1 | 20480 400 40"));
    }

    void aLogIsSentToItsOwnCommand()
    {
        QVERIFY(importProblem(bytesOfFile(TWINBENCH_FIXTURES "/logs/llama-no-clock.log")).contains("twinbench logs"));
    }
};

TWINBENCH_SUITE(PastedPostsTest)
#include "pasted_posts_test.moc"
