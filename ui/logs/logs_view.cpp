#include "ui/logs/logs_view.h"

#include "models/common/text.h"

#include "ui/common/banner.h"
#include "ui/common/export_event.h"
#include "ui/common/layouts.h"
#include "ui/common/segments.h"
#include "ui/common/theme.h"
#include "ui/common/thin_bar.h"
#include "ui/common/widget_parts.h"
#include "ui/export/picture_pane.h"
#include "ui/export/picture_view.h"
#include "ui/logs/log_chooser.h"
#include "ui/logs/log_comparison_pane.h"
#include "ui/logs/log_records_pane.h"
#include "ui/logs/log_timeline_pane.h"
#include "ui/tables/table_view.h"

#include <QAction>
#include <QCheckBox>
#include <QComboBox>
#include <QDropEvent>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QStackedWidget>
#include <algorithm>
#include <functional>

namespace twinbench {
namespace {

enum LogsTab { TimelineTab, SpeedTab, LogSummaryTab };

QStringList droppedLogPaths(const QMimeData& data)
{
    QStringList paths;
    for (const QUrl& url : data.urls()) {
        if (url.isLocalFile())
            paths << url.toLocalFile();
    }
    // A drop that holds a session or a plan is left to the main window.
    const bool isForWindow = std::any_of(paths.begin(), paths.end(), [](const QString& path) {
        return path.endsWith(".twinbench") || path.endsWith(".json");
    });
    return isForWindow ? QStringList() : paths;
}

QWidget* emptyLogsPage(QAction* open)
{
    QLabel* title = titleLabel(1.35);
    title->setText("See how a server performs under real traffic");
    QLabel* words = hintLabel(text("Its log shows waits, speeds and trouble, and Twinbench sends it no request.\n\n"
                                   "Drop a log here, plain or gzip, from any of these: %1.",
                                   namesOf<LogKind>().join(", ")));
    for (QLabel* label : std::initializer_list<QLabel*>{title, words})
        label->setAlignment(Qt::AlignCenter);
    return panelOf(down({BoxItem::space(), title, words, across({BoxItem::space(), buttonFor(open), BoxItem::space()}),
                         BoxItem::space()},
                        14, {40, 0, 40, 60}));
}

} // namespace

LogsView::LogsView()
    : m_open(new QAction("Open Log…", this)), m_title(titleLabel(1.15)), m_origin(quietLabel()),
      m_progress(new ThinBar(140)), m_cancel(new QPushButton("Cancel")), m_follow(new QCheckBox("Follow")),
      m_sessionLogs(new QComboBox), m_report(new QPushButton("Report…")), m_openButton(buttonFor(m_open)),
      m_problem(new Banner("Problem with the log")), m_warning(new Banner("Limits of the log")),
      m_body(new QStackedWidget), m_answer(paragraph("answer")), m_headlineRow(across({}, 16, {16, 6, 16, 8})),
      m_tabs(new Segments("Views of the log", {"Timeline", "Speed", "Summary", "Before and After"})),
      m_showRecords(new QCheckBox), m_timeline(new LogTimelinePane),
      m_metric(new Segments("Metric", {"Decode", "Prefill", "TTFT"})), m_form(choiceBox("Kind of chart", 10)),
      m_speed(new PicturePane("Figure of the speeds", {m_metric, m_form, BoxItem::space()})), m_figures(new TableView),
      m_notes(new QPlainTextEdit), m_comparison(new LogComparisonPane), m_records(new LogRecordsPane)
{
    setAcceptDrops(true);
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::Base);
    m_problem->addDismissButton();
    m_body->addWidget(emptyLogsPage(m_open));
    m_body->addWidget(makeResults());
    setLayout(down({makeBar(), m_problem, {m_body, 1}}));
    setProgress(std::nullopt);
    for (QWidget* part : QList<QWidget*>{m_follow, m_report, m_openButton})
        part->hide();
    m_sessionLogs->hide();
    connect(m_open, &QAction::triggered, this, [this] {
        chooseLogFiles(window(), "Open Log", [this](const QStringList& paths) { emit filesChosen(paths); });
    });
    connect(m_timeline, &LogTimelinePane::linesChosen, this, &LogsView::revealLines);
    connect(m_records, &LogRecordsPane::linesChosen, this, &LogsView::linesChosen);
}

QLayout* LogsView::makeBar()
{
    m_progress->setRange(0, 1000);
    m_progress->setAccessibleName("Reading the log");
    m_follow->setToolTip("Keep reading as the server writes more.");
    m_sessionLogs->setAccessibleName("Server logs of the session");
    m_sessionLogs->setPlaceholderText("Session's server logs");
    m_sessionLogs->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_sessionLogs->setMinimumContentsLength(16);
    m_report->setToolTip("A report of this log, to share. It holds none of the log's text.");
    connect(m_report, &QAbstractButton::clicked, this, &LogsView::reportRequested);
    connect(m_cancel, &QAbstractButton::clicked, this, &LogsView::cancelled);
    connect(m_follow, &QCheckBox::clicked, this, &LogsView::followToggled);
    connect(m_sessionLogs, &QComboBox::activated, this,
            [this] { emit sessionLogChosen(m_sessionLogs->currentData().toString()); });
    return across({m_title, {m_origin, 1}, m_progress, m_cancel, m_follow, m_sessionLogs, m_report, m_openButton}, 10,
                  {16, 8, 16, 4});
}

QWidget* LogsView::makeResults()
{
    m_answer->setFont(scaledFont(font(), 1.25, QFont::DemiBold));
    m_answer->setContentsMargins(16, 2, 16, 0);
    m_form->addItems({"By context", "Distribution"});
    auto* stack = new QStackedWidget;
    for (QWidget* tab : QList<QWidget*>{m_timeline, m_speed, makeSummary(), m_comparison})
        stack->addWidget(tab);
    connect(m_tabs, &Segments::currentChanged, stack, &QStackedWidget::setCurrentIndex);
    connect(m_metric, &Segments::currentChanged, this, &LogsView::showSpeed);
    connect(m_form, &QComboBox::activated, this, &LogsView::showSpeed);
    connect(&m_speed->view(), &PictureView::spotClicked, this,
            [this](const QVariant& payload) { revealLines(payload.value<LogLineRange>()); });
    connect(m_showRecords, &QCheckBox::toggled, m_records, &QWidget::setVisible);
    QSplitter* halves = splitterOf("log tables", Qt::Vertical, stack, m_records);
    halves->setSizes({600, 400});
    m_records->hide();
    return panelOf(down({m_answer,
                         m_headlineRow,
                         m_warning,
                         hairline(),
                         across({m_tabs, BoxItem::space(), m_showRecords}, 8, {16, 6, 16, 0}),
                         {halves, 1}}));
}

QWidget* LogsView::makeSummary()
{
    m_notes->setAccessibleName("Notes on the log");
    m_notes->setReadOnly(true);
    m_notes->setTabChangesFocus(true);
    m_notes->setFrameShape(QFrame::NoFrame);
    m_figures->wrapLastColumn();
    return panelOf(across({{m_figures, 2}, {m_notes, 1}}, 16, {12, 6, 12, 0}));
}

void LogsView::showSpeed()
{
    const ChartSpec& byContext = m_byContext[m_metric->currentIndex()];
    m_form->setVisible(!byContext.isEmpty());
    m_speed->setPicture(m_form->currentIndex() == 0 && !byContext.isEmpty() ? byContext
                                                                            : m_spreads[m_metric->currentIndex()]);
}

void LogsView::revealLines(const LogLineRange& lines)
{
    m_showRecords->setChecked(true);
    emit linesChosen(lines);
}

PageExports LogsView::exports()
{
    if (m_report->isHidden())
        return {};
    const int tab = m_tabs->currentIndex();
    PageExports offered = tab == TimelineTab ? m_timeline->exports()
                          : tab == SpeedTab  ? m_speed->exports()
                                             : PageExports();
    offered.saveReport = [this] { emit reportRequested(); };
    TableView* table = m_showRecords->isChecked() ? m_records->table()
                       : tab <= LogSummaryTab     ? m_figures
                                                  : m_comparison->findChild<TableView*>();
    if (!table->table().rows.empty())
        offered.saveTable = [table] { requestExport(table, table->table()); };
    return offered;
}

void LogsView::setHeadlines(const std::vector<LogHeadline>& headlines)
{
    while (m_headlines.size() < headlines.size()) {
        const auto& labels = m_headlines.emplace_back(std::array{quietLabel(), titleLabel(1.25), quietLabel()});
        m_headlineRow->addWidget(panelOf(down({labels[0], labels[1], labels[2]}, 1)), 1);
    }
    for (size_t index = 0; index < m_headlines.size(); ++index) {
        const LogHeadline headline = index < headlines.size() ? headlines[index] : LogHeadline();
        const auto& labels = m_headlines[index];
        labels[0]->setText(headline.name);
        labels[1]->setText(headline.figure);
        labels[1]->setObjectName(headline.name);
        labels[2]->setText(headline.detail);
        labels[0]->parentWidget()->setVisible(index < headlines.size());
    }
}

void LogsView::setOverview(const LogOverview& overview, bool isNew)
{
    m_title->setText(oneLine(overview.title, 80));
    m_origin->setText(overview.origin);
    m_answer->setText(overview.answer);
    m_showRecords->setText(overview.troubleLines.empty() ? "Show requests" : "Show trouble and requests");
    setHeadlines(overview.headlines);
    m_warning->setMessage(overview.warnings.value(0) +
                              (overview.warnings.size() > 1 ? " Summary has more on this log's limits." : ""),
                          Banner::Tone::Note);
    m_spreads = overview.spreads;
    m_byContext = overview.byContext;
    const auto measured = std::find_if_not(m_spreads.begin(), m_spreads.end(), std::mem_fn(&ChartSpec::isEmpty));
    if (m_spreads[m_metric->currentIndex()].isEmpty() && measured != m_spreads.end())
        m_metric->setCurrentIndex(static_cast<int>(measured - m_spreads.begin()));
    showSpeed();
    m_figures->setTable(overview.figures);
    QStringList paragraphs = overview.notes;
    if (overview.troubleLines.empty())
        paragraphs.prepend(overview.noTroubleHint);
    if (!overview.quotedErrors.isEmpty())
        paragraphs.prepend("Errors that Twinbench does not know:\n" + overview.quotedErrors.join('\n'));
    if (const QString notes = paragraphs.join("\n\n"); notes != m_notes->toPlainText())
        m_notes->setPlainText(notes);
    m_comparison->setChoices(overview.restarts, overview.middleTime);
    m_records->setOverview(overview);
    for (QWidget* part : QList<QWidget*>{m_follow, m_report, m_openButton})
        part->show();
    m_body->setCurrentIndex(1);
    if (!isNew)
        return;
    m_timeline->resetZoom();
    m_timeline->setTimeline({});
    m_records->startOver();
    m_comparison->setComparison(std::nullopt);
    if (m_tabs->currentIndex() <= LogSummaryTab)
        m_tabs->setCurrentIndex(overview.hasTimeline          ? TimelineTab
                                : measured != m_spreads.end() ? SpeedTab
                                                              : LogSummaryTab);
}

void LogsView::setProgress(std::optional<double> share)
{
    m_progress->setValue(qRound(share.value_or(0) * m_progress->maximum()));
    m_progress->setVisible(share.has_value());
    m_cancel->setVisible(share.has_value());
}

void LogsView::setProblem(const QString& message)
{
    m_problem->setMessage(message);
}

void LogsView::setFollowing(bool follows)
{
    m_follow->setChecked(follows);
}

void LogsView::setSessionLogs(const QStringList& paths, const QStringList& titles)
{
    m_sessionLogs->clear();
    for (qsizetype index = 0; index < paths.size(); ++index)
        m_sessionLogs->addItem(titles[index], paths[index]);
    m_sessionLogs->setVisible(!paths.isEmpty());
}

void LogsView::chooseSessionLog(const QString& path)
{
    m_sessionLogs->setCurrentIndex(m_sessionLogs->findData(path));
}

void LogsView::showEvent(QShowEvent* event)
{
    if (!event->spontaneous())
        emit shown();
}

void LogsView::dragEnterEvent(QDragEnterEvent* event)
{
    if (!droppedLogPaths(*event->mimeData()).isEmpty())
        event->acceptProposedAction();
}

void LogsView::dropEvent(QDropEvent* event)
{
    emit filesChosen(droppedLogPaths(*event->mimeData()));
}

} // namespace twinbench
