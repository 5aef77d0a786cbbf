#include "models/display/table_formats.h"

#include "models/common/text.h"
#include "models/display/table_json.h"

#include <QRegularExpression>

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

QByteArray numberBytes(const Value& value)
{
    if (const auto* count = std::get_if<qint64>(&value.variant()))
        return QByteArray::number(*count);
    const auto figure = value.number();
    return figure && std::isfinite(*figure) ? QByteArray::number(*figure, 'g', 10) : QByteArray();
}

QByteArray spreadsheetText(QString field, char separator)
{
    // These formats cannot escape a control character, and are often printed on a terminal. Tabs and line ends can stay
    // in CSV, but a spreadsheet splits pasted text at each, even inside quotes.
    const QStringView kept = separator == '\t' ? u"" : u"\t\r\n";
    for (qsizetype index = 0; index < field.size(); ++index) {
        if (isControlCharacter(field.at(index)) && !kept.contains(field.at(index)))
            field[index] = ' ';
    }
    const QStringView visible = QStringView(field).trimmed();
    if ((!visible.isEmpty() && QStringView(u"=+-@").contains(visible.front())) || field.startsWith('\t') ||
        field.startsWith('\r'))
        field.prepend('\'');
    const bool needsQuotes = std::any_of(field.cbegin(), field.cend(), [&](QChar letter) {
        return letter == separator || letter == '"' || letter == '\r' || letter == '\n';
    });
    return (needsQuotes ? '"' + field.replace('"', "\"\"") + '"' : field).toUtf8();
}

QByteArray jsonField(const Value& value)
{
    // Numbers get the ten digits that CSV gives them, so that both formats of one export agree.
    const QByteArray number = numberBytes(value);
    return number.isEmpty() ? dumpJson(valueJson(value)) : number;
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

void TableWriter::add(const Table& piece)
{
    if (!std::exchange(m_begun, true))
        begin(piece);
    for (const auto& row : piece.rows)
        addLine(row);
}

QByteArray TableWriter::finish()
{
    if (m_style.format == TableFormat::Json)
        m_bytes += m_hasRows ? "\n]\n" : "[]\n";
    return std::move(m_bytes);
}

void TableWriter::begin(const Table& table)
{
    if (m_style.format == TableFormat::Json) {
        for (const QString& key : jsonKeysOf(table))
            m_jsonKeys << jsonField(key);
        return;
    }
    // Without the mark, Excel reads UTF-8 as a legacy code page.
    if (m_style.format == TableFormat::Csv && m_style.decimalComma)
        m_bytes = "\xEF\xBB\xBF";
    addLine(std::vector<Value>(table.columns.begin(), table.columns.end()));
    if (m_style.format == TableFormat::Markdown) {
        for (int column = 0; column < table.columns.size(); ++column)
            m_bytes += table.isNumeric(column) ? "| ---: " : "| --- ";
        m_bytes += "|\n";
    }
}

void TableWriter::addLine(const std::vector<Value>& values)
{
    const TableFormat format = m_style.format;
    const char separator = format == TableFormat::Tsv ? '\t' : m_style.decimalComma ? ';' : ',';
    QByteArrayList fields;
    for (const Value& value : values) {
        if (format == TableFormat::Json)
            fields << m_jsonKeys.value(fields.size()) + ": " + jsonField(value);
        else if (format == TableFormat::Markdown)
            fields << markdownText(value.display()).toUtf8();
        else if (const auto* words = std::get_if<QString>(&value.variant()))
            fields << spreadsheetText(*words, separator);
        else
            fields << numberBytes(value).replace('.', m_style.decimalComma ? ',' : '.');
    }
    if (format == TableFormat::Json)
        m_bytes += (std::exchange(m_hasRows, true) ? ",\n  {" : "[\n  {") + fields.join(", ") + '}';
    else if (format == TableFormat::Markdown)
        m_bytes += "| " + fields.join(" | ") + " |\n";
    else
        m_bytes += fields.join(separator) + (format == TableFormat::Csv ? "\r\n" : "\n");
}

QByteArray tableBytes(const Table& table, TableStyle style)
{
    TableWriter writer(style);
    writer.add(table);
    return writer.finish();
}

QString markdownText(const QString& words)
{
    // Marks that act anywhere, an underscore unless it is inside a word, what would make a link or an emoji,
    // and marks that act at the start of a line.
    static const QRegularExpression active(
        R"([\\`*\[\]<>|&~$#]|@(?=\w)|(?<![[:alnum:]])_|_(?![[:alnum:]])|:(?=//|[a-z_+]+:))"
        R"(|www\K\.|^[-+=]|^\d+\K[.)](?= |$))");
    const QString line = oneLine(words, 1 << 20);
    QString escaped;
    qsizetype done = 0;
    for (const QRegularExpressionMatch& match : active.globalMatch(line)) {
        escaped += line.mid(done, match.capturedStart() - done) + '\\';
        done = match.capturedStart();
    }
    return escaped + line.mid(done);
}

QString toPlainText(const Table& table)
{
    QStringList lines(std::ssize(table.rows) + 1);
    for (int column = 0; column < table.columns.size(); ++column) {
        QStringList fields{oneLine(table.columns[column])};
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
    QString result = table.title.isEmpty() ? QString() : oneLine(table.title, 1 << 20) + '\n';
    for (QString& line : lines) {
        while (line.endsWith(' '))
            line.chop(1);
        result += line + '\n';
    }
    return result;
}

} // namespace twinbench
