#pragma once

#include "models/editor/sweep_document.h"
#include "ui/dialogs/form_dialog.h"

class QTreeWidget;
class QTreeWidgetItem;

namespace twinbench {

/// What the servers and disks hold, by model and then by size. It adds the ticked or else the selected ones as rows.
class ModelPicker : public FormDialog {
    Q_OBJECT

public:
    ModelPicker(QWidget* parent, SweepDocument& document, const QString& search = {});

signals:
    /// A file or folder that the search did not find.
    void pathChosen(const QString& path);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void fill();
    void filter();
    void count();
    QList<QTreeWidgetItem*> quantItems() const;
    QList<ModelChoice> picked() const;

    SweepDocument& m_document;
    QList<ModelChoice> m_choices;
    QStringList m_identities;
    QLineEdit* m_search;
    QTreeWidget* m_tree;
    QLabel* m_status;
};

} // namespace twinbench
