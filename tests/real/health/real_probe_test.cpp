#include "app/health/mlx_python.h"
#include "app/health/model_probe.h"
#include "app/health/remote_probe.h"
#include "app/process/tool_process.h"
#include "models/health/probe_files.h"
#include "models/health/probe_series.h"
#include "tests/support/real_servers.h"
#include "tests/support/test_machines.h"
#include "tests/support/test_main.h"

namespace twinbench::test {

class RealProbeTest : public QObject {
    Q_OBJECT

    static QStringList wholeSeries(const ProbeRecord& probe)
    {
        QStringList microbenchmarks;
        for (const ProbeSeries& series : probe.series) {
            if (series.values.size() >= fewestRepeats)
                microbenchmarks << nameOf(series.microbenchmark);
        }
        return microbenchmarks;
    }

private slots:
    void mlxRunsEveryMicrobenchmark()
    {
        const Result<QString> python = runToCompletion(findMlxPython());
        REQUIRE_FOUND(python);
        ProbeRecord probe{.startedAt = QDateTime::currentDateTimeUtc()};
        ToolProcess script(mlxProbeCommand(*python, 0),
                           [&](const QByteArray& line) { return addProbeLine(probe, line).has_value(); });
        QVERIFY2(runToCompletion(script.finish({120'000, 120'000, 300'000})), qPrintable(script.failureReport()));
        QCOMPARE(wholeSeries(probe), namesOf<Microbenchmark>().first(5));
        // Without a GPU both matmuls are the same work, which is how a fallback shows.
        if (const ProbeSeries& matmul = probe.series.front(); !matmul.onGpu)
            QCOMPARE(matmul.kind, probe.series.back().kind);
    }

    void theReferenceModelStandsIn()
    {
        REQUIRE_FOUND(findProgram("llama-server"));
        ProbeRecord probe{.startedAt = QDateTime::currentDateTimeUtc()};
        const Result<> probed = runToCompletion(
            probeReferenceModel({.timeoutMs = 120'000}, [&](const QByteArray& line) { addProbeLine(probe, line); }));
        QVERIFY2(probed, probed ? "" : qPrintable(probed.error().message()));
        QCOMPARE(wholeSeries(probe), (QStringList{"model-prefill", "model-decode"}));
    }

    void aTwinIsProbedOverSsh()
    {
        const TestMachines machines;
        TWINBENCH_NEED(machines);
        const Result<ProbeRecord> twin = runToCompletion(probeOverSsh("studio-b"));
        QVERIFY2(twin, twin ? "" : qPrintable(twin.error().message()));
        QVERIFY(wholeSeries(*twin).contains("cpu-matmul"));
        QVERIFY(QFile::exists(machines.path("studio-b/health/probes.jsonl")));
    }
};

TWINBENCH_SUITE(RealProbeTest)

} // namespace twinbench::test

#include "real_probe_test.moc"
