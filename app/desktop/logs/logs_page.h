#pragma once

#include "app/desktop/logs/logs_controller.h"

#include <QAction>

namespace twinbench {

class PageHost;

/// Chooses what the Logs page shows: the files that the analyst opens, or the logs of the open session's servers.
class LogsPage : public QObject {
public:
    LogsPage(PageHost& host, LogsView& view);

    /// Turns to the page. Files that are opened together, by a call for each, are read as one log.
    void openFile(const QString& path);

private:
    void open(const QStringList& paths, bool isAnalystsChoice);
    void listSessionLogs();

    PageHost& m_host;
    LogsView& m_view;
    LogsController m_controller;
    QAction m_showSessionLogs;
    /// Given to `openFile` since the event loop last ran.
    QStringList m_pending;
    QString m_sessionPath;
    QStringList m_sessionLogs;
    QString m_current;
    /// A log that the analyst opened stays when another session is shown.
    bool m_isAnalystsChoice = false;
};

} // namespace twinbench
