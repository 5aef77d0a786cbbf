#include "app/desktop/logs/logs_controller.h"

#include "app/desktop/export/view_exports.h"
#include "app/storage/log_excerpt.h"
#include "app/storage/log_reader.h"
#include "models/export/log_document.h"
#include "models/logs/views/log_words.h"
#include "ui/logs/log_comparison_pane.h"
#include "ui/logs/log_records_pane.h"
#include "ui/logs/log_timeline_pane.h"
#include "ui/logs/logs_view.h"

#include <algorithm>

namespace twinbench {
namespace {

constexpr qint64 followIntervalMs = 1000;
constexpr int logProgressIntervalMs = 200;
constexpr int zoomDebounceMs = 120;

LogProgress progressInto(const std::shared_ptr<std::atomic<double>>& share, const std::atomic_bool& cancelled)
{
    return [share, &cancelled](qint64 done, qint64 all) {
        *share = all > 0 ? std::min(1.0, static_cast<double>(done) / static_cast<double>(all)) : 0;
        return !cancelled;
    };
}

} // namespace

/// The result of one read. `report` is null if a followed log has not grown.
struct LogsController::Reading {
    std::shared_ptr<const LogReport> report;
    QStringList sourcePaths;
    LogOverview overview;
};

LogsController::LogsController(LogsView& view) : m_view(view)
{
    m_followTimer.setSingleShot(true);
    m_progressTimer.setInterval(logProgressIntervalMs);
    m_zoomTimer.setSingleShot(true);
    m_zoomTimer.setInterval(zoomDebounceMs);
    connect(&m_followTimer, &QTimer::timeout, this, [this] { read(false); });
    connect(&m_progressTimer, &QTimer::timeout, this, [this] { m_view.setProgress(m_progress->load()); });
    connect(&m_zoomTimer, &QTimer::timeout, this, &LogsController::drawTimeline);
    connect(&view, &LogsView::followToggled, this, &LogsController::follow);
    connect(&view, &LogsView::cancelled, this, [this] {
        stopReading();
        m_compareJob.cancel();
    });
    connect(&view, &LogsView::reportRequested, this, &LogsController::offerReport);
    connect(&view, &LogsView::linesChosen, this, &LogsController::fetchLines);
    connect(&view.timeline(), &LogTimelinePane::rangeChanged, this, [this](std::optional<Interval> shown) {
        m_shown = shown;
        m_timelineJob.cancel();
        m_zoomTimer.start();
    });
    connect(&view.comparison(), &LogComparisonPane::earlierLogsChosen, this, &LogsController::compareWithEarlier);
    connect(&view.comparison(), &LogComparisonPane::splitChosen, this, &LogsController::split);
}

void LogsController::open(const QStringList& paths)
{
    stopReading();
    m_view.setProblem({});
    m_reader = std::make_shared<LogReader>(paths);
    m_progressTimer.start();
    read(true);
}

void LogsController::follow(bool follows)
{
    stopReading();
    if (!follows)
        return;
    // The first read treated an unfinished last line as complete, so following starts again from the beginning.
    m_follows = true;
    m_view.setFollowing(true);
    m_reader = std::make_shared<LogReader>(m_paths);
    m_progressTimer.start();
    read(false);
}

void LogsController::stopReading()
{
    m_readJob.cancel();
    m_reader.reset();
    m_follows = false;
    m_followTimer.stop();
    m_view.setFollowing(false);
    hideProgress();
}

void LogsController::hideProgress()
{
    if (m_readJob.isRunning())
        return;
    m_progressTimer.stop();
    m_view.setProgress(std::nullopt);
}

void LogsController::read(bool isNew)
{
    m_readingFor.start();
    m_progress = std::make_shared<std::atomic<double>>(0);
    m_readJob.start(
        [reader = m_reader, follows = m_follows,
         share = m_progress](const std::atomic_bool& cancelled) -> Result<Reading> {
            const LogProgress progress = progressInto(share, cancelled);
            if (const auto grew = follows ? reader->follow(progress) : Result<bool>(true); !grew || !*grew)
                return grew ? Result<Reading>(Reading()) : grew.error();
            auto log = follows ? reader->snapshot() : reader->readAll(progress);
            // An empty log does not yet show which server writes it. While following, that is no error.
            if (!log)
                return follows ? Result<Reading>(Reading()) : log.error();
            const auto report = std::make_shared<const LogReport>(std::move(*log));
            return Reading{report, reader->sourcePaths(), logOverview(*report)};
        },
        [this, isNew](const Result<Reading>& reading) {
            hideProgress();
            if (!reading || !m_follows)
                stopReading();
            else // A large log is derived again less often, so that following never keeps a core busy.
                m_followTimer.start(
                    static_cast<int>(std::clamp(m_readingFor.elapsed() * 10, followIntervalMs, 30 * followIntervalMs)));
            if (!reading)
                m_view.setProblem(reading.error().message());
            else if (reading->report)
                show(*reading, isNew);
        });
}

void LogsController::show(const Reading& reading, bool isNew)
{
    m_report = reading.report;
    m_sourcePaths = reading.sourcePaths;
    if (isNew) {
        m_paths = reading.sourcePaths;
        m_shown.reset();
        m_earlier.reset();
        m_splitAt.clear();
        m_cutTime.reset();
        m_comparison.reset();
        m_linesJob.cancel();
        m_compareJob.cancel();
    }
    m_view.setOverview(reading.overview, isNew);
    drawTimeline();
    if (m_earlier)
        showComparison(compareLogs(*m_earlier, *m_report));
    else if (!m_splitAt.isEmpty() && !m_compareJob.isRunning())
        split(m_splitAt);
}

void LogsController::offerReport()
{
    m_reportJob.start([report = m_report,
                       comparison = m_comparison](const std::atomic_bool&) { return logDocument(*report, comparison); },
                      [this](const Report& report) { exportReport(&m_view, report, m_sourcePaths); });
}

void LogsController::drawTimeline()
{
    m_timelineJob.start([report = m_report, shown = m_shown,
                         cut = m_cutTime](const std::atomic_bool&) { return logTimeline(*report, shown, cut); },
                        [this](const LogTimeline& timeline) {
                            m_view.timeline().setTimeline(timeline);
                            m_view.records().setTimeline(timeline, m_shown.has_value());
                        });
}

void LogsController::fetchLines(const LogLineRange& range)
{
    const ServerLog& log = m_report->log;
    const LogSource& source = log.sourceOf(range.last);
    const QString path = m_sourcePaths.at(&source - log.sources.data());
    const QString title = "Log lines " + logLinesText(log, {{}, 0, range.first, range.last});
    m_linesJob.start([path, source, range](
                         const std::atomic_bool& cancelled) { return readLogExcerpt(path, source, range, cancelled); },
                     [this, title](const Result<LogExcerpt>& excerpt) { m_view.records().showLines(title, excerpt); });
}

void LogsController::compareWithEarlier(const QStringList& paths)
{
    using Earlier = Result<std::shared_ptr<const LogReport>>;
    m_progress = std::make_shared<std::atomic<double>>(0);
    m_progressTimer.start();
    m_compareJob.start(
        [paths, share = m_progress](const std::atomic_bool& cancelled) -> Earlier {
            auto log = LogReader(paths).readAll(progressInto(share, cancelled));
            return log ? Earlier(std::make_shared<const LogReport>(std::move(*log))) : log.error();
        },
        [this](const Earlier& earlier) {
            hideProgress();
            if (!earlier)
                return m_view.comparison().showProblem(earlier.error());
            m_earlier = *earlier;
            m_splitAt.clear();
            showComparison(compareLogs(*m_earlier, *m_report));
        });
}

void LogsController::split(const QString& where)
{
    m_compareJob.start(
        [report = m_report, where](const std::atomic_bool&) { return splitLog(report->log, report->axis, where); },
        [this, where](const Result<LogComparison>& comparison) {
            hideProgress();
            if (!comparison)
                return m_view.comparison().showProblem(comparison.error());
            m_earlier.reset();
            m_splitAt = where;
            showComparison(*comparison);
        });
}

void LogsController::showComparison(const LogComparison& comparison)
{
    m_comparison = comparison;
    m_view.comparison().setComparison(comparison);
    if (std::exchange(m_cutTime, comparison.cutTime) != comparison.cutTime)
        drawTimeline();
}

} // namespace twinbench
