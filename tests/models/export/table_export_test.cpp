#include "models/export/export_content.h"
#include "tests/support/export_sessions.h"
#include "tests/support/test_main.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

class TableExportTest : public QObject {
    Q_OBJECT

    struct Known {
        QString model;
        QString quant;
        int tier;
        double ttftMs;
        double decodeTps;
    };

    static ExportSource sourceWith(const QList<Known>& cells)
    {
        Plan plan = uncachedPlanOf({}, {});
        QStringList names;
        for (const Known& cell : cells) {
            if (!names.contains(cell.model + cell.quant)) {
                names << cell.model + cell.quant;
                plan.rows << RowSpec{.key = names.last(), .server = "local", .model = cell.model, .quant = cell.quant};
            }
        }
        SessionBuilder builder(plan);
        for (const Known& cell : cells)
            builder.addTrial(trialOf({cell.model + cell.quant, cell.tier}, cell.ttftMs, cell.decodeTps));
        return sourceOf({builder.bytes()});
    }

    static QString exported(const ExportSource& source, ExportRequest request)
    {
        request.kind = ExportKind::Table;
        const auto content = exportContent(source, request);
        return content ? QString::fromUtf8(std::get<QByteArray>(*content)) : content.error().message();
    }

    /// The lines of a Markdown grid, without its rule.
    static QStringList grid(const ExportSource& source, const char* figures, FigureSlice slice,
                            const QStringList& rows = {})
    {
        slice.figures = *parseFigures(figures);
        const QString markdown = exported(
            source,
            {.format = FileFormat::Markdown, .table = TableKind::Grid, .figure = {.rows = rows, .slice = slice}});
        QStringList lines = markdown.split('\n').filter(QRegularExpression(R"(^\| [^-])"));
        return lines.isEmpty() ? QStringList{markdown} : lines;
    }

    const ExportSource m_models = sourceWith({{"Dense", "Q8", 1024, 4000, 20},
                                              {"Dense", "Q8", 32768, 330'000, 12.5},
                                              {"Dense", "Q4", 1024, 3200, 32},
                                              {"Dense", "Q4", 32768, 128'000, 20},
                                              {"Dense", "Q2", 1024, 640, 50},
                                              {"Sparse", "Q4", 1024, 1600, 64},
                                              {"Sparse", "Q4", 32768, 51'200, 40}});

private slots:
    void namesStayTextInEveryFormat()
    {
        Table table{{}, {"name", "rate"}};
        for (const QString& name : trickyNames())
            table.rows.push_back({name, 1234.5});
        table.rows.push_back({"a;b\tc\nd", Value()});
        QCOMPARE(toCsv(table),
                 "name,rate\r\n'=1+1,1234.5\r\n<b>x</"
                 "b>,1234.5\r\na|b,1234.5\r\n\"a,\"\"b\"\"\",1234.5\r\n模型,1234.5\r\n\"a;b\tc\nd\",\r\n");
        QCOMPARE(toTabSeparated(table), "name\trate\n'=1+1\t1234.5\n<b>x</"
                                        "b>\t1234.5\na|b\t1234.5\n\"a,\"\"b\"\"\"\t1234.5\n模型\t1234.5\na;b c d\t\n");
        QCOMPARE(
            tableBytes(table, {TableFormat::Markdown}),
            "| name | rate |\n| --- | ---: |\n| \\=1+1 | 1,230 |\n| \\<b\\>x\\</b\\> | 1,230 |\n| a\\|b | 1,230 |\n"
            "| a,\"b\" | 1,230 |\n| 模型 | 1,230 |\n| a;b c d | – |\n");
        const QJsonArray json = QJsonDocument::fromJson(tableBytes(table, {TableFormat::Json})).array();
        for (qsizetype index = 0; index < trickyNames().size(); ++index)
            QCOMPARE(json[index].toObject(), QJsonObject({{"name", trickyNames()[index]}, {"rate", 1234.5}}));
        QVERIFY(json.last()["rate"].isNull());
    }

    void decimalCommasChangeNumbersAndSeparatorsOnly()
    {
        const Table table{{}, {"name", "rate"}, {{"Qwen2.5, big", 0.25}, {"a;b", 4096}}};
        QCOMPARE(tableBytes(table, {TableFormat::Csv, true}),
                 "\xEF\xBB\xBFname;rate\r\nQwen2.5, big;0,25\r\n\"a;b\";4096\r\n");
        QCOMPARE(tableBytes(table, {TableFormat::Tsv, true}), "name\trate\nQwen2.5, big\t0,25\na;b\t4096\n");
    }

    void markdownEscapesOnlyWhatWouldAct()
    {
        QCOMPARE(markdownText("Q4_K_M at 1.5 s: fine"), "Q4_K_M at 1.5 s: fine");
        QCOMPARE(markdownText("1. _a_ [b](http://c) `d`"), "1\\. \\_a\\_ \\[b\\](http\\://c) \\`d\\`");
    }

    void quantsByTiersWithAGap()
    {
        QCOMPARE(grid(m_models, "decode", {}, {"Dense"}), QStringList({"| Quant | 1K | 32K |", "| Q8 | 20.0 | 12.5 |",
                                                                       "| Q4 | 32.0 | 20.0 |", "| Q2 | 50.0 | – |"}));
    }

    void tiersByQuantsInMixedAndFixedUnits()
    {
        const QStringList rows{"Dense Q2", "Dense Q8"};
        QCOMPARE(grid(m_models, "ttft", {.down = GridDown::Tiers}, rows),
                 QStringList({"| Context | Q2 | Q8 |", "| 1K | 640 ms | 4.00 s |", "| 32K | – | 5.50 min |"}));
        QCOMPARE(grid(m_models, "ttft", {.down = GridDown::Tiers, .timeUnit = TimeUnit::Seconds}, rows).last(),
                 "| 32K | – | 330 |");
    }

    void figuresDownTwoModels()
    {
        QCOMPARE(
            grid(m_models, "decode@1K, decode @ 32K, ttft@32K", {.down = GridDown::Figures}, {"Sparse", "Dense Q4"}),
            QStringList({"|  | Sparse | Dense |", "| Decode @ 1K | 64.0 tok/s | 32.0 tok/s |",
                         "| Decode @ 32K | 40.0 tok/s | 20.0 tok/s |", "| TTFT @ 32K | 51.2 s | 2.13 min |"}));
    }

    void changeFromTheFirstTier()
    {
        QCOMPARE(grid(m_models, "prefill", {.down = GridDown::Tiers, .ratio = GridRatio::Change}, {"Dense Q4"}),
                 QStringList({"| Context | Q4 | Change |", "| 1K | 320 | baseline |", "| 32K | 256 | −20% |"}));
    }

    void twoRowsWithTwoFiguresAndTheirRatio()
    {
        const FigureSlice slice{
            .down = GridDown::Tiers, .ratio = GridRatio::FirstOverLast, .timeUnit = TimeUnit::Seconds, .decimals = 1};
        const QStringList lines = grid(m_models, "prefill,ttft", slice, {"Sparse", "Dense Q4"});
        QCOMPARE(lines.first(),
                 "| Context | Sparse Prefill | Sparse TTFT | Dense Prefill | Dense TTFT | Prefill: Sparse / Dense |");
        QCOMPARE(lines.last(), "| 32K | 640.0 tok/s | 51.2 s | 256.0 tok/s | 128.0 s | 2.50× |");
        QVERIFY(grid(m_models, "prefill", slice, {"Sparse"}).first().startsWith("A ratio needs two columns"));
    }

    void aGridNamesSkipsFailuresAndMarks()
    {
        SessionBuilder builder(uncachedPlanOf({"m-Q4_0"}, {1024, 2048, 4096}), "studio-a", false);
        builder.addTrial(trialOf({"r1", 1024}, 1000, 50));
        builder.addTrial({.cell = {"r1", 2048}, .ending = Ending::ServerError, .error = "no"});
        builder.add(SkipRecord{{"r1", 4096}, "too-slow"});
        const ExportSource source = sourceOf({builder.bytes()});
        QCOMPARE(grid(source, "decode", {}).last(), "| Q4_0 | 50.0 | failed | too slow |");
        QVERIFY(exported(source, {.format = FileFormat::Markdown, .table = TableKind::Grid})
                    .contains(headingOf(FindingCode::CacheUnproven)));
        QCOMPARE(exported(source, {.format = FileFormat::Csv, .table = TableKind::Grid}).section("\r\n", 1, 1),
                 "Q4_0,50,,");
    }

    void aGridForSpreadsheetsKeepsItsReleasedColumns()
    {
        const Figure figure{.rows = {"Sparse", "Dense Q4"},
                            .slice = {.down = GridDown::Tiers, .ratio = GridRatio::FirstOverLast}};
        QCOMPARE(exported(m_models, {.format = FileFormat::Csv, .table = TableKind::Grid, .figure = figure})
                     .section("\r\n", 0, 0),
                 "Context,Sparse Q4 (tok/s),Dense Q4 (tok/s),Sparse Q4 / Dense Q4");
    }

    void perTokenTimesAddUp()
    {
        const QStringList lines = exported(m_models, {.format = FileFormat::Csv,
                                                      .table = TableKind::Tokens,
                                                      .figure = {.rows = {"Dense Q2"}},
                                                      .columns = {"event", "time_ms", "gap_ms"}})
                                      .split("\r\n", Qt::SkipEmptyParts);
        QCOMPARE(lines.size(), 66);
        QCOMPARE(lines[1], "1,640,");
        QCOMPARE(lines.last(), "65,1920,20");
    }

    void rowsColumnsAndTiersAreChosenOrRefusedByName()
    {
        QCOMPARE(exported(m_models, {.format = FileFormat::Csv,
                                     .figure = {.rows = {"q4"}, .slice = {.tiers = {32768}}},
                                     .columns = {"model", "decode_tps"}}),
                 "model,decode_tps\r\nDense,20\r\nSparse,40\r\n");
        QVERIFY(exported(m_models, {.figure = {.rows = {"Q5"}}}).startsWith("No row is called “Q5”."));
        QVERIFY(exported(m_models, {.columns = {"speed"}}).contains("decode_tps"));
        QVERIFY(exported(m_models, {.table = TableKind::Comparison}).contains("two sessions"));
    }
};

TWINBENCH_SUITE(TableExportTest)
#include "table_export_test.moc"
