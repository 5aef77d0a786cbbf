#pragma once

#include "models/analysis/derived_row.h"
#include "models/plan/laps.h"
#include "models/records/row_log.h"
#include "models/session/round_count.h"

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
    const Laps& laps() const { return m_laps; }
    QString name() const;
    QString note() const;
    const QList<RunRecord>& runs() const { return m_runs; }
    /// The first run's.
    MachineIdentity machine() const { return m_runs.value(0).machine; }
    /// That machine's name as it is shown: the analyst may have renamed it.
    QString machineName() const;
    /// Its figures come from another tool, so it cannot be resumed.
    bool isImported() const { return !m_runs.value(0).importedFrom.isEmpty(); }
    /// Absent while the last run is under way, or if it was killed.
    std::optional<EndRecord> end() const { return m_end; }
    /// The annotations that have not been undone, by record number.
    const std::map<qint64, AnnotationRecord>& annotations() const { return m_annotations; }
    const MachineLog& machineLog() const { return m_machineLog; }
    /// Of a search for settings.
    const QList<StageRecord>& stages() const { return m_stages; }

    /// The plan's rows, then any that a revision dropped after they were measured.
    const QList<RowSpec>& rows() const { return m_rows; }
    /// Brought up to date if a record has touched the row. The reference holds until the next `apply`. A key that is
    /// none of the session's gives an empty result.
    const RowResult& result(const QString& rowKey) const;
    /// In the order of `rows`.
    std::vector<const RowResult*> results() const;
    /// Null for a cell that was neither planned nor measured.
    const CellResult* cell(const CellKey& key) const { return result(key.row).cell(key); }
    /// Over all rows. It is kept up to date row by row, so that asking after each trial of a large plan stays cheap.
    RoundCount roundCount() const;
    /// The number of the last record that touched the row, for views that repaint only what changed.
    qint64 rowRevision(const QString& rowKey) const;
    /// Brings every row up to date now, instead of when one is next read. Until the next `apply`, reads write nothing.
    void deriveAll() const;

private:
    void add(PlanRecord record);
    void add(RunRecord record);
    void add(ServerRecord record);
    void add(TrialRecord record);
    void add(PassageRecord record);
    void add(SkipRecord record);
    void add(IdentityRecord record);
    void add(SummaryRecord record);
    void add(AnnotationRecord record);
    void add(EndRecord record);
    void add(HostRecord record);
    void add(ProbeRecord record);
    void add(StageRecord record) { m_stages << std::move(record); }
    void add(const UnknownRecord&) {}
    /// Something was appended to the row's log.
    void touch(const QString& rowKey);
    /// Something outside the row's log bears on its trials from this index on.
    void touchFrom(const QString& rowKey, size_t trialIndex);
    void touchAllAnew();
    /// Returns the keys of the families that it has left and joined.
    QStringList derive(const QString& rowKey) const;
    void deriveRunDrifts() const;
    QString recordedName(const QString& rowKey, LabelSubject subject) const;
    GivenNames namesGivenTo(const QString& rowKey) const;
    std::optional<QString> lastAnnotation(AnnotationKind kind) const;

    qint64 m_lastNumber = 0;
    Plan m_plan;
    Laps m_laps;
    QList<RowSpec> m_rows;
    QList<RunRecord> m_runs;
    QList<StageRecord> m_stages;
    std::optional<EndRecord> m_end;
    std::map<qint64, AnnotationRecord> m_annotations;
    std::map<QString, RowLog> m_logs;
    MachineLog m_machineLog;
    /// For each trial's number, its row and its index in that row's log.
    QHash<qint64, std::pair<QString, size_t>> m_placeOfTrial;
    QHash<QString, qsizetype> m_rowIndex;

    // What has been derived. Reads bring it up to date, so a session that threads share is a `SharedSession`.
    mutable QSet<QString> m_dirty;
    mutable bool m_runDriftsAreStale = false;
    mutable std::vector<RunDrift> m_runDrifts;
    mutable QHash<QString, qint64> m_revisions;
    mutable std::map<QString, DerivedRow> m_derived;
    mutable RoundCount m_roundCount;
    mutable QHash<QString, QString> m_familyOfRow;
    /// For each family's key, its rows by their index in `m_rows`.
    mutable QHash<QString, std::set<qsizetype>> m_rowsOfFamily;
};

} // namespace twinbench
