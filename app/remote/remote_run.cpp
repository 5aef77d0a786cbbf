#include "app/remote/remote_run.h"

#include "models/common/text.h"

namespace twinbench {

RemoteRun::RemoteRun(MirrorFeeder::Job job, QObject* parent)
    : QObject(parent), m_host(job.host), m_path(job.path), m_feeder(new MirrorFeeder(std::move(job), m_abandoned))
{
    m_feeder->moveToThread(&m_thread);
    connect(&m_thread, &QThread::finished, m_feeder, &QObject::deleteLater);
    connect(m_feeder, &MirrorFeeder::began, this, &RemoteRun::began);
    connect(m_feeder, &MirrorFeeder::warned, this, &RemoteRun::warned);
    connect(m_feeder, &MirrorFeeder::progressed, this, [this](const Progress& progress, bool reconnecting) {
        m_progress = progress;
        m_reconnecting = reconnecting;
        emit changed();
    });
    connect(m_feeder, &MirrorFeeder::ended, this, [this](const RunOutcome& outcome, const Session& session) {
        m_outcome = outcome;
        m_session = session;
        emit changed();
        emit ended();
    });
    QMetaObject::invokeMethod(m_feeder, &MirrorFeeder::start, Qt::QueuedConnection);
    m_thread.start();
}

RemoteRun::~RemoteRun()
{
    m_abandoned = true;
    m_thread.quit();
    m_thread.wait();
}

void RemoteRun::stop()
{
    if (m_outcome || std::exchange(m_stopping, true))
        return;
    QMetaObject::invokeMethod(m_feeder, &MirrorFeeder::stop, Qt::QueuedConnection);
    emit changed();
}

QString RemoteRun::statusText() const
{
    if (m_outcome) {
        return m_outcome->kind == RunOutcome::Kind::Finished  ? "Finished"
               : m_outcome->kind == RunOutcome::Kind::Stopped ? "Stopped"
                                                              : m_outcome->error.message();
    }
    if (m_stopping)
        return "Stopping";
    if (m_reconnecting)
        return "Reconnecting; the sweep carries on there";
    QStringList parts{m_progress.activity.isEmpty() ? "Starting" : m_progress.activity};
    if (m_progress.roundsPlanned > 0)
        parts << text("%1 of %2", m_progress.roundsDone, m_progress.roundsPlanned);
    if (m_progress.secondsLeft)
        parts << roughDuration(*m_progress.secondsLeft) + " left";
    return parts.join(", ");
}

} // namespace twinbench
