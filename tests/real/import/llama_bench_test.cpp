#include "models/plan/default_plan.h"
#include "tests/support/imported.h"
#include "tests/support/real_servers.h"
#include "tests/support/run_program.h"
#include "tests/support/test_main.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>

namespace twinbench::test {

class RealLlamaBenchTest : public QObject {
    Q_OBJECT

private slots:
    void eachFormatImportsToWhatItMeasured()
    {
        const auto server = findProgram(llamaServerName);
        const QString bench = server ? QFileInfo(*server).path() + "/llama-bench" : "llama-bench";
        REQUIRE_FOUND(findProgram(bench));
        for (const char* format : {"md", "csv", "json", "jsonl"}) {
            // The same results go to standard error as JSON Lines, which Qt's own parser reads for comparison.
            const ProgramRun run = runProgram(bench, QStringList{"-m", referenceFile(), "-o", format} +
                                                         QString("-oe jsonl -t 1 -p 32 -n 8 -d 0,64 -r 1").split(' '));
            QVERIFY2(run.exitCode == 0, qPrintable(run.err));
            const Session session = importedSession(run.out.toUtf8());
            QCOMPARE(session.rows().size(), 1);
            QCOMPARE(session.result("r1").label.quant, "Q4_0");
            QVERIFY2(!session.machine().name.contains(QRegularExpression("MKL|BLAS|Accelerate")), format);
            const QStringList lines = run.err.split('\n').filter("avg_ts");
            QCOMPARE(lines.size(), 4);
            for (const QString& line : lines) {
                const QJsonObject result = QJsonDocument::fromJson(line.toUtf8()).object();
                const int depth = result["n_depth"].toInt();
                const bool decodes = result["n_gen"].toInt() > 0;
                const CellResult* cell = session.cell(
                    {"r1", decodes || depth > 0 ? depth : 32, !decodes && depth > 0 ? Mode::FollowUp : Mode::Uncached});
                const auto figure = !cell ? std::nullopt : decodes ? cell->decodeTps : cell->prefillTps;
                QVERIFY2(figure, format);
                QVERIFY2(!figure->interval, format);
                QVERIFY2(std::abs(figure->median - result["avg_ts"].toDouble()) < 0.06, format);
            }
        }
    }
};

TWINBENCH_SUITE(RealLlamaBenchTest)

} // namespace twinbench::test

#include "llama_bench_test.moc"
