#include "models/analysis/machine_findings.h"

#include "models/common/text.h"
#include "models/health/diagnosis.h"
#include "models/health/probe_signs.h"

#include <algorithm>

namespace twinbench {
namespace {

/// Those that overlap the time, or with `inside`, those that lie in it by nine tenths. Times count from a trial's t0.
std::vector<const HostRecord*> readingsOf(const MachineLog& log, const TrialRecord& trial, qint64 fromUs, qint64 toUs,
                                          bool inside)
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

bool isWorse(const ProbeRecord& check, Health verdict, const ProbeRecord& opening)
{
    // Load or heat that has slowed nothing yet says nothing of the trials before it.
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
    if (log.host.isEmpty())
        return findings;
    const HostState host = stateOf(readingsOf(log, *trial.record, 0, trial.timing.lastUs, false));
    if (host.isBusy(trial.visit->run.machine.cores))
        findings << Finding{FindingCode::MachineBusy, host.loadSentence()};
    if (host.memoryPressure > 0 || host.isSwapping())
        findings << Finding{FindingCode::MemoryPressure, host.memorySentence()};
    if (host.thermalLevel > 0)
        findings << Finding{FindingCode::Thermal, text("Thermal pressure was %1.", thermalName(*host.thermalLevel))};
    return findings;
}

void addEnergy(CellResult& cell, const MachineLog& log)
{
    std::vector<double> prefill;
    std::vector<double> decode;
    for (const RoundResult& round : cell.rounds) {
        const TrialResult& first = round.streams.front();
        if (round.status != Status::Accepted || log.host.isEmpty())
            continue;
        const auto add = [&](std::vector<double>& joules, qint64 fromUs, qint64 toUs, std::optional<double> rate) {
            // A GPU at work that draws nothing is a broken meter, or was not used.
            const auto watts = stateOf(readingsOf(log, *first.record, fromUs, toUs, true)).gpuWatts;
            if (watts > 0 && rate > 0)
                joules.push_back(*watts / *rate);
        };
        // With several streams, one's prefill runs beside another's decode.
        if (round.streams.size() == 1)
            add(prefill, 0, first.timing.firstUs, first.figures.prefillTps);
        add(decode, first.timing.firstUs, first.timing.lastUs, round.aggregateTps);
    }
    cell.prefillJoulesPerToken = median(prefill);
    cell.decodeJoulesPerToken = median(decode);
}

} // namespace twinbench
