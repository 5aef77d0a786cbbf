#include "app/desktop/workbench/workbench.h"

#include "app/desktop/pages.h"
#include "app/desktop/workbench/catalogue_controller.h"
#include "app/desktop/workbench/library_controller.h"
#include "app/desktop/workbench/plan_controller.h"
#include "app/desktop/workbench/run_controller.h"
#include "app/desktop/workbench/session_controller.h"
#include "app/platform/paths.h"
#include "app/settings/settings.h"
#include "app/storage/files.h"
#include "models/common/text.h"
#include "ui/grid/grid_view.h"
#include "ui/sweep/results_panel.h"
#include "ui/sweep/sweep_page.h"
#include "ui/window/main_window.h"
#include "ui/window/sidebar.h"

#include <QApplication>
#include <QFileDialog>
#include <QFileOpenEvent>
#include <QMenu>

namespace twinbench {
namespace {

/// The start of a file, without the zero bytes that UTF-16 puts between letters.
QByteArray headOf(const QString& path)
{
    QFile file(path);
    return QFileInfo(path).isFile() && file.open(QIODevice::ReadOnly) ? file.read(64 << 10).replace('\0', "")
                                                                      : QByteArray();
}

QString fullPath(const QString& path)
{
    return path.isEmpty() ? path : QFileInfo(path).absoluteFilePath();
}

} // namespace

struct Workbench::Parts {
    Settings settings;
    SweepDocument document;
    LibraryModel library;
    MainWindow window{document, library};
    Desk desk{document, library, window, settings};
    CatalogueController catalogue{desk};
    PlanController plans{desk};
    RunController runs{desk, catalogue};
    SessionController sessions{desk, runs};
    LibraryController shelf{desk, sessions};
};

Workbench::Workbench() : m_parts(std::make_unique<Parts>())
{
    Parts& parts = *m_parts;
    // Queued, so that the file manager does not wait for a dialog that a drop opens.
    connect(&parts.window, &MainWindow::filesDropped, this, &Workbench::openFiles, Qt::QueuedConnection);
    connect(parts.window.commands().open, &QAction::triggered, this, [this] {
        openFiles(QFileDialog::getOpenFileNames(window(), "Open", {},
                                                "All files (*);;Sessions and plans (*.twinbench *.json)"));
    });
    connect(&parts.window.sidebar(), &Sidebar::sessionChosen, this, [this](const QString& path) { showSession(path); });
    connect(&parts.catalogue, &CatalogueController::searched, &parts.plans, &PlanController::offerOwnModel);
    connect(&parts.plans, &PlanController::saved, &parts.shelf, &LibraryController::noteRecent);
    connect(&parts.shelf, &LibraryController::openRequested, this, &Workbench::openFile);
    connect(&parts.shelf, &LibraryController::scanned, this, &PageHost::libraryChanged);
    connect(&parts.runs, &RunController::libraryTouched, this, &Workbench::refreshLibrary);
    connect(&parts.runs, &RunController::ended, this, &Workbench::refreshLibrary);
    connect(&parts.runs, &RunController::ended, this, &PageHost::sweepEnded);
    connect(&parts.document, &SweepDocument::changed, this, &Workbench::announceSession);
    parts.window.setCloseGuard([&parts] {
        QVariantMap layout = parts.settings.get(setting::windowLayout);
        layout.insert(parts.window.savedLayout());
        parts.settings.set(setting::windowLayout, layout);
        return parts.runs.mayClose();
    });

    qApp->installEventFilter(this);
    addFurtherPages(*this);
    parts.window.restoreLayout(parts.settings.get(setting::windowLayout));
    parts.catalogue.search();
    parts.shelf.scan();
}

Workbench::~Workbench()
{
    // Pages go first, while all that their controllers may ask of this host still works.
    disconnect();
    m_parts->window.removeFurtherPages();
}

MainWindow& Workbench::mainWindow() const
{
    return m_parts->window;
}

SweepDocument& Workbench::document() const
{
    return m_parts->document;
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
        emit sessionsOpened(sessions);
}

void Workbench::openFile(const QString& given)
{
    const QString path = fullPath(given);
    const QString suffix = QFileInfo(path).suffix().toLower();
    const QByteArray head = headOf(path);
    if (suffix == "twinbench" || head.left(200).contains("twinbench-session/"))
        return m_parts->sessions.open(path, [this, path] { m_parts->shelf.noteRecent(path); });
    if (suffix == "gguf" || QFileInfo::exists(path + "/config.json")) {
        if (document().state() != SweepDocument::State::Draft)
            document().showDraft();
        showPage(&m_parts->window.sweepPage());
        return m_parts->catalogue.addModelAt(path);
    }
    if (std::any_of(m_firstTakers.begin(), m_firstTakers.end(), [&](const FileTaker& take) { return take(path); }))
        return;
    const bool isPlan =
        head.contains("twinbench-plan/") || (head.contains("\"rows\"") && head.contains("\"contexts\""));
    for (const auto& [page, take] : std::as_const(m_pageTakers)) {
        if (!isPlan && QFileInfo::exists(path) && take(path))
            return showPage(page);
    }
    if (!isPlan && suffix != "json" && !head.isEmpty())
        return m_parts->desk.showError(
            {text("Twinbench cannot tell what %1 is.", path),
             "Open a session, a plan, a GGUF model, a server's log or another benchmark's results."});
    if (m_parts->plans.open(path))
        m_parts->shelf.noteRecent(path);
}

void Workbench::addPage(const QString& title, QWidget* page, FileTaker takeFile)
{
    m_parts->window.addPage(title, page);
    if (takeFile)
        m_pageTakers.append({page, std::move(takeFile)});
}

void Workbench::showPage(QWidget* page)
{
    m_parts->window.showPage(page);
}

void Workbench::addResultsTab(const QString& title, QWidget* tab)
{
    m_parts->window.sweepPage().results().addTab(title, tab);
}

void Workbench::addAction(Menu menu, QAction* action)
{
    const MainWindow::Menus& menus = m_parts->window.menus();
    if (menu == Menu::File)
        menus.file->insertAction(menus.afterOpen, action);
    else
        (menu == Menu::Export ? menus.exports : menus.sweep)->addAction(action);
    if (menu == Menu::Cell)
        m_parts->window.sweepPage().grid().addAction(action);
}

void Workbench::addRunCheck(RunCheck check)
{
    m_parts->runs.addCheck(std::move(check));
}

void Workbench::addResumeTaker(ResumeTaker taker)
{
    m_parts->runs.addResumeTaker(std::move(taker));
}

void Workbench::addFileTaker(FileTaker takeFile)
{
    m_firstTakers << std::move(takeFile);
}

void Workbench::addTextTaker(std::function<bool(const QString&)> takeText)
{
    m_parts->window.sweepPage().grid().addTextTaker(std::move(takeText));
}

void Workbench::addGridControl(QWidget* control)
{
    m_parts->window.sweepPage().addGridControl(control);
}

void Workbench::hideRows(const QSet<QString>& rowKeys)
{
    m_parts->window.sweepPage().grid().hideRows(rowKeys);
}

QWidget* Workbench::window()
{
    return &m_parts->window;
}

Settings& Workbench::settings()
{
    return m_parts->settings;
}

QList<SessionEntry> Workbench::librarySessions() const
{
    return m_parts->library.entries();
}

void Workbench::refreshLibrary()
{
    m_parts->shelf.scan();
}

const Session* Workbench::openSession() const
{
    return document().state() == SweepDocument::State::Draft ? nullptr : &document().session();
}

QString Workbench::openSessionPath() const
{
    return document().path();
}

Plan Workbench::currentPlan() const
{
    return document().plan();
}

Catalogue Workbench::catalogue() const
{
    return document().catalogue();
}

bool Workbench::isSweepRunning() const
{
    return m_parts->runs.isRunning();
}

void Workbench::showSession(const QString& path, const std::optional<CellKey>& cell)
{
    m_parts->sessions.open(fullPath(path), [this, cell] {
        if (cell)
            document().selectCell(*cell);
    });
}

void Workbench::resumeSession(const QString& path, const std::optional<Plan>& revised)
{
    m_parts->sessions.open(fullPath(path), [this, revised] {
        if (const auto allowed = document().allows(revised.value_or(document().plan())); !allowed)
            return m_parts->desk.showError(allowed.error());
        document().edit("Revise Plan", revised.value_or(document().plan()));
        m_parts->runs.resume();
    });
}

void Workbench::showPlan(const Plan& plan)
{
    // A page's plan may stem from anyone's file.
    m_parts->plans.show("Replace Plan", plan, true);
}

void Workbench::annotate(const QString& path, const AnnotationRecord& annotation)
{
    m_parts->sessions.annotate(fullPath(path), annotation);
}

bool Workbench::eventFilter(QObject*, QEvent* event)
{
    if (event->type() != QEvent::FileOpen)
        return false;
    openFile(static_cast<QFileOpenEvent*>(event)->file());
    return true;
}

void Workbench::announceSession()
{
    const std::pair now(document().path(), document().session().lastNumber());
    if (std::exchange(m_announced, now) != now)
        emit sessionChanged();
}

} // namespace twinbench
