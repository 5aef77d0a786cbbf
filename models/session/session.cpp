#include "models/session/session.h"

#include "models/analysis/derive_row.h"
#include "models/analysis/family.h"
#include "models/analysis/machine_findings.h"
#include "models/analysis/off_curve.h"

#include <algorithm>

namespace twinbench {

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

const RowResult& Session::result(const QString& rowKey) const
{
    deriveAll();
    return derived(rowKey);
}

qint64 Session::rowRevision(const QString& rowKey) const
{
    deriveAll();
    return m_revisions.value(rowKey);
}

void Session::deriveAll() const
{
    if (m_dirty.isEmpty())
        return;
    m_dirty.clear();
    // All families, since a row that was relabelled has also left one.
    QHash<QString, std::vector<RowResult*>> families;
    for (const RowSpec& spec : m_rows) {
        RowResult& row = derived(spec.key);
        families[familyKey(spec, row.label)].push_back(&row);
    }
    for (const auto& family : std::as_const(families)) {
        for (const QString& rowKey : markOffCurve(family))
            m_revisions[rowKey] = m_lastNumber;
    }
}

RowResult& Session::derived(const QString& rowKey) const
{
    if (const auto known = m_results.find(rowKey); known != m_results.end())
        return known->second;
    static const RowLog nothingYet;
    const auto log = m_logs.find(rowKey);
    const RowSpec spec = m_rows.value(m_rowIndex.value(rowKey, -1), RowSpec{.key = rowKey});
    return m_results[rowKey] = deriveRow(m_plan, spec, log == m_logs.end() ? nothingYet : log->second, m_annotations,
                                         machine(), m_machineLog);
}

void Session::add(PlanRecord record)
{
    m_plan = std::move(record.plan);
    const QList<RowSpec> earlier = std::exchange(m_rows, m_plan.rows);
    for (const RowSpec& row : earlier) {
        if (m_logs.contains(row.key) && !m_plan.row(row.key))
            m_rows << row;
    }
    m_rowIndex.clear();
    for (qsizetype index = 0; index < m_rows.size(); ++index) {
        m_rowIndex[m_rows[index].key] = index;
        touch(m_rows[index].key);
    }
}

void Session::add(RunRecord record)
{
    m_runs << std::move(record);
    m_end.reset();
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
    const StreamTiming timing = timeStream(record);
    RowLog& log = m_logs[row];
    log.trials.push_back({m_lastNumber, std::make_shared<TrialRecord>(std::move(record)), log.visits.back(), timing});
    m_rowOfTrial[m_lastNumber] = row;
    touch(row);
}

void Session::add(SkipRecord record)
{
    const QString row = record.cell.row;
    m_logs[row].skips.push_back({m_lastNumber, std::move(record)});
    touch(row);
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
    qint64 trial = record.target;
    if (record.kind != AnnotationKind::Undo) {
        m_annotations[m_lastNumber] = std::move(record);
    } else if (const auto undone = m_annotations.find(record.target); undone != m_annotations.end()) {
        trial = undone->second.target;
        m_annotations.erase(undone);
    }
    if (m_rowOfTrial.contains(trial))
        touch(m_rowOfTrial[trial]);
}

void Session::add(HostRecord record)
{
    // Readings are written in batches, so one can follow the trial that it was taken in.
    const QDateTime from = record.at.addMSecs(-record.spanMs);
    m_machineLog.host << std::move(record);
    for (const auto& [row, log] : m_logs) {
        const LoggedTrial* last = log.trials.empty() ? nullptr : &log.trials.back();
        if (last && last->record->startedAt.msecsTo(from) <= last->timing.lastUs / 1000)
            touch(row);
    }
}

void Session::add(ProbeRecord record)
{
    m_machineLog.probes << LoggedProbe{m_lastNumber, std::move(record)};
    judgeLatestCheck(m_machineLog);
    for (const auto& entry : m_logs)
        touch(entry.first);
}

void Session::touch(const QString& rowKey)
{
    m_results.erase(rowKey);
    m_dirty << rowKey;
    m_revisions[rowKey] = m_lastNumber;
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
