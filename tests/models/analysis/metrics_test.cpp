#include "models/compare/cell_evidence.h"
#include "models/compare/comparison_charts.h"
#include "models/compare/gate.h"
#include "models/compare/ratio_words.h"
#include "models/compare/settlement.h"
#include "models/compare/verdicts.h"
#include "models/display/table_formats.h"
#include "models/export/export_content.h"
#include "models/figures/picture.h"
#include "models/import/import_preview.h"
#include "models/views/session_tables.h"
#include "tests/support/energy_sessions.h"
#include "tests/support/export_sessions.h"
#include "tests/support/imported.h"
#include "tests/support/test_main.h"

#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

/// Energy is in no list but the table of metrics, so it shows that everything else reads that table.
class MetricsTest : public QObject {
    Q_OBJECT

    const SessionBuilder m_metered = sessionDrawing(64);
    const SessionBuilder m_hungry = sessionDrawing(128, "studio-b");
    const SessionBuilder m_unmetered = sessionDrawing(std::nullopt, "studio-b");

    static SessionComparison compared(const SessionBuilder& a, const SessionBuilder& b)
    {
        const QList<CompareSide> sides = sidesOf({&a.session(), &b.session()});
        return compareSides(sides[0], sides[1]);
    }

    static QString reportOf(const ExportSource& source)
    {
        const auto report = buildReport(source, {.appendix = true});
        return markdownOf(*report, QStringList(report->charts().size(), "chart.png"));
    }

private slots:
    void everyRowIsWhole()
    {
        QSet<QString> ids;
        QSet<QString> options;
        const QStringList columns = cellsTable({}).columns;
        for (const Metric metric : allMetrics()) {
            const MetricInfo& info = metricInfo(metric);
            ids << info.id;
            options << info.option;
            QVERIFY2((info.estimate != nullptr) != (info.value != nullptr), info.id);
            QVERIFY2(columns.contains(info.id), info.id);
            QCOMPARE(parseFigures(info.option)->first().figure, metric);
            if (info.compared.quantity)
                QVERIFY2(info.estimate != nullptr, info.id);
            if (info.compared.isSpeed) {
                QVERIFY2(info.compared.noun, info.id);
                QVERIFY2(info.compared.verb, info.id);
            }
            if (info.importable)
                QVERIFY2(guessColumn(info.id).value().role == metric, info.id);
        }
        QCOMPARE(ids.size(), allMetrics().size());
        QCOMPARE(options.size(), allMetrics().size());
    }

    void energyIsOfferedOnlyWhereItWasRead()
    {
        QCOMPARE(extraMetrics({&m_metered.session().result("r1")}),
                 (QList{Metric::PrefillEnergy, Metric::DecodeEnergy}));
        QVERIFY(offeredMetrics({&m_metered.session().result("r1")}).contains(Metric::DecodeEnergy));
        QVERIFY(!offeredMetrics({&m_unmetered.session().result("r1")}).contains(Metric::DecodeEnergy));
        QVERIFY(!reportOf(sourceOf({m_unmetered.bytes()})).contains("energy", Qt::CaseInsensitive));
        QVERIFY(!comparisonText(compared(m_metered, m_unmetered)).contains("energy", Qt::CaseInsensitive));
        const auto chart = exportContent(sourceOf({m_unmetered.bytes()}),
                                         {.kind = ExportKind::Chart, .figure = {.slice = {{{Metric::DecodeEnergy}}}}});
        QVERIFY(!chart);
        QVERIFY(chart.error().cause.contains("a reading of the GPU's power"));
    }

    void energyReachesChartsGridsAndReports()
    {
        const auto bars = std::get<BarSpec>(
            *pictureOf(sourceRowsOf({{&m_metered.session()}}), {.slice = {{{Metric::DecodeEnergy}}}}));
        QCOMPARE(bars.axisLabel, "Decode energy (J/token)");
        QCOMPARE(bars.bars.at(0).value, 2.0);
        QVERIFY(bars.bars.at(0).interval);

        const ExportSource source = sourceOf({m_metered.bytes()});
        const auto grid = figureGrid(rowsOf(source), {.slice = {*parseFigures("prefill-energy, decode-energy")}});
        QCOMPARE(grid->table.at(0, "Prefill energy @ 4K"), Value("0.0313 J/token"));
        QCOMPARE(grid->table.at(0, "Decode energy @ 4K"), Value("2.00 J/token"));

        const QString report = reportOf(source);
        for (const char* words :
             {": decode energy, in J/token", " 2.00 |", "Prefill energy J/token", "| Decode energy | The GPU"})
            QVERIFY2(report.contains(words), words);
    }

    void energyIsLowerOrHigherAndLeavesTheVerdictAlone()
    {
        const SessionComparison comparison = compared(m_metered, m_hungry);
        const PooledRatio* energy = comparison.overall(Mode::Uncached, Metric::DecodeEnergy);
        QVERIFY(energy);
        QCOMPARE(ratioPhrase(*energy, defaultMargin), "2.0× higher");
        QCOMPARE(colourOf(*energy), chartColour::bad);
        const SessionComparison reversed = compared(m_hungry, m_metered);
        QCOMPARE(ratioPhrase(*reversed.overall(Mode::Uncached, Metric::DecodeEnergy), defaultMargin), "2.0× lower");
        QCOMPARE(colourOf(*reversed.overall(Mode::Uncached, Metric::DecodeEnergy)), chartColour::good);

        const QString words = comparisonText(comparison);
        QVERIFY(words.contains("Pooled: the energy of studio-b as a multiple of studio-a"));
        QVERIFY(!words.contains("faster"));
        QVERIFY(!words.contains("slower"));
        QCOMPARE(comparison.verdict, RatioVerdict::Same);
        QCOMPARE(comparison.headline, compared(m_metered, m_unmetered).headline);
        QVERIFY(cellsShownBelow(comparison, 0.9).empty());
        QVERIFY(cellsShownBelow(reversed, 0.9).empty());
    }

    void energyDoesNotMoveTheCutoffOfTheSpeeds()
    {
        // The speed's p-value passes alone. It would not among many ratios that show nothing.
        const auto estimateOf = [](std::vector<double> samples) { return estimate(std::move(samples)); };
        SessionComparison comparison;
        comparison.rows.resize(1);
        comparison.cells.push_back(
            {{Mode::Uncached, Metric::Decode}, 0, 1024, 1, estimateOf({96, 100, 104}), estimateOf({154, 160, 166})});
        for (int tier = 1; tier <= 20; ++tier)
            comparison.cells.push_back({{Mode::Uncached, Metric::DecodeEnergy},
                                        0,
                                        tier * 1024,
                                        1,
                                        estimateOf({1, 2, 3}),
                                        estimateOf({1, 2, 3})});
        const Session none;
        gatherEvidence(comparison, {&none}, {&none}, nullptr);
        judgeRatios(comparison);
        QVERIFY(comparison.cells[0].logRatio->pValue() > firstLookRate / 21);
        QCOMPARE(comparison.cells[0].verdict, RatioVerdict::Faster);
        QCOMPARE(settlementOf(comparison).sentence(), "");
    }

    void energySurvivesExportAndImport()
    {
        const Estimate measured = m_metered.cell(energyCell).decodeJoulesPerToken.value();
        for (const Table& table : {cellsTable(m_metered.session()), trialsTable(m_metered.session())}) {
            const Session imported = importedSession(toCsv(table));
            const Estimate read = imported.cell(energyCell)->decodeJoulesPerToken.value();
            QCOMPARE(read.median, 2.0);
            QVERIFY(std::abs(read.interval.value().low - measured.interval->low) < 1e-6);
        }
    }

    void energyIsImportedFromAnyTableAndKeptWhenAnonymized()
    {
        const Import imported = importResults("model,context,decode_tps,joules\nTiny,4K,30,0.5 J/token\n",
                                              {.roles = {{"joules", Metric::DecodeEnergy}}});
        QCOMPARE(previewOf(imported).at(0, "Decode energy J/token"), Value("0.5"));
        Records records;
        for (const RecordBody& body : imported.records)
            records.push_back({std::ssize(records) + 1, body});
        const ExportSource source = exportSourceOf({{records}}, {.anonymize = true});
        QCOMPARE(rowsOf(source).first().result->cells.at(0).decodeJoulesPerToken.value().median, 0.5);
    }
};

TWINBENCH_SUITE(MetricsTest)
#include "metrics_test.moc"
