#include "models/display/table_json.h"

namespace twinbench {

Json valueJson(const Value& value)
{
    if (const auto* words = std::get_if<QString>(&value.variant()))
        return jsonText(*words);
    if (const auto* count = std::get_if<qint64>(&value.variant()))
        return *count;
    const auto figure = value.number();
    return figure ? Json(*figure) : Json();
}

QStringList jsonKeysOf(const Table& table)
{
    QStringList keys;
    for (QString name : table.columns) {
        while (keys.contains(name))
            name += '_';
        keys << name;
    }
    return keys;
}

Json tableJson(const Table& table)
{
    const QStringList keys = jsonKeysOf(table);
    Json lines = Json::array();
    for (const auto& row : table.rows) {
        Json& line = lines.emplace_back();
        for (qsizetype column = 0; column < keys.size(); ++column)
            line[keys[column].toStdString()] = valueJson(row[column]);
    }
    return lines;
}

} // namespace twinbench
