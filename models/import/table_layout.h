#pragma once

#include "models/import/import.h"
#include "models/input/raw_table.h"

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
    bool m_isOwn = false;
};

/// Such a column records a result or a detail of one run, so it is never taken for a setting.
bool namesAnOutcome(const QString& key);

/// The cells of these columns, as one text.
QString joinedCells(const RawRow& row, const QList<int>& columns);

} // namespace twinbench
