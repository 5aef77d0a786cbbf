#pragma once

#include "app/remote/mirror.h"
#include "app/remote/remote_link.h"
#include "app/storage/annotations.h"

namespace twinbench {

/// Follows one machine's sweep into its mirror, and connects again whenever the connection drops.
/// It blocks on the disk, so `RemoteRun` gives it a thread.
class MirrorFeeder : public QObject {
    Q_OBJECT

public:
    struct Job {
        QString host;
        QString path;
        /// A mirror that was just created. If null, the one at `path` is opened.
        std::unique_ptr<Mirror> mirror;
        /// What to start or resume there. Without it, records are only fetched.
        std::optional<RunRequest> sweep;
    };

    /// Opening a large mirror gives up once `abandoned` is set.
    MirrorFeeder(Job job, const std::atomic_bool& abandoned);

    void start();
    void stop();

signals:
    void began();
    void progressed(const twinbench::Progress& progress, bool reconnecting);
    void warned(const QString& message);
    void ended(const twinbench::RunOutcome& outcome, const twinbench::Session& session);

private:
    void prepareResume(RunRequest& sweep) const;
    void connectNow();
    void handleReply(const RemoteReply& reply);
    void handleFailure(const LinkFailure& failure);
    /// False if the mirror could not be written, which ends the run here.
    bool storeReceived();
    /// `cutOff`: the remote machine has not said that its sweep ended, so it may well go on there.
    void finish(RunOutcome outcome, bool cutOff);

    const std::atomic_bool& m_abandoned;
    std::unique_ptr<AnnotationInbox> m_annotations;
    Job m_job;
    RemoteRequest m_request;
    RemoteLink m_link;
    QTimer m_retry{this};
    /// Records that came in one burst are stored together, when it has been read.
    QList<Record> m_received;
    QTimer m_storeSoon{this};
    Progress m_progress{"Connecting"};
    qsizetype m_warningsTold = 0;
    int m_failures = 0;
    bool m_isNew;
    /// The remote machine got a request, and may have acted on it.
    bool m_reached = false;
};

} // namespace twinbench
