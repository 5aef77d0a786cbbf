#pragma once

#include "app/async/background.h"
#include "models/schedule/run_cost.h"
#include "models/session/shared_session.h"

#include <QObject>

#include <functional>

class QLabel;

namespace twinbench {

class PageHost;
class SweepDocument;

/// Predicts how long the grid's plan will take, from its own session and from this machine's earlier sessions of the
/// same models.
class CostEstimator : public QObject {
public:
    explicit CostEstimator(PageHost& host);

    /// Shows the estimate. The caller places it in the window.
    QWidget* label() const;
    /// Waits for the estimate, and calls `proceed` if no cell is very slow or the analyst keeps those that are. If
    /// they drop them, it asks for a run of the smaller plan instead.
    void askAboutSlowCells(std::function<void()> proceed);

private:
    QStringList earlierPaths() const;
    void load(const QStringList& paths);
    void refresh();
    void dropAndRun(const RunCost& cost);

    PageHost& m_host;
    SweepDocument& m_document;
    QLabel* m_label;
    /// The paths of the sessions that are in `m_earlier`, or are being loaded for it.
    QStringList m_paths;
    QList<SharedSession> m_earlier;
    BackgroundJob m_loading;
    /// A run that waits for the estimate.
    std::function<void()> m_waiting;
};

} // namespace twinbench
