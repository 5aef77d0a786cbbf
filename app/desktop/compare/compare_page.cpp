#include "app/desktop/compare/compare_page.h"

#include "app/desktop/compare/multi_machine_controller.h"
#include "app/desktop/export/export_controller.h"
#include "app/desktop/export/view_exports.h"
#include "app/desktop/workbench/page_host.h"
#include "app/settings/settings.h"
#include "models/common/text.h"
#include "models/compare/settlement.h"
#include "ui/common/save_dialog.h"
#include "ui/compare/compare_details.h"
#include "ui/compare/compare_view.h"
#include "ui/compare/machines_strip.h"
#include "ui/compare/pairing_dialog.h"
#include "ui/compare/session_chooser.h"
#include "ui/dialogs/questions.h"

#include <QAction>
#include <QFile>

namespace twinbench {
namespace {

struct Compared {
    QList<WatchedSession> files;
    QStringList paths;
    QStringList notes;
    /// Null if nothing has changed.
    std::shared_ptr<const SideBySide> content;
};

Compared compareFiles(QList<WatchedSession> files, CompareChoice choice,
                      const std::map<std::pair<QString, QString>, QList<RowPair>>& pairsByPath, bool force,
                      const std::atomic_bool& cancelled)
{
    Compared result{std::move(files)};
    QList<SharedSession> sessions;
    for (WatchedSession& file : result.files) {
        force |= file.update(cancelled);
        if (!file.problem.isEmpty())
            result.notes << file.problem;
        // A session of a multi-machine run is left out until its machine has started and written its name.
        if (file.session && !file.session->runs().isEmpty()) {
            sessions << file.session;
            result.paths << file.path;
        }
    }
    ChosenPairs pairs;
    for (const auto& [paths, chosen] : pairsByPath)
        pairs[{result.paths.indexOf(paths.first), result.paths.indexOf(paths.second)}] = chosen;
    if (force && !cancelled)
        result.content = std::make_shared<SideBySide>(setSideBySide(sessions, choice, pairs));
    return result;
}

/// Why no more trials can be measured into this side's session. Empty if they can.
QString whyNotMeasurable(const CompareSide& side, const CompareSide& other, const QString& path, const QString& ownName)
{
    const Session& session = *side.session;
    if (session.isImported())
        return text("%1 was imported, and cannot be measured again.", side.name);
    if (session.machine().name == other.session->machine().name &&
        session.runs().first().startedAt < other.session->runs().first().startedAt)
        return text("%1 is left as it is: trials made now would not show the machine as it was then.", side.name);
    if (!mirrorOrigin(path) && !session.machine().chip.isEmpty() && session.machine().name != ownName)
        return text("%1 was measured on another machine: add its trials there.", side.name);
    return {};
}

} // namespace

ComparePage::ComparePage(PageHost& host, CompareView* view)
    : QObject(view), m_host(host), m_view(view), m_machines(new MultiMachineController(host, view->machines()))
{
    for (const QString& path : host.settings().get(setting::comparedSessions).mid(0, mostComparedSessions))
        m_files.append({path});
    m_watch.setInterval(500);
    m_watch.callOnTimeout(this, [this] {
        if (!m_view->isVisible() || m_files.isEmpty())
            m_watch.stop();
        else if (!m_comparing.isRunning())
            refresh(false);
    });
    connect(view, &CompareView::shown, this, [this] { refresh(true); });
    connect(view, &CompareView::choiceChanged, this, [this](const CompareChoice& choice) {
        m_choice = choice;
        refresh(true);
    });
    connect(view, &CompareView::sessionsRequested, this, &ComparePage::chooseSessions);
    connect(view, &CompareView::pairingRequested, this, &ComparePage::choosePairs);
    connect(view, &CompareView::moreTrialsRequested, this, &ComparePage::offerMoreTrials);
    connect(view, &CompareView::runOnRequested, m_machines, &MultiMachineController::askAndRun);
    connect(view, &CompareView::exportRequested, this, [this] {
        if (m_shownPaths.size() < 2)
            return exportTable(m_view, comparisonTable(m_content->comparisons), m_shownPaths);
        QStringList paths = m_shownPaths;
        paths.move(m_content->choice.baseline, 0);
        openExportDialog(m_view, paths, {.table = TableKind::Comparison, .margin = m_content->choice.margin});
    });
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
}

void ComparePage::open(const QStringList& paths)
{
    if (paths.size() > mostComparedSessions)
        return m_host.showError(
            {text("Compare takes at most %1 sessions.", mostComparedSessions), "Open fewer at once."});
    compare(paths);
    m_host.showPage(m_view);
}

void ComparePage::compare(const QStringList& paths)
{
    m_host.settings().set(setting::comparedSessions, paths);
    m_files.clear();
    for (const QString& path : paths)
        m_files.append({path});
    m_choice = {.margin = m_choice.margin};
    m_comparing.cancel();
    m_view->showMessage("Reading the sessions…");
    if (m_view->isVisible())
        refresh(true);
}

void ComparePage::refresh(bool force)
{
    m_watch.start();
    m_comparing.start(
        [files = m_files, choice = m_choice, pairs = m_pairs, force](const std::atomic_bool& cancelled) {
            return compareFiles(files, choice, pairs, force, cancelled);
        },
        [this](const Compared& result) {
            m_files = result.files;
            if (!result.content)
                return;
            m_content = result.content;
            m_shownPaths = result.paths;
            const bool growing = std::any_of(m_files.begin(), m_files.end(),
                                             [](const WatchedSession& file) { return file.isBeingMeasured(); });
            m_view->setContent(m_content, result.notes, growing);
            if (m_shownPaths.size() < std::min<qsizetype>(2, m_files.size()))
                m_view->showMessage(growing ? "Waiting for the first results…"
                                            : "Choose other sessions with Sessions…");
        });
}

void ComparePage::chooseSessions()
{
    QStringList chosen = m_files.isEmpty() ? QStringList{m_host.openSessionPath()} : chosenPaths();
    chosen.removeIf([](const QString& path) { return !QFile::exists(path); });
    auto* dialog = new SessionChooser(m_host.librarySessions(), chosen, m_view);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this, [this, dialog] { compare(dialog->paths()); });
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

void ComparePage::offerMoreTrials()
{
    const Settlement settlement = settlementOf(*m_content->comparison());
    const bool oneSession = m_content->sessions.size() == 1;
    ExtraLaunches ofB = settlement.b;
    if (oneSession)
        ofB.insert(settlement.a);
    QList<MultiMachineRun::Continuation> fromRunOn;
    std::optional<MultiMachineRun::Continuation> here;
    QStringList names;
    QStringList leftOut;
    const QString ownName = thisMachineName();
    for (const bool isB : oneSession ? QList{true} : QList{true, false}) {
        const CompareSide& side = isB ? m_content->b() : m_content->a();
        const MultiMachineRun::Continuation more{m_shownPaths[m_content->indexOf(side)],
                                                 withExtraLaunches(*side.session, isB ? ofB : settlement.a)};
        QString why = whyNotMeasurable(side, isB ? m_content->a() : m_content->b(), more.path, ownName);
        const bool isFromRunOn = mirrorOrigin(more.path).has_value();
        if (why.isEmpty() && !isFromRunOn && here)
            why = text("%1 has to wait: this window measures one session at a time.", side.name);
        if (!why.isEmpty()) {
            leftOut << why;
            continue;
        }
        names << (oneSession ? "both rows" : side.name);
        (isFromRunOn ? fromRunOn.emplace_back() : here.emplace()) = more;
    }
    if (names.isEmpty())
        return showProblem(m_view, "More trials cannot be run from here.", leftOut.join(' '));
    leftOut.prepend(text("Adds up to %1 to each unresolved cell of %2.", counted(settlement.mostLaunches, "launch"),
                         names.join(" and ")));
    askToConfirm(m_view, "Run More Trials", leftOut.join("\n\n"), "Run", [this, fromRunOn, here] {
        if (!fromRunOn.isEmpty())
            m_machines->resume(fromRunOn);
        if (here)
            m_host.resumeSession(here->path, here->revised);
    });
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
    QStringList paths;
    for (const WatchedSession& file : m_files)
        paths << file.path;
    return paths;
}

} // namespace twinbench
