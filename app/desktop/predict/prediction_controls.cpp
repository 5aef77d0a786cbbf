#include "app/desktop/predict/prediction_controls.h"

#include "app/desktop/workbench/page_host.h"
#include "models/editor/sweep_document.h"
#include "ui/common/layouts.h"
#include "ui/sweep/prediction_dialogs.h"

#include <QAbstractButton>
#include <QAction>

namespace twinbench {

PredictionControls::PredictionControls(PageHost& host)
    : m_document(host.document()), m_filter(new QAction("Rows Fast Enough…", host.window())),
      m_predict(new QAction("Predict Tiers…", host.window())), m_filterButton(buttonFor(m_filter)),
      m_predictButton(buttonFor(m_predict))
{
    m_filterButton->setAccessibleName("Fast enough");
    m_predictButton->setAccessibleName("Predict");
    host.addAction(PageHost::Menu::Sweep, m_predict);
    host.addAction(PageHost::Menu::Sweep, m_filter);
    connect(m_filter, &QAction::triggered, this, [this, &host] {
        askForRequirement(host.window(), m_requirement.value_or(suggestedRequirement(m_document.session())),
                          m_requirement.has_value(), [this](const std::optional<SpeedRequirement>& requirement) {
                              m_requirement = requirement;
                              showTiers();
                              if (requirement)
                                  m_document.setSlice({m_document.slice().figure});
                          });
    });
    connect(m_predict, &QAction::triggered, this, [this, &host] {
        askForPredictedTiers(host.window(), m_tiers, [this](const QList<int>& tiers) {
            m_tiers = tiers;
            showTiers();
        });
    });
    connect(&m_document, &SweepDocument::replaced, this, [this] {
        m_requirement.reset();
        m_tiers.clear();
    });
    connect(&m_document, &SweepDocument::changed, this, &PredictionControls::refresh);
    refresh();
}

QList<QWidget*> PredictionControls::buttons() const
{
    return {m_predictButton, m_filterButton};
}

void PredictionControls::showTiers()
{
    m_document.setPredictedTiers(m_requirement ? m_tiers + QList{m_requirement->context} : m_tiers);
}

void PredictionControls::refresh()
{
    // Both go by the curves of new prompts, which a conversation does not give. A search and a verdict have other ends.
    const bool applies = !m_document.plan().tune && !m_document.plan().asksWhichIsFaster() &&
                         m_document.state() != SweepDocument::State::Draft && !m_document.plan().playsConversations();
    m_filter->setEnabled(applies);
    m_predict->setEnabled(applies);
    m_filterButton->setVisible(applies);
    m_predictButton->setVisible(applies);
    const RowFilter filter = m_requirement ? filterRows(m_document.session(), *m_requirement) : RowFilter();
    emit hiddenRowsChanged(filter.hidden);
    // A button takes its action's text whenever the action changes, so the shorter texts are set last.
    m_predictButton->setText("Predict…");
    m_filterButton->setText(m_requirement ? filter.summary : "Fast Enough…");
}

} // namespace twinbench
