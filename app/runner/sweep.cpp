#include "app/runner/sweep.h"

#include "app/platform/monotonic_clock.h"
#include "models/common/text.h"

namespace twinbench {

Sweep::Sweep(RunRequest request) : m_request(std::move(request))
{
    if (!m_request.clock)
        m_request.clock = std::make_shared<Clock>();
    m_announcing.setSingleShot(true);
    m_announcing.setInterval(m_request.progressMs);
    m_announcing.setTimerType(Qt::PreciseTimer);
    connect(&m_announcing, &QTimer::timeout, this, &Sweep::announce);
}

Result<> Sweep::openFile()
{
    const QString& path = m_request.sessionPath;
    const auto announceIfUnknown = [this](const Record& record) {
        if (m_request.lastKnownRecord && record.number > *m_request.lastKnownRecord)
            emit recorded(record);
    };
    m_annotations = std::make_unique<AnnotationInbox>(path);
    auto opened =
        m_request.resume ? SessionFile::open(path, announceIfUnknown) : SessionFile::create(path, m_request.replace);
    if (!opened)
        return opened.error();
    file = std::move(*opened);
    if (session().isImported())
        return Error{text("%1 was imported, so it cannot be resumed.", path), "Run a plan of your own."};
    if (file->reader().hasLostPlan() && !m_request.plan) {
        return Error{text("The plan in %1 is damaged, so what is left to measure is unknown.", path),
                     "Name the plan's file as well: twinbench run PLAN --resume SESSION."};
    }
    if (const QString damage = file->reader().damage(); !damage.isEmpty())
        emit warned(damage);
    m_annotations->deliverTo([this](std::vector<RecordBody> annotations) { write(std::move(annotations)); });
    return {};
}

void Sweep::closeFile(RunOutcome& outcome, bool hasNothing)
{
    if (file && (hasNothing || file->isDraft())) {
        file->discard();
    } else if (file) {
        if (const auto inPlace = file->checkInPlace(); !inPlace)
            outcome = {RunOutcome::Kind::Broken, inPlace.error()};
        outcome.savedIn = file->path();
    }
    file.reset();
    m_annotations.reset();
}

bool Sweep::write(std::vector<RecordBody> bodies)
{
    for (RecordBody& reading : std::exchange(m_readings, {}))
        bodies.push_back(std::move(reading));
    const auto records = file->append(std::move(bodies));
    if (const QString notice = file->takeNotice(); !notice.isEmpty())
        emit warned(notice);
    if (!records) {
        emit broke(records.error());
        return false;
    }
    for (const Record& record : *records)
        emit recorded(record);
    return true;
}

Task<> Sweep::record(std::vector<RecordBody> bodies)
{
    if (write(std::move(bodies)))
        co_return;
    Wakeup never;
    co_await never.wait();
}

Task<> Sweep::record(RecordBody body)
{
    return record(std::vector<RecordBody>(1, std::move(body)));
}

void Sweep::writeReadings()
{
    if (file && !m_readings.empty())
        write({});
}

Task<> Sweep::askOrWarn(QString why)
{
    emit warned(why);
    if (m_request.canAsk) {
        setPaused(true);
        emit asked(why);
    }
    return waitWhilePaused();
}

Task<> Sweep::askOrEnd(Error why)
{
    if (m_request.canAsk) {
        co_await askOrWarn(why.message());
        co_return;
    }
    emit broke(why);
    Wakeup never;
    co_await never.wait();
}

void Sweep::setActivity(const QString& activity, const QString& row, const std::optional<CellKey>& cell)
{
    const WorkLeft left = file ? m_workLeft.of(session()) : WorkLeft();
    const bool isNewRow = !row.isEmpty() && row != m_progress.row;
    m_progress = {activity, row, cell, {}, left.roundsDone, left.roundsPlanned, left.secondsLeft};
    m_forecastAtUs = monotonicUs();
    if (isNewRow)
        announce();
    else
        announceSoon();
}

void Sweep::showStreams(QList<LiveStream> streams)
{
    m_progress.streams = std::move(streams);
    announceSoon();
}

void Sweep::setPaused(bool paused)
{
    m_pauseWanted = paused;
    m_unpaused.notify();
}

Task<> Sweep::waitWhilePaused()
{
    if (!m_pauseWanted)
        co_return;
    setActivity("Paused", m_progress.row);
    m_progress.paused = true;
    while (m_pauseWanted)
        co_await m_unpaused.wait();
    setActivity("Going on", m_progress.row);
}

bool Sweep::isMachineShared()
{
    const QString others = machineLock ? machineLock->others() : QString();
    if (!others.isEmpty() && std::exchange(m_otherHolders, others) != others) {
        emit warned(text("This machine is also busy with %1. Each slows the other, so the trials are marked.", others));
    }
    return !others.isEmpty();
}

void Sweep::announce()
{
    Progress progress = m_progress;
    // The forecast is made between rounds. While a round runs it counts down, but not below half, since the round may
    // take longer than was forecast.
    if (auto& left = progress.secondsLeft; left && !progress.paused)
        *left = std::max(*left / 2, *left - static_cast<double>(monotonicUs() - m_forecastAtUs) / 1e6);
    emit progressed(progress);
}

void Sweep::announceSoon()
{
    if (!m_announcing.isActive())
        m_announcing.start();
}

} // namespace twinbench
