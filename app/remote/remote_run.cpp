#include "app/remote/remote_run.h"

#include "models/common/text.h"

#include <QDir>

namespace twinbench {

RemoteRun::RemoteRun(std::unique_ptr<Mirror> mirror, const std::optional<RunRequest>& sweep, QObject* parent)
    : QObject(parent), m_mirror(std::move(mirror)), m_host(m_mirror->origin().host), m_path(m_mirror->path()),
      // The mirror of a run on this machine is in the library already.
      m_request{sweep ? RemoteRequest::Kind::Start : RemoteRequest::Kind::Follow,
                m_mirror->origin().run,
                0,
                sweep.value_or(RunRequest()),
                QDir::homePath(),
                m_host != localHost},
      m_link(m_host), m_progress{"Connecting"}, m_isNew(sweep && !sweep->resume)
{
    connect(&m_link, &RemoteLink::replied, this, &RemoteRun::handleReply);
    connect(&m_link, &RemoteLink::failed, this, &RemoteRun::handleFailure);
    m_retry.setSingleShot(true);
    m_retry.callOnTimeout(this, &RemoteRun::connectNow);
    m_retry.start(0);
}

void RemoteRun::stop()
{
    if (m_outcome || m_request.kind == RemoteRequest::Kind::Stop)
        return;
    m_reached |= m_link.wasGreeted();
    m_request.kind = RemoteRequest::Kind::Stop;
    m_failures = 0;
    // On a new connection, since the old one can be dead without anyone knowing yet.
    connectNow();
    emit changed();
}

QString RemoteRun::statusText() const
{
    if (m_outcome) {
        return m_outcome->kind == RunOutcome::Kind::Finished  ? "Finished"
               : m_outcome->kind == RunOutcome::Kind::Stopped ? "Stopped"
                                                              : m_outcome->error.message();
    }
    if (m_request.kind == RemoteRequest::Kind::Stop)
        return "Stopping";
    if (m_failures > 0)
        return "Reconnecting; the sweep carries on there";
    QStringList parts{m_progress.activity.isEmpty() ? "Starting" : m_progress.activity};
    if (m_progress.roundsPlanned > 0)
        parts << text("%1 of %2", m_progress.roundsDone, m_progress.roundsPlanned);
    if (m_progress.secondsLeft)
        parts << roughDuration(*m_progress.secondsLeft) + " left";
    return parts.join(", ");
}

void RemoteRun::connectNow()
{
    m_retry.stop();
    m_request.after = m_mirror->fetched();
    m_link.open(m_request);
}

void RemoteRun::handleReply(const RemoteReply& reply)
{
    m_reached = true;
    m_failures = 0;
    if (m_request.kind == RemoteRequest::Kind::Start) {
        m_request.kind = RemoteRequest::Kind::Follow;
        m_request.sweep = {};
    }
    Result<> stored = m_mirror->setOpen(true);
    if (const auto* record = std::get_if<Record>(&reply); record && stored)
        stored = m_mirror->take(*record);
    if (!stored)
        return finish({RunOutcome::Kind::Broken, stored.error()}, true);
    if (const auto* record = std::get_if<Record>(&reply); record && std::holds_alternative<RunRecord>(record->body))
        emit began();
    if (const auto* status = std::get_if<RemoteStatus>(&reply)) {
        m_progress = status->progress;
        while (m_warningsTold < status->warnings.size())
            emit warned(status->warnings[m_warningsTold++]);
        if (status->outcome)
            return finish(*status->outcome, false);
    }
    emit changed();
}

void RemoteRun::handleFailure(const LinkFailure& failure)
{
    // Attempts, not minutes, so that a closed laptop uses none of them up: about half an hour awake.
    constexpr int timeouts = 60;
    constexpr int longestWaitMs = 30'000;
    const bool stopping = m_request.kind == RemoteRequest::Kind::Stop;
    const bool refused = m_link.wasGreeted() && !failure.passing;
    m_reached |= m_link.wasGreeted() && !refused;
    if (m_reached && failure.passing && ++m_failures <= (stopping ? 2 : timeouts)) {
        if (m_failures == 1 && !stopping)
            emit warned(failure.error.cause + " Its sweep carries on; reconnecting.");
        m_retry.start(std::min(longestWaitMs, 500 << std::min(m_failures - 1, 8)));
        return emit changed();
    }
    Error error = failure.error;
    const bool mayRun = m_reached || (!m_isNew && m_mirror->origin().open);
    if (mayRun)
        error.cause += stopping ? " It could not be told to stop." : " Its sweep may still be running.";
    finish({m_reached ? RunOutcome::Kind::Broken : RunOutcome::Kind::NotStarted, error}, mayRun);
}

void RemoteRun::finish(const RunOutcome& outcome, bool cutOff)
{
    m_link.close();
    m_retry.stop();
    m_outcome = outcome;
    m_lastSession = m_mirror->session();
    if (m_isNew && !cutOff && (outcome.kind == RunOutcome::Kind::NotStarted || m_mirror->fetched() == 0))
        m_mirror->discard();
    else if (const auto stored = m_mirror->setOpen(cutOff); !stored)
        emit warned(stored.error().message());
    m_mirror.reset();
    emit changed();
    emit ended();
}

} // namespace twinbench
