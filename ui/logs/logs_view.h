#pragma once

#include "models/logs/views/log_overview.h"
#include "ui/common/exporting_page.h"

#include <QWidget>

class QAbstractButton;
class QBoxLayout;
class QCheckBox;
class QComboBox;
class QLabel;
class QPlainTextEdit;
class QProgressBar;
class QStackedWidget;

namespace twinbench {

class Banner;
class PicturePane;
class LogComparisonPane;
class LogRecordsPane;
class LogTimelinePane;
class Segments;
class TableView;

/// The Logs page: the answer and its key figures, one large chart, and on demand the requests and trouble.
class LogsView : public QWidget, public ExportingPage {
    Q_OBJECT

public:
    LogsView();

    /// `isNew` is true for another log, and false when the same one has grown.
    void setOverview(const LogOverview& overview, bool isNew);
    /// From 0 to 1 while a log is read; empty otherwise.
    void setProgress(std::optional<double> share);
    /// An empty message hides the banner.
    void setProblem(const QString& message);
    void setFollowing(bool follows);
    /// The logs of the open session's servers, and the title of each one's row.
    void setSessionLogs(const QStringList& paths, const QStringList& titles);
    /// Selects that log in the list of the session's logs, or nothing if it is not among them.
    void chooseSessionLog(const QString& path);

    PageExports exports() override;
    QAction* openAction() const { return m_open; }
    LogTimelinePane& timeline() { return *m_timeline; }
    LogRecordsPane& records() { return *m_records; }
    LogComparisonPane& comparison() { return *m_comparison; }

signals:
    void shown();
    void filesChosen(const QStringList& paths);
    void sessionLogChosen(const QString& path);
    void followToggled(bool follows);
    void cancelled();
    void reportRequested();
    void linesChosen(const twinbench::LogLineRange& lines);

protected:
    void showEvent(QShowEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    QLayout* makeBar();
    QWidget* makeResults();
    QWidget* makeSummary();
    void showSpeed();
    /// A point of a chart was chosen, so its lines come into view.
    void revealLines(const LogLineRange& lines);
    void setHeadlines(const std::vector<LogHeadline>& headlines);

    QAction* m_open;
    QLabel* m_title;
    QLabel* m_origin;
    QProgressBar* m_progress;
    QAbstractButton* m_cancel;
    QCheckBox* m_follow;
    QComboBox* m_sessionLogs;
    QAbstractButton* m_report;
    QAbstractButton* m_openButton;
    Banner* m_problem;
    Banner* m_warning;
    QStackedWidget* m_body;
    QLabel* m_answer;
    QBoxLayout* m_headlineRow;
    std::vector<std::array<QLabel*, 3>> m_headlines;
    Segments* m_tabs;
    QCheckBox* m_showRecords;
    LogTimelinePane* m_timeline;
    Segments* m_metric;
    QComboBox* m_form;
    PicturePane* m_speed;
    std::array<ChartSpec, 3> m_spreads;
    std::array<ChartSpec, 3> m_byContext;
    TableView* m_figures;
    QPlainTextEdit* m_notes;
    LogComparisonPane* m_comparison;
    LogRecordsPane* m_records;
};

} // namespace twinbench
