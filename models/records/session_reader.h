#pragma once

#include "models/common/result.h"
#include "models/records/records.h"

#include <QSet>

#include <functional>

namespace twinbench {

constexpr const char* sessionFormat = "twinbench-session/1";
constexpr qint64 maxRecordBytes = 16 << 20;
constexpr qint64 maxSessionBytes = 4LL << 30;

/// The first line of a session file.
QByteArray sessionHeader();

/// Turns the bytes of a session into records, in pieces of any size, so it serves a file, a growing file and a stream.
///
/// The sink gets records with rising numbers. From the first record whose number is not the next one, records are held
/// back until `flush` or `finish`, because only those that follow can tell a lost record from a wrong number.
class SessionReader {
public:
    using Sink = std::function<void(Record)>;
    /// An outline leaves out trials and host readings, which are nearly all of a file.
    enum class Detail { Everything, Outline };

    SessionReader() = default;
    explicit SessionReader(Detail detail) : m_detail(detail) {}

    /// Fails if the bytes are no session of a format that this version reads.
    Result<> feed(QByteArrayView bytes, const Sink& sink);
    /// When there are no more bytes for now: repairs the records that were held back, and hands them over.
    void flush(const Sink& sink);
    /// At the end of a file that nobody is writing: takes a last line that lacks only its line end, and flushes.
    Result<> finish(const Sink& sink);

    /// What was lost or repaired, in sentences; empty if nothing was.
    QString damage() const;
    /// Why the rest of the file is not read: a second session begins, or there is too much damage. Otherwise empty.
    QString whyStopped() const { return m_whyStopped; }
    /// The number of the first record that the file lacks, among those before its last one.
    std::optional<qint64> firstMissing() const { return m_firstMissing; }
    /// Whether the record of this number was made up from the others, in place of a lost plan or run record.
    bool isStandIn(qint64 number) const { return m_standIns.contains(number); }
    /// The latest plan is a stand-in, or there is none because of damage.
    bool hasLostPlan() const { return m_plan ? m_planIsStandIn : !damage().isEmpty(); }

private:
    Result<> readLine(QByteArrayView line, const Sink& sink);
    std::optional<Record> parseLine(QByteArrayView line) const;
    void accept(Record record, QByteArrayView line, const Sink& sink);
    void addStandIns(std::vector<Record>& records);
    void deliver(Record record, const Sink& sink);
    void countUnreadable(qint64 bytes);

    Detail m_detail = Detail::Everything;
    QByteArray m_partial;
    bool m_overlong = false;
    qint64 m_lineNumber = 0;
    /// The header, or where that is damaged a record, has shown that this is a session.
    bool m_isSession = false;
    qint64 m_lastRecord = 0;
    std::optional<Plan> m_plan;
    bool m_sawRun = false;

    std::vector<Record> m_held;
    QList<qint64> m_heldLines;
    /// To tell a line that stands twice from a different record with a wrong number.
    QSet<size_t> m_lineHashes;

    bool m_headerIsDamaged = false;
    bool m_planIsStandIn = false;
    QList<qint64> m_standIns;
    QList<qint64> m_damagedLines;
    QList<qint64> m_renumberedLines;
    qint64 m_missingRecords = 0;
    std::optional<qint64> m_firstMissing;
    qint64 m_unreadableBytes = 0;
    qint64 m_unreadableLines = 0;
    QString m_whyStopped;
};

} // namespace twinbench
