#pragma once

#include "models/compare/contract.h"
#include "models/editor/catalogue.h"
#include "ui/dialogs/form_dialog.h"

class QComboBox;

namespace twinbench {

/// Maps each row of a contract to a model that this machine offers. A model with the row's name and quant is chosen at
/// first, if there is one.
class ContractDialog : public FormDialog {
    Q_OBJECT

public:
    ContractDialog(QWidget* parent, const Contract& contract);

    /// Updates the models on offer, and keeps what the analyst has chosen.
    void setCatalogue(const Catalogue& catalogue);
    QList<RowMapping> mappings() const;
    /// Empty for synthetic prompts.
    QString promptFile() const;

private:
    Contract m_contract;
    QList<ModelChoice> m_choices;
    QStringList m_titles;
    QList<QComboBox*> m_rows;
    QSet<QComboBox*> m_chosenByHand;
    QLineEdit* m_promptFile = nullptr;
    QLabel* m_notes;
};

} // namespace twinbench
