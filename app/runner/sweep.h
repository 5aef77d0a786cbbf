#pragma once

#include "app/async/clock.h"
#include "app/runner/run_request.h"
#include "app/runner/work_left_estimator.h"
#include "app/storage/annotations.h"
#include "app/storage/machine_lock.h"
#include "app/storage/model_files.h"
#include "app/storage/session_file.h"
#include "app/transport/exchange.h"
#include "models/records/progress.h"

namespace twinbench {

/// What all the steps of one run share: the file, the clock, and the signals that reach the analyst.
class Sweep : public QObject {
    Q_OBJECT

public:
    explicit Sweep(RunRequest request);

    const RunRequest& request() const { return m_request; }
    const Session& session() const { return file->session(); }
    Clock& clock() { return *m_request.clock; }

    /// Creates the session file, or opens it for a resume. From then on it takes this process's annotations too.
    Result<> openFile();
    /// Unlocks the file, and tells `outcome` where the records are. A new file that `hasNothing` is removed.
    void closeFile(RunOutcome& outcome, bool hasNothing);

    /// Appends to the session file. If that fails, the run is ended, and the task that waits here is not resumed.
    Task<> record(std::vector<RecordBody> bodies);
    Task<> record(RecordBody body);
    /// `record` for callers that are not coroutines. False if the write failed.
    bool write(std::vector<RecordBody> bodies);

    /// Written after the next records, so that nothing is written during a trial.
    void addReading(const HostRecord& reading) { m_readings.emplace_back(reading); }
    void writeReadings();
    /// Pauses and asks whether to go on, or where nobody can be asked, only warns. True if the answer is to check
    /// again.
    Task<bool> askOrWarn(QString why);
    /// The same, but where nobody can be asked it ends the run, and so never returns.
    Task<> askOrEnd(Error why);

    void setActivity(const QString& activity, const QString& row = {}, const std::optional<CellKey>& cell = {});
    void announceWriting(const WriteNotice& notice);
    /// Does work that the analyst may skip, which cancels it. False if it was skipped.
    Task<bool> unlessSkipped(QString costOfSkipping, Task<> work);
    /// Does nothing if that step is over, so that a late click cannot skip the next one.
    void skip(int step);
    void showStreams(QList<LiveStream> streams);
    void setPaused(bool paused);
    /// An answer to `asked`.
    void checkAgain();
    Task<> waitWhilePaused();
    /// Whether another Twinbench is measuring on this machine. The analyst is told of each new one.
    bool isMachineShared();

    /// With its API keys, which the session's copy lacks.
    Plan plan;
    quint64 seed = 0;
    QString promptText;
    /// Null unless the plan plays one.
    std::shared_ptr<const Conversation> trace;
    /// To be kept out of every record, log and message.
    QStringList secrets;
    std::unique_ptr<SessionFile> file;
    /// Held if a server of the plan is on this machine.
    std::optional<MachineLock> machineLock;
    TimingThread timingThread;
    /// The analyst skipped the hardware check, which every trial of this run then records.
    bool checkSkipped = false;

signals:
    void recorded(const twinbench::Record& record);
    void progressed(const twinbench::Progress& progress);
    void warned(const QString& message);
    void asked(const QString& why);
    void broke(const twinbench::Error& error);

private:
    struct Skippable;

    /// Returns whether the activity was one of the steps before the first trial.
    bool endActivity();
    void offerOnePass(const WorkLeft& left);
    void announce();
    void announceSoon();

    RunRequest m_request;
    std::unique_ptr<AnnotationInbox> m_annotations;
    std::vector<RecordBody> m_readings;
    Progress m_progress{.preparing = true};
    WorkLeftEstimator m_workLeft;
    qint64 m_forecastAtUs = 0;
    qint64 m_activityBeganUs = 0;
    Skippable* m_skippable = nullptr;
    int m_lastSkippable = 0;
    bool m_activitySkipped = false;
    bool m_checkAgain = false;
    bool m_offeredOnePass = false;
    QString m_otherHolders;
    bool m_pauseWanted = false;
    Wakeup m_unpaused;
    QTimer m_announcing;
};

} // namespace twinbench
