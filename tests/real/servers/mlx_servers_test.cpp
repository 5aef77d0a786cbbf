#include "tests/app/servers/met_server.h"
#include "tests/real/servers/mlx_test_model.h"
#include "tests/support/real_servers.h"
#include "tests/support/run_sweep.h"
#include "tests/support/test_main.h"

namespace twinbench::test {

/// mlx-vlm, vllm-mlx and Rapid-MLX. They are too large for CI, so only tests/real/mlx-servers runs these.
class RealMlxServersTest : public QObject {
    Q_OBJECT

    static constexpr int tier = 64;
    QTemporaryDir m_home;
    QTemporaryDir m_model;

    /// On loopback, with a home of its own, and without telemetry, update checks or downloads.
    LaunchCommand command(const QString& program, const QStringList& arguments) const
    {
        return {QStringList{qEnvironmentVariable("TWINBENCH_MLX_SERVERS") + '/' + program} + arguments +
                    QStringList{"--host", "127.0.0.1", "--port", "{port}"},
                {{"HOME", m_home.path()},
                 {"HF_HUB_OFFLINE", "1"},
                 {"DO_NOT_TRACK", "1"},
                 {"RAPID_MLX_TELEMETRY", "0"},
                 {"RAPID_MLX_DISABLE_VERSION_CHECK", "1"},
                 {"RAPID_MLX_MODEL_MIRROR", ""}}};
    }

    static Plan smallPlan(const QString& url)
    {
        Plan plan = planFor(url, {tier});
        plan.outputTokens = 9;
        return plan;
    }

    /// What holds for each of them after a sweep.
    void verifyMeasured(const SweepRun& sweep, const QString& dialect) const
    {
        VERIFY_FINISHED(sweep);
        QCOMPARE(sweep.server().dialect, dialect);
        QCOMPARE(sweep.server().label.quant, "BF16");
        QCOMPARE(sweep.server().weightsBytes, inspectModel(m_model.path())->info.bytes);
        QVERIFY(sweep.server().otherModels.isEmpty());
        const CellResult cell = sweep.cell(tier);
        qInfo().noquote() << dialect << sweep.server().version << "found:" << codesOf(cell.findings).join(' ')
                          << "| repeated:" << codesOf(sweep.cell(tier, Mode::Cached).findings).join(' ');
        QVERIFY(cell.ttftMs);
        QVERIFY(!hasCode(cell.findings, FindingCode::Contended));
        QVERIFY(cell.rounds.back().streams[0].trafficChecked);
        QVERIFY(std::abs(*cell.rounds.back().first().usage.promptTokens - tier) <= 3);
    }

private slots:
    void initTestCase()
    {
        if (qEnvironmentVariableIsEmpty("TWINBENCH_MLX_SERVERS"))
            QSKIP("tests/real/mlx-servers installs these servers and runs this.");
        // MLX is slow on a CPU, so the window is narrowed to keep the warm-up at the one small tier.
        QVERIFY(copyMlxTestModel(m_model, ": 8192", ": 160"));
    }

    void mlxVlm()
    {
        LaunchCommand launch = command("mlx-vlm/bin/mlx_vlm.server", {"--model", m_model.path()});
        launch.environment["APC_ENABLED"] = "1";
        const RealServer server(launch);
        VERIFY_READY(server);
        const MetServer met(server.url());
        const TextMap before = met.identity();
        Plan plan = smallPlan(server.url());
        plan.modes << Mode::ColdStart;
        const SweepRun sweep(plan);
        verifyMeasured(sweep, "mlx-vlm");
        QCOMPARE(sweep.server().version, "0.8.6");
        QVERIFY(sweep.server().cacheOutlivesLoad);
        QCOMPARE(sweep.cell(tier).cacheProof, CacheProof::Counter);
        QCOMPARE(sweep.cell(tier).rounds.back().first().usage.outputTokens, 9);
        QVERIFY(sweep.cell(tier, Mode::ColdStart).ttftMs);
        QCOMPARE(met.identity(), before);
    }

    void vllmMlx_data()
    {
        QTest::addColumn<QStringList>("arguments");
        QTest::newRow("simple") << QStringList();
        QTest::newRow("batched") << QStringList{"--continuous-batching"};
    }

    void vllmMlx()
    {
        QFETCH(QStringList, arguments);
        const RealServer server(command("vllm-mlx/bin/vllm-mlx", QStringList{"serve", m_model.path()} + arguments));
        VERIFY_READY(server);
        const SweepRun sweep(smallPlan(server.url()));
        verifyMeasured(sweep, "vllm-mlx");
        QCOMPARE(sweep.server().settings["engine"], QTest::currentDataTag());
        QVERIFY(hasCode(sweep.cell(tier).findings, FindingCode::CacheUnproven));
        QCOMPARE(MetServer(server.url()).identity()["weights"], QFileInfo(m_model.path()).canonicalFilePath());
    }

    void rapidMlx()
    {
        const RealServer server(command("rapid-mlx/bin/rapid-mlx", {"serve", m_model.path(), "--pflash", "auto"}));
        VERIFY_READY(server);
        const SweepRun sweep(smallPlan(server.url()));
        verifyMeasured(sweep, "rapid-mlx");
        QCOMPARE(sweep.server().version, "0.16.10");
        QCOMPARE(sweep.cell(tier).cacheProof, CacheProof::Counter);
        QCOMPARE(sweep.cell(tier, Mode::Cached).roundsAccepted, 1);
        QVERIFY(hasCode(sweep.cell(tier).findings, FindingCode::PromptCompressed));
        QCOMPARE(MetServer(server.url()).identity()["weights"], QFileInfo(m_model.path()).canonicalFilePath());
    }
};

TWINBENCH_SUITE(RealMlxServersTest)

} // namespace twinbench::test

#include "mlx_servers_test.moc"
