#include "app/desktop/predict/remeasure_controls.h"

#include "app/desktop/workbench/page_host.h"
#include "models/editor/readiness.h"
#include "models/editor/remeasure_edits.h"
#include "models/editor/sweep_document.h"
#include "ui/common/layouts.h"
#include "ui/sweep/sweep_page.h"
#include "ui/window/main_window.h"

#include <QAbstractButton>
#include <QAction>

namespace twinbench {

RemeasureControls::RemeasureControls(PageHost& host)
    : m_host(host), m_document(host.document()), m_anyway(new QAction("Run Anyway", host.window())),
      m_anywayButton(buttonFor(m_anyway))
{
    m_anyway->setToolTip(
        "Plans the selected cell although it is predicted to be too slow or too big. Resume measures it.");
    host.addAction(PageHost::Menu::Cell, m_anyway);
    connect(&host.mainWindow().sweepPage(), &SweepPage::remeasureRequested, this, &RemeasureControls::measureAgain);
    connect(m_anyway, &QAction::triggered, this,
            [this] { m_document.edit("Run Anyway", withRunAnyway(m_document.plan(), *m_document.selectedCell())); });
    connect(&m_document, &SweepDocument::changed, this, &RemeasureControls::excludeReplacedTrials);
    connect(&m_document, &SweepDocument::changed, this, &RemeasureControls::refresh);
    connect(&m_document, &SweepDocument::selectionChanged, this, &RemeasureControls::refresh);
    refresh();
}

QList<QWidget*> RemeasureControls::buttons() const
{
    return {m_anywayButton};
}

void RemeasureControls::measureAgain(const Warning& warning)
{
    if (m_host.isSweepRunning())
        return m_host.showError({"Another sweep is running.", "Measure these cells again when it has ended."});
    // After a start that failed or was cancelled, the plan already asks for the new trials.
    QList<CellKey> unplanned = warning.cells;
    Replacement& replacement = m_replacements[m_document.path()];
    unplanned.removeIf([&](const CellKey& cell) {
        const RowSpec* row = m_document.plan().row(cell.row);
        return row && replacement.exclusions.contains(cell) && awaitsTrials(m_document, *row, cell);
    });
    Remeasurement redo =
        remeasure(m_document.plan(), m_document.session(), unplanned, warning.heading + "; measured again.");
    replacement.lastOldRecord = m_document.session().lastNumber();
    replacement.exclusions.merge(redo.exclusions);
    m_host.resumeSession(m_document.path(), redo.plan);
}

void RemeasureControls::excludeReplacedTrials()
{
    const auto found = m_replacements.find(m_document.path());
    if (found == m_replacements.end())
        return;
    Replacement& replacement = found->second;
    const auto isNew = [&](const RoundResult& round) {
        return round.status == Status::Accepted && round.streams.front().number > replacement.lastOldRecord;
    };
    QList<AnnotationRecord> due;
    std::erase_if(replacement.exclusions, [&](const auto& entry) {
        const CellResult* cell = m_document.cell(entry.first);
        const bool isReplaced = cell && std::any_of(cell->rounds.begin(), cell->rounds.end(), isNew);
        if (isReplaced)
            due << entry.second;
        return isReplaced;
    });
    for (const AnnotationRecord& exclusion : std::as_const(due))
        m_host.annotate(m_document.path(), exclusion);
}

void RemeasureControls::refresh()
{
    const bool applies = m_document.state() == SweepDocument::State::Saved && m_document.isCellPicked();
    const CellResult* cell = applies ? m_document.cell(*m_document.selectedCell()) : nullptr;
    m_anyway->setEnabled(cell && canRunAnyway(m_document.plan(), *cell));
    m_anywayButton->setVisible(m_anyway->isEnabled());
}

} // namespace twinbench
