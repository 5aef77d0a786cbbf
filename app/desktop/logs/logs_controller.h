#pragma once

#include "app/async/background.h"
#include "models/logs/views/log_line_range.h"
#include "models/logs/views/log_report.h"

#include <QElapsedTimer>
#include <QTimer>

namespace twinbench {

class LogReader;
class LogsView;

/// Reads, follows and compares logs for the view, all off the window's thread.
class LogsController : public QObject {
public:
    explicit LogsController(LogsView& view);

    /// The log that is shown stays until this one has been read.
    void open(const QStringList& paths);

private:
    struct Reading;

    void read(bool isNew);
    void show(const Reading& reading, bool isNew);
    void follow(bool follows);
    void stopReading();
    void hideProgress();
    void offerReport();
    void drawTimeline();
    void fetchLines(const LogLineRange& range);
    void compareWithEarlier(const QStringList& paths);
    void split(const QString& where);
    void showComparison(const LogComparison& comparison);

    LogsView& m_view;
    QStringList m_paths;
    /// While a read runs, only its worker thread may use this.
    std::shared_ptr<LogReader> m_reader;
    bool m_follows = false;
    std::shared_ptr<std::atomic<double>> m_progress;

    std::shared_ptr<const LogReport> m_report;
    QStringList m_sourcePaths;
    std::optional<Interval> m_shown;
    std::shared_ptr<const LogReport> m_earlier;
    QString m_splitAt;
    std::optional<LogComparison> m_comparison;
    std::optional<double> m_cutTime;

    QTimer m_followTimer;
    QTimer m_progressTimer;
    QTimer m_zoomTimer;
    QElapsedTimer m_readingFor;
    BackgroundJob m_readJob;
    BackgroundJob m_timelineJob;
    BackgroundJob m_linesJob;
    BackgroundJob m_compareJob;
    BackgroundJob m_reportJob;
};

} // namespace twinbench
