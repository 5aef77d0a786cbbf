#include "app/desktop/compare/question_controller.h"

#include "app/desktop/compare/compare_page.h"
#include "app/desktop/compare/multi_machine_controller.h"
#include "app/desktop/workbench/page_host.h"
#include "app/process/programs.h"
#include "models/editor/launch_words.h"
#include "models/editor/readiness.h"
#include "ui/dialogs/question_dialog.h"
#include "ui/sweep/sweep_page.h"
#include "ui/window/main_window.h"

#include <QAction>

namespace twinbench {

QuestionController::QuestionController(PageHost& host, ComparePage& compare)
    : m_host(host), m_compare(compare), m_earlier(host)
{
    const MainWindow& window = host.mainWindow();
    connect(window.commands().askWhichIsFaster, &QAction::triggered, this, &QuestionController::ask);
    connect(&window.sweepPage(), &SweepPage::answerRequested, this,
            [this] { m_compare.openRowsOf(m_host.openSessionPath()); });
    connect(&host, &PageHost::sweepBegan, this,
            [this](const QString& path, const Plan& plan) { m_asking = plan.asksWhichIsFaster() ? path : QString(); });
    connect(&host, &PageHost::sweepEnded, this, [this] { m_earlier.forget(); });
    connect(&host, &PageHost::sweepFinished, this, [this](const QString& path) {
        // A session that is being settled against another one keeps that comparison.
        const QStringList compared = m_compare.chosenPaths();
        if (path == m_asking && (compared.size() == 1 || !compared.contains(path)))
            m_compare.openRowsOf(path);
    });
}

void QuestionController::ask()
{
    m_dialog = new QuestionDialog(m_host.window(), m_host.catalogue(), m_host.currentPlan());
    connect(m_dialog, &QuestionDialog::changed, this, &QuestionController::estimate);
    m_dialog->ask([this] { return run(); });
}

void QuestionController::estimate()
{
    m_dialog->showCost({});
    const auto asked = m_dialog->plan();
    if (!asked)
        return;
    m_earlier.find(*asked, {}, [this](const QList<SharedSession>& earlier) {
        if (const auto plan = m_dialog ? m_dialog->plan() : Result<Plan>(Error()); plan)
            m_dialog->showCost(costText(costOfRun(*plan, {}, earlier)));
    });
}

Result<> QuestionController::run()
{
    const auto plan = m_dialog->plan();
    if (!plan)
        return plan.error();
    // These are checked again when the run starts. Here the dialog stays open, with all that was typed.
    for (const RowSpec& row : plan->rows) {
        const QString program = programOf(*plan, row);
        if (const auto found = program.isEmpty() ? Result<QString>(program) : findProgram(program); !found)
            return found.error();
    }
    if (auto idle = m_compare.machines().checkLocalIsIdle(); !idle)
        return idle;
    // The run may ask questions of its own, so it waits until this dialog has closed.
    QTimer::singleShot(0, this, [this, plan = *plan] { m_host.runPlan(plan, false); });
    return {};
}

} // namespace twinbench
