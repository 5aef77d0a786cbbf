#include "models/display/table.h"

#include "models/common/text.h"

#include <algorithm>

namespace twinbench {

std::optional<double> Value::number() const
{
    if (const auto* count = std::get_if<qint64>(&m_value))
        return static_cast<double>(*count);
    if (const auto* figure = std::get_if<double>(&m_value))
        return *figure;
    return std::nullopt;
}

QString Value::display() const
{
    if (const auto* words = std::get_if<QString>(&m_value))
        return *words;
    if (const auto* count = std::get_if<qint64>(&m_value))
        return grouped(*count);
    return m_digits.isEmpty() ? significant(number()) : m_digits;
}

Value Table::at(size_t row, const QString& column) const
{
    const qsizetype index = columns.indexOf(column);
    return index < 0 ? Value() : rows.at(row).at(index);
}

bool Table::isNumeric(int column) const
{
    return figureColumns.contains(columns[column]) ||
           std::any_of(rows.begin(), rows.end(), [&](const auto& row) { return row[column].number().has_value(); });
}

Table withoutEmptyColumns(Table table)
{
    for (qsizetype column = table.columns.size() - 1; column > 0; --column) {
        const auto isBlank = [&](const std::vector<Value>& line) {
            return line[column] == Value() || line[column] == Value("");
        };
        if (!std::all_of(table.rows.begin(), table.rows.end(), isBlank))
            continue;
        table.columns.removeAt(column);
        for (std::vector<Value>& line : table.rows)
            line.erase(line.begin() + column);
    }
    return table;
}

} // namespace twinbench
