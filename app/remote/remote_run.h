#pragma once

#include "app/remote/mirror_feeder.h"

#include <QThread>

namespace twinbench {

/// One machine's part of a multi-machine run, as the window or the command line sees it. The connection and the
/// mirror are on a thread of its own, so a long backlog or a slow disk never holds up the thread that made it.
/// Destroying it leaves the sweep running on that machine.
class RemoteRun : public QObject {
    Q_OBJECT

public:
    RemoteRun(MirrorFeeder::Job job, QObject* parent = nullptr);
    ~RemoteRun() override;

    void stop();

    QString host() const { return m_host; }
    QString path() const { return m_path; }
    const Progress& progress() const { return m_progress; }
    const std::optional<RunOutcome>& outcome() const { return m_outcome; }
    /// What the mirror holds. Empty until the run has ended.
    const Session& session() const { return m_session; }
    /// "Measuring, 14 of 36, 12 min left", or how it ended.
    QString statusText() const;

signals:
    void changed();
    /// The mirror now has its plan and its machine.
    void began();
    void warned(const QString& message);
    /// The mirror is unlocked by now.
    void ended();

private:
    QString m_host;
    QString m_path;
    Progress m_progress{"Connecting"};
    bool m_reconnecting = false;
    bool m_stopping = false;
    std::optional<RunOutcome> m_outcome;
    Session m_session;
    std::atomic_bool m_abandoned = false;
    QThread m_thread;
    /// Lives on that thread, and is deleted when it ends.
    MirrorFeeder* m_feeder;
};

} // namespace twinbench
