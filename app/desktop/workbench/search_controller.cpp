#include "app/desktop/workbench/search_controller.h"

#include "app/desktop/workbench/page_host.h"
#include "app/servers/installed_server.h"
#include "models/common/text.h"
#include "models/editor/sweep_document.h"
#include "ui/dialogs/settings_search_dialog.h"
#include "ui/sweep/sweep_page.h"
#include "ui/window/main_window.h"

#include <QAction>
#include <QFileInfo>
#include <QTimer>

namespace twinbench {

SearchController::SearchController(PageHost& host) : m_host(host)
{
    const MainWindow& window = host.mainWindow();
    connect(window.commands().askWhichSettings, &QAction::triggered, this, &SearchController::ask);
    connect(&window.sweepPage(), &SweepPage::winnerRequested, this, [this] {
        const Plan plan = withWinnerAdded(m_host.document().draft().plan, m_host.document().session());
        // The session may be someone else's, so its commands are approved like those of a file.
        m_host.showPlan(plan);
    });
}

void SearchController::ask()
{
    m_dialog = new SettingsSearchDialog(m_host.window(), m_host.catalogue(), m_host.currentPlan());
    connect(m_dialog, &SettingsSearchDialog::modelChanged, this, &SearchController::askServer);
    connect(m_dialog, &SettingsSearchDialog::gridRequested, this, &SearchController::putAllInGrid);
    askServer();
    m_dialog->ask([this] { return run(); });
}

void SearchController::askServer()
{
    m_asking = std::make_unique<QObject>();
    const Plan plan = m_dialog->planOfModel();
    askInstalledServer(plan, m_host.apiKeysFor(plan).value(plan.rows.first().server), m_asking.get(),
                       [dialog = m_dialog](const Result<InstalledServer>& server) {
                           if (dialog)
                               dialog->setServer(server);
                       });
}

Result<> SearchController::run()
{
    const auto plan = m_dialog->plan();
    if (!plan)
        return plan.error();
    // These are checked again when the run starts. Here the dialog stays open, with all that was typed.
    if (const QString path = plan->absolutePath(plan->promptFile);
        !plan->promptFile.isEmpty() && !QFileInfo(path).isFile())
        return Error{text("There is no file at %1.", path), "Choose another text, or leave the field empty."};
    if (m_host.isSweepRunning())
        return Error{"A sweep is running, and a search beside it would disturb both.", "Wait for it, or stop it."};
    // The run may ask questions of its own, so it waits until this dialog has closed.
    QTimer::singleShot(0, this, [this, plan = *plan] { m_host.runPlan(plan, false); });
    return {};
}

void SearchController::putAllInGrid()
{
    const auto plan = m_dialog->plan();
    if (plan)
        m_host.startPlan(withoutSearch(*plan));
    m_dialog->conclude(plan ? Result<>() : plan.error());
}

} // namespace twinbench
