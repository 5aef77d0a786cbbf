#include "models/records/session_reader.h"

#include "models/common/json.h"
#include "models/common/text.h"
#include "models/records/record_json.h"

namespace twinbench {
namespace {

Error notASession()
{
    return {"It is not a Twinbench session.", "Choose a .twinbench file that a run wrote."};
}

Result<> checkHeader(QByteArrayView line)
{
    const QString format = textAt(parseJson(line), "format");
    if (format == sessionFormat)
        return {};
    if (format.startsWith("twinbench-session/")) {
        return Error{
            text("It is in a newer format (%1) than this version reads (%2).", oneLine(format, 40), sessionFormat),
            "Update Twinbench to open it."};
    }
    return notASession();
}

} // namespace

QByteArray sessionHeader()
{
    return dumpJson({{"format", sessionFormat}}) + '\n';
}

Result<> SessionReader::feed(QByteArrayView bytes, const Sink& sink)
{
    for (qsizetype end = bytes.indexOf('\n'); end >= 0; end = bytes.indexOf('\n')) {
        const QByteArrayView piece = bytes.first(end);
        bytes = bytes.sliced(end + 1);
        const QByteArray joined = m_partial.isEmpty() ? QByteArray() : std::exchange(m_partial, {}).append(piece);
        if (auto read = readLine(joined.isEmpty() ? piece : QByteArrayView(joined), sink); !read)
            return read;
    }
    m_partial.append(bytes);
    constexpr qsizetype longestHeader = 64 << 10;
    if (!m_sawHeader && m_partial.size() > longestHeader)
        return notASession();
    if (m_partial.size() > maxRecordBytes) {
        m_partial.clear();
        m_overlong = true;
    }
    return {};
}

Result<> SessionReader::finish(const Sink& sink)
{
    if (auto read = readLine(std::exchange(m_partial, {}), sink); !read)
        return read;
    return m_sawHeader ? Result<>() : notASession();
}

Result<> SessionReader::readLine(QByteArrayView line, const Sink& sink)
{
    ++m_lineNumber;
    const bool overlong = std::exchange(m_overlong, false);
    line = line.trimmed();
    if (line.isEmpty() && !overlong)
        return {};
    if (!std::exchange(m_sawHeader, true))
        return checkHeader(line);
    auto record = overlong ? std::nullopt : parseRecord(line);
    if (!record) {
        m_damagedLines << m_lineNumber;
        return {};
    }
    m_missingRecords += std::max<qint64>(0, record->number - m_lastRecord - 1);
    m_lastRecord = std::max(m_lastRecord, record->number);
    sink(std::move(*record));
    return {};
}

QString SessionReader::damage() const
{
    if (m_damagedLines.isEmpty()) {
        return m_missingRecords == 0
                   ? QString()
                   : text("The file lacks %1; the rest is whole.", counted(m_missingRecords, "record"));
    }
    QStringList numbers;
    for (const qint64 line : m_damagedLines.mid(0, 5))
        numbers << QString::number(line);
    if (m_damagedLines.size() == 1)
        return text("Line %1 is damaged or cut off, so its record is missing; the rest is whole.", numbers.first());
    return text("%1 lines are damaged (%2%3), so their records are missing; the rest is whole.", m_damagedLines.size(),
                numbers.join(", "), m_damagedLines.size() > numbers.size() ? ", …" : "");
}

} // namespace twinbench
