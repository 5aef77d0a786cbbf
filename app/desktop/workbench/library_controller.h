#pragma once

#include "app/async/background.h"
#include "app/desktop/workbench/window_context.h"

#include <QFileSystemWatcher>

namespace twinbench {

class SessionController;

/// Keeps the sidebar's list and the recent files, and renames, reveals and trashes sessions.
class LibraryController : public QObject {
    Q_OBJECT

public:
    LibraryController(WindowContext context, SessionController& sessions);

    void scan();
    void noteRecent(const QString& path);

signals:
    void scanned();
    void openRequested(const QString& path);

private:
    void lookForEndedRuns();
    void fillRecentMenu();
    void rename();
    void reveal() const;
    void trash();

    WindowContext m_context;
    SessionController& m_sessions;
    BackgroundJob m_scan;
    bool m_scanAgain = false;
    QFileSystemWatcher m_watcher;
    QTimer m_debounce;
    QTimer m_writers;
};

} // namespace twinbench
