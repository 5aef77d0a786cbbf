#include "models/analysis/derived_row.h"

#include "models/analysis/cell_shape.h"
#include "models/analysis/energy.h"
#include "models/analysis/identity.h"
#include "models/analysis/imported_cells.h"
#include "models/analysis/judge_play.h"
#include "models/analysis/judge_round.h"
#include "models/analysis/judge_trial.h"
#include "models/analysis/machine_findings.h"
#include "models/analysis/pass_curve.h"
#include "models/analysis/pass_steps.h"
#include "models/analysis/pool_cell.h"
#include "models/analysis/pool_passages.h"
#include "models/analysis/preparation_findings.h"
#include "models/analysis/visit_findings.h"
#include "models/common/text.h"

#include <algorithm>

namespace twinbench {
namespace {

std::optional<Finding> failedEviction(const TrialRecord& trial)
{
    constexpr double mostResident = 0.05;
    if (!trial.residentShare)
        return Finding{FindingCode::NotEvicted, "Nothing shows that the system dropped the weights from memory."};
    if (*trial.residentShare <= mostResident)
        return std::nullopt;
    return Finding{FindingCode::NotEvicted,
                   text("%1% of the weights were still in memory before the start.", *trial.residentShare * 100)};
}

/// For each trial that was excluded by hand, the number of the annotation that did it.
QHash<qint64, qint64> exclusionsIn(const std::map<qint64, AnnotationRecord>& annotations)
{
    QHash<qint64, qint64> exclusions;
    for (const auto& [number, annotation] : annotations) {
        if (annotation.kind == AnnotationKind::Exclude)
            exclusions[annotation.target] = number;
    }
    return exclusions;
}

} // namespace

DerivedRow::DerivedRow(const RowSpec& spec, const QList<CellKey>& plannedCells)
    : m_result{.spec = spec, .label = rowLabel(spec, nullptr)}
{
    m_result.cells.reserve(plannedCells.size());
    for (const CellKey& key : std::set(plannedCells.begin(), plannedCells.end()))
        m_result.cells.push_back({.key = key, .planned = true});
}

void DerivedRow::update(const RowSources& sources)
{
    const RowLog& log = sources.log;
    takeVisits(sources);
    takeEvidence(log);
    takeSkipsAndSummaries(log);
    takePassages(log);
    if (m_judged < log.trials.size()) {
        m_judged = log.startOfRound(m_judged);
        dropRoundsFrom(log.trials[m_judged].number);
    }
    for (const Visit* visit : judgeNewRounds(sources)) {
        const auto drift = findDrift(m_result, visit);
        if (std::exchange(m_visits[visit].drift, drift) == drift)
            continue;
        for (const CellResult& cell : m_result.cells)
            m_changedCells.insert(cell.key);
    }
    for (const CellKey& key : m_changedCells)
        poolAgain(changeCell(key), log);
    m_changedCells.clear();
    markFlatWaits(m_result, baselineMode, m_evidence.cache());
    if (std::ranges::any_of(m_result.cells, [](const CellResult& cell) { return climbs(cell.key.mode); }) ||
        !m_result.steps.empty()) {
        markFlatWaits(m_result, Mode::OnePass, m_evidence.cache());
        deriveCurve(m_result);
    }
}

void DerivedRow::setRunDrifts(const std::vector<RunDrift>& drifts)
{
    m_runDrifts = drifts;
    for (const CellResult& cell : m_result.cells)
        m_changedCells.insert(cell.key);
}

void DerivedRow::takeVisits(const RowSources& sources)
{
    const auto& visits = sources.log.visits;
    if (m_visits.size() == visits.size())
        return;
    for (size_t index = m_visits.size(); index < visits.size(); ++index) {
        Findings findings = visitFindings(*visits[index], *visits.front());
        if (const auto change = machineChange(sources.machine, visits[index]->run.machine))
            findings << Finding{FindingCode::MachineChanged, *change};
        m_visits[visits[index].get()].findings = findings;
    }
    m_result.visit = visits.back();
    m_result.label = rowLabel(m_result.spec, m_result.visit.get());
    // An imported cell belongs to the row's latest visit.
    for (const CellResult& cell : m_result.cells) {
        if (!cell.summaries.empty())
            m_changedCells.insert(cell.key);
    }
}

void DerivedRow::takeEvidence(const RowLog& log)
{
    for (; m_inEvidence < log.trials.size(); ++m_inEvidence) {
        const LoggedTrial& trial = log.trials[m_inEvidence];
        const RowEvidence::Affects affects = m_evidence.add(trial, log.opensRound(m_inEvidence));
        if (affects == RowEvidence::Affects::Row)
            m_judged = 0;
        while (affects == RowEvidence::Affects::Visit && m_judged > 0 && log.trials[m_judged - 1].visit == trial.visit)
            --m_judged;
    }
}

void DerivedRow::takeSkipsAndSummaries(const RowLog& log)
{
    for (; m_skipsTaken < log.skips.size(); ++m_skipsTaken) {
        const LoggedSkip& skip = log.skips[m_skipsTaken];
        m_latestSkips[changeCell(skip.record.cell).key] = skip;
    }
    for (; m_summariesTaken < log.summaries.size(); ++m_summariesTaken) {
        const auto& summary = log.summaries[m_summariesTaken];
        changeCell(summary->cell).summaries.push_back(summary);
    }
}

void DerivedRow::takePassages(const RowLog& log)
{
    for (; m_passagesTaken < log.passages.size(); ++m_passagesTaken) {
        const LoggedPassage& passage = log.passages[m_passagesTaken];
        changeCell(passage.record->cell).passages[passage.record->passage] = passage;
    }
}

void DerivedRow::dropRoundsFrom(qint64 recordNumber)
{
    const auto dropFrom = [&](std::vector<RoundResult>& rounds) {
        const size_t before = rounds.size();
        while (!rounds.empty() && rounds.back().streams.front().number >= recordNumber)
            rounds.pop_back();
        return rounds.size() < before;
    };
    dropFrom(m_result.preparation);
    while (!m_result.steps.empty() && m_result.steps.back().trial.number >= recordNumber)
        m_result.steps.pop_back();
    for (CellResult& cell : m_result.cells) {
        dropFrom(cell.unfinished);
        if (dropFrom(cell.rounds))
            m_changedCells.insert(cell.key);
    }
}

std::set<const Visit*> DerivedRow::judgeNewRounds(const RowSources& sources)
{
    const RowLog& log = sources.log;
    const QHash<qint64, qint64> exclusions = exclusionsIn(sources.annotations);
    const auto judgeStream = [&](const LoggedTrial& logged) {
        TrialResult trial = judgeTrial(logged, m_evidence.cache(), m_evidence.usualLoadMs());
        if (const auto changed = identityFinding(logged, log)) {
            mergeFindings(trial.findings, {*changed});
            trial.figures = {};
        }
        if (m_result.spec.setup.evict && startsCold(logged.record->cell.mode) && trial.status != Status::Failed) {
            if (const auto finding = failedEviction(*logged.record))
                trial.findings << *finding;
        }
        if (exclusions.contains(logged.number)) {
            trial.exclusion = exclusions[logged.number];
            trial.findings << Finding{FindingCode::ExcludedByHand, sources.annotations.at(*trial.exclusion).text};
        }
        trial.findings << machineFindings(logged, sources.machineLog) << preparationFindings(*logged.record);
        trial.status = statusOf(trial.findings);
        return trial;
    };
    std::set<const Visit*> checkedForDrift;
    while (m_judged < log.trials.size()) {
        const Visit* visit = log.trials[m_judged].visit.get();
        RoundResult round;
        do {
            round.streams.push_back(judgeStream(log.trials[m_judged++]));
        } while (m_judged < log.trials.size() && !log.opensRound(m_judged));
        // In a damaged file, a play's number may also stand on a request that is no turn.
        const auto isTurn = [](const TrialResult& trial) { return plays(trial.record->cell.mode); };
        if (isTurn(round.streams.front())) {
            std::erase_if(round.streams, std::not_fn(isTurn));
            judgePlay(round, m_result.preparation, toMs(m_evidence.cache().fixedUs(visit)));
        } else {
            judgeRound(round);
            addEnergy(round, sources.machineLog);
        }
        if (round.status == Status::Accepted && m_evidence.sendsEarlyText(visit)) {
            markRound(round, {FindingCode::EarlyEvent,
                              "This server sends text before it has read the prompt, as its longer prompts show."});
        }
        for (const Finding& finding : modeFindings(round))
            markRound(round, finding);
        if (round.first().isStepOfPass())
            addStep(m_result.steps, round, m_evidence.cache().fixedUs(visit));
        if (round.first().role == Role::Sentinel)
            checkedForDrift.insert(visit);
        auto& rounds = round.first().role != Role::Measure ? m_result.preparation
                       : round.play && !round.play->isOver ? changeCell(round.first().cell).unfinished
                                                           : changeCell(round.first().cell).rounds;
        rounds.push_back(std::move(round));
    }
    return checkedForDrift;
}

void DerivedRow::poolAgain(CellResult& cell, const RowLog& log) const
{
    cell = CellResult{.key = cell.key,
                      .planned = cell.planned,
                      .rounds = std::move(cell.rounds),
                      .unfinished = std::move(cell.unfinished),
                      .passages = std::move(cell.passages),
                      .summaries = std::move(cell.summaries)};
    if (const auto latest = m_latestSkips.find(cell.key); latest != m_latestSkips.end()) {
        const auto& [number, skip] = latest->second;
        qint64 lastAttempt = cell.rounds.empty() ? 0 : cell.rounds.back().streams.back().number;
        for (const auto& scored : cell.passages)
            lastAttempt = std::max(lastAttempt, scored.second.number);
        if (lastAttempt < number)
            cell.skip = Finding{fromName<FindingCode>(skip.code).value_or(FindingCode::TooBig), skip.detail};
    }
    // What was measured takes the place of what was imported.
    if (cell.wasAttempted())
        cell.summaries.clear();
    if (!cell.summaries.empty()) {
        cell.visit = log.visits.back();
        poolSummaries(cell);
    }
    if (!cell.passages.empty())
        poolPassages(cell);
    poolCell(cell);
    if (cell.passages.empty())
        cell.progress = progressOf(cell.rounds, m_evidence.gaveUpTokenIds());

    Findings drifts;
    const Visit* visit = nullptr;
    for (const RoundResult& round : cell.rounds) {
        const Visit* own = round.streams.front().visit.get();
        if (std::exchange(visit, own) == own)
            continue;
        const VisitVerdict& verdict = m_visits.at(visit);
        mergeFindings(cell.findings, verdict.findings);
        if (startsCold(cell.key.mode))
            continue;
        if (verdict.drift)
            drifts << *verdict.drift;
        for (const RunDrift& drift : m_runDrifts) {
            if (drift.run == visit->run)
                drifts << drift.finding;
        }
    }
    const auto isSmaller = [](const Finding& a, const Finding& b) { return a.factor < b.factor; };
    if (!drifts.isEmpty())
        mergeFindings(cell.findings, {*std::max_element(drifts.cbegin(), drifts.cend(), isSmaller)});
}

CellResult& DerivedRow::changeCell(const CellKey& key)
{
    m_changedCells.insert(key);
    std::vector<CellResult>& cells = m_result.cells;
    const auto place =
        std::partition_point(cells.begin(), cells.end(), [&](const CellResult& cell) { return cell.key < key; });
    return place != cells.end() && place->key == key ? *place : *cells.insert(place, {.key = key});
}

} // namespace twinbench
