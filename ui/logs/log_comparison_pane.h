#pragma once

#include "models/logs/analysis/log_comparison.h"

#include <QPointer>
#include <QWidget>

class QLabel;

namespace twinbench {

class Banner;
class FormDialog;
class TableView;

/// Compares before with after: this log with an earlier one, or the parts of this log on either side of a restart or a
/// time.
class LogComparisonPane : public QWidget {
    Q_OBJECT

public:
    LogComparisonPane();

    /// `middleTime` is empty if the log has no timestamps.
    void setChoices(int restarts, const QString& middleTime);
    void setComparison(const std::optional<LogComparison>& comparison);
    /// Shows the error in the dialog that asked where to split, if that is open.
    void showProblem(const Error& error);

signals:
    void earlierLogsChosen(const QStringList& paths);
    /// `where` is text for `findLogCut` to parse.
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
