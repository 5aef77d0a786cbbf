#include "app/desktop/predict/remeasure_controls.h"

#include "app/desktop/workbench/page_host.h"
#include "models/editor/remeasure_edits.h"
#include "models/editor/sweep_document.h"
#include "ui/common/layouts.h"

#include <QAbstractButton>
#include <QAction>

namespace twinbench {

RemeasureControls::RemeasureControls(PageHost& host)
    : m_host(host), m_document(host.document()), m_again(new QAction("Measure Off-Curve Cells Again", host.window())),
      m_anyway(new QAction("Run Anyway", host.window())), m_againButton(buttonFor(m_again)),
      m_anywayButton(buttonFor(m_anyway))
{
    m_again->setToolTip(
        "Excludes their trials, which stay on record, and plans as many new ones. Resume measures them.");
    m_anyway->setToolTip(
        "Plans the selected cell although it is predicted to be too slow or too big. Resume measures it.");
    host.addAction(PageHost::Menu::Sweep, m_again);
    host.addAction(PageHost::Menu::Cell, m_anyway);
    connect(m_again, &QAction::triggered, this, &RemeasureControls::planOffCurveCellsAgain);
    connect(m_anyway, &QAction::triggered, this,
            [this] { m_document.edit("Run Anyway", withRunAnyway(m_document.plan(), *m_document.selectedCell())); });
    connect(&m_document, &SweepDocument::changed, this, &RemeasureControls::refresh);
    connect(&m_document, &SweepDocument::selectionChanged, this, &RemeasureControls::refresh);
    refresh();
}

QList<QWidget*> RemeasureControls::buttons() const
{
    return {m_anywayButton, m_againButton};
}

void RemeasureControls::planOffCurveCellsAgain()
{
    const Remeasurement redo = remeasureOffCurve(m_document.plan(), m_document.session());
    if (!m_document.edit("Measure Off-Curve Cells Again", redo.plan))
        return;
    for (const AnnotationRecord& exclusion : redo.exclusions)
        m_host.annotate(m_document.path(), exclusion);
}

void RemeasureControls::refresh()
{
    const bool saved = m_document.state() == SweepDocument::State::Saved;
    const auto key = saved ? m_document.selectedCell() : std::nullopt;
    const CellResult* cell = key ? m_document.cell(*key) : nullptr;
    m_anyway->setEnabled(cell && canRunAnyway(m_document.plan(), *cell));
    m_again->setEnabled(saved && !remeasureOffCurve(m_document.plan(), m_document.session()).exclusions.isEmpty());
    m_anywayButton->setVisible(m_anyway->isEnabled());
    m_againButton->setVisible(m_again->isEnabled());
}

} // namespace twinbench
