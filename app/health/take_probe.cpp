#include "app/health/take_probe.h"

#include "app/health/gpu_device.h"
#include "app/health/health_store.h"
#include "app/health/mlx_python.h"
#include "app/health/model_probe.h"
#include "app/host/gpu_meter.h"
#include "app/host/host_readings.h"
#include "app/host/host_sampler.h"
#include "app/host/machine.h"
#include "models/common/text.h"
#include "models/health/diagnosis.h"
#include "models/health/probe_files.h"
#include "models/health/probe_series.h"

namespace twinbench {
namespace {

/// The steps of one probe, in order.
class Prober {
public:
    explicit Prober(ProbeOptions options) : m_options(std::move(options)) {}

    Task<ProbeRecord> run();

private:
    Task<> runCpu(QList<Microbenchmark> microbenchmarks, int sustainSeconds);
    Task<> runGpu();
    Task<> repeatIfAlarming(QList<Microbenchmark> microbenchmarks);
    Task<> runTool(QStringList command, QList<Microbenchmark> microbenchmarks);
    bool takeLine(const QByteArray& line);
    /// Removes the series of these microbenchmarks that have too few repeats, and records `why` for each that is now
    /// missing.
    void dropIncomplete(const QList<Microbenchmark>& microbenchmarks, const QString& why);

    ProbeOptions m_options;
    KeepAwake m_awake;
    ProbeRecord m_probe;
};

Task<ProbeRecord> Prober::run()
{
    constexpr int telemetryMs = 500;
    constexpr double listingShare = 0.05;
    m_probe.occasion = m_options.occasion;
    m_probe.sustained = m_options.sustainSeconds > 0;
    m_probe.machine = thisMachine(m_options.machineName);
    // It comes before the host is watched, since it may set the shader compiler to work. A sweep has asked already.
    if (m_options.occasion == ProbeOccasion::OnRequest)
        m_probe.machine.gpuMemoryBytes = co_await askForGpuMemoryLimit(m_options.startMs());
    m_probe.bootedAt = platform::bootTime();
    const std::optional<double> gpuUseBefore = platform::gpuUtilisation();
    m_probe.startedAt = QDateTime::currentDateTimeUtc();
    HostSampler sampler([this](const HostRecord& reading) { m_probe.host.push_back(reading); }, {}, listingShare);
    const GpuMeter meter(telemetryMs, [this](const HostRecord& reading) { m_probe.telemetry.push_back(reading); });

    const QList<Microbenchmark> onCpu{Microbenchmark::CpuMatmul, Microbenchmark::CpuBandwidth};
    co_await runCpu(onCpu, 0);
    co_await runGpu();
    // Without a GPU to load, a sustained probe loads the CPU instead.
    if (const ProbeSeries* compute = computeSeries(m_probe); m_probe.sustained && compute && !compute->onGpu) {
        std::erase_if(m_probe.series,
                      [](const ProbeSeries& series) { return series.microbenchmark == Microbenchmark::CpuMatmul; });
        const QList<Microbenchmark> matmulAlone{Microbenchmark::CpuMatmul};
        co_await runCpu(matmulAlone, m_options.sustainSeconds);
    }
    co_await repeatIfAlarming(onCpu);

    sampler.finishSpan();
    if (!m_probe.host.empty()) {
        // The probe loads the GPU itself, so only the reading from before it shows other programs' use.
        m_probe.host.front().gpuActive = gpuUseBefore;
        std::vector<ProcessReading>& named = m_probe.host.back().processes;
        for (const ProcessReading& server : sampler.residentServers()) {
            if (std::none_of(named.begin(), named.end(),
                             [&](const ProcessReading& one) { return one.pid == server.pid; }))
                named.push_back(server);
        }
    }
    if (m_probe.telemetry.empty())
        m_probe.unavailable["gpu-telemetry"] = meter.failureReport();
    co_return m_probe;
}

Task<> Prober::runCpu(QList<Microbenchmark> microbenchmarks, int sustainSeconds)
{
    return runTool({ownProgram(), "probe-cpu", QString::number(sustainSeconds)}, std::move(microbenchmarks));
}

Task<> Prober::runGpu()
{
    const GpuProbe wanted = m_options.gpu;
    if (wanted == GpuProbe::Auto || wanted == GpuProbe::Mlx) {
        const auto python = co_await findMlxPython();
        if (python) {
            const QList<Microbenchmark> microbenchmarks{Microbenchmark::GpuMatmul, Microbenchmark::GpuQuantMatmul,
                                                        Microbenchmark::GpuBandwidth, Microbenchmark::GpuDispatch,
                                                        Microbenchmark::MlxCpuMatmul};
            const QStringList command = mlxProbeCommand(*python, m_options.sustainSeconds);
            co_await runTool(command, microbenchmarks);
            co_return;
        }
        m_probe.unavailable["mlx"] = python.error().message();
    }
    if (wanted == GpuProbe::Auto || wanted == GpuProbe::Model) {
        const ProbeLineSink take = [this](const QByteArray& line) { takeLine(line); };
        if (m_options.progress)
            m_options.progress(m_probe, Microbenchmark::ModelPrefill);
        const Result<> probed = co_await probeReferenceModel(m_options, take);
        if (!probed)
            dropIncomplete({Microbenchmark::ModelPrefill, Microbenchmark::ModelDecode},
                           oneLine(probed.error().message()));
    }
}

/// The CPU is measured for only a second or two, so a brief disturbance can spoil every repeat. If a bad verdict
/// would rest on those readings, they are taken a second time, and the first ones are kept as `firstTry`.
Task<> Prober::repeatIfAlarming(QList<Microbenchmark> microbenchmarks)
{
    ProbeRecord first = m_probe;
    chooseReference(first, m_options.twin ? m_options.twin : keptTwinProbe());
    if (m_probe.sustained || !failsOnlyOnCpuReadings(first))
        co_return;
    std::erase_if(m_probe.series,
                  [&](const ProbeSeries& series) { return microbenchmarks.contains(series.microbenchmark); });
    co_await runCpu(microbenchmarks, 0);
    for (ProbeSeries& series : m_probe.series) {
        if (const ProbeSeries* before = findSeries(first.series, series.microbenchmark);
            before && microbenchmarks.contains(series.microbenchmark))
            series.firstTry = before->values;
    }
}

Task<> Prober::runTool(QStringList command, QList<Microbenchmark> microbenchmarks)
{
    // The limit is generous because a faulty machine, which is what the probe must detect, can be ten times slower.
    const qint64 totalMs = m_options.startMs() + 10 * m_options.timeoutMs + qint64{m_options.sustainSeconds} * 1000;
    ToolProcess tool(command, [this](const QByteArray& line) { return takeLine(line); });
    co_await tool.finish({m_options.startMs(), m_options.timeoutMs, totalMs});
    dropIncomplete(microbenchmarks, tool.failureReport());
}

bool Prober::takeLine(const QByteArray& line)
{
    const std::optional<Microbenchmark> microbenchmark = addProbeLine(m_probe, line);
    if (microbenchmark && m_options.progress)
        m_options.progress(m_probe, *microbenchmark);
    return microbenchmark.has_value();
}

void Prober::dropIncomplete(const QList<Microbenchmark>& microbenchmarks, const QString& why)
{
    for (const Microbenchmark microbenchmark : microbenchmarks) {
        std::erase_if(m_probe.series, [&](const ProbeSeries& series) {
            return series.microbenchmark == microbenchmark && series.values.size() < fewestRepeats;
        });
        if (!findSeries(m_probe.series, microbenchmark) && !m_probe.unavailable.contains(nameOf(microbenchmark)))
            m_probe.unavailable[nameOf(microbenchmark)] = why;
    }
}

} // namespace

Task<ProbeRecord> takeProbe(ProbeOptions options)
{
    Prober prober(std::move(options));
    ProbeRecord probe = co_await prober.run();
    co_return probe;
}

} // namespace twinbench
