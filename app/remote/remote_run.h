#pragma once

#include "app/remote/mirror.h"
#include "app/remote/remote_link.h"

namespace twinbench {

/// Follows one machine's sweep into its mirror, and connects again whenever the connection drops.
/// Going away leaves the sweep running.
class RemoteRun : public QObject {
    Q_OBJECT

public:
    /// With `sweep` it starts or resumes one; without, it only fetches.
    RemoteRun(std::unique_ptr<Mirror> mirror, const std::optional<RunRequest>& sweep, QObject* parent = nullptr);

    void stop();

    QString host() const { return m_host; }
    QString path() const { return m_path; }
    const Session& session() const { return m_mirror ? m_mirror->session() : m_lastSession; }
    /// Null once it has ended, and the file is unlocked.
    Mirror* mirror() const { return m_mirror.get(); }
    const Progress& progress() const { return m_progress; }
    const std::optional<RunOutcome>& outcome() const { return m_outcome; }
    /// "Measuring, 14 of 36, 12 min left", or how it ended.
    QString statusText() const;

signals:
    void changed();
    /// The mirror now has its plan and its machine.
    void began();
    void warned(const QString& message);
    void ended();

private:
    void connectNow();
    void handleReply(const RemoteReply& reply);
    void handleFailure(const LinkFailure& failure);
    /// `cutOff`: there is no word of the far side's end, so the sweep may well go on there.
    void finish(const RunOutcome& outcome, bool cutOff);

    std::unique_ptr<Mirror> m_mirror;
    QString m_host;
    QString m_path;
    Session m_lastSession;
    RemoteRequest m_request;
    RemoteLink m_link;
    QTimer m_retry;
    Progress m_progress;
    std::optional<RunOutcome> m_outcome;
    qsizetype m_warningsTold = 0;
    int m_failures = 0;
    bool m_isNew;
    bool m_reached = false;
};

} // namespace twinbench
