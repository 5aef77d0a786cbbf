#include "models/analysis/row_evidence.h"

#include "models/analysis/judge_trial.h"

namespace twinbench {

RowEvidence::Affects RowEvidence::add(const LoggedTrial& logged, bool opensRound)
{
    const TrialRecord& trial = *logged.record;
    const Visit* visit = logged.visit.get();
    bool changesRow = m_cache.wasReplayedBeforeItWasNew(logged);
    bool changesVisit = m_cache.add(logged);

    if (trial.usage.loadMs && *trial.usage.loadMs < m_usualLoadMs) {
        m_usualLoadMs = *trial.usage.loadMs;
        changesRow = true;
    }
    if (opensRound && trial.role != Role::FirstRequest && modeInfo(trial.cell.mode).timesNewPrompt() &&
        logged.timing.eventCount > 2) {
        const bool before = sendsEarlyText(visit);
        m_earlyTextLead[visit] += showsEarlyEvent(logged) ? 1 : -1;
        changesVisit = changesVisit || sendsEarlyText(visit) != before;
    }
    if (trial.promptKind == PromptKind::TokenIds)
        m_sentTokenIds = true;
    else if (m_sentTokenIds && !std::exchange(m_gaveUpTokenIds, true))
        changesRow = true;
    if (trial.role == Role::Measure) {
        const std::optional<int> limit = visit->server.contextLimit;
        auto& lastLimit = m_contextLimits.try_emplace(trial.cell, limit).first->second;
        changesRow = std::exchange(lastLimit, limit) != limit || changesRow;
    }
    return changesRow ? Affects::Row : changesVisit ? Affects::Visit : Affects::None;
}

} // namespace twinbench
