#include "models/import/name_columns.h"

#include "models/common/text.h"
#include "models/import/draft/table_caption.h"
#include "models/input/typed_numbers.h"

#include <QRegularExpression>
#include <QSet>

#include <algorithm>

namespace twinbench {
namespace {

ColumnRole roleByName(const QString& key, const QMap<QString, ColumnRole>& roles)
{
    return roles.contains(key) ? roles[key] : guessColumn(key).value_or(ColumnGuess()).role;
}

int columnByName(const RawTable& table, const QMap<QString, ColumnRole>& roles, ColumnRole role)
{
    for (int column = 0; column < table.keys.size(); ++column) {
        if (roleByName(table.keys[column], roles) == role)
            return column;
    }
    return -1;
}

QList<int> hardwareColumns(const RawTable& table)
{
    static const QRegularExpression hardware("^((gpu_|cpu_)?cores|(system_)?ram(_gb)?|unified_memory(_gb)?)$");
    QList<int> columns;
    for (int column = 0; column < table.keys.size(); ++column) {
        if (table.keys[column].contains(hardware))
            columns << column;
    }
    return columns;
}

bool mostlyHolds(const RawTable& table, int column, bool (*fits)(const QString&))
{
    const auto sample = std::min<qsizetype>(std::ssize(table.rows), 200);
    const auto isFitting = [&](const RawRow& row) { return fits(row.cells.value(column).left(100)); };
    return std::count_if(table.rows.begin(), table.rows.begin() + sample, isFitting) * 2 > sample;
}

} // namespace

void findNameColumns(RawTable& table, QMap<QString, ColumnRole>& roles, ImportDraft& draft)
{
    const QString key = table.keys.value(0);
    if (table.keys.isEmpty() || roles.contains(key) || guessColumn(key) || table.syntax == RawTable::Syntax::Json)
        return;
    const auto isWords = [](const QString& cell) { return !readNumber(cell) && !looksLikeQuant(cell); };
    const auto isModel = [](const QString& cell) { return !readNumber(cell) && looksLikeModel(cell); };
    const bool describesHardware = key.isEmpty() && !hardwareColumns(table).isEmpty() && mostlyHolds(table, 0, isWords);
    const ColumnRole role = mostlyHolds(table, 0, isModel)                                 ? ColumnRole::Model
                            : describesHardware || mostlyHolds(table, 0, looksLikeMachine) ? ColumnRole::Machine
                                                                                           : ColumnRole::Ignored;
    if (role == ColumnRole::Ignored || columnByName(table, roles, role) >= 0)
        return;
    if (key.isEmpty())
        table.setColumns(QStringList{role.name()} + table.columns.mid(1));
    else
        roles[key] = role;
    draft.guess("first column", text("The first column is taken to name the %1. If not, add --column %2=setup.",
                                     role.name(), table.keys.first()));
}

void completeMachineNames(RawTable& table, const QMap<QString, ColumnRole>& roles)
{
    // A browser copies a footnote's mark as a bare number.
    static const QRegularExpression marks(
        R"(^[\p{So}\x{FE0F}\s]+|\s*\[\^\w+\]|<sup>.*?</sup>|(?<=M\d|M\d Pro|M\d Max|M\d Ultra) \d$)");
    const int machine = columnByName(table, roles, ColumnRole::Machine);
    if (machine < 0)
        return;
    QHash<QString, QString> cleaned;
    for (RawRow& row : table.rows) {
        if (machine >= row.cells.size())
            continue;
        QString& name = cleaned[row.cells.at(machine)];
        row.cells[machine] = name = name.isEmpty() ? row.cells.at(machine).left(300).remove(marks) : name;
    }
    for (const int column : hardwareColumns(table)) {
        QHash<QString, QSet<QString>> valuesOf;
        for (const RawRow& row : table.rows)
            valuesOf[row.cells.value(machine)] << row.cells.value(column);
        for (RawRow& row : table.rows) {
            const QString name = row.cells.value(machine);
            if (!roles.contains(table.keys[column]) && !name.isEmpty() && valuesOf[name].size() > 1 &&
                !isBlankCell(row.cells.value(column)))
                row.cells[machine] = text("%1, %2 %3", name, row.cells.at(column), table.columns[column]);
        }
    }
}

} // namespace twinbench
