#include "app/desktop/predict/cost_estimator.h"

#include "app/desktop/workbench/page_host.h"
#include "app/settings/settings.h"
#include "app/storage/session_file.h"
#include "models/editor/plan_edits.h"
#include "models/editor/sweep_document.h"
#include "models/plan/labels.h"
#include "ui/common/plain_label.h"
#include "ui/sweep/prediction_dialogs.h"

namespace twinbench {

CostEstimator::CostEstimator(PageHost& host) : m_host(host), m_document(host.document()), m_label(new PlainLabel)
{
    m_label->setAccessibleName("Cost estimate");
    m_label->setToolTip("Predicted from this session and this machine's earlier sessions of the same "
                        "models.\nLoading and warm-ups come on top.");
    m_label->setContentsMargins(0, 0, 8, 0);
    connect(&m_document, &SweepDocument::changed, this, &CostEstimator::refresh);
    connect(&host, &PageHost::libraryChanged, this, &CostEstimator::refresh);
    connect(&host, &PageHost::sweepEnded, this, [this] { m_paths.clear(); });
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

QStringList CostEstimator::earlierPaths() const
{
    constexpr qsizetype mostSessions = 5;
    // Sessions from before the machine was named in the settings are under its host name.
    const QStringList ownNames{thisMachineName(), shortHostName()};
    const QList<RowSpec>& rows = m_document.plan().rows;
    QStringList paths;
    for (const SessionEntry& entry : m_host.librarySessions()) {
        // The start of a model's name is enough to pick the files worth loading; the prediction matches rows exactly.
        const auto isIn = [&](const RowSpec& row) {
            return !row.id.isEmpty() && entry.models.contains(labelFromId(row.id).model.left(5), Qt::CaseInsensitive);
        };
        if (paths.size() < mostSessions && !entry.example && entry.path != m_document.path() &&
            ownNames.contains(entry.machine) && std::any_of(rows.begin(), rows.end(), isIn))
            paths << entry.path;
    }
    return paths;
}

void CostEstimator::load(const QStringList& paths)
{
    m_paths = paths;
    m_loading.start(
        [paths](const std::atomic_bool& cancelled) {
            QList<SharedSession> sessions;
            for (const QString& path : paths) {
                if (auto loaded = loadSession(path, &cancelled); loaded && !loaded->session.isImported())
                    sessions << SharedSession(std::move(loaded->session));
            }
            return sessions;
        },
        [this](QList<SharedSession> sessions) {
            m_earlier = std::move(sessions);
            refresh();
        });
}

void CostEstimator::refresh()
{
    if (const QStringList paths = m_document.isEditable() ? earlierPaths() : m_paths; paths != m_paths)
        load(paths);
    if (m_loading.isRunning())
        return;
    const RunCost cost =
        m_document.isEditable() ? costOfRun(m_document.plan(), m_document.session(), m_earlier) : RunCost();
    m_label->setText(cost.summary());
    m_label->setVisible(!cost.summary().isEmpty());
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
