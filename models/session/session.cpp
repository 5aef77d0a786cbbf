#include "models/session/session.h"

#include "models/analysis/family.h"
#include "models/analysis/machine_findings.h"
#include "models/analysis/off_curve.h"

#include <algorithm>
#include <span>

namespace twinbench {
namespace {

/// Times are kept in UTC, as a file holds them. Comparing a local time looks up the time zone, which is slow.
QDateTime inUtc(const QDateTime& time)
{
    return time.toUTC();
}

/// The index of the first trial of the first round that ended at or after that time; the number of trials if none did.
size_t firstTrialEndingAfter(const RowLog& log, qint64 msSinceEpoch)
{
    const auto endsAfter = [&](const LoggedTrial& trial) {
        return trial.record->startedAt.toMSecsSinceEpoch() + trial.timing.lastUs / 1000 >= msSinceEpoch;
    };
    const std::span<const LoggedTrial> trials = log.trials;
    size_t end = trials.size();
    while (end > 0) {
        const size_t start = log.startOfRound(end - 1);
        const auto round = trials.subspan(start, end - start);
        if (std::none_of(round.begin(), round.end(), endsAfter))
            break;
        end = start;
    }
    return end;
}

} // namespace

void Session::apply(Record record)
{
    if (record.number <= m_lastNumber)
        return;
    m_lastNumber = record.number;
    std::visit([this](auto& body) { add(std::move(body)); }, record.body);
}

QString Session::name() const
{
    return lastAnnotation(AnnotationKind::Rename).value_or(m_plan.name);
}

QString Session::note() const
{
    return lastAnnotation(AnnotationKind::Note).value_or(QString());
}

QString Session::machineName() const
{
    for (auto entry = m_annotations.rbegin(); entry != m_annotations.rend(); ++entry) {
        const AnnotationRecord& label = entry->second;
        if (label.kind == AnnotationKind::Label && label.subject == LabelSubject::Machine &&
            recordedName(label.row, LabelSubject::Machine) == machine().name)
            return label.text.isEmpty() ? machine().name : label.text;
    }
    return machine().name;
}

const RowResult& Session::result(const QString& rowKey) const
{
    deriveAll();
    static const RowResult unknown;
    const auto found = m_derived.find(rowKey);
    return found == m_derived.end() ? unknown : found->second.result();
}

std::vector<const RowResult*> Session::results() const
{
    std::vector<const RowResult*> all;
    for (const RowSpec& row : m_rows)
        all.push_back(&result(row.key));
    return all;
}

RoundCount Session::roundCount() const
{
    deriveAll();
    return m_roundCount;
}

qint64 Session::rowRevision(const QString& rowKey) const
{
    deriveAll();
    return m_revisions.value(rowKey);
}

void Session::deriveAll() const
{
    if (m_dirty.isEmpty() && !m_runDriftsAreStale)
        return;
    QSet<QString> families;
    const auto deriveTouchedRows = [&] {
        for (const QString& rowKey : std::exchange(m_dirty, {})) {
            for (const QString& family : derive(rowKey))
                families << family;
        }
    };
    deriveTouchedRows();
    if (std::exchange(m_runDriftsAreStale, false)) {
        deriveRunDrifts();
        deriveTouchedRows();
    }
    // Whether a cell is off the curve depends on the other rows of its family.
    for (const QString& family : std::as_const(families)) {
        std::vector<RowResult*> rows;
        for (const qsizetype index : m_rowsOfFamily.value(family))
            rows.push_back(&m_derived.at(m_rows[index].key).result());
        for (const QString& rowKey : markOffCurve(rows))
            m_revisions[rowKey] = m_lastNumber;
    }
}

void Session::deriveRunDrifts() const
{
    std::vector<const RowResult*> rows;
    for (auto& entry : m_derived)
        rows.push_back(&entry.second.result());
    std::vector<RunDrift> drifts;
    for (const RunRecord& run : isImported() ? QList<RunRecord>() : m_runs) {
        if (const auto drift = findDriftAcrossRows(rows, run, m_end || run != m_runs.last()))
            drifts.push_back(*drift);
    }
    if (std::exchange(m_runDrifts, drifts) == drifts)
        return;
    for (auto& [rowKey, derived] : m_derived) {
        derived.setRunDrifts(drifts);
        m_dirty << rowKey;
        m_revisions[rowKey] = m_lastNumber;
    }
}

QStringList Session::derive(const QString& rowKey) const
{
    const qsizetype index = m_rowIndex.value(rowKey, -1);
    auto derived = m_derived.find(rowKey);
    const bool isNew = derived == m_derived.end();
    if (isNew) {
        const RowSpec spec = m_rows.value(index, RowSpec{.key = rowKey});
        const QList<CellKey> planned =
            index >= 0 && index < m_plan.rows.size() ? m_plan.cellsOf(spec) : QList<CellKey>();
        derived = m_derived.try_emplace(rowKey, spec, planned).first;
    }
    const RowResult& row = derived->second.result();
    const ModelLabel labelBefore = row.label;
    const RoundCount countBefore = isNew ? RoundCount() : roundCountOf(m_plan, row);
    if (const auto log = m_logs.find(rowKey); log != m_logs.end())
        derived->second.update({log->second, m_annotations, machine(), m_machineLog});
    derived->second.result().given = namesGivenTo(rowKey);
    const RoundCount count = roundCountOf(m_plan, row);
    m_roundCount.roundsDone += count.roundsDone - countBefore.roundsDone;
    m_roundCount.roundsPlanned += count.roundsPlanned - countBefore.roundsPlanned;
    if (index < 0)
        return {};

    const QString left = m_familyOfRow.value(rowKey);
    if (!isNew && row.label == labelBefore)
        return {left};
    const QString joined = m_familyOfRow[rowKey] = familyKey(row.spec, row.label);
    m_rowsOfFamily[left].erase(index);
    m_rowsOfFamily[joined].insert(index);
    return {left, joined};
}

QString Session::recordedName(const QString& rowKey, LabelSubject subject) const
{
    const RowSpec spec = m_rows.value(m_rowIndex.value(rowKey, -1));
    const auto log = m_logs.find(rowKey);
    const Visit* visit = log == m_logs.end() || log->second.visits.empty() ? nullptr : log->second.visits.back().get();
    switch (subject) {
    case LabelSubject::Model:
        return rowLabel(spec, visit).model;
    case LabelSubject::Setup:
        return spec.setup.label();
    case LabelSubject::Server:
        return spec.server;
    case LabelSubject::Machine:
        return visit ? visit->run.machine.name : machine().name;
    }
    Q_UNREACHABLE();
}

GivenNames Session::namesGivenTo(const QString& rowKey) const
{
    constexpr std::array members{&GivenNames::model, &GivenNames::setup, &GivenNames::server, &GivenNames::machine};
    GivenNames names;
    for (const auto& [number, label] : m_annotations) {
        if (label.kind == AnnotationKind::Label && label.subject && m_rowIndex.contains(label.row) &&
            recordedName(label.row, *label.subject) == recordedName(rowKey, *label.subject))
            names.*members[static_cast<size_t>(*label.subject)] = label.text;
    }
    return names;
}

void Session::add(PlanRecord record)
{
    m_plan = std::move(record.plan);
    m_laps.addRevision(m_plan);
    const QList<RowSpec> earlier = std::exchange(m_rows, m_plan.rows);
    for (const RowSpec& row : earlier) {
        if (m_logs.contains(row.key) && !m_plan.row(row.key))
            m_rows << row;
    }
    m_rowIndex.clear();
    for (qsizetype index = 0; index < m_rows.size(); ++index)
        m_rowIndex[m_rows[index].key] = index;
    touchAllAnew();
}

void Session::add(RunRecord record)
{
    record.startedAt = inUtc(record.startedAt);
    m_runs << std::move(record);
    m_end.reset();
    m_runDriftsAreStale = true;
    // Every visit is held against the first run's machine.
    if (m_runs.size() == 1 && !m_logs.empty())
        touchAllAnew();
}

void Session::add(ServerRecord record)
{
    const QString row = record.row;
    m_logs[row].visits.push_back(std::make_shared<Visit>(Visit{std::move(record), m_runs.value(m_runs.size() - 1)}));
    touch(row);
}

void Session::add(TrialRecord record)
{
    const QString row = record.cell.row;
    // A damaged file can lack the server's record; its trials still count, with nothing known of the server.
    if (m_logs[row].visits.empty())
        add(ServerRecord{.row = row});
    const StreamTiming timing = timeStream(record.events, record.usage.outputTokens);
    record.startedAt = inUtc(record.startedAt);
    RowLog& log = m_logs[row];
    // Only such a trial can be part of a closing check.
    m_runDriftsAreStale |= record.role == Role::Sentinel && record.launch() == 1 && log.visits.size() > 1;
    m_placeOfTrial[m_lastNumber] = {row, log.trials.size()};
    log.trials.push_back({m_lastNumber, std::make_shared<TrialRecord>(std::move(record)), log.visits.back(), timing});
    touch(row);
}

void Session::add(PassageRecord record)
{
    const QString row = record.cell.row;
    if (m_logs[row].visits.empty())
        add(ServerRecord{.row = row});
    RowLog& log = m_logs[row];
    log.passages.push_back({m_lastNumber, std::make_shared<PassageRecord>(std::move(record)), log.visits.back()});
    touch(row);
}

void Session::add(SkipRecord record)
{
    const QString row = record.cell.row;
    m_logs[row].skips.push_back({m_lastNumber, std::move(record)});
    touch(row);
}

void Session::add(IdentityRecord record)
{
    const QString row = record.row;
    RowLog& log = m_logs[row];
    const auto firstInDoubt = std::partition_point(log.trials.begin(), log.trials.end(), [&](const LoggedTrial& trial) {
        return trial.number <= record.confirmedThrough;
    });
    log.changedIdentities.push_back({m_lastNumber, std::move(record)});
    touchFrom(row, static_cast<size_t>(firstInDoubt - log.trials.begin()));
    m_runDriftsAreStale = true;
}

void Session::add(SummaryRecord record)
{
    const QString row = record.cell.row;
    if (m_logs[row].visits.empty())
        add(ServerRecord{.row = row});
    m_logs[row].summaries.push_back(std::make_shared<SummaryRecord>(std::move(record)));
    touch(row);
}

void Session::add(AnnotationRecord record)
{
    if (record.kind == AnnotationKind::Label || record.kind == AnnotationKind::Undo) {
        for (const RowSpec& row : std::as_const(m_rows))
            touch(row.key);
    }
    qint64 trial = record.target;
    if (record.kind != AnnotationKind::Undo) {
        m_annotations[m_lastNumber] = std::move(record);
    } else if (const auto undone = m_annotations.find(record.target); undone != m_annotations.end()) {
        trial = undone->second.target;
        m_annotations.erase(undone);
    }
    if (const auto place = m_placeOfTrial.constFind(trial); place != m_placeOfTrial.cend()) {
        touchFrom(place->first, place->second);
        m_runDriftsAreStale = true;
    }
}

void Session::add(EndRecord record)
{
    m_end = std::move(record);
    m_runDriftsAreStale = true;
}

void Session::add(HostRecord record)
{
    record.at = inUtc(record.at);
    const qint64 fromMs = record.at.toMSecsSinceEpoch() - record.spanMs;
    m_machineLog.host << std::move(record);
    // Readings are written in batches, so one can follow the trials that it was taken in.
    for (const auto& [row, log] : m_logs) {
        if (const size_t first = firstTrialEndingAfter(log, fromMs); first < log.trials.size())
            touchFrom(row, first);
    }
}

void Session::add(ProbeRecord record)
{
    record.startedAt = inUtc(record.startedAt);
    m_machineLog.probes << LoggedProbe{m_lastNumber, std::move(record)};
    judgeLatestCheck(m_machineLog);
    // Only a check that failed bears on the trials before it.
    if (!m_machineLog.probes.last().failure)
        return;
    for (const auto& entry : m_logs)
        touchFrom(entry.first, 0);
    m_runDriftsAreStale = true;
}

void Session::touch(const QString& rowKey)
{
    m_dirty << rowKey;
    m_revisions[rowKey] = m_lastNumber;
}

void Session::touchFrom(const QString& rowKey, size_t trialIndex)
{
    if (const auto derived = m_derived.find(rowKey); derived != m_derived.end())
        derived->second.judgeAgainFrom(trialIndex);
    touch(rowKey);
}

void Session::touchAllAnew()
{
    m_derived.clear();
    m_roundCount = {};
    m_runDrifts.clear();
    m_runDriftsAreStale = true;
    m_familyOfRow.clear();
    m_rowsOfFamily.clear();
    for (const RowSpec& row : std::as_const(m_rows))
        touch(row.key);
    for (const auto& entry : m_logs)
        touch(entry.first);
}

std::optional<QString> Session::lastAnnotation(AnnotationKind kind) const
{
    for (auto entry = m_annotations.rbegin(); entry != m_annotations.rend(); ++entry) {
        if (entry->second.kind == kind)
            return entry->second.text;
    }
    return std::nullopt;
}

} // namespace twinbench
