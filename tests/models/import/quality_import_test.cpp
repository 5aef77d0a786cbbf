#include "models/compare/quality_join.h"
#include "models/display/table_formats.h"
#include "models/views/answers.h"
#include "models/views/figure_text.h"
#include "models/views/quality_tables.h"
#include "models/views/session_tables.h"
#include "tests/support/imported.h"
#include "tests/support/scored_sessions.h"
#include "tests/support/test_main.h"

#include <QTest>

namespace twinbench::test {

class QualityImportTest : public QObject {
    Q_OBJECT

    /// "row | context | top-1 KL p99 perplexity".
    static QStringList qualityIn(const Session& session)
    {
        QStringList lines;
        for (const RowResult* row : session.results()) {
            for (const CellResult& cell : row->cells) {
                QStringList figures;
                for (const Metric metric : {Metric::Top1, Metric::Kl, Metric::KlP99, Metric::Perplexity})
                    figures << (hasFigure(cell, metric) ? figureText(cell, metric) : "-");
                if (scores(cell.key.mode) && cell.origin == Origin::Imported)
                    lines << QString("%1 | %2 | %3").arg(row->title()).arg(cell.key.context).arg(figures.join(' '));
            }
        }
        return lines;
    }

    static QString joinInto(SessionBuilder& builder, const QByteArray& bytes, const QString& row = {})
    {
        const auto join = joinQuality(builder.session(), importResults(bytes, {.source = "q.csv"}).records, row);
        for (const RecordBody& record : join ? join->records : std::vector<RecordBody>())
            builder.add(record);
        return join ? join->report.join(' ') : join.error().cause;
    }

private slots:
    void eachRunOfLlamaPerplexityIsARow()
    {
        const QByteArray output = bytesOfFile(TWINBENCH_FIXTURES "/import/llama-perplexity.txt");
        QCOMPARE(qualityIn(importedSession(output)),
                 (QStringList{"SmolLM2-135M-Instruct Q4_0 | 512 | 73.0 0.260 0.973 50.616",
                              "SmolLM2-135M-Instruct F16 | 512 | - - - 42.4"}));
        const Import cutOff = importResults(output.left(output.indexOf("======")), {});
        QVERIFY(cutOff.problem.value().cause.contains("the run ended before its result"));
    }

    void tablesGiveQualityAloneOrBesideSpeeds_data()
    {
        QTest::addColumn<QByteArray>("table");
        QTest::addColumn<QStringList>("cells");
        QTest::newRow("Markdown in percent")
            << QByteArray("| Model | Quant | Mean KLD | 99.0% KLD | Same top p | PPL |\n|-|-|-|-|-|-|\n"
                          "| toy | Q4_0 | 0.072 ± 0.001 | 0.61 | 88.5 % | 6.700 |\n")
            << QStringList{"toy Q4_0 | 0 | 88.5 0.0720 0.610 6.7"};
        QTest::newRow("shares and decimal commas")
            << QByteArray("model;context;kl;top1\ntoy-Q4_0;4K;0,07;0,885\ntoy-Q4_0;32K;0,11;0,85\n")
            << QStringList{"toy Q4_0 | 4096 | 88.5 0.0700 - -", "toy Q4_0 | 32768 | 85.0 0.110 - -"};
        QTest::newRow("repeated beside speeds")
            << QByteArray("model,quant,context,decode_tps,perplexity\ntoy,Q4_0,1024,50,6.7\ntoy,Q4_0,4096,40,6.7\n")
            << QStringList{"toy Q4_0 | 0 | - - - 6.7"};
        QTest::newRow("a median") << QByteArray("model,Median KLD,Mean KLD\ntoy-Q4_0,0.03,0.07\n")
                                  << QStringList{"toy Q4_0 | 0 | - 0.0700 - -"};
        QTest::newRow("a change") << QByteArray("model,KLD,PPL (%)\ntoy-Q4_0,0.07,1.2\n")
                                  << QStringList{"toy Q4_0 | 0 | - 0.0700 - -"};
        QTest::newRow("impossible") << QByteArray("model,KLD,PPL,top1\ntoy-Q4_0,0.07,0.5,150\n")
                                    << QStringList{"toy Q4_0 | 0 | - 0.0700 - -"};
        QTest::newRow("an accuracy") << QByteArray("model,context,decode_tps,top1\ntoy,1024,50,0.7\n") << QStringList();
    }

    void tablesGiveQualityAloneOrBesideSpeeds()
    {
        QFETCH(QByteArray, table);
        QFETCH(QStringList, cells);
        QCOMPARE(qualityIn(importedSession(table)), cells);
    }

    void theAnswerListsFiguresOfOneContext()
    {
        const Session session =
            importedSession("model,context,kld\ntoy-Q8_0,4K,0.3\ntoy-Q4_0,512,0.2\ntoy-Q4_0,4K,0.5\n");
        QCOMPARE(answersOf(session).value(0).sentences,
                 QStringList{"The imported KL divergence at 4K is 0.300 for Q8_0 and 0.500 for Q4_0."});
    }

    void itsOwnTablesComeBack()
    {
        SessionBuilder builder(quantPlanOf({"F16", "Q4_0"}));
        addScores(builder, "r2", {20, 0.2});
        addSpeed(builder, "r2", 1024, 50);
        for (const Table& table : {cellsTable(builder.session()), qualityTable(builder.session())})
            QCOMPARE(qualityIn(importedSession(toCsv(table))), QStringList{"toy Q4_0 | 1024 | 80.0 0.200 0.220 -"});
    }

    void figuresAreJoinedOnlyToTheRowsThatTheyAreOf()
    {
        Plan plan = planOf({"toy-F16", "toy-Q4_0", "toy-Q4_0", "other-Q8_0"}, {1024});
        plan.rows[2].setup.name = "small cache";
        SessionBuilder builder(plan);
        QCOMPARE(joinInto(builder, "model,quant,kld\nToy,q4_0,0.07\ntoy,Q8_0,0.001\n"),
                 "Joined to toy Q4_0. Left out Toy Q8_0: the session has no such row.");
        QCOMPARE(joinInto(builder, "quant,kld\nQ4_0,0.08\n"),
                 "Joined to toy Q4_0, in place of what was imported before (KL divergence 0.0700).");
        QCOMPARE(joinInto(builder, "model,kld\ntoy-Q8_0,0.08\n", "r2"), "The result is of toy Q8_0, not of toy Q4_0.");
        QCOMPARE(joinInto(builder, "Final estimate: PPL = 6.7 +/- 0.04\n"),
                 "Nothing was joined. Left out Unnamed model: it names no quant.");
        QCOMPARE(joinInto(builder, "Final estimate: PPL = 6.7 +/- 0.04\n", "r3"), "Joined to toy Q4_0 (small cache).");
        QCOMPARE(qualityIn(builder.session()),
                 (QStringList{"toy Q4_0 | 0 | - 0.0800 - -", "toy Q4_0 (small cache) | 0 | - - - 6.7"}));
        QVERIFY(joinInto(builder, "model,context,decode_tps\ntoy,1024,50\n").startsWith("It has no KL divergence"));
    }
};

TWINBENCH_SUITE(QualityImportTest)

} // namespace twinbench::test

#include "quality_import_test.moc"
