#include "app/desktop/predict/cost_estimator.h"

#include "app/desktop/workbench/page_host.h"
#include "models/common/text.h"
#include "models/editor/launch_words.h"
#include "models/editor/plan_edits.h"
#include "models/editor/sweep_document.h"
#include "models/schedule/pass_cost.h"
#include "ui/common/widget_parts.h"
#include "ui/sweep/prediction_dialogs.h"

#include <QPushButton>

namespace twinbench {

CostEstimator::CostEstimator(PageHost& host)
    : m_host(host), m_document(host.document()), m_label(new PlainLabel), m_onePass(new QPushButton), m_earlier(host)
{
    m_label->setAccessibleName("Cost estimate");
    m_label->setToolTip("Predicted from this session and this machine's earlier sessions of the same "
                        "models.\nEach launch loads its model again.");
    m_label->setContentsMargins(0, 0, 8, 0);
    m_onePass->setAccessibleName("Use one pass");
    m_onePass->setToolTip(
        "Measure each row with one prompt that grows through all its tiers.\nIt gives the curves of new "
        "prompts, with points between the tiers. One pass has no intervals.");
    m_onePass->hide();
    connect(m_onePass, &QPushButton::clicked, this, [this] {
        if (const auto plan = asOnePass(m_document.plan()))
            m_document.edit("Use One Pass", *plan);
    });
    connect(&m_document, &SweepDocument::changed, this, &CostEstimator::refresh);
    connect(&host, &PageHost::libraryChanged, this, &CostEstimator::refresh);
    connect(&host, &PageHost::sweepEnded, this, [this] { m_earlier.forget(); });
}

QList<QWidget*> CostEstimator::controls() const
{
    return {m_label, m_onePass};
}

void CostEstimator::askAboutSlowCells(std::function<void()> proceed)
{
    m_waiting = std::move(proceed);
    refresh();
}

void CostEstimator::refresh()
{
    if (m_document.state() != SweepDocument::State::Draft || m_document.plan().tune)
        m_onePass->hide();
    // A search takes what its budget says.
    if (!m_document.isEditable() || m_document.plan().tune)
        return show({});
    m_earlier.find(m_document.plan(), m_document.path(), [this](const QList<SharedSession>& earlier) {
        const Plan& plan = m_document.plan();
        const RunCost cost = m_document.isEditable() ? costOfRun(plan, m_document.session(), earlier) : RunCost();
        const bool isDraft = m_document.state() == SweepDocument::State::Draft;
        const auto shorter =
            isDraft ? secondsAsOnePass(plan, cost.seconds, m_document.session(), earlier) : std::nullopt;
        m_onePass->setText(text("Use One Pass: ~%1", roughDuration(shorter.value_or(0))));
        m_onePass->setVisible(shorter.has_value());
        show(cost);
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
