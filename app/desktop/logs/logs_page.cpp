#include "app/desktop/logs/logs_page.h"

#include "app/desktop/workbench/page_host.h"
#include "app/platform/paths.h"
#include "ui/logs/logs_view.h"

#include <QFileInfo>

namespace twinbench {

LogsPage::LogsPage(PageHost& host, LogsView& view)
    : m_host(host), m_view(view), m_controller(view), m_showSessionLogs("Show Server Logs")
{
    host.addAction(PageHost::Menu::File, view.openAction());
    host.addAction(PageHost::Menu::Sweep, &m_showSessionLogs);
    connect(&view, &LogsView::filesChosen, this, [this](const QStringList& paths) { open(paths, true); });
    connect(&view, &LogsView::sessionLogChosen, this, [this](const QString& path) { open({path}, false); });
    connect(&view, &LogsView::shown, this, &LogsPage::listSessionLogs);
    connect(&host, &PageHost::sessionChanged, this, [this] {
        if (m_host.openSessionPath() != m_sessionPath)
            listSessionLogs();
    });
    connect(&host, &PageHost::sweepEnded, this, [this] {
        // What was read while the server ran is out of date.
        m_current.clear();
        listSessionLogs();
    });
    connect(&m_showSessionLogs, &QAction::triggered, this, [this] {
        open({m_sessionLogs.first()}, false);
        m_host.showPage(&m_view);
    });
    listSessionLogs();
}

void LogsPage::openFile(const QString& path)
{
    m_isAnalystsChoice = true;
    m_pending << path;
    if (m_pending.size() == 1)
        QTimer::singleShot(0, this, [this] { open(std::exchange(m_pending, {}), true); });
    m_host.showPage(&m_view);
}

void LogsPage::open(const QStringList& paths, bool isAnalystsChoice)
{
    m_isAnalystsChoice = isAnalystsChoice;
    m_current = paths.value(0);
    m_view.chooseSessionLog(m_current);
    m_controller.open(paths);
    if (isAnalystsChoice)
        m_host.showPage(&m_view);
}

void LogsPage::listSessionLogs()
{
    m_sessionPath = m_host.openSessionPath();
    m_sessionLogs.clear();
    QStringList titles;
    if (const Session* session = m_host.openSession(); session && !m_sessionPath.isEmpty()) {
        for (const RowSpec& row : session->rows()) {
            if (const QString path = serverLogPath(m_sessionPath, row.key); QFileInfo::exists(path)) {
                m_sessionLogs << path;
                titles << session->result(row.key).title();
            }
        }
    }
    m_showSessionLogs.setEnabled(!m_sessionLogs.isEmpty());
    m_view.setSessionLogs(m_sessionLogs, titles);
    m_view.chooseSessionLog(m_current);
    // Only the first row's log opens: rows are different models, and their logs must not be pooled.
    if (m_view.isVisible() && !m_isAnalystsChoice && !m_sessionLogs.isEmpty() && !m_sessionLogs.contains(m_current))
        open({m_sessionLogs.first()}, false);
}

} // namespace twinbench
