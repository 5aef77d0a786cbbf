#include "app/desktop/compare/compare_page.h"

#include "app/desktop/compare/multi_machine_controller.h"
#include "app/desktop/export/export_controller.h"
#include "app/desktop/export/view_exports.h"
#include "app/desktop/workbench/page_host.h"
#include "app/settings/settings.h"
#include "models/common/text.h"
#include "models/compare/joined_sides.h"
#include "ui/compare/compare_details.h"
#include "ui/compare/compare_view.h"
#include "ui/compare/machines_strip.h"
#include "ui/compare/pairing_dialog.h"
#include "ui/compare/session_chooser.h"
#include "ui/grid/grid_view.h"
#include "ui/sweep/sweep_page.h"
#include "ui/window/main_window.h"

#include <QAction>
#include <QFile>

namespace twinbench {

ComparePage::ComparePage(PageHost& host, CompareView* view)
    : QObject(view), m_host(host), m_view(view), m_machines(new MultiMachineController(host, view->machines())),
      m_settling(host, *m_machines)
{
    watch(host.settings().get(setting::comparedSessions), host.settings().get(setting::sessionsOfFirstSide));
    m_watch.setInterval(500);
    m_watch.callOnTimeout(this, [this] {
        if (!m_view->isVisible() || m_read.files.isEmpty())
            m_watch.stop();
        else if (!m_comparing.isRunning())
            refresh(false);
    });
    connect(view, &CompareView::shown, this, [this] { refresh(true); });
    connect(view, &CompareView::choiceChanged, this, [this](const CompareChoice& choice) {
        m_choice = {choice.baseline, choice.against, choice.margin, m_choice.sessionsOfFirstSide};
        refresh(true);
    });
    connect(view, &CompareView::sessionsRequested, this, &ComparePage::chooseSessions);
    connect(view, &CompareView::pairingRequested, this, &ComparePage::choosePairs);
    connect(view, &CompareView::settlingRequested, this,
            [this](const CellRatio* only) { m_settling.offer(*m_content, m_shownPaths, only); });
    connect(view, &CompareView::runOnRequested, m_machines, &MultiMachineController::askAndRun);
    connect(view, &CompareView::questionRequested, host.mainWindow().commands().askWhichIsFaster, &QAction::trigger);
    connect(view, &CompareView::reportRequested, this, &ComparePage::exportReport);
    connect(view, &CompareView::tableRequested, this,
            [this] { exportTable(m_view, comparisonTable(m_content->comparisons), m_shownPaths); });
    connect(&host, &PageHost::libraryChanged, this, &ComparePage::followLibrary);
    connect(&m_settling, &SettleController::began, this,
            [this](const QString& path) { chosenPaths().contains(path) ? m_host.showPage(m_view) : open({path}); });
    connect(view->details(), &CompareDetails::historyRequested, this, &ComparePage::findHistory);
    connect(view->details(), &CompareDetails::cellOpened, this,
            [this](int session, const CellKey& cell) { m_host.showSession(m_shownPaths[session], cell); });
    connect(m_machines, &MultiMachineController::following, this, [this](const QStringList& paths, bool asked) {
        const QStringList chosen = chosenPaths();
        if (!std::all_of(paths.begin(), paths.end(), [&](const QString& path) { return chosen.contains(path); }))
            compare(paths);
        if (asked)
            m_host.showPage(m_view);
    });
    auto* runOn = new QAction("Run on…", this);
    runOn->setShortcut(Qt::CTRL | Qt::ALT | Qt::Key_R);
    connect(runOn, &QAction::triggered, m_machines, &MultiMachineController::askAndRun);
    host.addAction(PageHost::Menu::Sweep, runOn);
    offerComparingTwoRows();
}

void ComparePage::offerComparingTwoRows()
{
    SweepPage& page = m_host.mainWindow().sweepPage();
    const SweepSelection& selection = page.selection();
    QAction* action = page.grid().addAction("Compare the Two Rows", this, [this, &selection] {
        const QStringList keys = selection.choice().rows;
        const QList<RowSpec>& rows = m_host.openSession()->rows();
        const auto placeOf = [&](const QString& key) {
            return static_cast<int>(std::ranges::find(rows, key, &RowSpec::key) - rows.begin());
        };
        open({m_host.openSessionPath()});
        m_choice.baseline = placeOf(keys.first());
        m_choice.against = placeOf(keys.last());
        refresh(true);
    });
    action->setEnabled(false);
    connect(&selection, &SweepSelection::choiceChanged, action, [this, action, &selection] {
        action->setEnabled(m_host.openSession() && selection.choice().rows.size() == 2);
    });
}

void ComparePage::open(const QStringList& paths)
{
    if (paths.size() > mostComparedSessions)
        return m_host.showError(
            {text("Compare takes at most %1 sessions.", mostComparedSessions), "Open fewer at once."});
    compare(paths);
    m_host.showPage(m_view);
}

void ComparePage::openRowsOf(const QString& path)
{
    chosenPaths() == QStringList{path} ? m_host.showPage(m_view) : open({path});
}

void ComparePage::compare(const QStringList& paths, int sessionsOfFirstSide)
{
    m_host.settings().set(setting::comparedSessions, paths);
    m_host.settings().set(setting::sessionsOfFirstSide, sessionsOfFirstSide);
    watch(paths, sessionsOfFirstSide);
    m_comparing.cancel();
    m_view->showMessage("Reading the sessions…");
    if (m_view->isVisible())
        refresh(true);
}

void ComparePage::watch(const QStringList& paths, int sessionsOfFirstSide)
{
    const bool hasSides = sessionsOfFirstSide > 0 && sessionsOfFirstSide < paths.size();
    m_read = {};
    for (const QString& path : paths.mid(0, hasSides ? mostJoinedSessions : mostComparedSessions))
        m_read.files.append({path});
    m_choice = {.margin = m_choice.margin, .sessionsOfFirstSide = hasSides ? sessionsOfFirstSide : 0};
}

void ComparePage::refresh(bool force)
{
    m_watch.start();
    m_comparing.start(
        [read = m_read, choice = m_choice, pairs = m_pairs, force](const std::atomic_bool& cancelled) {
            return compareFiles(read, choice, pairs, force, cancelled);
        },
        [this](const Compared& result) {
            m_read = result.read;
            if (!result.content)
                return;
            m_content = result.content;
            m_shownPaths = result.paths;
            const bool growing = m_read.isBeingMeasured();
            m_view->setContent(m_content, result.notes, growing);
            if (m_shownPaths.size() < std::min<qsizetype>(2, m_read.files.size()))
                m_view->showMessage(growing ? "Waiting for the first results…" : "Choose other sessions to compare.");
        });
}

void ComparePage::chooseSessions()
{
    const QStringList paths = m_read.files.isEmpty() ? QStringList{m_host.openSessionPath()} : chosenPaths();
    ChosenSessions chosen;
    for (int index = 0; index < paths.size(); ++index) {
        if (QFile::exists(paths[index])) {
            chosen.paths << paths[index];
            chosen.ofFirstSide += index < m_choice.sessionsOfFirstSide;
        }
    }
    auto* dialog = new SessionChooser(m_host.librarySessions(), chosen, m_view);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this,
            [this, dialog] { compare(dialog->chosen().paths, dialog->chosen().ofFirstSide); });
    dialog->open();
}

void ComparePage::choosePairs()
{
    auto* dialog = new PairingDialog(*m_content->comparison(), m_view);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    const std::pair paths(m_shownPaths[m_content->indexOf(m_content->a())],
                          m_shownPaths[m_content->indexOf(m_content->b())]);
    connect(dialog, &QDialog::accepted, this, [this, dialog, paths, content = m_content] {
        const QList<SessionEntry> library = m_host.librarySessions();
        const bool isExample = std::any_of(library.begin(), library.end(), [&](const SessionEntry& entry) {
            return entry.example && entry.path == paths.second;
        });
        for (const RowPair& pair : dialog->changedPairs()) {
            m_pairs[paths].prepend(pair);
            m_pairs[{paths.second, paths.first}].prepend({pair.b, pair.a});
            AnnotationRecord annotation = pairingAnnotation(*content->a().session, pair);
            if (!isExample)
                m_host.annotate(paths.second, annotation);
        }
        refresh(true);
    });
    dialog->open();
}

void ComparePage::exportReport()
{
    QStringList paths = m_shownPaths;
    paths.move(m_content->choice.baseline, 0);
    openExportDialog(m_view, paths, {.table = TableKind::Comparison, .margin = m_content->choice.margin});
}

void ComparePage::followLibrary()
{
    // The library is scanned again whenever the window is activated, mostly to find nothing new.
    if (const QList<SessionEntry> entries = m_host.librarySessions(); std::exchange(m_library, entries) == entries)
        return;
    m_comparing.cancel();
    m_read.history.reset();
    if (m_view->isVisible())
        refresh(true);
}

void ComparePage::findHistory(int session, const CellKey& cell, Metric metric)
{
    const SharedSession subject = m_content->sessions[session];
    QStringList paths;
    for (const SessionEntry& entry : m_host.librarySessions()) {
        if (entry.machine == subject->machine().name && !m_shownPaths.contains(entry.path))
            paths << entry.path;
    }
    m_tracing.start(
        [=, kept = m_content->sessions, margin = m_choice.margin](const std::atomic_bool& cancelled) mutable {
            for (const QString& path : paths) {
                WatchedSession file{path};
                // A session is kept only if it adds a point to the history, since the library can be large.
                if (!cancelled && file.update(cancelled) && file.session &&
                    cellHistory(*subject, cell, metric, {file.session.get()}).points.size() >
                        cellHistory(*subject, cell, metric, {}).points.size())
                    kept << file.session;
            }
            QList<const Session*> others;
            for (const SharedSession& other : std::as_const(kept))
                others << other.get();
            return cellHistory(*subject, cell, metric, others, margin);
        },
        [this](const CellHistory& history) { m_view->details()->showHistory(history); });
}

QStringList ComparePage::chosenPaths() const
{
    return m_read.paths();
}

} // namespace twinbench
