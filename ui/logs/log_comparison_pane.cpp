#include "ui/logs/log_comparison_pane.h"

#include "models/common/text.h"
#include "models/logs/views/log_tables.h"
#include "models/logs/views/log_words.h"
#include "ui/common/banner.h"
#include "ui/common/layouts.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/logs/log_chooser.h"
#include "ui/tables/table_view.h"

#include <QAction>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

namespace twinbench {

LogComparisonPane::LogComparisonPane()
    : m_splitAtRestart(new QAction("Split at Last Restart", this)), m_splitAtTime(new QAction("Split at…", this)),
      m_basis(quietLabel()), m_caution(new Banner("Caution on the comparison")), m_sides(new TableView),
      m_changes(new TableView)
{
    auto* earlier = new QAction("Compare with Earlier Log…", this);
    connect(earlier, &QAction::triggered, this, [this] {
        chooseLogFiles(this, "Choose the Earlier Log",
                       [this](const QStringList& paths) { emit earlierLogsChosen(paths); });
    });
    connect(m_splitAtRestart, &QAction::triggered, this, [this] { emit splitChosen("restart"); });
    connect(m_splitAtTime, &QAction::triggered, this, &LogComparisonPane::askForSplit);
    m_sides->setEmptyHint(
        "Changed a setting? Compare this log with an earlier one, or split it where the change was made.");
    setLayout(down({across({buttonFor(earlier), buttonFor(m_splitAtRestart), buttonFor(m_splitAtTime), {m_basis, 1}}, 8,
                           {12, 6, 12, 8}),
                    m_caution,
                    {across({{m_sides, 1}, {m_changes, 2}}, 16), 1}}));
    setComparison(std::nullopt);
}

void LogComparisonPane::setChoices(int restarts, const QString& middleTime)
{
    m_middleTime = middleTime.isEmpty() && restarts > 0 ? "restart:1" : middleTime;
    m_splitAtRestart->setEnabled(restarts > 0);
    m_splitAtRestart->setToolTip(restarts > 0 ? text("The log shows %1.", counted(restarts, "restart"))
                                              : "The log shows no restart.");
    m_splitAtTime->setEnabled(!m_middleTime.isEmpty());
    m_splitAtTime->setToolTip(m_middleTime.isEmpty() ? "The log has no clock."
                                                     : "Split at a time or an earlier restart.");
}

void LogComparisonPane::setComparison(const std::optional<LogComparison>& comparison)
{
    if (m_dialog && comparison && !m_dialog->acceptButton()->isEnabled())
        m_dialog->conclude({});
    m_basis->setText(comparison ? capitalized(comparison->basis) : QString());
    m_caution->setMessage(comparison ? logCautions(*comparison).join(' ') : QString());
    m_sides->setTable(comparison ? logSidesTable(*comparison) : Table());
    m_changes->setTable(comparison ? logChangeTable(*comparison, LogHeadings::screen) : Table());
    m_changes->setEmptyHint("Neither side logs any trouble.");
    m_changes->setVisible(comparison.has_value());
}

void LogComparisonPane::showProblem(const Error& error)
{
    if (m_dialog)
        m_dialog->conclude(error);
    else
        m_caution->setMessage(error.message());
}

void LogComparisonPane::askForSplit()
{
    m_dialog = new FormDialog(this, "Split the Log", "Split",
                              "When was the change made? Give a time as the log writes it, a time from its start such "
                              "as 1h30m, or restart:2 for its second restart.");
    const QLineEdit* where = m_dialog->addLine("Split at", m_middleTime);
    m_dialog->askSlowly([this, where] { emit splitChosen(where->text()); });
}

} // namespace twinbench
