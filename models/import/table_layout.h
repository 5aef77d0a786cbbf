#pragma once

#include "models/import/import.h"
#include "models/import/length_columns.h"

namespace twinbench {

/// Which column of a plain table holds what.
class TableLayout {
public:
    TableLayout(const RawTable& table, const QMap<QString, ColumnRole>& byHand);

    ColumnRole roleOf(int column) const { return m_guesses[column].role; }
    /// -1 if no column has the role.
    int columnOf(ColumnRole role) const { return m_columns.value(role, -1); }
    bool has(ColumnRole role) const { return columnOf(role) >= 0; }
    bool isDoubtful(ColumnRole role) const { return has(role) && m_guesses[columnOf(role)].doubtful; }
    /// By the analyst or a tool's reader, and not by a guess.
    bool isChosen(int column) const { return m_guesses[column].rank < 0; }
    /// The context, or both of its parts.
    bool hasLength() const
    {
        return has(ColumnRole::Context) || (has(ColumnRole::CachedTokens) && has(ColumnRole::PrefillTokens));
    }
    bool hasQuality() const { return has(Metric::Kl) || has(Metric::Perplexity); }
    const LengthDoubts& doubts() const { return m_doubts; }
    /// A column of free text in which rows of one cell differ, or -1.
    int tellingText() const { return m_tellingText; }
    /// That text could describe a setting, so such rows are no repeats of one measurement.
    bool textKeepsRowsApart() const { return m_textKeepsRowsApart; }
    QList<int> columnsOf(std::initializer_list<ColumnRole> roles) const;
    /// Those that tell one row of the session from another.
    QList<int> subjectColumns() const;
    /// Those whose role `isRequestSpeed`.
    QList<int> speedColumns() const;
    /// Those of metrics that are not speeds, such as memory and energy.
    QList<int> otherFigureColumns() const;
    /// Mean or median, if the names of the speeds' columns say so.
    Statistic statistic() const;
    /// Twinbench wrote it.
    bool isOwn() const { return m_isOwn; }

private:
    template <class Wanted>
    QList<int> columnsWhere(Wanted isWanted) const;
    void keepBestOfEachRole();
    void findUnknownSettings(const RawTable& table, const QList<int>& unknown);

    std::vector<ColumnGuess> m_guesses;
    QMap<ColumnRole, int> m_columns;
    LengthDoubts m_doubts;
    int m_tellingText = -1;
    bool m_textKeepsRowsApart = false;
    bool m_isOwn = false;
};

/// Such a column records a result or a detail of one run, so it is never taken for a setting.
bool namesAnOutcome(const QString& key);

/// The cells of these columns, as one text.
QString joinedCells(const RawRow& row, const QList<int>& columns);

} // namespace twinbench
