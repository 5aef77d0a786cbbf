#include "models/formats/table_text.h"

#include "models/formats/table_formats.h"

namespace twinbench {

QString toTabSeparated(const Table& table)
{
    QString lines = QString::fromUtf8(toCsv(table)).replace('\t', ' ').remove('\r');
    bool quoted = false;
    for (QChar& letter : lines) {
        quoted ^= letter == '"';
        if (letter == ',' && !quoted)
            letter = '\t';
    }
    return lines;
}

} // namespace twinbench
