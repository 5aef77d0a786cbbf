#include "models/analysis/machine_findings.h"

#include "models/common/text.h"
#include "models/health/diagnosis.h"
#include "models/health/probe_signs.h"

#include <algorithm>

namespace twinbench {
namespace {

bool isWorse(const ProbeRecord& check, Health verdict, const ProbeRecord& opening)
{
    // These faults spoil trials whatever the check measured. Load or heat counts only if the check itself ran slower.
    const bool lasting = verdict == Health::Swapping || verdict == Health::LowPower || verdict == Health::CpuFallback;
    return (lasting && verdict != verdictOf(opening)) ||
           std::any_of(check.series.begin(), check.series.end(), [&](const ProbeSeries& series) {
               return decidesVerdict(series) &&
                      speedRatio(series, opening.series).value_or(1) < downRatioOf(computeSeries(check));
           });
}

} // namespace

const LoggedProbe* openingCheck(const MachineLog& log)
{
    const auto opening = std::find_if(log.probes.rbegin(), log.probes.rend(), [](const LoggedProbe& probe) {
        return probe.record.occasion == ProbeOccasion::BeforeSweep;
    });
    return opening == log.probes.rend() ? nullptr : &*opening;
}

void judgeLatestCheck(MachineLog& log)
{
    LoggedProbe& check = log.probes.last();
    const Diagnosis diagnosis = diagnose(check.record);
    if (isFine(diagnosis.verdict))
        return;
    check.doubt = text("The hardware check before it said %1. %2", nameOf(diagnosis.verdict), diagnosis.summary);
    const LoggedProbe* opening = openingCheck(log);
    if (!opening || opening == &check || !isWorse(check.record, diagnosis.verdict, opening->record))
        return;
    const LoggedProbe& before = log.probes[log.probes.size() - 2];
    check.lastGoodNumber = before.failure ? before.lastGoodNumber : before.number;
    check.failure = text("The next hardware check said %1. %2", nameOf(diagnosis.verdict), diagnosis.summary);
}

Findings machineFindings(const LoggedTrial& trial, const MachineLog& log)
{
    Findings findings;
    const LoggedProbe* before = nullptr;
    for (const LoggedProbe& check : log.probes) {
        if (check.number < trial.number && check.record.startedAt >= trial.visit->run.startedAt)
            before = &check;
        if (check.failure && check.lastGoodNumber < trial.number && trial.number < check.number)
            mergeFindings(findings, {{FindingCode::MachineUnhealthy, *check.failure}});
    }
    if (before && before->doubt && !trial.visit->server.roundTripMs)
        findings << Finding{FindingCode::MachineSuspect, *before->doubt};
    if (trial.record->machineShared)
        findings << Finding{FindingCode::MachineBusy, "Another Twinbench was measuring on this machine."};
    if (log.host.isEmpty())
        return findings;
    const HostState host = stateOf(hostReadingsOf(log, *trial.record, 0, trial.timing.lastUs, false));
    if (!trial.record->machineShared && host.isBusy(trial.visit->run.machine.cores))
        findings << Finding{FindingCode::MachineBusy, host.loadSentence()};
    if (host.memoryPressure > 0 || host.isSwapping())
        findings << Finding{FindingCode::MemoryPressure, host.memorySentence()};
    if (host.thermalLevel > 0)
        findings << Finding{FindingCode::Thermal, text("Thermal pressure was %1.", thermalName(*host.thermalLevel))};
    return findings;
}

std::vector<const HostRecord*> hostReadingsOf(const MachineLog& log, const TrialRecord& trial, qint64 fromUs,
                                              qint64 toUs, bool inside)
{
    std::vector<const HostRecord*> readings;
    const qint64 from = trial.startedAt.toMSecsSinceEpoch() + fromUs / 1000;
    const qint64 to = from + (toUs - fromUs) / 1000;
    const auto endsBefore = [&](const HostRecord& reading) { return reading.at.toMSecsSinceEpoch() <= from; };
    for (auto reading = std::partition_point(log.host.begin(), log.host.end(), endsBefore); reading != log.host.end();
         ++reading) {
        const qint64 end = reading->at.toMSecsSinceEpoch();
        const qint64 overlap = std::min(end, to) - std::max(end - reading->spanMs, from);
        if (overlap < 0)
            break;
        if (!inside || overlap * 10 >= reading->spanMs * 9)
            readings.push_back(&*reading);
    }
    return readings;
}

} // namespace twinbench
