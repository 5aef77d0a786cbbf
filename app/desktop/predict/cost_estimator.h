#pragma once

#include "app/desktop/workbench/earlier_sessions.h"
#include "models/schedule/run_cost.h"

#include <QObject>

#include <functional>

class QLabel;
class QPushButton;

namespace twinbench {

class PageHost;
class SweepDocument;

/// Predicts how long the grid's plan will take, from its own session and from this machine's earlier sessions of the
/// same models.
class CostEstimator : public QObject {
public:
    explicit CostEstimator(PageHost& host);

    /// The estimate, and the offer of one pass in place of a long sweep. The caller places them in the window.
    QList<QWidget*> controls() const;
    /// Waits for the estimate, and calls `proceed` if no cell is very slow or the analyst keeps those that are. If
    /// they drop them, it asks for a run of the smaller plan instead.
    void askAboutSlowCells(std::function<void()> proceed);

private:
    void refresh();
    void show(const RunCost& cost);
    void dropAndRun(const RunCost& cost);

    PageHost& m_host;
    SweepDocument& m_document;
    QLabel* m_label;
    QPushButton* m_onePass;
    EarlierSessions m_earlier;
    /// A run that waits for the estimate.
    std::function<void()> m_waiting;
};

} // namespace twinbench
