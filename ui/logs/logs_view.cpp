#include "ui/logs/logs_view.h"

#include "models/common/text.h"
#include "ui/charts/chart_view.h"
#include "ui/common/banner.h"
#include "ui/common/layouts.h"
#include "ui/common/plain_label.h"
#include "ui/common/segments.h"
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
#include <QProgressBar>
#include <QPushButton>
#include <QStackedWidget>

namespace twinbench {
namespace {

enum LogsTab { TimelineTab, SpeedTab };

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
    title->setText("Read what a server's log already knows");
    auto* words =
        new PlainLabel(text("Speed, delivered throughput and trouble under real traffic, without sending a request.\n\n"
                            "Drop logs here, plain or gzip: %1.",
                            namesOf<LogKind>().join(", ")));
    words->setWordWrap(true);
    words->setForegroundRole(QPalette::PlaceholderText);
    for (QLabel* label : std::initializer_list<QLabel*>{title, words})
        label->setAlignment(Qt::AlignCenter);
    return panelOf(down({BoxItem::space(), title, words, across({BoxItem::space(), buttonFor(open), BoxItem::space()}),
                         BoxItem::space()},
                        14, {40, 0, 40, 60}));
}

} // namespace

LogsView::LogsView()
    : m_open(new QAction("Open Log…", this)), m_title(titleLabel(1.15)), m_origin(quietLabel()),
      m_progress(new QProgressBar), m_cancel(new QPushButton("Cancel")), m_follow(new QCheckBox("Follow")),
      m_sessionLogs(new QComboBox), m_problem(new Banner("Problem with the log")),
      m_warning(new Banner("Limits of the log")), m_body(new QStackedWidget),
      m_headlineRow(across({}, 16, {16, 4, 16, 10})),
      m_tabs(new Segments("Views of the log", {"Timeline", "Speed", "Summary", "Before and after"})),
      m_timeline(new LogTimelinePane), m_figures(new TableView), m_notes(new QPlainTextEdit),
      m_comparison(new LogComparisonPane), m_records(new LogRecordsPane)
{
    setAcceptDrops(true);
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::Base);
    m_problem->addDismissButton();
    m_body->addWidget(emptyLogsPage(m_open));
    m_body->addWidget(makeResults());
    setLayout(down({makeBar(), m_problem, {m_body, 1}}));
    setProgress(std::nullopt);
    m_follow->setEnabled(false);
    m_sessionLogs->hide();
    connect(m_open, &QAction::triggered, this, [this] {
        chooseLogFiles(window(), "Open Log", [this](const QStringList& paths) { emit filesChosen(paths); });
    });
    connect(m_timeline, &LogTimelinePane::linesChosen, this, &LogsView::linesChosen);
    connect(m_records, &LogRecordsPane::linesChosen, this, &LogsView::linesChosen);
}

QLayout* LogsView::makeBar()
{
    m_progress->setRange(0, 1000);
    m_progress->setTextVisible(false);
    m_progress->setFixedSize(140, 8);
    m_progress->setAccessibleName("Reading the log");
    m_follow->setToolTip("Keep reading as the file grows, also through rotation.");
    m_sessionLogs->setAccessibleName("Server logs of the session");
    m_sessionLogs->setPlaceholderText("Session's server logs");
    m_sessionLogs->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_sessionLogs->setMinimumContentsLength(22);
    connect(m_cancel, &QAbstractButton::clicked, this, &LogsView::cancelled);
    connect(m_follow, &QCheckBox::clicked, this, &LogsView::followToggled);
    connect(m_sessionLogs, &QComboBox::activated, this,
            [this] { emit sessionLogChosen(m_sessionLogs->currentData().toString()); });
    return across({m_title, {m_origin, 1}, m_progress, m_cancel, m_follow, m_sessionLogs, buttonFor(m_open)}, 10,
                  {16, 10, 12, 8});
}

QWidget* LogsView::makeResults()
{
    for (ChartView*& chart : m_speed) {
        chart = new ChartView;
        connect(chart, &ChartView::pointClicked, this,
                [this](const QVariant& payload) { emit linesChosen(payload.value<LogLineRange>()); });
    }
    m_notes->setAccessibleName("Notes on the log");
    m_notes->setReadOnly(true);
    m_notes->setFrameShape(QFrame::NoFrame);
    auto* stack = new QStackedWidget;
    stack->addWidget(m_timeline);
    stack->addWidget(panelOf(
        down({{across({{m_speed[0], 1}, {m_speed[2], 1}}), 1}, {across({{m_speed[1], 1}, {m_speed[3], 1}}), 1}})));
    stack->addWidget(panelOf(across({{m_figures, 3}, {m_notes, 2}}, 16, {0, 6, 12, 0})));
    stack->addWidget(m_comparison);
    connect(m_tabs, &Segments::currentChanged, stack, &QStackedWidget::setCurrentIndex);
    QSplitter* halves =
        splitterOf("log tables", Qt::Vertical,
                   panelOf(down({across({m_tabs, BoxItem::space()}, 0, {12, 8, 12, 0}), {stack, 1}})), m_records);
    halves->setSizes({710, 290});
    return panelOf(down({m_headlineRow, m_warning, hairline(), {halves, 1}}));
}

void LogsView::setHeadlines(const std::vector<LogHeadline>& headlines)
{
    while (m_headlines.size() < headlines.size()) {
        const auto& labels = m_headlines.emplace_back(std::array{quietLabel(), titleLabel(1.5), quietLabel()});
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
    setHeadlines(overview.headlines);
    m_warning->setMessage(overview.warnings.mid(0, 3).join(' '), Banner::Tone::Note);
    for (size_t index = 0; index < m_speed.size(); ++index) {
        m_speed[index]->setSpec(overview.speed[index]);
        if (isNew)
            m_speed[index]->resetZoom();
    }
    m_figures->setTable(overview.figures);
    if (const QString notes = overview.notes.join("\n\n"); notes != m_notes->toPlainText())
        m_notes->setPlainText(notes);
    m_comparison->setChoices(overview.restarts, overview.middleTime);
    m_records->setOverview(overview);
    m_follow->setEnabled(true);
    m_body->setCurrentIndex(1);
    if (!isNew)
        return;
    m_timeline->resetZoom();
    m_timeline->setTimeline({});
    m_records->startOver();
    m_comparison->setComparison(std::nullopt);
    if (m_tabs->currentIndex() <= SpeedTab)
        m_tabs->setCurrentIndex(overview.hasTimeline ? TimelineTab : SpeedTab);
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
