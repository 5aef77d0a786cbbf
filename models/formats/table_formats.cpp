#include "models/formats/table_formats.h"

#include "models/common/text.h"

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

QString csvText(QString field)
{
    const QString visible = field.trimmed();
    if ((!visible.isEmpty() && QStringView(u"=+-@").contains(visible.front())) || field.startsWith('\t') ||
        field.startsWith('\r'))
        field.prepend('\'');
    const bool needsQuotes =
        std::any_of(field.begin(), field.end(), [](QChar letter) { return QStringView(u",\"\r\n").contains(letter); });
    return needsQuotes ? '"' + field.replace('"', "\"\"") + '"' : field;
}

QString csvField(const Value& value)
{
    if (const auto* words = std::get_if<QString>(&value.variant()))
        return csvText(*words);
    if (const auto* count = std::get_if<qint64>(&value.variant()))
        return QString::number(*count);
    const auto figure = value.number();
    return figure && std::isfinite(*figure) ? QString::number(*figure, 'g', 10) : QString();
}

/// East Asian letters take two columns of a terminal.
int terminalWidth(const QString& words)
{
    int width = 0;
    for (const QChar letter : words) {
        const auto script = letter.script();
        const bool wide = script == QChar::Script_Han || script == QChar::Script_Hiragana ||
                          script == QChar::Script_Katakana || script == QChar::Script_Hangul;
        width += wide ? 2 : letter.isMark() ? 0 : 1;
    }
    return width;
}

} // namespace

QByteArray toCsv(const Table& table)
{
    QByteArray csv;
    const auto addLine = [&](const auto& values) {
        QStringList fields;
        for (const auto& value : values)
            fields << csvField(value);
        csv += fields.join(',').toUtf8() + "\r\n";
    };
    addLine(table.columns);
    for (const auto& row : table.rows)
        addLine(row);
    return csv;
}

QString toPlainText(const Table& table)
{
    QStringList lines(std::ssize(table.rows) + 1);
    for (int column = 0; column < table.columns.size(); ++column) {
        QStringList fields{table.columns[column]};
        for (const auto& row : table.rows)
            fields << oneLine(row[column].display());
        int widest = 0;
        for (const QString& field : fields)
            widest = std::max(widest, terminalWidth(field));
        const bool numeric = table.isNumeric(column);
        for (int line = 0; line < fields.size(); ++line) {
            const QString padding(widest - terminalWidth(fields[line]), ' ');
            lines[line] += (numeric ? padding + fields[line] : fields[line] + padding) + "  ";
        }
    }
    QString result = table.title.isEmpty() ? QString() : table.title + '\n';
    for (QString& line : lines) {
        while (line.endsWith(' '))
            line.chop(1);
        result += line + '\n';
    }
    return result;
}

} // namespace twinbench
