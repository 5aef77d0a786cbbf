#include "models/views/pass_words.h"
#include "models/views/session_tables.h"
#include "tests/models/schedule/played_pass.h"
#include "tests/support/test_main.h"

namespace twinbench::test::passes {

class CliffsTest : public QObject {
    Q_OBJECT

private slots:
    void cliffsAreNamed_data()
    {
        QTest::addColumn<int>("from");
        QTest::addColumn<double>("factor");
        QTest::addColumn<QString>("clause");
        QTest::newRow("another kernel") << 40 << 1.5 << "marginal prefill drops by 33% between 40K and 44K, as when";
        QTest::newRow("within a step") << 42 << 2.0 << "marginal prefill drops by 50% between 40K and 48K";
        QTest::newRow("a faster kernel") << 80 << 0.7 << "marginal prefill rises by 43% between 80K and 84K";
        QTest::newRow("the last two steps") << 120 << 2.0 << "marginal prefill drops by 51% between 120K and 124K";
        QTest::newRow("a sliding window")
            << 48 << 0.0 << "marginal prefill levels off from about 48K, as happens beyond";
    }

    void cliffsAreNamed()
    {
        QFETCH(int, from);
        QFETCH(double, factor);
        QFETCH(QString, clause);
        PlayedPass run(PlayedPass::planTo(top));
        run.tokenMs = [=, smooth = run.tokenMs](int depth) {
            return depth < from * k ? smooth(depth) : factor > 0 ? smooth(depth) * factor : smooth(from * k);
        };
        run.play();
        verifyEveryTier(run);
        QCOMPARE(run.row().curve.cliffs.size(), 1U);
        const QString named = cliffClause(run.row().curve.cliffs.front());
        QVERIFY2(named.startsWith(clause), qPrintable(named));
        QVERIFY(answersIn(run).contains(clause, Qt::CaseInsensitive));
        const ChartSpec chart = chartOf({{&run.builder.session()}}, Metric::MarginalPrefill);
        QCOMPARE(std::ranges::count_if(chart.series[0].points, [](auto& point) { return !point.label.isEmpty(); }), 1);
        const Table table = curveTable(run.builder.session());
        QCOMPARE(std::ranges::count_if(table.rows, [&](auto& line) { return line.back() == named; }), 1);
    }

    void swappingIsNamedAsTheCause()
    {
        PlayedPass run(PlayedPass::planTo(top));
        run.decodeMs = [smooth = run.decodeMs](int depth) { return smooth(depth) * (depth > 100 * k ? 3 : 1); };
        run.then = [&](TrialRecord& trial) {
            trial.startedAt = trial.startedAt.addSecs(600 * run.sent.size());
            run.builder.add(HostRecord{.at = trial.startedAt.addSecs(2),
                                       .spanMs = 1000,
                                       .memoryPressure = trial.cell.context > 100 * k ? 2 : 0});
        };
        run.play();
        QCOMPARE(cliffClause(run.row().curve.cliffs.at(0)),
                 "decode drops by 67% between 100K and 104K, where memory ran short and the machine began swapping");
    }

    void noiseAndPassingDisturbancesAreNoCliffs()
    {
        QStringList named;
        for (quint64 seed = 1; seed <= 100; ++seed) {
            PlayedPass run(PlayedPass::planTo(16 * k));
            run.hasTimer = true;
            run.random = Random(seed);
            run.noise = 0.02 * static_cast<double>(1 + seed % 8);
            const qsizetype first = 6 + static_cast<qsizetype>(seed % 12);
            const auto length = static_cast<qsizetype>(seed % 7);
            run.then = [&](const TrialRecord&) {
                run.slowdown = run.sent.size() >= first && run.sent.size() < first + length ? 1.6 : 1;
            };
            run.play();
            if (!run.row().curve.cliffs.empty())
                named << text("seed %1: %2", static_cast<int>(seed), cliffClause(run.row().curve.cliffs.front()));
        }
        QVERIFY2(named.size() <= 2, qPrintable(named.join('\n')));
    }
};

TWINBENCH_SUITE(CliffsTest)

} // namespace twinbench::test::passes

#include "cliffs_test.moc"
