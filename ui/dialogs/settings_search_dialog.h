#pragma once

#include "models/editor/settings_question.h"
#include "ui/dialogs/form_dialog.h"

class QCheckBox;
class QComboBox;
class QGridLayout;

namespace twinbench {

/// "Which settings?": a model, what to make faster, and the settings to try.
class SettingsSearchDialog : public FormDialog {
    Q_OBJECT

public:
    /// It starts with the first model of `current` that the catalogue has.
    SettingsSearchDialog(QWidget* parent, const Catalogue& catalogue, const Plan& current);

    /// The chosen model and its server alone, whatever the other fields hold.
    Plan planOfModel() const;
    Result<Plan> plan() const;
    /// What the chosen model's server answered. Until then, the dialog offers no settings.
    void setServer(const Result<InstalledServer>& server);

signals:
    /// Another model was chosen, so `setServer` is due again.
    void modelChanged();
    /// For a plan that measures every combination.
    void gridRequested();

private:
    struct Line {
        VariedSetting setting;
        QCheckBox* tick = nullptr;
        QLineEdit* values = nullptr;
    };

    /// The search without its candidates.
    Result<Plan> baseline() const;
    void followModel();
    void showOffers();
    void showSize();

    QList<ModelChoice> m_choices;
    std::optional<Result<InstalledServer>> m_server;
    QComboBox* m_model;
    QComboBox* m_goal;
    QLineEdit* m_context = nullptr;
    QLineEdit* m_arguments = nullptr;
    QGridLayout* m_offers;
    QList<Line> m_lines;
    QLineEdit* m_others = nullptr;
    QLineEdit* m_text = nullptr;
    QSpinBox* m_budget = nullptr;
    QLabel* m_size = nullptr;
};

} // namespace twinbench
