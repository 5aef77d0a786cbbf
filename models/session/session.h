#pragma once

#include "models/analysis/row_result.h"
#include "models/records/row_log.h"

#include <QHash>
#include <QSet>

#include <map>

namespace twinbench {

/// One run of a plan on one machine. A value: copy it to hand it to another thread.
class Session {
public:
    /// The only mutation. A record whose number is not above the last one's is ignored.
    void apply(Record record);

    qint64 lastNumber() const { return m_lastNumber; }
    const Plan& plan() const { return m_plan; }
    QString name() const;
    QString note() const;
    const QList<RunRecord>& runs() const { return m_runs; }
    /// The first run's.
    MachineIdentity machine() const { return m_runs.value(0).machine; }
    /// Its figures come from another tool, so it cannot be resumed.
    bool isImported() const { return !m_runs.value(0).importedFrom.isEmpty(); }
    /// Absent while the last run is under way, or if it was killed.
    std::optional<EndRecord> end() const { return m_end; }
    /// The annotations that have not been undone, by record number.
    const std::map<qint64, AnnotationRecord>& annotations() const { return m_annotations; }
    const MachineLog& machineLog() const { return m_machineLog; }

    /// The plan's rows, then any that a revision dropped after they were measured.
    const QList<RowSpec>& rows() const { return m_rows; }
    /// Derived again only if a record has touched the row. The reference holds until the next `apply`.
    const RowResult& result(const QString& rowKey) const;
    /// Null for a cell that was neither planned nor measured.
    const CellResult* cell(const CellKey& key) const { return result(key.row).cell(key); }
    /// The number of the last record that touched the row, for views that repaint only what changed.
    qint64 rowRevision(const QString& rowKey) const;
    /// Brings every row up to date now, instead of when one is next read. Until the next `apply`, reads write nothing.
    void deriveAll() const;

private:
    void add(PlanRecord record);
    void add(RunRecord record);
    void add(ServerRecord record);
    void add(TrialRecord record);
    void add(SkipRecord record);
    void add(SummaryRecord record);
    void add(AnnotationRecord record);
    void add(EndRecord record) { m_end = std::move(record); }
    void add(HostRecord record);
    void add(ProbeRecord record);
    void add(const UnknownRecord&) {}
    void touch(const QString& rowKey);
    RowResult& derived(const QString& rowKey) const;
    std::optional<QString> lastAnnotation(AnnotationKind kind) const;

    qint64 m_lastNumber = 0;
    Plan m_plan;
    QList<RowSpec> m_rows;
    QList<RunRecord> m_runs;
    std::optional<EndRecord> m_end;
    std::map<qint64, AnnotationRecord> m_annotations;
    std::map<QString, RowLog> m_logs;
    MachineLog m_machineLog;
    QHash<qint64, QString> m_rowOfTrial;
    QHash<QString, qsizetype> m_rowIndex;
    mutable QSet<QString> m_dirty;
    mutable QHash<QString, qint64> m_revisions;
    mutable std::map<QString, RowResult> m_results;
};

} // namespace twinbench
