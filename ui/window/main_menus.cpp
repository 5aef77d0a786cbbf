#include "models/common/text.h"
#include "ui/grid/grid_view.h"
#include "ui/sweep/plan_bar.h"
#include "ui/sweep/sweep_page.h"
#include "ui/window/main_window.h"
#include "ui/window/run_bar.h"
#include "ui/window/sidebar.h"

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
    file->addAction("Close", QKeySequence::Close, this, &QWidget::close);
    file->addAction("Quit", Qt::CTRL | Qt::Key_Q, this, &QWidget::close)->setMenuRole(QAction::QuitRole);
}

void MainWindow::addEditMenu()
{
    QMenu* edit = menuBar()->addMenu("&Edit");
    m_undo = edit->addAction("Undo", QKeySequence::Undo, &m_document, &SweepDocument::undo);
    m_redo = edit->addAction("Redo", Qt::CTRL | Qt::SHIFT | Qt::Key_Z, &m_document, &SweepDocument::redo);
    edit->addSeparator();
    edit->addActions(m_sweep->grid().actions());
    edit->addSeparator();
    edit->addAction("Search Sessions", QKeySequence::Find, this, [this] { m_sidebar->focusSearch(); });
    // macOS would move "Duplicate as New Setup…" to the program's menu, by its name.
    for (QAction* action : edit->actions())
        action->setMenuRole(QAction::NoRole);
}

void MainWindow::addOtherMenus()
{
    m_menus.view = menuBar()->addMenu("&View");
    m_actions.startPage = m_menus.view->addAction("Start Page", Qt::CTRL | Qt::Key_0, this, &MainWindow::showStartPage);
    m_afterPages = m_menus.view->addSeparator();
    m_menus.view->addActions(m_sweep->viewActions());

    QMenu* sweep = m_menus.sweep = menuBar()->addMenu("&Sweep");
    sweep->addActions(m_runBar->actions());
    m_actions.editCopy = sweep->addAction("Edit a Copy of the Plan", Qt::CTRL | Qt::SHIFT | Qt::Key_N);
    sweep->addSeparator();
    for (QAction* action : m_sweep->planBar().actions()) {
        sweep->addAction(action);
        connect(action, &QAction::triggered, this, [this] { showPage(m_sweep); });
    }
    sweep->addSeparator();
    m_actions.addServer = sweep->addAction("Add Server…");
    m_actions.refreshServers = sweep->addAction("Look for Servers Again");
    m_actions.locateLlama = sweep->addAction("Locate llama-server…");
    m_actions.locateMlx = sweep->addAction("Locate mlx_lm.server…");
    sweep->addSeparator();

    menuBar()->addMenu("&Help")->addAction("About Twinbench", this, [this] {
        QMessageBox::about(
            this, "About Twinbench",
            text("Twinbench %1\n\nMeasures local LLM servers, and shows its evidence for every number.\n\n"
                 "Free software under the GNU GPL, version 3. Built with Qt %2 and QCustomPlot.",
                 TWINBENCH_VERSION, qVersion()));
    });
}

} // namespace twinbench
