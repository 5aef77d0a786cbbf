#pragma once

#include "app/remote/remote_run.h"

namespace twinbench {

/// One plan on several machines at once, with one seed. Typed API keys, the machine's name and `needsIdleMachine`
/// in a request go only to “local”.
class MultiMachineRun : public QObject {
    Q_OBJECT

public:
    /// A session of an earlier multi-machine run, and the revision of its plan to measure, if any.
    struct Continuation {
        QString path;
        std::optional<Plan> revised;
    };

    /// Whether `start` would find the folder free, for refusing before any machine is asked.
    static Result<> checkFolder(const QString& folder, const QStringList& hosts, bool replace);
    /// The sessions go into `folder`, named by host, or into the library if it is empty.
    static Result<std::unique_ptr<MultiMachineRun>> start(RunRequest sweep, const QStringList& hosts,
                                                          const QString& folder);
    /// Fetches what the sessions lack. With `sweep`, a machine whose sweep had stopped goes on measuring.
    static Result<std::unique_ptr<MultiMachineRun>> resume(const QList<Continuation>& sessions,
                                                           std::optional<RunRequest> sweep);

    explicit MultiMachineRun(std::vector<MirrorFeeder::Job> jobs);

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
    void add(MirrorFeeder::Job job);

    QList<RemoteRun*> m_machines;
};

} // namespace twinbench
