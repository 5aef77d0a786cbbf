#pragma once

#include "models/compare/twin_check.h"
#include "models/plan/plan.h"

#include <QDialog>

class QLabel;
class QLineEdit;

namespace twinbench {

class TableView;

/// Names the machines, and shows what each makes of the plan. It can be accepted only after such a check.
class RunOnDialog : public QDialog {
    Q_OBJECT

public:
    RunOnDialog(Plan plan, const QString& hosts, QWidget* parent);

    /// With the paths that the analyst set by machine.
    const Plan& plan() const { return m_plan; }
    /// As typed.
    QString hosts() const;
    void check();
    void showCheck(const TwinCheck& checked);

signals:
    void checkRequested();
    /// The answer to an earlier check no longer counts.
    void checkDropped();

private:
    void forgetCheck(const QString& hint);
    void askForPath();

    Plan m_plan;
    QLineEdit* m_hosts;
    TableView* m_rows;
    QLabel* m_notes;
    QPushButton* m_check;
    QPushButton* m_setPath = nullptr;
    QPushButton* m_run = nullptr;
};

} // namespace twinbench
