#include "app/runner/sweep.h"

#include "app/platform/monotonic_clock.h"
#include "models/schedule/forecast.h"

namespace twinbench {

Sweep::Sweep(RunRequest request) : m_request(std::move(request))
{
    if (!m_request.clock)
        m_request.clock = std::make_shared<Clock>();
    m_announcing.setSingleShot(true);
    m_announcing.setInterval(100);
    m_announcing.setTimerType(Qt::PreciseTimer);
    connect(&m_announcing, &QTimer::timeout, this, [this] {
        Progress progress = m_progress;
        // The forecast is made between rounds. While one runs it counts down, but not below half.
        if (auto& left = progress.secondsLeft; left && !progress.paused)
            *left = std::max(*left / 2, *left - static_cast<double>(monotonicUs() - m_forecastAtUs) / 1e6);
        emit progressed(progress);
    });
}

bool Sweep::write(std::vector<RecordBody> bodies)
{
    for (RecordBody& reading : std::exchange(m_readings, {}))
        bodies.push_back(std::move(reading));
    const auto records = file->append(std::move(bodies));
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

Task<> Sweep::leaveOut(CellKey cell, FindingCode code, QString detail)
{
    leftOut.insert(cell);
    const CellResult* result = session().cell(cell);
    const Finding reason{code, detail};
    const RecordBody skip = SkipRecord{cell, nameOf(code), detail};
    if (!result || result->skip != reason)
        co_await record(skip);
}

void Sweep::writeReadings()
{
    if (file && !m_readings.empty())
        write({});
}

Task<> Sweep::doubt(QString why)
{
    emit warned(why);
    if (m_request.canAsk) {
        setPaused(true);
        emit asked(why);
    }
    return waitWhilePaused();
}

Task<> Sweep::halt(Error why)
{
    if (m_request.canAsk) {
        co_await doubt(why.message());
        co_return;
    }
    emit broke(why);
    Wakeup never;
    co_await never.wait();
}

void Sweep::setActivity(const QString& activity, const QString& row, const std::optional<CellKey>& cell)
{
    const WorkLeft workload = file ? workLeftIn(session()) : WorkLeft();
    m_progress = {activity, row, cell, {}, workload.roundsDone, workload.roundsPlanned, workload.secondsLeft};
    m_forecastAtUs = monotonicUs();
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

bool Sweep::isOutOfTime(double roundSeconds)
{
    const bool late = deadline && clock().now().addMSecs(qRound64(roundSeconds * 1000)) > *deadline;
    ranOutOfTime |= late;
    return late;
}

void Sweep::announceSoon()
{
    if (!m_announcing.isActive())
        m_announcing.start();
}

} // namespace twinbench
