#include "models/import/table_reshaping.h"

#include "models/import/table_caption.h"
#include "models/input/typed_numbers.h"

#include <algorithm>
#include <utility>

namespace twinbench {

bool isTierHeading(const QString& name)
{
    const int tokens = readCount(name).value_or(0);
    return tokens >= 128 && tokens % 128 == 0;
}

void unpivotGrid(RawTable& table)
{
    QStringList names = table.columns;
    if (std::count_if(names.cbegin(), names.cend(), isTierHeading) < 2)
        return;
    if (isTierHeading(names.first()) && table.rows.front().cells.size() > names.size())
        names.prepend({});
    if (names.first().isEmpty())
        names.first() = looksLikeQuant(table.rows.front().cells.value(0)) ? "quant" : "model";
    QList<bool> isTier;
    for (const QString& name : std::as_const(names))
        isTier << isTierHeading(name);
    const auto labelsOf = [&](const QStringList& cells) {
        QStringList labels;
        for (int column = 0; column < names.size(); ++column) {
            if (!isTier[column])
                labels << cells.value(column);
        }
        return labels;
    };
    for (const RawRow& row : std::exchange(table.rows, {})) {
        const QStringList labels = labelsOf(row.cells);
        for (int column = 0;
             column < std::min(names.size(), row.cells.size()) && std::ssize(table.rows) <= limits::maxImportResults;
             ++column) {
            if (isTier[column])
                table.rows.push_back({row.line, labels + QStringList{names[column], row.cells[column]}});
        }
    }
    table.setColumns(labelsOf(names) + QStringList{"context", "value"});
}

bool fillMergedCells(RawTable& table, const TableLayout& layout)
{
    const QList<int> names =
        layout.columnsOf({ColumnRole::Machine, ColumnRole::Server, ColumnRole::Model, ColumnRole::Quant});
    bool filled = false;
    for (size_t index = 1; index < table.rows.size(); ++index) {
        QStringList& cells = table.rows[index].cells;
        for (int column = 0; column < cells.size() && cells.at(column).isEmpty(); ++column) {
            if (const QString above = table.rows[index - 1].cells.value(column);
                names.contains(column) && !above.isEmpty()) {
                cells[column] = above;
                filled = true;
            }
        }
    }
    return filled;
}

} // namespace twinbench
