#include "models/input/raw_table.h"

namespace twinbench {

void RawTable::setColumns(QStringList names)
{
    columns = std::move(names);
    keys.clear();
    for (const QString& name : std::as_const(columns))
        keys << columnKey(name);
}

QString columnKey(const QString& name)
{
    QString key;
    for (const QChar letter : name) {
        if (letter.isLetterOrNumber())
            key += letter.toLower();
        else if (!key.isEmpty() && !key.endsWith('_'))
            key += '_';
    }
    return key.endsWith('_') ? key.chopped(1) : key;
}

} // namespace twinbench
