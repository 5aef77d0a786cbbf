#pragma once

#include "models/editor/faster_question.h"
#include "ui/dialogs/form_dialog.h"

class QComboBox;
class QGridLayout;

namespace twinbench {

class ProgramField;

/// "Is B really faster than A?": the two contenders side by side, and the tiers.
class QuestionDialog : public FormDialog {
    Q_OBJECT

public:
    /// Both sides start with the first model of `current` that the catalogue has.
    QuestionDialog(QWidget* parent, const Catalogue& catalogue, const Plan& current);

    Result<Plan> plan() const;
    void showCost(const QString& words);

signals:
    void changed();

private:
    struct Column {
        QComboBox* model = nullptr;
        ProgramField* program = nullptr;
        QLineEdit* arguments = nullptr;
        QLineEdit* request = nullptr;
    };

    Column addColumn(QGridLayout& grid, int column, const QString& side, int model);
    void followModels();
    Result<Contender> contenderOf(const Column& column) const;

    QList<ModelChoice> m_choices;
    Column m_a;
    Column m_b;
    /// B's model follows A's until the analyst chooses one for B.
    bool m_bFollowsA = true;
    QLineEdit* m_tiers = nullptr;
    QLabel* m_cost = nullptr;
};

} // namespace twinbench
