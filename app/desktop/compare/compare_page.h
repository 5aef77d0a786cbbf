#pragma once

#include "app/async/background.h"
#include "app/desktop/compare/watched_session.h"
#include "models/compare/side_by_side.h"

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

    /// Shows these sessions side by side. The first is the baseline.
    void compare(const QStringList& paths);
    /// The same, and turns to the page.
    void open(const QStringList& paths);
    QStringList chosenPaths() const;
    MultiMachineController& machines() const { return *m_machines; }

private:
    /// `force` compares again even if no file has changed.
    void refresh(bool force);
    void chooseSessions();
    void choosePairs();
    void offerMoreTrials();
    void findHistory(int session, const CellKey& cell, Metric metric);

    PageHost& m_host;
    CompareView* m_view;
    MultiMachineController* m_machines;
    QList<WatchedSession> m_files;
    CompareChoice m_choice;
    /// Rows that the analyst paired by hand, by the paths of the baseline and of the other session. They are also
    /// written into the other session, and kept here because that file may be read-only.
    std::map<std::pair<QString, QString>, QList<RowPair>> m_pairs;
    std::shared_ptr<const SideBySide> m_content;
    /// The path of each session in `m_content`, in the same order.
    QStringList m_shownPaths;
    BackgroundJob m_comparing;
    BackgroundJob m_tracing;
    QTimer m_watch;
};

} // namespace twinbench
