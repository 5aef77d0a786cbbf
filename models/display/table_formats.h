#pragma once

#include "models/display/table.h"

namespace twinbench {

enum class TableFormat { Csv, Tsv, Json, Markdown };

struct TableStyle {
    TableFormat format = TableFormat::Csv;
    /// For spreadsheets that expect them. CSV then has semicolons between its fields, and a byte order mark.
    bool decimalComma = false;
};

/// Writes one table from pieces that have the same columns, so that a long one is never held whole.
class TableWriter {
public:
    explicit TableWriter(TableStyle style) : m_style(style) {}

    void add(const Table& piece);
    QByteArray finish();

private:
    void begin(const Table& table);
    void addLine(const std::vector<Value>& values);

    TableStyle m_style;
    QByteArray m_bytes;
    QByteArrayList m_jsonKeys;
    bool m_begun = false;
    bool m_hasRows = false;
};

/// UTF-8, the same in any locale. In CSV and TSV, text that a spreadsheet would run gets a leading apostrophe.
/// JSON is a list of objects. Markdown has three significant digits, and the others ten.
QByteArray tableBytes(const Table& table, TableStyle style);

/// RFC 4180.
inline QByteArray toCsv(const Table& table)
{
    return tableBytes(table, {});
}

/// For the clipboard: pastes into Numbers and Excel.
inline QString toTabSeparated(const Table& table)
{
    return QString::fromUtf8(tableBytes(table, {TableFormat::Tsv}));
}

/// Aligned columns for a terminal, under the title.
QString toPlainText(const Table& table);

/// One line that Markdown shows as it is, in a paragraph or a table.
QString markdownText(const QString& words);

} // namespace twinbench
