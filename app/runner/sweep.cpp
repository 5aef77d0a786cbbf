#include "app/runner/sweep.h"

#include "app/platform/monotonic_clock.h"
#include "models/common/text.h"
#include "models/schedule/pass_cost.h"

#include <algorithm>

namespace twinbench {

/// Offers a step to be skipped for as long as it lives, however the task that holds it ends.
struct Sweep::Skippable {
    Skippable(Sweep& sweep, QString cost) : sweep(sweep), number(++sweep.m_lastSkippable), cost(std::move(cost))
    {
        sweep.m_skippable = this;
    }
    Skippable(const Skippable&) = delete;
    ~Skippable() { sweep.m_skippable = nullptr; }

    Task<> complete(Task<> work)
    {
        co_await work;
        completed = true;
        over.notify();
    }

    Sweep& sweep;
    int number;
    QString cost;
    Wakeup over;
    bool completed = false;
};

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

Task<bool> Sweep::askOrWarn(QString why)
{
    if (m_request.canAsk) {
        setPaused(true);
        emit asked(why);
        co_await waitWhilePaused();
    }
    // A warning would stay in view after the next check has lifted it.
    if (std::exchange(m_checkAgain, false))
        co_return true;
    emit warned(why);
    co_await waitWhilePaused();
    co_return false;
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
    offerOnePass(left);
    const bool isNewRow = !row.isEmpty() && row != m_progress.row;
    const bool isNewActivity = activity != m_progress.activity || isNewRow || m_activitySkipped;
    const bool isNewStep = isNewActivity && endActivity();
    m_progress = {.activity = activity,
                  .row = row,
                  .cell = cell,
                  .roundsDone = left.roundsDone,
                  .roundsPlanned = left.roundsPlanned,
                  .secondsLeft = left.secondsLeft,
                  .preparing = m_progress.preparing && !cell,
                  .steps = m_progress.steps};
    m_forecastAtUs = monotonicUs();
    // Nothing is being timed before the first trial, so those steps need not wait to be reported.
    if (isNewRow || isNewStep)
        announce();
    else
        announceSoon();
}

/// For a machine without earlier sessions, the warm-up is the first thing that shows how long a plan will take.
void Sweep::offerOnePass(const WorkLeft& left)
{
    const bool isEarly = left.roundsDone < left.roundsPlanned / 2;
    if (m_offeredOnePass || !isEarly || !isWorthOnePass(plan, left.secondsLeft.value_or(0)))
        return;
    m_offeredOnePass = true;
    emit warned(
        text("This sweep will take ~%1. One pass gives the curves by context in little more than one prefill of "
             "each row's largest tier: %2.",
             roughDuration(*left.secondsLeft),
             m_request.canAsk ? "stop, and choose Presets ▸ One pass" : "add “--modes one-pass --trials 1”"));
}

bool Sweep::endActivity()
{
    const qint64 nowUs = monotonicUs();
    const double seconds = static_cast<double>(nowUs - std::exchange(m_activityBeganUs, nowUs)) / 1e6;
    const bool skipped = std::exchange(m_activitySkipped, false);
    if (!m_progress.preparing || m_progress.activity.isEmpty() || m_progress.paused)
        return m_progress.preparing;
    // A step that another interrupted is listed once.
    QList<TimedStep>& steps = m_progress.steps;
    auto step = std::find_if(steps.begin(), steps.end(),
                             [&](const TimedStep& earlier) { return earlier.activity == m_progress.activity; });
    if (step == steps.end())
        step = steps.insert(steps.cend(), {m_progress.activity});
    step->seconds += seconds;
    step->skipped |= skipped;
    return true;
}

void Sweep::announceWriting(const WriteNotice& notice)
{
    // Where nobody watches the progress, only warnings are sure to be seen.
    if (notice.isLarge && !m_request.canAsk)
        emit warned(notice.sentence);
    setActivity(notice.activity);
    m_progress.detail = notice.sentence;
    announce();
}

Task<bool> Sweep::unlessSkipped(QString costOfSkipping, Task<> work)
{
    Skippable step(*this, std::move(costOfSkipping));
    Task<> running = step.complete(std::move(work));
    running.start();
    co_await step.over.wait();
    m_activitySkipped |= !step.completed;
    co_return step.completed;
}

void Sweep::skip(int step)
{
    if (m_skippable && m_skippable->number == step)
        m_skippable->over.notify();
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

void Sweep::checkAgain()
{
    m_checkAgain = true;
    setPaused(false);
}

Task<> Sweep::waitWhilePaused()
{
    if (!m_pauseWanted)
        co_return;
    setActivity("Paused", m_progress.row);
    m_progress.paused = true;
    announce();
    while (m_pauseWanted)
        co_await m_unpaused.wait();
    setActivity("Continuing", m_progress.row);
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
    progress.activitySeconds = static_cast<double>(monotonicUs() - m_activityBeganUs) / 1e6;
    if (m_skippable) {
        progress.skippable = m_skippable->number;
        progress.costOfSkipping = m_skippable->cost;
    }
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
