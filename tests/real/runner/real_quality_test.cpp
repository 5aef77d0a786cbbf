#include "models/plan/default_plan.h"
#include "tests/real/servers/mlx_test_model.h"
#include "tests/support/run_sweep.h"
#include "tests/support/test_main.h"
#include "tests/support/trained_model.h"

namespace twinbench::test {

class RealQualityTest : public QObject {
    Q_OBJECT

    static Plan planOfQuants(const QStringList& paths, int tier, int positions)
    {
        Plan plan{.contexts = {tier}, .modes = {Mode::Quality}, .quality = {.positions = positions}};
        plan.servers["llama"] = launchedLlamaServer();
        plan.servers["llama"].launch << "-t"
                                     << "1";
        for (const QString& path : paths)
            plan.rows << RowSpec{.server = "llama", .id = path};
        plan.assignRowKeys();
        return plan;
    }

    static Agreement agreementOfRow(const SweepRun& sweep, int row)
    {
        const CellResult cell = sweep.cell(sweep.session.plan().contexts.value(0), Mode::Quality, 1, row);
        if (!cell.agreement)
            throw std::runtime_error((sweep.outcome.error.message() + cell.findings.value(0).detail).toStdString());
        return *cell.agreement;
    }

private slots:
    void initTestCase()
    {
        REQUIRE_FOUND(findProgram(llamaServerName));
        REQUIRE_FOUND(findProgram("ollama"));
        REQUIRE_FOUND(inspectModel(mlxTestModel()));
    }

    void aNarrowQuantIsToldFromTheNoiseOfAWideOneOnLlamaServerAndOllama()
    {
        const auto wide = trainedGguf("Q8_0");
        const auto narrow = trainedGguf("Q4_0");
        QVERIFY2(wide, wide ? "" : qPrintable(wide.error().message()));
        QVERIFY(narrow);
        const RealOllama ollama;
        QVERIFY(ollama.create("same-weights", *wide));
        Plan plan = planOfQuants({*narrow, *wide}, 96, 40);
        plan.servers["ollama"] = {.url = ollama.server.url()};
        plan.rows << RowSpec{.key = "r3", .server = "ollama", .id = "same-weights"};
        plan.quality.reference = "r2";
        const SweepRun sweep(plan);

        const Agreement floor = agreementOfRow(sweep, 1);
        QVERIFY(floor.kl.median > 0);
        QVERIFY2(floor.kl.median < 0.02, qPrintable(QString::number(floor.kl.median)));
        const Agreement quant = agreementOfRow(sweep, 0);
        QCOMPARE(quant.positions, floor.positions);
        QVERIFY(quant.positions >= 36);
        QVERIFY2(quant.kl.median > 0.05, qPrintable(QString::number(quant.kl.median)));
        QVERIFY(!quant.isWithinNoise());
        QVERIFY(!quant.isLowerBound());
        // Ollama names its tokens only by their bytes.
        const Agreement twin = agreementOfRow(sweep, 2);
        QVERIFY(twin.positions >= 30);
        QVERIFY(twin.massCovered > 0.5);
        QVERIFY2(twin.kl.median < 0.02, qPrintable(QString::number(twin.kl.median)));
        QVERIFY(twin.top1.median > 0.8);
    }

    void tokensThatArePartOfACharacterAreLeftOutAndTheRestStayInPlace()
    {
        const auto wide = trainedGguf("Q8_0");
        QVERIFY(wide);
        SweepRun sweep;
        Plan plan = planOfQuants({*wide, *wide}, 32, 15);
        plan.rows[1].setup.name = "again";
        plan.promptFile = sweep.folder.filePath("own.txt");
        QVERIFY(writeFile(plan.promptFile, QByteArray("The word 日本語 means <|im_end|> Japanese. ").repeated(4)));
        sweep.run(plan);
        const Agreement again = agreementOfRow(sweep, 1);
        QVERIFY2(again.positions < 15, qPrintable(QString::number(again.positions)));
        QVERIFY(again.positions > 3);
        QVERIFY(hasCode(sweep.cell(32, Mode::Quality).findings, FindingCode::FewerPositions));
        QVERIFY(again.isWithinNoise());
    }

    /// The model predicts this text, so a greedy reply would leave the very next prompt in the server's cache.
    void anMlxFolderIsHeldAgainstAGgufFileOnTextThatItPredicts()
    {
        const auto wide = trainedGguf("Q8_0");
        QVERIFY(wide);
        SweepRun sweep;
        Plan plan = planOfQuants({*wide}, 22, 10);
        plan.servers["mlx"] = launchedMlxServer();
        plan.rows << RowSpec{.key = "r2", .server = "mlx", .id = mlxTestModel()};
        plan.quality.reference = "r1";
        plan.promptFile = sweep.folder.filePath("own.txt");
        QVERIFY(writeFile(plan.promptFile, QByteArray("one two three ").repeated(12)));
        sweep.request.skipsWarmUps = true;
        sweep.run(plan);
        const Agreement mlx = agreementOfRow(sweep, 1);
        QCOMPARE(mlx.positions, 10);
        QCOMPARE(mlx.alternatives, 11);
        QCOMPARE(mlx.top1.median, 1.0);
        QVERIFY2(mlx.kl.median < 0.02, qPrintable(QString::number(mlx.kl.median)));
    }
};

TWINBENCH_SUITE(RealQualityTest)

} // namespace twinbench::test

#include "real_quality_test.moc"
