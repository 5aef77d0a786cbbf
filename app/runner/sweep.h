#pragma once

#include "app/async/clock.h"
#include "app/runner/run_request.h"
#include "app/storage/session_file.h"
#include "app/transport/exchange.h"
#include "models/records/progress.h"

#include <set>

namespace twinbench {

/// What all the steps of one run share: the file, the clock, and the way to the analyst.
class Sweep : public QObject {
    Q_OBJECT

public:
    explicit Sweep(RunRequest request);

    const RunRequest& request() const { return m_request; }
    const Session& session() const { return file->session(); }
    Clock& clock() { return *m_request.clock; }

    /// A failed write ends the run, so then this never returns.
    Task<> record(std::vector<RecordBody> bodies);
    Task<> record(RecordBody body);
    /// The same outside a task. False if the write failed.
    bool write(std::vector<RecordBody> bodies);
    /// Records why a cell is left out, and keeps this run from trying it.
    Task<> leaveOut(CellKey cell, FindingCode code, QString detail);

    /// Written after the next records, so that nothing is written during a trial.
    void addReading(const HostRecord& reading) { m_readings.emplace_back(reading); }
    void writeReadings();
    /// Pauses and asks whether to go on, or where nobody can be asked, only warns.
    Task<> doubt(QString why);
    /// The same, but where nobody can be asked it ends the run, and so never returns.
    Task<> halt(Error why);

    void setActivity(const QString& activity, const QString& row = {}, const std::optional<CellKey>& cell = {});
    void showStreams(QList<LiveStream> streams);
    void setPaused(bool paused);
    Task<> waitWhilePaused();
    /// Whether `finish_by` leaves no room for a further round of this length.
    bool isOutOfTime(double roundSeconds);

    /// With its keys, unlike the session's.
    Plan plan;
    quint64 seed = 0;
    QString promptText;
    /// To be kept out of every record, log and message.
    QStringList secrets;
    std::unique_ptr<SessionFile> file;
    std::set<CellKey> leftOut;
    /// Set once every cell has had its first trial.
    std::optional<QDateTime> deadline;
    bool ranOutOfTime = false;
    TimingThread timingThread;

signals:
    void recorded(const twinbench::Record& record);
    void progressed(const twinbench::Progress& progress);
    void warned(const QString& message);
    void asked(const QString& why);
    void broke(const twinbench::Error& error);

private:
    void announceSoon();

    RunRequest m_request;
    std::vector<RecordBody> m_readings;
    Progress m_progress;
    qint64 m_forecastAtUs = 0;
    bool m_pauseWanted = false;
    Wakeup m_unpaused;
    QTimer m_announcing;
};

} // namespace twinbench
