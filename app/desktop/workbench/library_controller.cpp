#include "app/desktop/workbench/library_controller.h"

#include "app/desktop/workbench/session_controller.h"
#include "app/platform/paths.h"
#include "app/settings/settings.h"
#include "app/storage/file_lock.h"
#include "app/storage/session_library.h"
#include "models/common/text.h"
#include "ui/dialogs/questions.h"
#include "ui/window/main_window.h"

#include <QDesktopServices>
#include <QDir>
#include <QMenu>
#include <QProcess>
#include <QUrl>

#include <algorithm>

namespace twinbench {
namespace {

constexpr int mostRecent = 10;

} // namespace

LibraryController::LibraryController(WindowContext context, SessionController& sessions)
    : m_context(context), m_sessions(sessions)
{
    const MainWindow::Actions& commands = context.window.commands();
    connect(commands.rename, &QAction::triggered, this, &LibraryController::rename);
    connect(commands.reveal, &QAction::triggered, this, &LibraryController::reveal);
    connect(commands.trash, &QAction::triggered, this, &LibraryController::trash);
    connect(commands.notes, &QAction::triggered, this, [this] {
        askForNotes(&m_context.window, m_context.document.session().note(),
                    [this, path = m_context.document.path()](const QString& note) {
                        m_sessions.annotate(path, {.kind = AnnotationKind::Note, .text = note});
                    });
    });
    connect(&sessions, &SessionController::libraryTouched, this, &LibraryController::scan);
    m_debounce.setSingleShot(true);
    m_debounce.setInterval(400);
    connect(&m_watcher, &QFileSystemWatcher::directoryChanged, &m_debounce, qOverload<>(&QTimer::start));
    connect(&m_debounce, &QTimer::timeout, this, &LibraryController::scan);
    // The watcher reports new and deleted files, but not always one that grew, so coming back to the window scans too.
    connect(&context.window, &MainWindow::activated, &m_debounce, qOverload<>(&QTimer::start));
    m_writers.setInterval(2000);
    connect(&m_writers, &QTimer::timeout, this, &LibraryController::lookForEndedRuns);
    fillRecentMenu();
}

void LibraryController::scan()
{
    m_scanAgain = m_scan.isRunning();
    if (m_scanAgain)
        return;
    if (m_watcher.directories().isEmpty() && QDir().mkpath(libraryFolder()))
        m_watcher.addPath(libraryFolder());
    QStringList recent = m_context.settings.get(setting::recentFiles);
    recent.removeIf([](const QString& path) { return !path.endsWith(".twinbench"); });
    m_scan.start([recent](const std::atomic_bool& cancelled) { return scanLibrary(recent, cancelled); },
                 [this](QList<SessionEntry> entries) {
                     const auto isWritten = [](const SessionEntry& entry) { return entry.beingWritten; };
                     if (std::any_of(entries.cbegin(), entries.cend(), isWritten))
                         m_writers.start();
                     else
                         m_writers.stop();
                     m_context.library.setEntries(std::move(entries));
                     emit scanned();
                     if (m_scanAgain)
                         scan();
                 });
}

/// Only the locks are looked at, since reading a growing file again and again would disturb its run.
void LibraryController::lookForEndedRuns()
{
    const QList<SessionEntry>& entries = m_context.library.entries();
    if (std::any_of(entries.begin(), entries.end(),
                    [](const SessionEntry& entry) { return entry.beingWritten && !isBeingWritten(entry.path); }))
        scan();
}

void LibraryController::noteRecent(const QString& path)
{
    // An example is in the sidebar already.
    if (path.startsWith(':'))
        return;
    QStringList recent = m_context.settings.get(setting::recentFiles);
    recent.removeAll(path);
    recent.prepend(path);
    m_context.settings.set(setting::recentFiles, recent.mid(0, mostRecent));
    fillRecentMenu();
    scan();
}

void LibraryController::fillRecentMenu()
{
    QMenu* menu = m_context.window.menus().recent;
    // The old actions are deleted later, because this may be running inside the handler of one of them.
    for (QAction* action : menu->actions()) {
        menu->removeAction(action);
        action->deleteLater();
    }
    const QStringList recent = m_context.settings.get(setting::recentFiles);
    for (const QString& path : recent)
        menu->addAction(oneLine(QFileInfo(path).fileName(), 80).replace('&', "&&"), this,
                        [this, path] { emit openRequested(path); });
    menu->addSeparator();
    QAction* clear = menu->addAction("Clear This List", this, [this] {
        m_context.settings.reset(setting::recentFiles);
        fillRecentMenu();
        scan();
    });
    clear->setEnabled(!recent.isEmpty());
}

void LibraryController::rename()
{
    askForLine(&m_context.window, "Rename Session", {}, "Name", m_context.document.name(),
               [this, path = m_context.document.path()](const QString& name) {
                   if (!path.isEmpty())
                       return m_sessions.annotate(path, {.kind = AnnotationKind::Rename, .text = name});
                   Plan plan = m_context.document.plan();
                   plan.name = name;
                   m_context.document.edit("Rename", plan);
               });
}

void LibraryController::reveal() const
{
    const QFileInfo file(m_context.document.path());
    const bool shown = QSysInfo::productType() == "macos"
                           ? QProcess::startDetached("/usr/bin/open", {"-R", file.absoluteFilePath()})
                           : QDesktopServices::openUrl(QUrl::fromLocalFile(file.absolutePath()));
    if (!shown)
        m_context.showError({"No file manager could be started.", text("The session is %1.", file.absoluteFilePath())});
}

void LibraryController::trash()
{
    const QString path = m_context.document.path();
    QFile file(path);
    if (!file.moveToTrash()) {
        return m_context.showError({text("Cannot move %1 to the trash: %2.", path, file.errorString()),
                                    "It is unchanged. Delete it with your file manager instead."});
    }
    if (QFileInfo::exists(serverLogFolder(path)))
        QFile::moveToTrash(serverLogFolder(path));
    m_context.document.showDraft();
    scan();
}

} // namespace twinbench
