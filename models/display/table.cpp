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

} // namespace twinbench
