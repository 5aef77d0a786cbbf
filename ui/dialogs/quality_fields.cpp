#include "ui/dialogs/quality_fields.h"

#include "models/common/text.h"
#include "models/editor/sweep_document.h"
#include "models/plan/quality_plan.h"
#include "ui/dialogs/form_dialog.h"

#include <QComboBox>
#include <QSpinBox>

namespace twinbench {

QualityFields::QualityFields(FormDialog& dialog, const SweepDocument& document) : m_before(document.plan().quality)
{
    if (!document.plan().scoresQuality())
        return;
    m_reference = new QComboBox;
    m_reference->addItem("Automatic: the widest quant of each model", QString());
    QMap<QString, QSet<QString>> modelsOfQuant;
    for (const RowSpec& row : document.plan().rows)
        modelsOfQuant[document.labelOf(row).quant] << document.modelNameOf(row);
    for (auto quant = modelsOfQuant.cbegin(); quant != modelsOfQuant.cend(); ++quant) {
        if (quant->size() > 1 && !quant.key().isEmpty())
            m_reference->addItem(text("%1 of each model", oneLine(quant.key(), 40)), quant.key());
    }
    for (const RowSpec& row : document.plan().rows) {
        const QString server = document.plan().servers.size() > 1 ? " on " + oneLine(row.server, 40) : QString();
        m_reference->addItem(oneLine(RowResult{row, document.labelOf(row)}.title(), 80) + server, row.key);
    }
    // A plan from a file can name its reference in other ways.
    if (m_reference->findData(m_before.reference) < 0 && !m_before.reference.isEmpty())
        m_reference->addItem(oneLine(m_before.reference, 80), m_before.reference);
    m_reference->setCurrentIndex(std::max(0, m_reference->findData(m_before.reference)));
    dialog.addRow("Reference", m_reference);
    m_positions = dialog.addNumber("Positions", m_before.positions.value_or(usualPositions), limits::minPositions,
                                   limits::maxPositions, " at each tier");
    dialog.addNote("Each row's next token is held against the reference's at so many positions. Four times as many "
                   "halve the interval.");
}

QualityOptions QualityFields::options() const
{
    if (!m_reference)
        return m_before;
    const bool isUnchanged = m_positions->value() == m_before.positions.value_or(usualPositions);
    return {m_reference->currentData().toString(), isUnchanged ? m_before.positions : m_positions->value()};
}

} // namespace twinbench
