#include "app/desktop/predict/cost_estimator.h"

#include "app/desktop/workbench/page_host.h"
#include "models/editor/launch_words.h"
#include "models/editor/plan_edits.h"
#include "models/editor/sweep_document.h"
#include "ui/common/widget_parts.h"
#include "ui/sweep/prediction_dialogs.h"

namespace twinbench {

CostEstimator::CostEstimator(PageHost& host)
    : m_host(host), m_document(host.document()), m_label(new PlainLabel), m_earlier(host)
{
    m_label->setAccessibleName("Cost estimate");
    m_label->setToolTip("Predicted from this session and this machine's earlier sessions of the same "
                        "models.\nEach launch loads its model again.");
    m_label->setContentsMargins(0, 0, 8, 0);
    connect(&m_document, &SweepDocument::changed, this, &CostEstimator::refresh);
    connect(&host, &PageHost::libraryChanged, this, &CostEstimator::refresh);
    connect(&host, &PageHost::sweepEnded, this, [this] { m_earlier.forget(); });
}

QWidget* CostEstimator::label() const
{
    return m_label;
}

void CostEstimator::askAboutSlowCells(std::function<void()> proceed)
{
    m_waiting = std::move(proceed);
    refresh();
}

void CostEstimator::refresh()
{
    if (!m_document.isEditable())
        return show({});
    m_earlier.find(m_document.plan(), m_document.path(), [this](const QList<SharedSession>& earlier) {
        show(m_document.isEditable() ? costOfRun(m_document.plan(), m_document.session(), earlier) : RunCost());
    });
}

void CostEstimator::show(const RunCost& cost)
{
    setTextOrHide(m_label, costText(cost));
    const auto proceed = std::exchange(m_waiting, {});
    if (proceed && cost.costly.isEmpty())
        proceed();
    else if (proceed)
        askAboutCostlyCells(m_host.window(), cost,
                            [this, cost, proceed](bool keep) { keep ? proceed() : dropAndRun(cost); });
}

void CostEstimator::dropAndRun(const RunCost& cost)
{
    QList<GridSpot> spots;
    for (const CostlyCell& cell : cost.costly)
        spots << GridSpot{cell.row, cell.tier};
    if (m_document.edit("Drop Slow Cells", withTicks(m_document.plan(), spots, false)))
        m_host.resumeSession(m_document.path());
}

} // namespace twinbench
