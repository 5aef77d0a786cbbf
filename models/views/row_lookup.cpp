#include "models/views/row_lookup.h"

#include "models/common/text.h"

namespace twinbench {

bool RowNames::isCalled(const QString& typed) const
{
    return id == typed || key == typed || name.compare(typed, Qt::CaseInsensitive) == 0;
}

Result<QList<qsizetype>> rowsMatching(const QList<RowNames>& rows, const QString& typed)
{
    QList<qsizetype> exact;
    QList<qsizetype> partial;
    for (qsizetype index = 0; index < rows.size(); ++index) {
        const RowNames& row = rows[index];
        if (row.isCalled(typed))
            exact << index;
        else if (!typed.isEmpty() && (row.title + '\n' + row.details).contains(typed, Qt::CaseInsensitive))
            partial << index;
    }
    if (exact.isEmpty() && partial.isEmpty())
        return Error{text("No row is called “%1”.", oneLine(typed, 60)), rowChoicesText(rows)};
    return exact.isEmpty() ? partial : exact;
}

QString rowChoicesText(const QList<RowNames>& rows)
{
    QStringList choices;
    for (const RowNames& row : rows)
        choices << text("%1 (%2)", row.id, row.title);
    return text("Choose from %1.", oneLine(choices.join(", "), 1000));
}

} // namespace twinbench
