#include "ui/window/main_window.h"

#include "models/common/text.h"
#include "ui/common/appearance.h"
#include "ui/common/layouts.h"
#include "ui/common/segments.h"
#include "ui/grid/grid_view.h"
#include "ui/sweep/plan_bar.h"
#include "ui/sweep/sweep_page.h"
#include "ui/window/edit_menu.h"
#include "ui/window/run_bar.h"
#include "ui/window/sidebar.h"

#include <QApplication>
#include <QCloseEvent>
#include <QMenu>
#include <QMimeData>
#include <QPushButton>
#include <QStackedWidget>
#include <QSystemTrayIcon>

namespace twinbench {
namespace {

QStringList localFilesOf(const QMimeData& data)
{
    QStringList paths;
    for (const QUrl& url : data.urls()) {
        if (url.isLocalFile())
            paths << url.toLocalFile();
    }
    return paths;
}

} // namespace

MainWindow::MainWindow(SweepDocument& document, LibraryModel& library)
    : m_document(document), m_sweep(new SweepPage(document)), m_runBar(new RunBar(document)),
      m_tabs(new Segments("Pages")), m_pages(new QStackedWidget)
{
    keepPlaceholdersReadable(this);
    addFileMenu();
    addEditMenu();
    addOtherMenus();
    addWindowMenu();
    addHelpMenu();
    m_sidebar = new Sidebar(library, m_actions.startPage, m_actions.addServer, m_actions.refreshServers);
    m_sidebar->setSessionActions(
        {m_actions.editCopy, m_actions.rename, m_actions.notes, m_actions.reveal, m_actions.trash});
    auto* exportButton = new QPushButton("Export");
    exportButton->setMenu(m_menus.exports);
    auto* content = new QWidget;
    content->setLayout(down({across({{m_runBar, 1}, m_tabs, exportButton}, 12, {16, 9, 16, 9}),
                             m_runBar->detailLine(),
                             hairline(),
                             {m_pages, 1}}));
    m_pagesOrStart = new QStackedWidget;
    m_pagesOrStart->addWidget(content);
    QSplitter* halves = splitterOf("sidebar", Qt::Horizontal, m_sidebar, m_pagesOrStart);
    halves->setStretchFactor(1, 1);
    halves->setSizes({216, 1064});
    setCentralWidget(halves);
    setAcceptDrops(true);
    resize(1280, 800);
    addPage("Sweep", m_sweep);
    m_sweep->grid().setFocus();

    connect(m_tabs, &Segments::currentChanged, m_pages, &QStackedWidget::setCurrentIndex);
    connect(m_pages, &QStackedWidget::currentChanged, this, &MainWindow::refresh);
    connect(m_sweep, &SweepPage::copyRequested, m_actions.editCopy, &QAction::trigger);
    connect(m_sidebar, &Sidebar::modelsRequested, this, [this](const QString& title) {
        if (m_document.state() != SweepDocument::State::Draft)
            m_document.showDraft();
        showPage(m_sweep);
        m_sweep->planBar().pickModels(title);
    });
    connect(&document, &SweepDocument::replaced, this, [this] {
        if (!showsStartPage())
            m_sidebar->setCurrentPath(m_document.path());
    });
    connect(&document, &SweepDocument::changed, this, &MainWindow::refresh);
    refresh();
}

MainWindow::~MainWindow()
{
    // The focus moves while the widgets are destroyed, and the menu must not then ask them about their actions.
    delete m_edit;
}

void MainWindow::addPage(const QString& title, QWidget* page)
{
    const int index = m_pages->addWidget(page);
    m_tabs->addTab(title);
    m_tabs->setVisible(index > 0);
    auto* action = new QAction(title, this);
    action->setShortcut(QKeySequence(text("Ctrl+%1", index + 1)));
    connect(action, &QAction::triggered, this, [this, page] { showPage(page); });
    m_menus.view->insertAction(m_afterPages, action);
}

void MainWindow::showPage(QWidget* page)
{
    m_tabs->setCurrentIndex(m_pages->indexOf(page));
    if (!showsStartPage())
        return;
    const bool hadFocus = m_pagesOrStart->currentWidget()->isAncestorOf(focusWidget());
    m_pagesOrStart->setCurrentIndex(0);
    // Left to Qt, the focus would fall on Run, and a second press of Space would start a sweep.
    if (hadFocus && page == m_sweep)
        m_sweep->grid().setFocus();
    else if (hadFocus)
        m_tabs->setFocus();
    if (!m_sidebar->hasSeveralSelected())
        m_sidebar->setCurrentPath(m_document.path());
    refresh();
}

void MainWindow::setStartPage(QWidget* page)
{
    m_pagesOrStart->addWidget(page);
}

void MainWindow::showStartPage()
{
    m_pagesOrStart->setCurrentIndex(1);
    m_pagesOrStart->currentWidget()->setFocus();
    m_sidebar->selectNothing();
    refresh();
}

bool MainWindow::showsStartPage() const
{
    return m_pagesOrStart->currentIndex() == 1;
}

QWidget* MainWindow::shownPage() const
{
    return m_pages->currentWidget();
}

QVariantMap MainWindow::savedLayout() const
{
    QVariantMap layout{{"geometry", saveGeometry()}};
    for (const QSplitter* splitter : findChildren<QSplitter*>()) {
        // A splitter on a page that was never shown has no real sizes yet, and must not replace the saved ones.
        if (!splitter->objectName().isEmpty() && !splitter->sizes().contains(0) &&
            splitter->testAttribute(Qt::WA_Resized))
            layout[splitter->objectName()] = splitter->saveState();
    }
    return layout;
}

void MainWindow::restoreLayout(const QVariantMap& layout)
{
    restoreGeometry(layout["geometry"].toByteArray());
    for (QSplitter* splitter : findChildren<QSplitter*>()) {
        if (layout.contains(splitter->objectName()))
            splitter->restoreState(layout[splitter->objectName()].toByteArray());
    }
}

void MainWindow::notify(const QString& title, const QString& message)
{
    constexpr int shownMs = 20'000;
    QApplication::alert(this);
    if (!QSystemTrayIcon::isSystemTrayAvailable())
        return;
    // Not the window's icon, since in a macOS bundle it has none.
    const QIcon icon(":/icons/twinbench.png");
    auto* tray = new QSystemTrayIcon(icon, this);
    tray->show();
    tray->showMessage(title, message, icon, shownMs);
    QTimer::singleShot(shownMs, tray, &QObject::deleteLater);
}

void MainWindow::customEvent(QEvent* event)
{
    if (event->type() != ExportEvent::eventType())
        return;
    event->accept();
    const auto& request = *static_cast<ExportEvent*>(event);
    if (request.destination == ExportEvent::Destination::Clipboard)
        emit chartCopyRequested(request.view, request.content);
    else
        emit exportRequested(request.view, request.content);
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    event->setAccepted(!m_mayClose || m_mayClose());
}

void MainWindow::changeEvent(QEvent* event)
{
    QMainWindow::changeEvent(event);
    if (event->type() == QEvent::ActivationChange && isActiveWindow())
        emit activated();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event)
{
    if (!localFilesOf(*event->mimeData()).isEmpty() || (event->mimeData()->hasText() && !event->source())) {
        event->setDropAction(Qt::CopyAction);
        event->accept();
    }
}

void MainWindow::dropEvent(QDropEvent* event)
{
    event->setDropAction(Qt::CopyAction);
    event->accept();
    if (const QStringList paths = localFilesOf(*event->mimeData()); !paths.isEmpty()) {
        emit filesDropped(paths);
    } else {
        showPage(m_sweep);
        emit m_sweep->grid().textPasted(event->mimeData()->text());
    }
}

void MainWindow::refresh()
{
    using State = SweepDocument::State;
    const State state = m_document.state();
    m_edit->setEditsPlan(m_document.isEditable() && !showsStartPage() && m_pages->currentWidget() == m_sweep);
    const bool imported = m_document.session().isImported();
    const bool writable = state == State::Saved || state == State::Running;
    m_actions.editCopy->setEnabled(state != State::Draft && !imported);
    m_actions.rename->setEnabled(writable || state == State::Draft);
    m_actions.notes->setEnabled(writable);
    m_actions.reveal->setEnabled(state != State::Draft && !m_document.path().startsWith(':'));
    m_actions.trash->setEnabled(m_actions.reveal->isEnabled() && state != State::Running && state != State::Watched);
    m_sidebar->setCatalogue(m_document.catalogue());
    // "[*]" is Qt's placeholder for the mark of unsaved changes, and doubling escapes it.
    const QString name = oneLine(m_document.name(), 80).replace("[*]", "[*][*]");
    // Qt adds the program's name on the systems where that is the custom. The path gives macOS its file icon.
    setWindowTitle(showsStartPage() ? "Twinbench" : name);
    const QString file = !showsStartPage() && m_actions.reveal->isEnabled() ? m_document.path() : QString();
    if (file != windowFilePath())
        setWindowFilePath(file);
}

} // namespace twinbench
