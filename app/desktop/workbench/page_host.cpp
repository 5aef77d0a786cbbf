#include "app/desktop/workbench/page_host.h"

#include "app/desktop/workbench/catalogue_controller.h"
#include "app/desktop/workbench/library_controller.h"
#include "app/desktop/workbench/plan_controller.h"
#include "app/desktop/workbench/run_controller.h"
#include "app/desktop/workbench/session_controller.h"
#include "app/settings/settings.h"
#include "ui/grid/grid_view.h"
#include "ui/sweep/sweep_page.h"
#include "ui/window/main_window.h"
#include "ui/window/sidebar.h"

#include <QFileInfo>
#include <QMenu>

namespace twinbench {

struct PageHost::Parts {
    Settings settings;
    SweepDocument document;
    LibraryModel library;
    MainWindow window{document, library};
    WindowContext context{document, library, window, settings};
    CatalogueController catalogue{context};
    PlanController plans{context};
    RunController runs{context, catalogue};
    SessionController sessions{context, runs};
    LibraryController libraryFiles{context, sessions};
};

PageHost::PageHost() : m_parts(std::make_unique<Parts>())
{
    Parts& parts = *m_parts;
    connect(&parts.window.sidebar(), &Sidebar::sessionChosen, this, [this](const QString& path) { showSession(path); });
    connect(&parts.window.sidebar(), &Sidebar::sessionsChosen, &parts.sessions, &SessionController::cancelOpening);
    connect(&parts.catalogue, &CatalogueController::searched, &parts.plans, &PlanController::offerOwnModel);
    connect(&parts.plans, &PlanController::saved, &parts.libraryFiles, &LibraryController::noteRecent);
    connect(&parts.libraryFiles, &LibraryController::openRequested, this, &PageHost::recentFileChosen);
    connect(&parts.libraryFiles, &LibraryController::scanned, this, &PageHost::libraryChanged);
    connect(&parts.runs, &RunController::libraryTouched, this, &PageHost::refreshLibrary);
    connect(&parts.runs, &RunController::ended, this, &PageHost::refreshLibrary);
    connect(&parts.runs, &RunController::ended, this, &PageHost::sweepEnded);
    connect(&parts.runs, &RunController::finished, this, &PageHost::sweepFinished);
    connect(&parts.runs, &RunController::began, this, &PageHost::sweepBegan);
    connect(&parts.document, &SweepDocument::changed, this, &PageHost::announceSession);
    parts.window.setCloseGuard([&parts] {
        QVariantMap layout = parts.settings.get(setting::windowLayout);
        layout.insert(parts.window.savedLayout());
        parts.settings.set(setting::windowLayout, layout);
        return parts.runs.mayClose();
    });
}

PageHost::~PageHost()
{
    // The parts may emit signals as they are destroyed, and nobody must then ask this object about them.
    disconnect();
}

void PageHost::start()
{
    m_parts->window.restoreLayout(m_parts->settings.get(setting::windowLayout));
    m_parts->catalogue.search();
    m_parts->libraryFiles.scan();
}

MainWindow& PageHost::mainWindow() const
{
    return m_parts->window;
}

SweepDocument& PageHost::document() const
{
    return m_parts->document;
}

RunController& PageHost::runs() const
{
    return m_parts->runs;
}

QString PageHost::fullPath(const QString& path)
{
    return path.isEmpty() ? path : QFileInfo(path).absoluteFilePath();
}

void PageHost::openSessionFile(const QString& path)
{
    m_parts->sessions.open(path, [this, path] { m_parts->libraryFiles.noteRecent(path); });
}

void PageHost::openPlanFile(const QString& path)
{
    if (m_parts->plans.open(path))
        m_parts->libraryFiles.noteRecent(path);
}

void PageHost::openModel(const QString& path)
{
    if (document().state() != SweepDocument::State::Draft)
        document().showDraft();
    showPage(&m_parts->window.sweepPage());
    m_parts->catalogue.addModelAt(path);
}

void PageHost::addPageWidget(const QString& title, QWidget* page)
{
    m_parts->window.addPage(title, page);
}

void PageHost::showPage(QWidget* page)
{
    m_parts->window.showPage(page);
}

void PageHost::addAction(Menu menu, QAction* action)
{
    const MainWindow::Menus& menus = m_parts->window.menus();
    if (menu == Menu::File)
        menus.file->insertAction(menus.afterOpen, action);
    else
        menus.sweep->addAction(action);
    if (menu == Menu::Cell)
        m_parts->window.sweepPage().grid().addAction(action);
}

void PageHost::showError(const Error& error) const
{
    m_parts->context.showError(error);
}

QWidget* PageHost::window() const
{
    return &m_parts->window;
}

Settings& PageHost::settings() const
{
    return m_parts->settings;
}

QList<SessionEntry> PageHost::librarySessions() const
{
    return m_parts->library.entries();
}

void PageHost::refreshLibrary()
{
    m_parts->libraryFiles.scan();
}

const Session* PageHost::openSession() const
{
    return document().state() == SweepDocument::State::Draft ? nullptr : &document().session();
}

QString PageHost::openSessionPath() const
{
    return document().path();
}

Plan PageHost::currentPlan() const
{
    return document().plan();
}

Catalogue PageHost::catalogue() const
{
    return document().catalogue();
}

TextMap PageHost::apiKeysFor(const Plan& plan) const
{
    return m_parts->catalogue.apiKeysFor(plan);
}

bool PageHost::isSweepRunning() const
{
    return m_parts->runs.isRunning();
}

void PageHost::showSession(const QString& path, const std::optional<CellKey>& cell)
{
    m_parts->sessions.open(fullPath(path), [this, cell] {
        if (cell)
            document().selectCell(*cell);
    });
}

void PageHost::resumeSession(const QString& path, const std::optional<Plan>& revised)
{
    m_parts->sessions.open(fullPath(path), [this, revised] {
        if (const auto allowed = document().allows(revised.value_or(document().plan())); !allowed)
            return m_parts->context.showError(allowed.error());
        document().edit("Revise Plan", revised.value_or(document().plan()));
        emit m_parts->runs.runRequested();
    });
}

void PageHost::showPlan(const Plan& plan)
{
    // It may come from someone else's file, such as a contract, so its launch commands need approval.
    m_parts->plans.show("Replace Plan", plan, true);
}

void PageHost::startPlan(const Plan& plan)
{
    m_parts->plans.start(plan);
}

void PageHost::runPlan(const Plan& plan, bool fromFile)
{
    m_parts->plans.show("Replace Plan", plan, fromFile);
    emit m_parts->runs.runRequested();
}

void PageHost::annotate(const QString& path, const AnnotationRecord& annotation)
{
    m_parts->sessions.annotate(fullPath(path), annotation);
}

void PageHost::announceSession()
{
    const std::pair now(document().path(), document().session().lastNumber());
    if (std::exchange(m_announced, now) != now)
        emit sessionChanged();
}

} // namespace twinbench
