#include "app/desktop/export/export_menu.h"

#include "app/desktop/export/contract_files.h"
#include "app/desktop/export/export_controller.h"
#include "app/desktop/workbench/page_host.h"
#include "ui/window/main_window.h"

#include <QAction>
#include <QMenu>

namespace twinbench {

void addExportMenu(PageHost& host)
{
    QMenu* menu = host.mainWindow().menus().exports;
    const auto addForSession = [&host, menu](const QString& title, const std::function<void()>& act) {
        QAction* action = menu->addAction(title, &host, act);
        const auto enable = [&host, action] { action->setEnabled(host.openSession() != nullptr); };
        QObject::connect(&host, &PageHost::sessionChanged, action, enable);
        enable();
        return action;
    };
    const auto addPreview = [&](const QString& title, const ExportRequest& request) {
        return addForSession(title,
                             [&host, request] { openExportDialog(host.window(), {host.openSessionPath()}, request); });
    };
    addForSession("Save HTML Report…", [&host] {
        saveReportOf(host.window(), host.openSessionPath());
    })->setShortcut(Qt::CTRL | Qt::SHIFT | Qt::Key_E);
    menu->addSeparator();
    addPreview("Report…", {ExportKind::Report})->setShortcut(Qt::CTRL | Qt::Key_E);
    addPreview("Chart…", {ExportKind::Chart});
    addPreview("Heat-Map Grid…", {.kind = ExportKind::Chart, .figure = {ChartKind::Grid}});
    addPreview("Table…", {ExportKind::Table});
    menu->addSeparator();
    addPreview("Anonymized Session…", {ExportKind::Session});
    menu->addAction("Contract…", &host, [&host] { saveContract(host); });
}

} // namespace twinbench
