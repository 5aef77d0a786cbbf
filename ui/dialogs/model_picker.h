#pragma once

#include "models/editor/sweep_document.h"
#include "ui/dialogs/form_dialog.h"

class QTreeWidget;
class QTreeWidgetItem;

namespace twinbench {

/// Lists the models found on servers and disks, by model and then by size. It adds the ticked ones as rows, or the
/// selected ones if none is ticked.
class ModelPicker : public FormDialog {
    Q_OBJECT

public:
    ModelPicker(QWidget* parent, SweepDocument& document, const QString& search = {});

    /// Ticks `modelsToSuggest`, and follows the catalogue with that until the analyst searches or ticks.
    void suggest();

signals:
    /// The analyst chose a model file or folder that is not in the list.
    void pathChosen(const QString& path);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void fill();
    void tickSuggestion(bool isTicked);
    void dropSuggestion();
    void filter();
    void followTick(QTreeWidgetItem* item);
    void showGroupTicks();
    void count();
    QList<QTreeWidgetItem*> quantItems() const;
    QList<ModelChoice> picked() const;

    SweepDocument& m_document;
    QList<ModelChoice> m_choices;
    QStringList m_identities;
    QLineEdit* m_search;
    QTreeWidget* m_tree;
    QLabel* m_status;
    bool m_suggests = false;
};

} // namespace twinbench
