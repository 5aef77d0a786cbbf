#include "models/health/reference.h"

#include "models/common/text.h"
#include "models/health/diagnosis.h"
#include "models/health/probe_signs.h"

#include <algorithm>

namespace twinbench {
namespace {

QString twinName(const ProbeRecord& twinProbe)
{
    return twinProbe.machine.name.isEmpty() ? "the twin" : oneLine(twinProbe.machine.name, 60);
}

} // namespace

bool isSameHardware(const MachineIdentity& a, const MachineIdentity& b)
{
    return a.chip == b.chip && a.cores == b.cores && (!a.gpuCores || !b.gpuCores || a.gpuCores == b.gpuCores);
}

bool canBeBaseline(const ProbeRecord& probe)
{
    const ProbeSigns signs(probe);
    return isFine(verdictOf(probe)) && !signs.farBelowBand && !signs.reportsZeroClock;
}

ProbeReference ownPastReference(const ProbeRecord& probe, const QList<ProbeRecord>& history)
{
    QList<const ProbeRecord*> healthy;
    for (const ProbeRecord& past : history) {
        if (past.startedAt != probe.startedAt && isSameHardware(past.machine, probe.machine) && canBeBaseline(past))
            healthy << &past;
    }
    ProbeReference reference;
    for (const ProbeSeries& series : probe.series) {
        std::vector<std::pair<double, const ProbeSeries*>> alike;
        const ProbeSeries* onGpu = nullptr;
        for (const ProbeRecord* past : healthy) {
            if (const auto ratio = speedRatio(series, past->series))
                alike.emplace_back(*ratio, findComparable(past->series, series));
            else if (const ProbeSeries* other = findSeries(past->series, series.microbenchmark); other && other->onGpu)
                onGpu = other;
        }
        if (alike.empty()) {
            // This series cannot be compared. It is kept to show that the work used to run on a GPU, which reveals a
            // fallback to the CPU.
            if (onGpu && !series.onGpu)
                reference.series.push_back(*onGpu);
            continue;
        }
        // Sort the past series, the fastest first, and drop those that are slow against the fastest tenth. An early
        // probe had no reference and passed even if the machine was slow; later, faster probes reveal that.
        std::sort(alike.begin(), alike.end());
        const double least = alike[alike.size() / 10].first / downRatioOf(computeSeries(probe));
        std::erase_if(alike, [&](const auto& past) { return past.first > least; });
        reference.series.push_back(*alike[(alike.size() - 1) / 2].second);
    }
    if (!reference.series.empty()) {
        reference.name = text("its own past (%1 since %2)", counted(healthy.size(), "healthy probe"),
                              healthy.first()->startedAt.toLocalTime().date().toString(Qt::ISODate));
    }
    return reference;
}

Result<> checkTwin(const MachineIdentity& machine, const ProbeRecord& twinProbe)
{
    const QString name = twinName(twinProbe);
    if (!isSameHardware(machine, twinProbe.machine)) {
        return Error{
            text("%1 is no twin: its chip or core counts differ (%2).", name, oneLine(twinProbe.machine.chip, 80)),
            "Choose a probe of the same hardware."};
    }
    if (!canBeBaseline(twinProbe)) {
        const Health verdict = verdictOf(twinProbe);
        return Error{text("The probe of %1 is %2, so it cannot be a reference.", name,
                          isFine(verdict) ? "far below what its chip should do" : nameOf(verdict)),
                     "Take a clean probe there first."};
    }
    return {};
}

Result<ProbeReference> twinReference(const ProbeRecord& probe, const ProbeRecord& twinProbe)
{
    if (const Result<> fit = checkTwin(probe.machine, twinProbe); !fit)
        return fit.error();
    const QString name = twinName(twinProbe);
    const auto isShared = [&](const ProbeSeries& series) { return speedRatio(series, twinProbe.series).has_value(); };
    if (std::none_of(probe.series.begin(), probe.series.end(), isShared)) {
        return Error{text("The probe of %1 is of another kind, and different kinds are never compared.", name),
                     "Probe both machines with the same tools."};
    }
    return ProbeReference{name, true, twinProbe.series};
}

const ProbeRecord* mostRelevantProbe(const MachineLog& log)
{
    const auto bad = std::find_if(log.probes.rbegin(), log.probes.rend(),
                                  [](const LoggedProbe& probe) { return !isFine(verdictOf(probe.record)); });
    return log.probes.isEmpty() ? nullptr : bad == log.probes.rend() ? &log.probes.last().record : &bad->record;
}

} // namespace twinbench
