#include "models/common/text.h"
#include "ui/grid/grid_view.h"
#include "ui/sweep/plan_bar.h"
#include "ui/sweep/sweep_page.h"
#include "ui/window/edit_menu.h"
#include "ui/window/main_window.h"
#include "ui/window/run_bar.h"
#include "ui/window/sidebar.h"

#include <QApplication>
#include <QMenuBar>
#include <QMessageBox>

namespace twinbench {

void MainWindow::addFileMenu()
{
    QMenu* file = m_menus.file = menuBar()->addMenu("&File");
    m_menus.questions = file->addMenu("New");
    m_actions.newSweep = m_menus.questions->addAction("How Fast Is It, by Context?", QKeySequence::New);
    m_actions.askWhichIsFaster =
        m_menus.questions->addAction("Is B Really Faster Than A?", Qt::CTRL | Qt::ALT | Qt::Key_N);
    // It gets its place in the menu with the other questions of the start page.
    m_actions.askWhichSettings = new QAction("Which Settings?", this);
    m_actions.open = file->addAction("Open…", QKeySequence::Open);
    m_menus.recent = file->addMenu("Open Recent");
    m_menus.afterOpen = file->addSeparator();
    m_actions.savePlan = file->addAction("Save Plan…", QKeySequence::Save);
    m_menus.exports = file->addMenu("Export");
    file->addSeparator();
    m_actions.rename = file->addAction("Rename Session…");
    m_actions.notes = file->addAction("Notes…");
    m_actions.reveal = file->addAction(QSysInfo::productType() == "macos" ? "Reveal in Finder" : "Show in Folder");
    m_actions.trash = file->addAction("Move to Trash");
    file->addSeparator();
    m_actions.settings = file->addAction("Settings…", Qt::CTRL | Qt::Key_Comma);
    m_actions.settings->setMenuRole(QAction::PreferencesRole);
    // Closing the only window would quit, and end a running sweep, so Close leaves what it shows instead.
    file->addAction("Close", QKeySequence::Close, this, [this] {
        if (frontWindow() == this)
            showStartPage();
        else
            frontWindow()->close();
    });
    file->addAction("Quit", Qt::CTRL | Qt::Key_Q, this, &QWidget::close)->setMenuRole(QAction::QuitRole);
}

void MainWindow::addEditMenu()
{
    m_edit = new EditMenu(m_document, this);
    menuBar()->addMenu(m_edit);
    m_edit->addActionsOf(m_sweep->grid());
    m_edit->addSeparator();
    m_edit->addAction("Search Sessions", QKeySequence::Find, this, [this] { m_sidebar->focusSearch(); });
}

void MainWindow::addOtherMenus()
{
    m_menus.view = menuBar()->addMenu("&View");
    m_actions.startPage = m_menus.view->addAction("Start Page", Qt::CTRL | Qt::Key_0, this, &MainWindow::showStartPage);
    m_afterPages = m_menus.view->addSeparator();
    const auto addForSweepPage = [this](QMenu* menu, const QList<QAction*>& actions) {
        menu->addActions(actions);
        for (QAction* action : actions)
            connect(action, &QAction::triggered, this, [this] { showPage(m_sweep); });
    };
    addForSweepPage(m_menus.view, m_sweep->viewActions());

    QMenu* sweep = m_menus.sweep = menuBar()->addMenu("&Sweep");
    sweep->addActions(m_runBar->actions());
    m_actions.editCopy = sweep->addAction("Edit a Copy of the Plan", Qt::CTRL | Qt::SHIFT | Qt::Key_N);
    sweep->addSeparator();
    addForSweepPage(sweep, m_sweep->planBar().actions());
    sweep->addSeparator();
    m_actions.addServer = sweep->addAction("Add Server…");
    m_actions.refreshServers = sweep->addAction("Look for Servers Again");
    m_actions.locateLlama = sweep->addAction("Locate llama-server…");
    m_actions.locateMlx = sweep->addAction("Locate mlx_lm.server…");
    sweep->addSeparator();
}

QWidget* MainWindow::frontWindow()
{
    return QApplication::activeWindow() ? QApplication::activeWindow() : this;
}

void MainWindow::addWindowMenu()
{
    QMenu* menu = menuBar()->addMenu("&Window");
    menu->addAction("Minimize", Qt::CTRL | Qt::Key_M, this, [this] { frontWindow()->showMinimized(); });
    menu->addAction("Zoom", this,
                    [this] { frontWindow()->setWindowState(frontWindow()->windowState() ^ Qt::WindowMaximized); });
    menu->addSeparator();
    menu->addAction("Main Window", this, [this] {
        setWindowState(windowState() & ~Qt::WindowMinimized);
        raise();
        activateWindow();
    });
}

void MainWindow::addHelpMenu()
{
    QMenu* help = menuBar()->addMenu("&Help");
    m_actions.manual = help->addAction("Twinbench Help", QKeySequence::HelpContents);
    help->addAction("About Twinbench", this, [this] {
        QMessageBox::about(
            this, "About Twinbench",
            text("Twinbench %1\n\nMeasures local LLM servers, and shows its evidence for every number.\n\n"
                 "Free software under the GNU GPL, version 3. Built with Qt %2 and QCustomPlot.",
                 TWINBENCH_VERSION, qVersion()));
    });
}

} // namespace twinbench
