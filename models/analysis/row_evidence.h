#pragma once

#include "models/analysis/cache_evidence.h"

namespace twinbench {

/// What a row's trials show only when they are taken together. Each trial is judged in the light of it, so a new
/// trial can change the verdict on earlier ones.
class RowEvidence {
public:
    /// Which earlier trials have to be judged again. Ordered from fewest to most.
    enum class Affects { None, Visit, Row };

    /// Trials must be added in order. `opensRound`: it is the first stream of its round.
    Affects add(const LoggedTrial& trial, bool opensRound);

    const CacheEvidence& cache() const { return m_cache; }
    /// What the server reports as loading when it loads nothing: Ollama reports a load time on every request.
    double usualLoadMs() const { return m_usualLoadMs; }
    /// Whether the server sends text before its prefill is over. A short prefill hides that, so where most new prompts
    /// of a visit show it, it holds for all the visit's trials.
    bool sendsEarlyText(const Visit* visit) const { return m_earlyTextLead.value(visit) > 1; }
    /// Whether the row went over from token ids to another form of prompt.
    bool gaveUpTokenIds() const { return m_gaveUpTokenIds; }

private:
    CacheEvidence m_cache;
    /// The least that was reported. More than this first value is a real load, even if every request shows it.
    double m_usualLoadMs = 250;
    bool m_sentTokenIds = false;
    bool m_gaveUpTokenIds = false;
    /// New prompts that showed early text, less those that did not.
    QHash<const Visit*, int> m_earlyTextLead;
    /// The context limit under which each cell was last measured.
    std::map<CellKey, std::optional<int>> m_contextLimits;
};

} // namespace twinbench
