#include "app/desktop/workbench.h"

#include "app/desktop/compare/compare_page.h"
#include "app/desktop/compare/multi_machine_controller.h"
#include "app/desktop/compare/question_controller.h"
#include "app/desktop/export/contract_files.h"
#include "app/desktop/export/export_controller.h"
#include "app/desktop/export/export_menu.h"
#include "app/desktop/export/figure_keeper.h"
#include "app/desktop/export/view_exports.h"
#include "app/desktop/health/health_controller.h"
#include "app/desktop/import/import_controller.h"
#include "app/desktop/logs/logs_page.h"
#include "app/desktop/manual_window.h"
#include "app/desktop/predict/cost_estimator.h"
#include "app/desktop/predict/prediction_controls.h"
#include "app/desktop/predict/remeasure_controls.h"
#include "app/desktop/ways_to_start.h"
#include "app/desktop/workbench/rename_controller.h"
#include "app/desktop/workbench/run_controller.h"
#include "app/desktop/workbench/search_controller.h"
#include "app/storage/log_reader.h"
#include "models/common/text.h"
#include "ui/compare/compare_view.h"
#include "ui/grid/grid_view.h"
#include "ui/health/health_view.h"
#include "ui/logs/logs_view.h"
#include "ui/sweep/sweep_page.h"
#include "ui/window/main_window.h"
#include "ui/window/sidebar.h"

#include <QAction>
#include <QApplication>
#include <QFile>
#include <QFileDialog>
#include <QFileInfo>
#include <QFileOpenEvent>

namespace twinbench {
namespace {

/// The start of a file, without the zero bytes that UTF-16 puts between letters.
QByteArray headOf(const QString& path)
{
    QFile file(path);
    return QFileInfo(path).isFile() && file.open(QIODevice::ReadOnly) ? file.read(64 << 10).replace('\0', "")
                                                                      : QByteArray();
}

bool looksLikePlan(const QByteArray& head)
{
    return head.contains("twinbench-plan/") || (head.contains("\"rows\"") && head.contains("\"contexts\""));
}

} // namespace

/// The window owns the views. Their tabs, and the menu items that the controllers add, appear in this order.
struct Workbench::Pages {
    PageHost& host;
    CompareView* compareView = host.addPage("Compare", new CompareView);
    HealthView* healthView = host.addPage("Health", new HealthView);
    LogsView* logsView = host.addPage("Logs", new LogsView);

    ComparePage compare{host, compareView};
    QuestionController question{host, compare};
    SearchController search{host};
    HealthController health{host, *healthView};
    LogsPage logs{host, *logsView};
    PredictionControls predictions{host};
    RemeasureControls remeasuring{host};
    CostEstimator cost{host};
    FigureKeeper figures{host};
    RenameController renaming{host};
};

Workbench::Workbench() : m_pages(new Pages{*this})
{
    connectSweepPage();
    connectFiles();
    connectExports();
    connect(mainWindow().commands().manual, &QAction::triggered, this, [this] { ManualWindow::showFor(window()); });
    start();
}

Workbench::~Workbench() = default;

void Workbench::connectSweepPage()
{
    SweepPage& page = mainWindow().sweepPage();
    page.setGridControls(m_pages->cost.controls() + m_pages->remeasuring.buttons() + m_pages->predictions.buttons());
    connect(&m_pages->predictions, &PredictionControls::hiddenRowsChanged, &page.selection(),
            &SweepSelection::setHiddenRows);
    connect(&page.grid(), &GridView::textPasted, this, &Workbench::pasteText);
    connect(&runs(), &RunController::runRequested, this, &Workbench::checkAndRun);
}

void Workbench::connectFiles()
{
    // Queued, so that the file manager does not wait for a dialog that a drop opens.
    connect(&mainWindow(), &MainWindow::filesDropped, this, &Workbench::openFiles, Qt::QueuedConnection);
    connect(this, &PageHost::recentFileChosen, this, &Workbench::openFile);
    connect(mainWindow().commands().open, &QAction::triggered, this, [this] {
        openFiles(QFileDialog::getOpenFileNames(window(), "Open", {},
                                                "All files (*);;Sessions and plans (*.twinbench *.json)"));
    });
    connect(&mainWindow().sidebar(), &Sidebar::sessionsChosen, this,
            [this](const QStringList& paths) { m_pages->compare.open(paths); });
    addWaysToStart(*this, {m_pages->healthView, addImportAction(*this), m_pages->logsView->openAction()});
    qApp->installEventFilter(this);
}

void Workbench::connectExports()
{
    addExportMenu(*this);
    connect(&mainWindow(), &MainWindow::chartCopyRequested, this, copyChart);
    connect(&mainWindow(), &MainWindow::exportRequested, this, [this](QWidget* view, const ViewExport& content) {
        const QStringList shownSessions = m_pages->compare.chosenPaths() << openSessionPath();
        if (const auto* chart = std::get_if<ChartSpec>(&content))
            exportChart(view, *chart, shownSessions);
        else if (const auto* bars = std::get_if<BarSpec>(&content))
            exportBars(view, *bars, shownSessions);
        else if (const auto* grid = std::get_if<FigureGrid>(&content))
            exportGrid(view, *grid, shownSessions);
        else if (const auto* table = std::get_if<Table>(&content))
            exportTable(view, *table, shownSessions);
        else
            m_pages->figures.openPreview(std::get<ExportRequest>(content));
    });
}

/// Every Run, Resume and Run Again of the grid comes through here. Each question is asked only if there is a reason
/// to, and calls the next step unless the analyst cancels.
void Workbench::checkAndRun()
{
    MultiMachineController& machines = m_pages->compare.machines();
    // A session from "Run on…" goes on where it was measured.
    if (document().state() == SweepDocument::State::Saved && !isSweepRunning() && mirrorOrigin(openSessionPath()))
        return machines.resume({{openSessionPath(), runs().revisedPlan()}});

    if (const auto runnable = runs().checkRunnable(); !runnable)
        return showError(runnable.error());
    showPage(&mainWindow().sweepPage());

    // The grid may change while a question is open, and the answers hold only for the plan that they were about.
    const auto startIfUnchanged = [this, plan = currentPlan(), path = openSessionPath()] {
        if (!isSweepRunning() && document().isEditable() && openSessionPath() == path && currentPlan() == plan)
            runs().start();
    };
    runs().askToApproveLaunches([=, this, &machines] {
        m_pages->health.askToStopWork([=, this, &machines] {
            if (const auto idle = machines.checkLocalIsIdle(); !idle)
                return showError(idle.error());
            m_pages->cost.askAboutSlowCells(startIfUnchanged);
        });
    });
}

void Workbench::openFiles(const QStringList& paths)
{
    QStringList sessions;
    for (const QString& path : paths) {
        if (path.endsWith(".twinbench", Qt::CaseInsensitive))
            sessions << fullPath(path);
    }
    sessions.removeDuplicates();
    for (const QString& path : paths) {
        if (sessions.size() < 2 || !sessions.contains(fullPath(path)))
            openFile(path);
    }
    if (sessions.size() > 1)
        m_pages->compare.open(sessions);
}

/// The first kind that fits wins, so kinds with a sure sign come before those that are guessed from their content.
void Workbench::openFile(const QString& given)
{
    const QString path = fullPath(given);
    const QString suffix = QFileInfo(path).suffix().toLower();
    const QByteArray head = headOf(path);
    if (suffix == "twinbench" || head.left(200).contains("twinbench-session/"))
        return openSessionFile(path);
    if (suffix == "gguf" || QFileInfo::exists(path + "/config.json"))
        return openModel(path);
    if (looksLikeContractFile(path))
        return openContract(*this, path);
    // A log's progress lines can pass for a table of speeds.
    if (looksLikeResultsFile(path) && !logsRequests(path))
        return importFile(*this, path);
    // For a missing file, the plan's reader gives the error.
    if (looksLikePlan(head) || !QFileInfo::exists(path))
        return openPlanFile(path);
    if (m_pages->health.takeFile(path))
        return showPage(m_pages->healthView);
    if (looksLikeServerLog(path))
        return m_pages->logs.openFile(path);
    // Other JSON is most likely a plan with a mistake, which the plan's reader can name.
    if (suffix == "json" || head.isEmpty())
        return openPlanFile(path);
    showError({text("Twinbench cannot tell what %1 is.", path),
               "Open a session, a plan, a GGUF model, a server's log or another benchmark's results."});
}

void Workbench::pasteText(const QString& pasted)
{
    if (looksLikeResultsText(pasted))
        importText(*this, pasted);
    else
        mainWindow().sweepPage().grid().addRowsFromText(pasted);
}

bool Workbench::eventFilter(QObject*, QEvent* event)
{
    if (event->type() != QEvent::FileOpen)
        return false;
    openFile(static_cast<QFileOpenEvent*>(event)->file());
    return true;
}

} // namespace twinbench
