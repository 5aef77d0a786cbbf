#pragma once

#include "app/async/background.h"
#include "app/async/task_thread.h"
#include "app/storage/machine_lock.h"
#include "models/common/result.h"
#include "models/session/warm_ups.h"

#include <QPointer>

namespace twinbench {

class FormDialog;
class HealthView;
class PageHost;

/// Connects the Health view to the probes, their history and the library.
class HealthController : public QObject {
    Q_OBJECT

public:
    HealthController(PageHost& host, HealthView& view);

    /// A probe file becomes the twin. False for any other file.
    bool takeFile(const QString& path);
    /// Calls `proceed` once this page does no work, so that a sweep has the machine to itself. If some is under way,
    /// it first asks whether to stop that.
    void askToStopWork(const std::function<void()>& proceed);

private:
    /// A session's warm-ups, and when its file was last changed.
    using WarmUpCache = QHash<QString, std::pair<QDateTime, QList<WarmUp>>>;

    void addTools();
    void offerTwins();
    void followSession();
    void reload();
    void showProbes();

    /// False if the check could not start.
    bool check(bool sustained);
    void keep(const ProbeRecord& probe);
    void showNewProbe(const ProbeRecord& probe);
    void loadTwin(const QString& path);
    void probeTwinOverSsh(const QString& host);
    /// Makes a twin's probe the reference. `load` runs on a worker thread.
    void useTwin(const std::function<Result<ProbeRecord>()>& load);
    void confirmWithPowermetrics();
    void loadGpuForPowermetrics();
    void addPowermetrics();
    void choosePython();
    void makeVenv();
    void copyDoctorReport();

    template <class MakeTask, class Done>
    void startTask(const QString& title, const QString& words, MakeTask makeTask, Done done);
    /// Returns at once. The page stays busy until the task's processes have ended.
    void stopTask();
    /// Calls `next` once the task has stopped and released the machine, or now if there is none.
    void stopTaskThen(const std::function<void()>& next);
    void endTask();

    PageHost& m_host;
    HealthView& m_view;
    QList<ProbeRecord> m_history;
    QList<ProbeRecord> m_ofSession;
    std::optional<ProbeRecord> m_twin;
    WarmUpCache m_warmUps;
    QPointer<FormDialog> m_powermetrics;
    std::optional<QString> m_pasted;
    BackgroundJob m_loading;
    BackgroundJob m_loadingWarmUps;
    BackgroundJob m_loadingTwin;
    std::function<void()> m_afterStop;
    /// Held during a check. Declared before the task, so that it is released only after the task's processes have
    /// ended.
    std::optional<MachineLock> m_lock;
    std::unique_ptr<TaskThread> m_task;
};

} // namespace twinbench
