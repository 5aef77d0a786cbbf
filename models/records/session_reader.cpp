#include "models/records/session_reader.h"

#include "models/common/json.h"
#include "models/common/text.h"
#include "models/records/record_json.h"
#include "models/records/record_repair.h"

#include <QRegularExpression>

#include <algorithm>
#include <cstdlib>
#include <string_view>

namespace twinbench {
namespace {

/// How far into a file without a header a record is looked for.
constexpr qint64 mostLinesBeforeARecord = 20;
constexpr qint64 mostBytesBeforeARecord = 1 << 20;
/// How much of a session may be something other than records before reading gives up.
constexpr qint64 mostUnreadableBytes = 64 << 20;
constexpr qint64 mostUnreadableLines = 100'000;

constexpr QByteArrayView recordOpening = R"({"n":)";

Error notASession()
{
    return {"It is not a Twinbench session.", "Choose a .twinbench file that a run wrote."};
}

/// Empty unless the line is the header of a session, of any version.
QString formatNamedBy(QByteArrayView line)
{
    static const QRegularExpression format(R"(\Atwinbench-session/\d)");
    const QString named = textAt(parseJson(line), "format");
    return format.match(named).hasMatch() ? named : QString();
}

/// Damage to the name of its type, or of its one field, leaves a plan record readable but without a plan.
bool mayBeADamagedPlan(const Record& record)
{
    const auto* plan = std::get_if<PlanRecord>(&record.body);
    return record.number == 1 && (plan ? plan->plan == Plan() : std::holds_alternative<UnknownRecord>(record.body));
}

QString lineNumbersText(QList<qint64> lines)
{
    constexpr qsizetype mostNamed = 5;
    std::sort(lines.begin(), lines.end());
    QStringList numbers;
    for (const qint64 line : lines.mid(0, mostNamed))
        numbers << QString::number(line);
    return numbers.join(", ") + (lines.size() > mostNamed ? ", …" : "");
}

} // namespace

QByteArray sessionHeader()
{
    return dumpJson({{"format", sessionFormat}}) + '\n';
}

Result<> SessionReader::feed(QByteArrayView bytes, const Sink& sink)
{
    for (qsizetype end = bytes.indexOf('\n'); end >= 0 && m_whyStopped.isEmpty(); end = bytes.indexOf('\n')) {
        const QByteArrayView piece = bytes.first(end);
        bytes = bytes.sliced(end + 1);
        const QByteArray joined = m_partial.isEmpty() ? QByteArray() : std::exchange(m_partial, {}).append(piece);
        if (auto read = readLine(joined.isEmpty() ? piece : QByteArrayView(joined), sink); !read)
            return read;
    }
    if (!m_whyStopped.isEmpty())
        return {};
    m_partial.append(bytes);
    if (!m_isSession && m_unreadableBytes + m_partial.size() > mostBytesBeforeARecord)
        return notASession();
    if (m_partial.size() > maxRecordBytes) {
        countUnreadable(std::exchange(m_partial, {}).size());
        m_overlong = true;
    }
    return {};
}

Result<> SessionReader::finish(const Sink& sink)
{
    if (m_whyStopped.isEmpty() && (m_overlong || !m_partial.isEmpty())) {
        if (auto read = readLine(std::exchange(m_partial, {}), sink); !read)
            return read;
    }
    flush(sink);
    return m_isSession ? Result<>() : notASession();
}

Result<> SessionReader::readLine(QByteArrayView line, const Sink& sink)
{
    ++m_lineNumber;
    const qint64 length = line.size();
    const bool overlong = std::exchange(m_overlong, false);
    line = line.trimmed();
    auto record = overlong ? std::nullopt : parseLine(line);
    if (const QString format = record ? QString() : formatNamedBy(line); !format.isEmpty()) {
        if (!m_isSession && format != sessionFormat) {
            return Error{
                text("It is in a newer format (%1) than this version reads (%2).", oneLine(format, 40), sessionFormat),
                "Update Twinbench to open it."};
        }
        if (m_lastRecord > 0 || !m_held.empty())
            m_whyStopped = text("A second session begins at line %1, and only the first is read.", m_lineNumber);
        m_isSession = true;
        return {};
    }
    if (!record) {
        countUnreadable(length);
        if (overlong || !line.isEmpty())
            m_damagedLines << m_lineNumber;
        // Where the damage took a line end, the next record stands whole at the end of this line.
        if (const qsizetype start = line.lastIndexOf(recordOpening); start > 0) {
            line = line.sliced(start);
            record = parseLine(line);
        }
    }
    if (!m_isSession) {
        if (!record || std::holds_alternative<UnknownRecord>(record->body)) {
            const bool givesUp = m_lineNumber > mostLinesBeforeARecord || m_unreadableBytes > mostBytesBeforeARecord;
            return givesUp ? notASession() : Result<>();
        }
        m_isSession = m_headerIsDamaged = true;
        m_damagedLines.removeOne(1);
    }
    if (record)
        accept(std::move(*record), line, sink);
    return {};
}

std::optional<Record> SessionReader::parseLine(QByteArrayView line) const
{
    if (m_detail == Detail::Outline && m_isSession && line.startsWith(recordOpening)) {
        const QByteArrayView start = line.first(std::min<qsizetype>(line.size(), 40));
        // Only its number is read, to keep the numbering whole. The quotes that follow it end the conversion.
        if (start.contains(R"("type":"trial")") || start.contains(R"("type":"host")"))
            return Record{std::clamp(std::strtoll(line.data() + recordOpening.size(), nullptr, 10), 0LL, 1LL << 42),
                          UnknownRecord()};
    }
    return parseRecord(line);
}

void SessionReader::accept(Record record, QByteArrayView line, const Sink& sink)
{
    // A later release may write lines that have no number.
    if (record.number == 0 && std::holds_alternative<UnknownRecord>(record.body))
        return;
    const bool followsOthers = m_lastRecord > 1 || m_held.size() > 1;
    if (record.number == 1 && followsOthers && std::holds_alternative<PlanRecord>(record.body)) {
        m_whyStopped = text("A second session begins at line %1, and only the first is read.", m_lineNumber);
        return;
    }
    if (m_detail == Detail::Everything) {
        const size_t hash = std::hash<std::string_view>()({line.data(), static_cast<size_t>(line.size())});
        if (m_lineHashes.contains(hash))
            return;
        m_lineHashes.insert(hash);
    }
    if (m_held.empty() && record.number == m_lastRecord + 1 && !mayBeADamagedPlan(record))
        return deliver(std::move(record), sink);
    m_held.push_back(std::move(record));
    m_heldLines << m_lineNumber;
}

void SessionReader::flush(const Sink& sink)
{
    if (m_held.empty())
        return;
    if (mayBeADamagedPlan(m_held.front()) && m_held.size() > 1 && std::holds_alternative<RunRecord>(m_held[1].body)) {
        m_held.erase(m_held.begin());
        m_damagedLines << m_heldLines.takeFirst();
    }
    const QList<qint64> lines = std::exchange(m_heldLines, {});
    Renumbering repaired = renumber(std::exchange(m_held, {}), m_lastRecord);
    for (const size_t index : repaired.corrected)
        m_renumberedLines << lines[static_cast<qsizetype>(index)];
    for (const size_t index : repaired.dropped)
        m_damagedLines << lines[static_cast<qsizetype>(index)];
    qint64 last = m_lastRecord;
    for (const Record& record : repaired.records) {
        if (record.number > last + 1 && !m_firstMissing)
            m_firstMissing = last + 1;
        m_missingRecords += record.number - std::exchange(last, record.number) - 1;
    }
    addStandIns(repaired.records);
    for (Record& record : repaired.records)
        deliver(std::move(record), sink);
}

/// A stand-in takes the first free number, so that it comes before the records that need it.
void SessionReader::addStandIns(std::vector<Record>& records)
{
    const auto firstGap = [&] {
        auto place = records.begin();
        while (place != records.end() && place->number == m_lastRecord + 1 + (place - records.begin()))
            ++place;
        return place;
    };
    const auto fillFirstGap = [&](RecordBody body) {
        if (const auto place = firstGap(); place != records.end()) {
            m_standIns << m_lastRecord + 1 + (place - records.begin());
            records.insert(place, {m_standIns.last(), std::move(body)});
        }
    };
    if (auto plan = standInPlan(m_plan, records))
        fillFirstGap(PlanRecord{std::move(*plan)});
    // A run record stands before all others but the plan.
    const auto firstOfRun = std::find_if(records.begin(), records.end(), [](const Record& record) {
        return !std::holds_alternative<PlanRecord>(record.body) &&
               !std::holds_alternative<AnnotationRecord>(record.body);
    });
    if (!m_sawRun && firstOfRun != records.end() && !std::holds_alternative<RunRecord>(firstOfRun->body))
        fillFirstGap(standInRun(records));
}

void SessionReader::deliver(Record record, const Sink& sink)
{
    m_lastRecord = record.number;
    m_sawRun |= std::holds_alternative<RunRecord>(record.body);
    if (const auto* plan = std::get_if<PlanRecord>(&record.body)) {
        m_plan = plan->plan;
        m_planIsStandIn = isStandIn(record.number);
    }
    sink(std::move(record));
}

void SessionReader::countUnreadable(qint64 bytes)
{
    m_unreadableBytes += bytes;
    if (++m_unreadableLines > mostUnreadableLines || m_unreadableBytes > mostUnreadableBytes) {
        m_whyStopped = text("Reading stopped after line %1, at the limit of %2 MiB or %3 lines that are no records.",
                            m_lineNumber, mostUnreadableBytes >> 20, mostUnreadableLines);
    }
}

QString SessionReader::damage() const
{
    QStringList sentences;
    const QString rest = m_whyStopped.isEmpty() ? "; the rest is whole." : ".";
    if (m_headerIsDamaged)
        sentences << "Its header is damaged or missing, which costs no record.";
    if (m_damagedLines.size() == 1) {
        sentences << text("Line %1 is damaged or cut off, so its record is missing", m_damagedLines.first()) + rest;
    } else if (!m_damagedLines.isEmpty()) {
        sentences << text("%1 lines are damaged (%2), so their records are missing", m_damagedLines.size(),
                          lineNumbersText(m_damagedLines)) +
                         rest;
    } else if (m_missingRecords > 0) {
        sentences << text("The file lacks %1", counted(m_missingRecords, "record")) + rest;
    }
    if (!m_renumberedLines.isEmpty()) {
        sentences << text("The record number is damaged on %1 %2, and was taken from the lines around it.",
                          m_renumberedLines.size() == 1 ? "line" : "lines", lineNumbersText(m_renumberedLines));
    }
    if (m_planIsStandIn)
        sentences << "A plan is among what was lost, so rows are shown as far as their trials describe them.";
    if (!m_whyStopped.isEmpty())
        sentences << m_whyStopped;
    return sentences.join(' ');
}

} // namespace twinbench
