#include "app/desktop/export/export_menu.h"

#include "app/desktop/export/contract_files.h"
#include "app/desktop/export/export_controller.h"
#include "app/desktop/workbench/page_host.h"
#include "ui/common/notice.h"
#include "ui/sweep/sweep_page.h"
#include "ui/window/main_window.h"

#include <QAction>
#include <QMenu>

namespace twinbench {
namespace {

PageExports exportsOfShownPage(PageHost& host)
{
    QWidget* shown = host.mainWindow().shownPage();
    auto* page = dynamic_cast<ExportingPage*>(shown);
    return page && shown->isVisibleTo(host.window()) ? page->exports() : PageExports();
}

/// Pages change without telling the menu, so an item is judged when the menu opens, and again when it is chosen. While
/// the menu is closed the item stays enabled, or its shortcut would be dead.
QAction* addExportItem(PageHost& host, const QString& title, const std::function<std::function<void()>()>& actNow)
{
    QMenu* menu = host.mainWindow().menus().exports;
    QAction* action = menu->addAction(title, &host, [&host, actNow] {
        if (const auto act = actNow())
            act();
        else
            showNotice(host.window(), "This page has nothing of that kind to export.");
    });
    QObject::connect(menu, &QMenu::aboutToShow, action, [action, actNow] { action->setEnabled(actNow() != nullptr); });
    QObject::connect(menu, &QMenu::aboutToHide, action, [action] { action->setEnabled(true); });
    return action;
}

} // namespace

void addExportMenu(PageHost& host)
{
    QMenu* menu = host.mainWindow().menus().exports;
    const auto addForPage = [&host](const QString& title, std::function<void()> PageExports::*act) {
        return addExportItem(host, title, [&host, act] { return exportsOfShownPage(host).*act; });
    };
    const auto addForSession = [&host](const QString& title, const std::function<void()>& act) {
        return addExportItem(host, title, [&host, act] {
            const bool isInView = host.openSession() && host.mainWindow().sweepPage().isVisibleTo(host.window());
            return isInView ? act : nullptr;
        });
    };
    addForPage("Copy Figure", &PageExports::copyFigure)->setShortcut(Qt::CTRL | Qt::SHIFT | Qt::Key_C);
    addForPage("Save Figure…", &PageExports::saveFigure)->setShortcut(Qt::CTRL | Qt::SHIFT | Qt::Key_S);
    menu->addSeparator();
    addForPage("Report…", &PageExports::saveReport)->setShortcut(Qt::CTRL | Qt::Key_E);
    addForSession("Save HTML Report…", [&host] {
        saveReportOf(host.window(), host.openSessionPath());
    })->setShortcut(Qt::CTRL | Qt::SHIFT | Qt::Key_E);
    addForPage("Table…", &PageExports::saveTable);
    menu->addSeparator();
    addForSession("Anonymized Session…",
                  [&host] { openExportDialog(host.window(), {host.openSessionPath()}, {ExportKind::Session}); });
    menu->addAction("Contract…", &host, [&host] { saveContract(host); });
}

} // namespace twinbench
