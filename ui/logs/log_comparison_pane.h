#pragma once

#include "models/logs/analysis/log_comparison.h"

#include <QPointer>
#include <QWidget>

class QLabel;

namespace twinbench {

class Banner;
class FormDialog;
class TableView;

/// Before and after: against an earlier log, or the two sides of a restart or a time.
class LogComparisonPane : public QWidget {
    Q_OBJECT

public:
    LogComparisonPane();

    /// `middleTime` is empty if the log has no clock.
    void setChoices(int restarts, const QString& middleTime);
    void setComparison(const std::optional<LogComparison>& comparison);
    /// Goes to the dialog that asked, if it is open.
    void showProblem(const Error& error);

signals:
    void earlierLogsChosen(const QStringList& paths);
    /// As `findLogCut` reads it.
    void splitChosen(const QString& where);

private:
    void askForSplit();

    QAction* m_splitAtRestart;
    QAction* m_splitAtTime;
    QLabel* m_basis;
    Banner* m_caution;
    TableView* m_sides;
    TableView* m_changes;
    QString m_middleTime;
    QPointer<FormDialog> m_dialog;
};

} // namespace twinbench
