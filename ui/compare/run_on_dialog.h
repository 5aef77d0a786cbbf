#pragma once

#include "models/compare/preflight_result.h"
#include "models/plan/plan.h"

#include <QDialog>

class QLabel;
class QLineEdit;

namespace twinbench {

class TableView;

/// Asks for the machines, and shows whether each has the plan's models and servers. Run is enabled only after that
/// check.
class RunOnDialog : public QDialog {
    Q_OBJECT

public:
    RunOnDialog(Plan plan, const QString& hosts, QWidget* parent);

    /// The plan, with any model paths that the analyst set for single machines.
    const Plan& plan() const { return m_plan; }
    /// The list of machines, as typed.
    QString hosts() const;
    void check();
    void showCheck(const PreflightResult& checked);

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
