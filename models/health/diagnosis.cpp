#include "models/health/diagnosis.h"

#include "models/common/statistics.h"
#include "models/common/text.h"
#include "models/health/probe_evidence.h"

namespace twinbench {
namespace {

/// Whether a series that was measured twice changed by over 20% in between. If so, the cause is not a stuck clock,
/// which would give the same result a few seconds later.
bool differsFromFirstTry(const ProbeSeries& series)
{
    const auto first = median(series.firstTry);
    return first && std::abs(*first / medianOf(series) - 1) > 0.2;
}

/// A wedged clock is one that is stuck at a low frequency: GPU and CPU compute are slow and steady, while memory
/// bandwidth is normal.
bool looksWedged(const ProbeSigns& signs)
{
    const bool farDown = signs.computeRatio ? *signs.computeRatio <= 0.5 : signs.farBelowBand;
    if (signs.reportsZeroClock)
        return farDown || signs.farBelowBand || signs.isSlow();
    return signs.computeRatio && farDown && !differsFromFirstTry(*signs.compute) &&
           signs.bandwidthRatio >= signs.downRatio && signs.cpuRatio && *signs.cpuRatio < signs.downRatio;
}

/// The causes are tested in the order in which the user must remove them: while one is present, the readings cannot
/// show those after it.
Health verdictFrom(const ProbeSigns& signs)
{
    const HostState& host = signs.host;
    if (host.isSwapping() || host.memoryPressure >= (signs.isSlow() ? 1 : 2))
        return Health::Swapping;
    if (host.isBusy(signs.probe.machine.cores) || signs.isGpuUsedByOthers())
        return Health::Busy;
    if (signs.fellBackToCpu)
        return Health::CpuFallback;
    if (signs.probe.machine.powerMode == "low")
        return Health::LowPower;
    const bool slowsOrOscillates = signs.shape == TraceShape::RampsDown || signs.shape == TraceShape::Oscillates;
    if (!signs.isBandwidthDown() && (slowsOrOscillates || (signs.isSlow() && host.thermalLevel >= 2)))
        return Health::Throttling;
    if (signs.shape != TraceShape::Flat || (signs.erratic && signs.isSlow()))
        return Health::Busy;
    if (looksWedged(signs))
        return Health::WedgedClock;
    if (signs.isBandwidthDown() && signs.computeRatio && *signs.computeRatio < signs.downRatio)
        return Health::Busy;
    if (signs.isSlow())
        return signs.mayGpuBeUsedByOthers() && signs.slowest->onGpu ? Health::Busy : Health::Slow;
    return signs.slowestRatio ? Health::Healthy : Health::NoReference;
}

QString deficitText(const ProbeSigns& signs)
{
    return text("%1 is %2× slower than %3", titleOf(*signs.slowest), 1 / *signs.slowestRatio,
                referenceName(signs.probe));
}

void explainBusy(Diagnosis& diagnosis, const ProbeSigns& signs)
{
    const HostState& host = signs.host;
    const bool loaded = host.isBusy(signs.probe.machine.cores);
    QStringList reasons;
    if (loaded)
        reasons << host.loadSentence();
    if (signs.isGpuUsedByOthers() || signs.mayGpuBeUsedByOthers())
        reasons << text("The GPU was %1% active before the check gave it any work.", *signs.gpuAtRest.gpuActive * 100);
    if (const ProbeSeries* erratic = signs.shape == TraceShape::Flat ? signs.erratic : signs.compute)
        reasons << text("%1 is erratic: its samples spread by %2%.", titleOf(*erratic), spreadOf(*erratic) * 100);
    if (signs.isSlow()) {
        const bool ofBandwidth = signs.slowestRatio == signs.bandwidthRatio;
        reasons << deficitText(signs) +
                       (signs.isBandwidthDown() && !ofBandwidth ? ", and bandwidth is down too." : ".");
    }
    if (!loaded && !host.servers.empty())
        reasons << text("Still in memory: %1.", programNames(host.servers).join(", "));
    diagnosis.summary = reasons.join(' ');

    const QStringList suspects = programNames(loaded ? host.heaviest : host.servers);
    const auto memory = signs.probe.machine.memoryBytes;
    if (!suspects.isEmpty())
        diagnosis.nextStep =
            text("Quit %1 if you can, and check again before you conclude anything.", suspects.join(", "));
    else if (memory && host.wiredBytes > *memory / 2)
        diagnosis.nextStep =
            "Over half the memory is wired, as a killed server can leave it. Restart, and check again.";
    else
        diagnosis.nextStep = "Quit other programs and GPU jobs, and check again before you conclude anything.";
}

void explainWedged(Diagnosis& diagnosis, const ProbeSigns& signs)
{
    QStringList parts;
    parts << (signs.computeRatio ? text("Compute is %1× down and flat", 1 / *signs.computeRatio)
                                 : "Compute is flat and far below this chip's band");
    if (signs.bandwidthRatio >= signs.downRatio)
        parts << "bandwidth is normal";
    if (signs.compute->onGpu && signs.cpuRatio && *signs.cpuRatio < signs.downRatio)
        parts << text("the CPU is %1× slow too", 1 / *signs.cpuRatio);
    diagnosis.summary = parts.join(", ") + (signs.reportsZeroClock
                                                ? ". Confirmed: the GPU reported 0 MHz and 0 mW during proven GPU work."
                                                : ". GPU telemetry has not confirmed it.");
    if (signs.computeRatio)
        diagnosis.summary += text(" The reference is %1.", referenceName(signs.probe));
    diagnosis.nextStep = "Try a warm reboot (sudo shutdown -r now), then check again.";
}

void explainThrottling(Diagnosis& diagnosis, const ProbeSigns& signs)
{
    if (signs.shape == TraceShape::RampsDown)
        diagnosis.summary = text("%1 ramped down by %2% while it ran.", titleOf(*signs.compute),
                                 (1 - endToStart(*signs.compute)) * 100);
    else if (signs.shape == TraceShape::Oscillates)
        diagnosis.summary = text("%1 oscillates, by %2%.", titleOf(*signs.compute), spreadOf(*signs.compute) * 100);
    else
        diagnosis.summary =
            text("%1, under %2 thermal pressure.", deficitText(signs), thermalName(*signs.host.thermalLevel));
    diagnosis.nextStep = "Let the machine cool and clear its vents, then run the sustained check to see the curve.";
}

void explainFine(Diagnosis& diagnosis, const ProbeSigns& signs)
{
    if (signs.slowestRatio) {
        diagnosis.summary = text("Compute is steady, and no reading is below %1% of %2.",
                                 static_cast<int>(*signs.slowestRatio * 100), referenceName(signs.probe));
        const ProbeRecord reference{.series = signs.probe.reference.series};
        const ProbeSeries* usual = computeSeries(reference);
        const bool hasGpu =
            (signs.compute && signs.compute->onGpu) || (usual && usual->onGpu) || signs.probe.machine.gpuCores;
        if (hasGpu &&
            !(signs.compute && signs.compute->onGpu && speedRatio(*signs.compute, signs.probe.reference.series)))
            diagnosis.summary += " That covers the CPU and memory only: the GPU could not be compared.";
        diagnosis.nextStep = "Go on and measure.";
        if (signs.probe.reference.twin && signs.computeRatio > 1 / signs.downRatio) {
            diagnosis.nextStep =
                text("Check %1: its compute is %2× slower than this machine's, so it is a poor reference.",
                     referenceName(signs.probe), *signs.computeRatio);
        }
    } else if (!signs.compute) {
        diagnosis.summary = "No reference yet, and compute could not be measured.";
        diagnosis.nextStep = "Run “twinbench doctor” to see which tools are missing.";
    } else if (signs.farBelowBand) {
        diagnosis.summary = "No reference yet, but the GPU is far below the rough band for this chip.";
        diagnosis.nextStep =
            "Restart and check again, or compare with a twin. This check will not serve as a baseline.";
    } else {
        diagnosis.summary =
            "Compute is steady and nothing looks wrong, but there is no earlier check or twin to compare with.";
        diagnosis.nextStep = "Later checks are judged against this one. To judge it now, compare it with a twin: "
                             "another machine of this kind.";
    }
}

} // namespace

Health verdictOf(const ProbeRecord& probe)
{
    return verdictFrom(ProbeSigns(probe));
}

bool isWorthPausingFor(const ProbeRecord& probe)
{
    const Health verdict = verdictOf(probe);
    return verdict == Health::WedgedClock || (!isFine(verdict) && !probe.reference.series.empty());
}

bool failsOnlyOnCpuReadings(const ProbeRecord& probe)
{
    ProbeRecord without = probe;
    std::erase_if(without.series, [](const ProbeSeries& series) {
        return series.microbenchmark == Microbenchmark::CpuMatmul ||
               series.microbenchmark == Microbenchmark::CpuBandwidth;
    });
    return !isFine(verdictOf(probe)) && isFine(verdictOf(without));
}

Diagnosis diagnose(const ProbeRecord& probe)
{
    const ProbeSigns signs(probe);
    Diagnosis diagnosis{.verdict = verdictFrom(signs)};
    diagnosis.evidence = evidenceOf(signs);
    diagnosis.ruledOut = ruledOutBy(signs, diagnosis.verdict);
    switch (diagnosis.verdict) {
    case Health::Healthy:
    case Health::NoReference:
        explainFine(diagnosis, signs);
        break;
    case Health::Busy:
        explainBusy(diagnosis, signs);
        break;
    case Health::Throttling:
        explainThrottling(diagnosis, signs);
        break;
    case Health::WedgedClock:
        explainWedged(diagnosis, signs);
        break;
    case Health::CpuFallback:
        diagnosis.summary =
            signs.gpuToCpu
                ? text("The GPU's matmul is only %1× the CPU's, so it seems to run on the CPU.", *signs.gpuToCpu)
                : "The work that was meant for the GPU ran on the CPU.";
        diagnosis.nextStep =
            "Use a native build of Python and MLX (or llama-server) with GPU support, not one under Rosetta.";
        break;
    case Health::LowPower:
        diagnosis.summary = "Low power mode is on." + (signs.isSlow() ? ' ' + deficitText(signs) + '.' : QString());
        diagnosis.nextStep = "Turn it off in the system's energy settings, then check again.";
        break;
    case Health::Swapping:
        diagnosis.summary = "The machine is short of memory. " + signs.host.memorySentence();
        diagnosis.nextStep =
            signs.host.servers.empty()
                ? "Quit what holds the memory, or restart if a server was killed; then check again."
                : text("Unload or quit %1, then check again.", programNames(signs.host.servers).join(", "));
        break;
    case Health::Slow:
        diagnosis.summary = deficitText(signs) + ", and nothing that was read explains it.";
        diagnosis.nextStep =
            "Check again. If it stays slow, try a warm reboot, and compare “twinbench doctor” with the twin's.";
        break;
    }
    return diagnosis;
}

QString titleOf(Health verdict)
{
    static constexpr std::array titles{"Healthy",      "No reference yet", "Busy",     "Throttling", "Wedged clock",
                                       "CPU fallback", "Low power",        "Swapping", "Slow"};
    static_assert(titles.size() == EnumNames<Health>::names.size());
    return titles[static_cast<size_t>(verdict)];
}

QString warningOf(const ProbeRecord& probe)
{
    const Diagnosis diagnosis = diagnose(probe);
    return text("The hardware check says %1. %2 %3", nameOf(diagnosis.verdict), diagnosis.summary, diagnosis.nextStep);
}

} // namespace twinbench
