#include "models/health/probe_evidence.h"

#include "models/common/statistics.h"
#include "models/common/text.h"
#include "models/health/chip_table.h"

namespace twinbench {
namespace {

QString seriesSentence(const ProbeRecord& probe, const ProbeSeries& series)
{
    QString sentence = text("%1: %2", titleOf(series), probeValueText(series.microbenchmark, medianOf(series)));
    if (const auto ratio = speedRatio(series, probe.reference.series)) {
        const ProbeSeries& usual = *findComparable(probe.reference.series, series);
        sentence += text(" against %1", probeValueText(series.microbenchmark, medianOf(usual)));
        if (*ratio < downRatioOf(computeSeries(probe)))
            sentence += text(", %1× slower", 1 / *ratio);
        if (usual.version != series.version)
            sentence += text(" (version %1 against %2)", oneLine(series.version, 40), oneLine(usual.version, 40));
    } else if (findSeries(probe.reference.series, series.microbenchmark)) {
        sentence += ", not compared: the reference's check is of another kind";
    }
    return sentence + text("; its samples vary by %1.", wholePercentText(spreadOf(series)));
}

QString bandSentence(const ProbeRecord& probe)
{
    const auto band = chipBand(probe.machine);
    if (!band)
        return {};
    const QString compute =
        band->gflops ? text("%1 to %2 TFLOP/s and ", band->gflops->low / 1000, band->gflops->high / 1000) : QString();
    return text("A rough band only: this chip's GPU should reach %1%2 to %3 GB/s in MLX.", compute,
                band->gigabytesPerSecond.low, band->gigabytesPerSecond.high);
}

QString telemetrySentence(const ProbeSigns& signs)
{
    if (signs.reportsZeroClock)
        return "GPU telemetry read 0 MHz and 0 mW in three samples in a row during proven GPU work, which cannot be "
               "true.";
    if (signs.samplesAtWork > 0) {
        return text("GPU under load: %1 MHz, %2 W (%3).", *signs.gpuAtWork.gpuMhz, *signs.gpuAtWork.gpuWatts,
                    counted(signs.samplesAtWork, "sample"));
    }
    return signs.probe.telemetry.empty()
               ? QString()
               : "No GPU reading lies inside GPU work, and those of an idle GPU mean nothing.";
}

} // namespace

QString referenceName(const ProbeRecord& probe)
{
    return probe.reference.name.isEmpty() ? "the reference" : oneLine(probe.reference.name, 120);
}

QStringList evidenceOf(const ProbeSigns& signs)
{
    const ProbeRecord& probe = signs.probe;
    QStringList evidence;
    for (const ProbeSeries& series : probe.series) {
        if (decidesVerdict(series) && !series.values.empty())
            evidence << seriesSentence(probe, series);
        if (const auto first = median(series.firstTry); first && !series.values.empty())
            evidence << text(
                "%1 was taken twice, since the first readings raised a doubt. The first median was %2% of the second.",
                titleOf(series), 100 * *first / medianOf(series));
    }
    if (!signs.slowestRatio)
        evidence << bandSentence(probe);
    evidence << telemetrySentence(signs);
    if (signs.isGpuActiveAtRest() && !signs.isGpuUsedByOthers()) {
        evidence << text(signs.mayGpuBeUsedByOthers()
                             ? "The GPU was %1 active at rest. Drawing the screen can do that; macmon would tell."
                             : "The GPU was %1 active at rest, but at a low clock, as when it only draws the screen.",
                         wholePercentText(*signs.gpuAtRest.gpuActive));
    }
    if (signs.host.isBusy(probe.machine.cores) && !signs.host.heaviest.empty())
        evidence << text("Busiest programs: %1.", namesByLoad(signs.host.heaviest));
    if (!signs.host.servers.empty())
        evidence << text("Model servers still in memory: %1.", namesByMemory(signs.host.servers));
    if (signs.host.isSwapping() || signs.host.memoryPressure > 0)
        evidence << signs.host.memorySentence();
    if (signs.host.thermalLevel > 0)
        evidence << text("Thermal pressure: %1.", thermalName(*signs.host.thermalLevel));
    evidence.removeAll(QString());
    return evidence;
}

QStringList ruledOutBy(const ProbeSigns& signs, Health verdict)
{
    const HostState& host = signs.host;
    const MachineIdentity& machine = signs.probe.machine;
    QStringList causes;
    if (verdict != Health::Busy && host.otherCores && !host.isBusy(machine.cores) && !signs.isGpuUsedByOthers() &&
        !signs.mayGpuBeUsedByOthers())
        causes << text("Competing work: other programs used only %1.", coresText(*host.otherCores));
    if (host.swapBytesPerSecond && !host.isSwapping() && !(host.memoryPressure > 0))
        causes << host.memorySentence();
    if (verdict != Health::Throttling && signs.compute && signs.shape == TraceShape::Flat &&
        spreadOf(*signs.compute) < 0.15 && !(host.thermalLevel > 0)) {
        const ProbeSeries& compute = *signs.compute;
        const double seconds = compute.endSeconds.empty() ? 0 : compute.endSeconds.back() - compute.startSeconds;
        causes << text("Throttling: compute stayed flat for %1%2.", durationText(seconds * 1000),
                       signs.probe.sustained ? "" : "; only the sustained check shows slow heating");
    }
    if (!machine.powerMode.isEmpty() && machine.powerMode != "low")
        causes << text("Low power: the power mode is %1.", oneLine(machine.powerMode, 40));
    if (signs.clearlyRanOnGpu()) {
        causes << text("CPU fallback: the GPU reached %1 against the CPU's %2.",
                       probeValueText(Microbenchmark::GpuMatmul, medianOf(*signs.compute)),
                       probeValueText(Microbenchmark::GpuMatmul, medianOf(*signs.compute) / *signs.gpuToCpu));
    }
    if (verdict != Health::Busy && signs.isSlow() && signs.slowest->microbenchmark != Microbenchmark::ModelPrefill &&
        signs.slowest->microbenchmark != Microbenchmark::ModelDecode)
        causes << "The inference server: the deficit shows with no server involved.";
    return causes;
}

} // namespace twinbench
