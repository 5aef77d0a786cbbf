#include "app/remote/mirror_feeder.h"

#include "app/remote/host_request.h"
#include "app/storage/moved_files.h"

#include <QDir>

#include <algorithm>

namespace twinbench {

MirrorFeeder::MirrorFeeder(Job job, const std::atomic_bool& abandoned)
    : m_abandoned(abandoned), m_job(std::move(job)), m_link(m_job.host, this), m_isNew(m_job.mirror != nullptr)
{
    connect(&m_link, &RemoteLink::replied, this, &MirrorFeeder::handleReply);
    connect(&m_link, &RemoteLink::failed, this, &MirrorFeeder::handleFailure);
    m_retry.setSingleShot(true);
    m_retry.callOnTimeout(this, &MirrorFeeder::connectNow);
    m_storeSoon.setSingleShot(true);
    m_storeSoon.callOnTimeout(this, &MirrorFeeder::storeReceived);
}

void MirrorFeeder::start()
{
    m_annotations = std::make_unique<AnnotationInbox>(m_job.path);
    if (!m_isNew) {
        auto opened = Mirror::open(m_job.path, &m_abandoned);
        if (!opened) {
            m_annotations.reset();
            return emit ended({RunOutcome::Kind::NotStarted, opened.error()}, {});
        }
        m_job.mirror = std::move(*opened);
        if (m_job.sweep)
            prepareResume(*m_job.sweep);
    }
    m_annotations->deliverTo([this](std::vector<RecordBody> annotations) {
        if (const auto stored = m_job.mirror->annotate(std::move(annotations)); !stored)
            emit warned(stored.error().message());
    });
    m_request = {.kind = m_job.sweep ? RemoteRequest::Kind::Start : RemoteRequest::Kind::Follow,
                 .run = m_job.mirror->origin().run,
                 .sweep = std::exchange(m_job.sweep, {}).value_or(RunRequest()),
                 .home = QDir::homePath(),
                 // For a run on this machine, the mirror is the library's copy.
                 .inLibrary = m_job.host != localHost};
    connectNow();
}

void MirrorFeeder::prepareResume(RunRequest& sweep) const
{
    const Session& session = m_job.mirror->session();
    addKeysFromEnvironment(sweep.apiKeys, session.plan());
    // The sweep of “local” keeps its session in the cache, so only the mirror shows where a moved folder went.
    const bool finished = session.end() && session.end()->reason == RunEnd::Finished;
    if (m_job.host != localHost || m_job.mirror->origin().open || (finished && !sweep.plan))
        return;
    const Plan plan = sweep.plan.value_or(session.plan());
    if (const Plan found = withMovedFilesFound(plan, session, m_job.path); found != plan)
        sweep.plan = found;
}

void MirrorFeeder::stop()
{
    if (!m_job.mirror || !storeReceived())
        return;
    m_reached |= m_link.wasGreeted();
    m_request.kind = RemoteRequest::Kind::Stop;
    m_failures = 0;
    // On a new connection, since the old one can be dead without anyone knowing yet.
    connectNow();
}

void MirrorFeeder::connectNow()
{
    m_retry.stop();
    m_request.after = m_job.mirror->fetched();
    m_link.open(m_request);
}

void MirrorFeeder::handleReply(const RemoteReply& reply)
{
    m_reached = true;
    m_failures = 0;
    if (m_request.kind == RemoteRequest::Kind::Start) {
        m_request.kind = RemoteRequest::Kind::Follow;
        m_request.sweep = {};
    }
    if (const auto* record = std::get_if<Record>(&reply)) {
        m_received << *record;
        return m_storeSoon.start(0);
    }
    const auto* status = std::get_if<RemoteStatus>(&reply);
    if (!status)
        return;
    m_progress = status->progress;
    if (!storeReceived())
        return;
    while (m_warningsTold < status->warnings.size())
        emit warned(status->warnings[m_warningsTold++]);
    if (status->outcome)
        finish(*status->outcome, false);
}

bool MirrorFeeder::storeReceived()
{
    m_storeSoon.stop();
    const QList<Record> records = std::exchange(m_received, {});
    if (records.isEmpty() && !m_reached)
        return true;
    Mirror& mirror = *m_job.mirror;
    const auto beginning = [&] { return std::pair(mirror.session().runs().size(), mirror.file().isDraft()); };
    const auto before = beginning();
    // Marked as open before any record is added, so that a crash here cannot leave a part that passes for the whole.
    Result<> stored = mirror.origin().open ? Result<>() : mirror.setOpen(true);
    if (stored && !records.isEmpty())
        stored = mirror.take(records);
    if (const QString notice = mirror.file().takeNotice(); !notice.isEmpty())
        emit warned(notice);
    if (!stored) {
        finish({RunOutcome::Kind::Broken, stored.error()}, true);
        return false;
    }
    if (beginning() != before)
        emit began();
    emit progressed(m_progress, m_failures > 0);
    return true;
}

void MirrorFeeder::handleFailure(const LinkFailure& failure)
{
    // The limit counts attempts and not minutes, so a sleeping laptop uses none of it. It is about half an hour awake.
    constexpr int mostAttempts = 60;
    constexpr int mostAttemptsToStop = 2;
    constexpr int longestWaitMs = 30'000;
    if (!m_received.isEmpty() && !storeReceived())
        return;
    const bool stopping = m_request.kind == RemoteRequest::Kind::Stop;
    const bool refused = m_link.wasGreeted() && !failure.transient;
    m_reached |= m_link.wasGreeted() && !refused;
    if (m_reached && failure.transient && ++m_failures <= (stopping ? mostAttemptsToStop : mostAttempts)) {
        if (m_failures == 1 && !stopping)
            emit warned(failure.error.cause + " Its sweep carries on; reconnecting.");
        m_retry.start(std::min(longestWaitMs, 500 << std::min(m_failures - 1, 8)));
        return emit progressed(m_progress, true);
    }
    Error error = failure.error;
    const bool mayRun = m_reached || (!m_isNew && m_job.mirror->origin().open);
    if (mayRun)
        error.cause += stopping ? " It could not be told to stop." : " Its sweep may still be running.";
    finish({m_reached ? RunOutcome::Kind::Broken : RunOutcome::Kind::NotStarted, error}, mayRun);
}

void MirrorFeeder::finish(RunOutcome outcome, bool cutOff)
{
    m_link.close();
    m_retry.stop();
    Mirror& mirror = *m_job.mirror;
    const Session session = mirror.session();
    const bool hasNothing = m_isNew && (outcome.kind == RunOutcome::Kind::NotStarted || mirror.fetched() == 0);
    if (!cutOff && (hasNothing || mirror.file().isDraft())) {
        mirror.discard();
    } else {
        if (const auto inPlace = mirror.file().checkInPlace(); !inPlace)
            outcome = {RunOutcome::Kind::Broken, inPlace.error()};
        outcome.savedIn = mirror.file().isDraft() ? m_job.path : mirror.file().path();
        if (const auto stored = mirror.setOpen(cutOff); !stored)
            emit warned(stored.error().message());
    }
    m_job.mirror.reset();
    m_annotations.reset();
    emit ended(outcome, session);
}

} // namespace twinbench
