#pragma once

#include "app/remote/remote_run.h"

namespace twinbench {

/// The request that stands for `sweep` on one host: its paths, its name, and the keys that the plan names by variable.
RunRequest sweepOnHost(RunRequest sweep, const QString& host);

/// One plan on several machines at once, with one seed.
class MultiMachineRun : public QObject {
    Q_OBJECT

public:
    /// A session of an earlier twin run, and the revision of its plan to measure, if any.
    struct Continuation {
        QString path;
        std::optional<Plan> revised;
    };

    /// Whether `start` would find the folder free, for refusing before any machine is asked.
    static Result<> checkFolder(const QString& folder, const QStringList& hosts, bool replace);
    /// The sessions go into `folder`, named by host, or into the library if it is empty.
    static Result<std::unique_ptr<MultiMachineRun>> start(RunRequest sweep, const QStringList& hosts,
                                                          const QString& folder);
    /// Fetches what the sessions lack. With `sweep`, a machine that has left off also goes on measuring.
    static Result<std::unique_ptr<MultiMachineRun>> resume(const QList<Continuation>& sessions,
                                                           std::optional<RunRequest> sweep);

    const QList<RemoteRun*>& machines() const { return m_machines; }
    bool isRunning() const;
    void stop();

signals:
    void changed();
    /// With the host's name in front.
    void warned(const QString& message);
    /// Every machine has ended, and every file is unlocked.
    void ended();

private:
    void add(std::unique_ptr<Mirror> mirror, std::optional<RunRequest> sweep);

    QList<RemoteRun*> m_machines;
};

} // namespace twinbench
