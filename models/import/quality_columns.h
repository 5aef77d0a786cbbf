#pragma once

#include "models/import/table_layout.h"

namespace twinbench {

/// The figures of quality in a plain table. They go into cells of their own, also where a line holds speeds too.
class QualityColumns {
public:
    QualityColumns(const RawTable& table, const TableLayout& layout, QChar decimalMark);

    /// Moves a line's figures of quality into a record of their own. None if it has no KL divergence and no perplexity.
    std::optional<SummaryRecord> takeFrom(SummaryRecord& line) const;
    /// `context` is the line's, if it has one.
    void add(SummaryRecord quality, int subject, std::optional<int> context);
    /// One for each row and context.
    std::vector<ImportedResult> results() const;

private:
    /// A line's context is that of its speeds, and may not be the one at which quality was measured.
    bool m_isBesideSpeeds;
    /// Top-1 agreement is written from 0 to 100, and not from 0 to 1.
    bool m_isInPercent = false;
    std::map<int, std::vector<ImportedResult>> m_bySubject;
};

} // namespace twinbench
