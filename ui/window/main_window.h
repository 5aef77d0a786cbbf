#pragma once

#include "models/editor/sweep_document.h"
#include "models/library/library_model.h"
#include "ui/common/export_event.h"

#include <QMainWindow>

#include <functional>

class QStackedWidget;

namespace twinbench {

class EditMenu;
class RunBar;
class Segments;
class Sidebar;
class SweepPage;

/// Lays out the sidebar, the pages and the menus. The controllers in app/desktop connect to its actions.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    struct Actions {
        QAction* newSweep;
        QAction* askWhichIsFaster;
        QAction* askWhichSettings;
        QAction* startPage;
        QAction* open;
        QAction* savePlan;
        QAction* editCopy;
        QAction* rename;
        QAction* notes;
        QAction* reveal;
        QAction* trash;
        QAction* addServer;
        QAction* refreshServers;
        QAction* locateLlama;
        QAction* locateMlx;
        QAction* settings;
        QAction* manual;
    };

    struct Menus {
        QMenu* file;
        QMenu* questions;
        QMenu* recent;
        QMenu* exports;
        QMenu* sweep;
        QMenu* view;
        /// Where further actions go in the File menu.
        QAction* afterOpen;
    };

    MainWindow(SweepDocument& document, LibraryModel& library);
    ~MainWindow() override;

    const Actions& commands() const { return m_actions; }
    const Menus& menus() const { return m_menus; }
    SweepPage& sweepPage() const { return *m_sweep; }
    Sidebar& sidebar() const { return *m_sidebar; }
    RunBar& runBar() const { return *m_runBar; }

    void addPage(const QString& title, QWidget* page);
    void showPage(QWidget* page);
    QWidget* shownPage() const;
    /// The start page stands in place of all the others, until one of them is shown.
    void setStartPage(QWidget* page);
    void showStartPage();
    bool showsStartPage() const;
    /// The window closes only if this returns true.
    void setCloseGuard(std::function<bool()> mayClose) { m_mayClose = std::move(mayClose); }

    /// The window's geometry and that of every named splitter.
    QVariantMap savedLayout() const;
    void restoreLayout(const QVariantMap& layout);
    /// Shows a system notification, and asks for attention in the dock or task bar.
    void notify(const QString& title, const QString& message);

signals:
    void filesDropped(const QStringList& paths);
    void activated();
    /// From any chart or table in this window or in its dialogs.
    void exportRequested(QWidget* view, const twinbench::ViewExport& content);
    void chartCopyRequested(QWidget* view, const twinbench::ViewExport& chart);

protected:
    void customEvent(QEvent* event) override;
    void closeEvent(QCloseEvent* event) override;
    void changeEvent(QEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void addFileMenu();
    void addEditMenu();
    void addOtherMenus();
    void addWindowMenu();
    void addHelpMenu();
    /// On macOS the menu bar also serves the other windows, such as the manual.
    QWidget* frontWindow();
    void refresh();

    SweepDocument& m_document;
    Actions m_actions{};
    Menus m_menus{};
    SweepPage* m_sweep;
    RunBar* m_runBar;
    Sidebar* m_sidebar = nullptr;
    Segments* m_tabs;
    QStackedWidget* m_pages;
    QStackedWidget* m_pagesOrStart = nullptr;
    EditMenu* m_edit = nullptr;
    QAction* m_afterPages = nullptr;
    std::function<bool()> m_mayClose;
};

} // namespace twinbench
