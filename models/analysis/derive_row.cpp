#include "models/analysis/derive_row.h"

#include "models/analysis/drift.h"
#include "models/analysis/energy.h"
#include "models/analysis/imported_cells.h"
#include "models/analysis/judge_round.h"
#include "models/analysis/judge_trial.h"
#include "models/analysis/machine_findings.h"
#include "models/analysis/pool_cell.h"
#include "models/analysis/visit_findings.h"
#include "models/common/text.h"

#include <algorithm>

namespace twinbench {
namespace {

using Annotations = std::map<qint64, AnnotationRecord>;

/// Ollama reports a load time on every request. Its least is bookkeeping, unless even that is a real load.
double usualLoadMs(const RowLog& log)
{
    double least = 250;
    for (const LoggedTrial& trial : log.trials)
        least = std::min(least, trial.record->usage.loadMs.value_or(least));
    return least;
}

std::optional<Finding> failedEviction(const TrialRecord& trial)
{
    constexpr double mostResident = 0.05;
    if (!trial.residentShare)
        return Finding{FindingCode::NotEvicted, "Nothing shows that the weights left the page cache."};
    if (*trial.residentShare <= mostResident)
        return std::nullopt;
    return Finding{FindingCode::NotEvicted,
                   text("%1% of the weights stayed in the page cache.", *trial.residentShare * 100)};
}

std::vector<RoundResult> judgeRounds(const RowSpec& spec, const RowLog& log, const Annotations& annotations,
                                     const MachineLog& machineLog)
{
    QHash<qint64, qint64> exclusions;
    for (const auto& [number, annotation] : annotations) {
        if (annotation.kind == AnnotationKind::Exclude)
            exclusions[annotation.target] = number;
    }
    const CacheEvidence cache(log);
    const double usualLoad = usualLoadMs(log);
    std::vector<RoundResult> rounds;
    for (const LoggedTrial& logged : log.trials) {
        TrialResult trial = judgeTrial(logged, cache, usualLoad);
        if (spec.setup.evict && logged.record->cell.mode == Mode::ColdStart && trial.status != Status::Failed) {
            if (const auto finding = failedEviction(*logged.record))
                trial.findings << *finding;
        }
        if (exclusions.contains(logged.number)) {
            trial.exclusion = exclusions[logged.number];
            trial.findings << Finding{FindingCode::ExcludedByHand, annotations.at(*trial.exclusion).text};
        }
        trial.findings << machineFindings(logged, machineLog);
        trial.status = statusOf(trial.findings);
        if (rounds.empty() || rounds.back().first().round != logged.record->round)
            rounds.emplace_back();
        rounds.back().streams.push_back(std::move(trial));
    }
    for (RoundResult& round : rounds) {
        judgeRound(round);
        addEnergy(round, machineLog);
    }
    spreadEarlyEvents(rounds);
    return rounds;
}

ModelLabel labelOf(const RowSpec& spec, const Visit* visit)
{
    const ModelLabel known = visit && !visit->server.label.model.isEmpty() ? visit->server.label : labelFromId(spec.id);
    return {spec.model.isEmpty() ? known.model : spec.model, spec.quant.isEmpty() ? known.quant : spec.quant};
}

void addVisitFindings(RowResult& row, const RowLog& log, const MachineIdentity& machine)
{
    for (const auto& visit : log.visits) {
        Findings findings = visitFindings(*visit, *log.visits.front());
        if (const auto change = machineChange(machine, visit->run.machine))
            findings << Finding{FindingCode::MachineChanged, *change};
        const auto drift = findDrift(row, visit.get());
        for (CellResult& cell : row.cells) {
            const auto isDuring = [&](const RoundResult& round) { return round.streams.front().visit == visit; };
            if (std::none_of(cell.rounds.begin(), cell.rounds.end(), isDuring))
                continue;
            mergeFindings(cell.findings, findings);
            if (drift && cell.key.mode != Mode::ColdStart)
                mergeFindings(cell.findings, {*drift});
        }
    }
}

} // namespace

RowResult deriveRow(const Plan& plan, const RowSpec& spec, const RowLog& log, const Annotations& annotations,
                    const MachineIdentity& machine, const MachineLog& machineLog)
{
    RowResult row{.spec = spec};
    if (!log.visits.empty())
        row.visit = log.visits.back();
    row.label = labelOf(spec, row.visit.get());

    std::map<CellKey, CellResult> cells;
    if (plan.row(spec.key)) {
        for (const CellKey& key : plan.cellsOf(spec))
            cells[key];
    }
    for (RoundResult& round : judgeRounds(spec, log, annotations, machineLog)) {
        auto& rounds = round.first().role == Role::Measure ? cells[round.first().cell].rounds : row.preparation;
        rounds.push_back(std::move(round));
    }
    for (const LoggedSkip& skip : log.skips) {
        CellResult& cell = cells[skip.record.cell];
        if (cell.rounds.empty() || cell.rounds.back().streams.back().number < skip.number)
            cell.skip =
                Finding{fromName<FindingCode>(skip.record.code).value_or(FindingCode::TooBig), skip.record.detail};
    }
    addImportedCells(log, cells);
    for (auto& [key, cell] : cells) {
        cell.key = key;
        poolCell(cell);
        row.cells.push_back(std::move(cell));
    }
    addVisitFindings(row, log, machine);
    return row;
}

} // namespace twinbench
