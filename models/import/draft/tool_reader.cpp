#include "models/import/draft/tool_reader.h"

#include <algorithm>

namespace twinbench {

void ToolOutput::take(int firstLine, int lastLine)
{
    m_isTaken.resize(std::max<size_t>(m_isTaken.size(), lastLine + 1));
    std::fill(m_isTaken.begin() + firstLine, m_isTaken.begin() + lastLine + 1, true);
}

QString ToolOutput::rest() const
{
    if (m_isTaken.empty())
        return m_content;
    QString rest;
    forEachLine(m_content, [&](QStringView line, int number) {
        rest.append(number < std::ssize(m_isTaken) && m_isTaken[number] ? QStringView() : line).append('\n');
    });
    return rest.chopped(1);
}

void ToolOutput::startTable(TableMeaning meaning, const QString& before)
{
    meaning.isWrittenByReader = true;
    meanings.push_back(std::move(meaning));
    // As in JSON, the decimal mark is a point.
    tables.push_back({.syntax = RawTable::Syntax::Json, .before = before});
}

void ToolOutput::addRow(int line, const TextMap& cells)
{
    static const QStringList roleNames = columnRoleNames();
    RawTable& table = tables.back();
    RawRow& row = table.rows.emplace_back(RawRow{line});
    for (auto cell = cells.begin(); cell != cells.end(); ++cell) {
        if (cell->isEmpty())
            continue;
        if (!table.columns.contains(cell.key())) {
            table.setColumns(table.columns + QStringList{cell.key()});
            meanings.back().roles[table.keys.last()] =
                allColumnRoles().value(roleNames.indexOf(cell.key()), ColumnRole::Setting);
        }
        row.cells.resize(table.columns.size());
        row.cells[table.columns.indexOf(cell.key())] = *cell;
    }
}

} // namespace twinbench
