#pragma once

#include "app/async/background.h"
#include "app/desktop/compare/compared_files.h"
#include "app/desktop/compare/settle_controller.h"
#include "models/library/session_entry.h"

#include <QTimer>

namespace twinbench {

class CompareView;
class PageHost;
class MultiMachineController;

/// Reads the chosen sessions, keeps them up to date while the page shows, and acts on the view's requests.
class ComparePage : public QObject {
    Q_OBJECT

public:
    ComparePage(PageHost& host, CompareView* view);

    /// Shows these sessions side by side. The first is the baseline. See `CompareChoice::sessionsOfFirstSide`.
    void compare(const QStringList& paths, int sessionsOfFirstSide = 0);
    /// The same, and turns to the page.
    void open(const QStringList& paths);
    /// Turns to the comparison of this session's rows. If that is the chosen one already, it keeps its baseline.
    void openRowsOf(const QString& path);
    QStringList chosenPaths() const;
    MultiMachineController& machines() const { return *m_machines; }

private:
    void offerComparingTwoRows();
    void watch(const QStringList& paths, int sessionsOfFirstSide);
    /// `force` compares again even if no file has changed.
    void refresh(bool force);
    void chooseSessions();
    void choosePairs();
    void exportReport();
    void followLibrary();
    void findHistory(int session, const CellKey& cell, Metric metric);

    PageHost& m_host;
    CompareView* m_view;
    MultiMachineController* m_machines;
    SettleController m_settling;
    ComparedFiles m_read;
    /// As it was when the history of launches was last dropped.
    QList<SessionEntry> m_library;
    CompareChoice m_choice;
    /// They are also written into the other session, and kept here because that file may be read-only.
    PairsByPath m_pairs;
    std::shared_ptr<const SideBySide> m_content;
    /// The path of each session in `m_content`, in the same order.
    QStringList m_shownPaths;
    BackgroundJob m_comparing;
    BackgroundJob m_tracing;
    QTimer m_watch;
};

} // namespace twinbench
