#pragma once

#include "models/analysis/metrics.h"
#include "models/editor/plan_edits.h"
#include "models/editor/plan_history.h"
#include "models/records/progress.h"

#include <QObject>
#include <QTimer>

namespace twinbench {

/// What the Sweep view shows: the draft plan, or a session with the additions that the analyst is making to its plan.
class SweepDocument : public QObject {
    Q_OBJECT

public:
    enum class State {
        Draft,
        Saved,
        /// An example, or a file that cannot be written.
        ReadOnly,
        /// This window is measuring it.
        Running,
        /// Another Twinbench is writing it.
        Watched,
    };

    /// Which of a spot's cells and figures the grid shows.
    struct Slice {
        Metric figure = Metric::Decode;
        Mode mode = Mode::Uncached;
        int concurrency = 1;

        bool operator==(const Slice&) const = default;
    };

    explicit SweepDocument(QObject* parent = nullptr);

    State state() const { return m_state; }
    bool isEditable() const { return m_state == State::Draft || m_state == State::Saved; }
    const Plan& plan() const { return history().now().plan; }
    const PlanHistory& history() const { return m_state == State::Draft ? m_draft : m_revision; }
    const PlanHistory::Step& draft() const { return m_draft.now(); }
    /// Empty for a draft.
    const Session& session() const { return m_session; }
    QString path() const { return m_path; }
    QString name() const;
    const Progress& progress() const { return m_progress; }
    const Catalogue& catalogue() const { return m_catalogue; }

    /// The plan's rows, then those that only the session has; likewise its tiers, modes and stream counts.
    QList<RowSpec> rows() const;
    QList<int> tiers() const;
    /// The columns that were added for predictions alone.
    QList<int> predictedTiers() const { return m_predictedTiers; }
    /// Those to offer in a menu: energy only if the session has readings of it, and of an import only what it holds.
    QList<Metric> metrics() const;
    QList<Mode> modes() const;
    QList<int> concurrencies() const;
    /// Null for a row or cell that the session does not know.
    const RowResult* result(const QString& row) const;
    const CellResult* cell(const CellKey& key) const;
    /// As it was recorded, which is what predictions go by.
    ModelLabel labelOf(const RowSpec& row) const;
    /// As it is shown: the analyst may have renamed it.
    QString modelNameOf(const RowSpec& row) const;

    /// The chosen slice. If its mode or concurrency is no longer in the plan or the session, the first that is takes
    /// its place.
    Slice slice() const;
    CellKey keyOf(const GridSpot& spot) const { return {spot.row, spot.tier, slice().mode, slice().concurrency}; }
    std::optional<CellKey> selectedCell() const;
    /// Whether the analyst chose that cell. Until then, the selection follows the cell that is being measured.
    bool isCellPicked() const { return !m_following && selectedCell(); }
    /// The record number of the trial chosen within the selected cell, or 0.
    qint64 selectedTrial() const { return m_trial; }

    /// Sets the draft and clears its undo history. It is for the plan that the window starts with.
    void resetDraft(Plan plan, bool fromFile);
    /// Turns to the draft and replaces its plan, as a step that can be undone.
    void replaceDraft(const QString& label, Plan plan, bool fromFile);
    void showDraft();
    void showSession(Session session, const QString& path, State state);
    /// Keeps the plan as it is in memory, since the stored one lacks its API keys.
    void beginRun(const QString& path);
    void setState(State state);
    /// `changed` is emitted for new records at most ten times a second.
    void apply(const Record& record);
    void setProgress(Progress progress);
    void setCatalogue(Catalogue catalogue);
    /// Further columns, for predictions alone. They are dropped when another session is shown.
    void setPredictedTiers(QList<int> tiers);

    Result<> allows(const Plan& edited) const;
    /// One step that can be undone. An error, or an edit that the session forbids, comes back as `refused`.
    bool edit(const QString& label, Result<Plan> edited);
    void undo();
    void redo();
    void setSlice(Slice slice);
    /// Also turns the slice to the cell's mode and concurrency.
    void selectCell(const CellKey& cell);
    void selectTrial(qint64 number);
    void unpickCell();

signals:
    /// Another session, or the draft, has taken the place of what was shown. `changed` follows.
    void replaced();
    /// The plan, the results, the state or the catalogue has changed.
    void changed();
    void progressChanged();
    /// The slice, the selected cell or the selected trial has changed.
    void selectionChanged();
    void refused(const twinbench::Error& error);

private:
    struct Additions {
        Plan storedPlan;
        PlanHistory history;
    };

    void setAdditionsAside();
    PlanHistory& editedHistory() { return m_state == State::Draft ? m_draft : m_revision; }
    void startOver(Session session, const QString& path, State state);
    /// What a reader of this plan or session would want to see first.
    Slice firstSlice() const;
    /// Top-1 agreement, unless there are only imported figures without it.
    Metric bestQualityMetric() const;
    void announce();

    State m_state = State::Draft;
    PlanHistory m_draft;
    PlanHistory m_revision;
    /// What was added to sessions that are not shown now, and has not been run, by path.
    QHash<QString, Additions> m_additions;
    Session m_session;
    QString m_path;
    Progress m_progress;
    Catalogue m_catalogue;
    Slice m_slice;
    /// Whether the plan was cold when the slice was last fitted to it, and its workload.
    std::pair<bool, WorkloadKind> m_kindOfPlan{false, WorkloadKind::Grid};
    QList<int> m_predictedTiers;
    std::optional<GridSpot> m_spot;
    bool m_following = true;
    qint64 m_trial = 0;
    QTimer m_announcement;
};

} // namespace twinbench
