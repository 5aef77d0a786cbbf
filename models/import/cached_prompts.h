#pragma once

#include "models/import/draft/tool_reader.h"

namespace twinbench {

/// Files the results of a table that says how much of each prompt was cached. Decode belongs to the whole context.
/// Prefill and TTFT are those of the new tokens alone, and so go into a follow-up cell at the cached depth.
class CachedPrompts {
public:
    explicit CachedPrompts(const TableMeaning& meaning) : m_meaning(meaning) {}

    /// The result's context is the whole prompt. Returns whether it had a figure that means anything.
    bool add(ImportedResult whole, int cachedTokens, std::vector<ImportedResult>& results);

private:
    void addStep(ImportedResult step, int cachedTokens, std::vector<ImportedResult>& results);

    struct Pass {
        int tokens = 0;
        double ms = 0;
    };

    const TableMeaning& m_meaning;
    /// For each subject, how far its steps reach from an empty cache without a gap.
    QHash<int, Pass> m_passes;
};

} // namespace twinbench
