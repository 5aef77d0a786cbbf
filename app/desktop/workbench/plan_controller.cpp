#include "app/desktop/workbench/plan_controller.h"

#include "app/desktop/workbench/full_paths.h"
#include "app/settings/settings.h"
#include "app/storage/files.h"
#include "models/editor/presets.h"
#include "models/library/library_model.h"
#include "models/plan/default_plan.h"
#include "models/plan/plan_check.h"
#include "models/plan/plan_json.h"
#include "models/plan/secrets.h"
#include "ui/common/save_dialog.h"
#include "ui/sweep/plan_bar.h"
#include "ui/sweep/sweep_page.h"
#include "ui/window/main_window.h"

#include <QAction>
#include <QFileInfo>

namespace twinbench {

PlanController::PlanController(WindowContext context) : m_context(context)
{
    const Settings& settings = context.settings;
    auto last = parsePlan(settings.get(setting::lastPlan), settings.get(setting::lastPlanFolder));
    m_untouched = !last;
    context.document.resetDraft(last ? *last : defaultPlan(), last && settings.get(setting::lastPlanIsFromFile));
    m_remembered = context.document.plan();
    context.library.setDraftDetail(m_remembered.name);

    const MainWindow::Actions& commands = context.window.commands();
    connect(commands.savePlan, &QAction::triggered, this, &PlanController::save);
    connect(commands.editCopy, &QAction::triggered, this, [this] {
        show("Copy Plan", planToRunAgain(m_context.document.plan(), m_context.document.name()),
             m_context.document.history().now().fromFile);
    });
    connect(&context.document, &SweepDocument::changed, this, &PlanController::remember);
}

void PlanController::offerOwnModel()
{
    const auto own = smallestOwnModel(m_context.document.catalogue());
    if (!std::exchange(m_untouched, false) || !own)
        return;
    Plan plan = withPreset(withModels({}, {*own}), presets().first());
    plan.name += ": " + own->info.label.model;
    plan.assignRowKeys();
    m_remembered = plan;
    m_context.document.resetDraft(plan, false);
}

bool PlanController::open(const QString& path)
{
    const auto plan = loadPlan(path, [this](const QString& warning) { m_context.showError({warning}); });
    if (plan)
        show("Open Plan", *plan, true);
    else
        m_context.showError(plan.error());
    return static_cast<bool>(plan);
}

void PlanController::show(const QString& label, const Plan& plan, bool fromFile)
{
    m_context.document.replaceDraft(label, plan, fromFile);
    m_context.window.showPage(&m_context.window.sweepPage());
}

void PlanController::start(const Plan& plan)
{
    // The search for models may still be under way, and must not replace what was asked for.
    m_untouched = false;
    show("New Sweep", plan, false);
    if (plan.rows.isEmpty())
        m_context.window.sweepPage().planBar().pickModels();
}

void PlanController::remember()
{
    const PlanHistory::Step& draft = m_context.document.draft();
    m_context.library.setDraftDetail(draft.plan.name);
    m_untouched &= m_context.document.state() != SweepDocument::State::Running;
    if (draft.plan == m_remembered)
        return;
    m_untouched = false;
    m_remembered = draft.plan;
    // An invalid plan is not stored: it would not load at the next start, and would have replaced one that does.
    if (!checkPlan(draft.plan))
        return;
    m_context.settings.set(setting::lastPlan, serializePlan(draft.plan));
    m_context.settings.set(setting::lastPlanFolder, draft.plan.folder);
    m_context.settings.set(setting::lastPlanIsFromFile, draft.fromFile);
}

void PlanController::save()
{
    Plan plan = m_context.document.plan();
    plan.name = m_context.document.name();
    if (const auto checked = checkPlan(plan); !checked)
        return m_context.showError(
            {"This plan could not be opened again: " + checked.error().cause, checked.error().remedy});
    const QString path = askSavePath(&m_context.window, "Save Plan", plan.name + ".json");
    if (path.isEmpty())
        return;
    if (QFileInfo(path).absolutePath() != plan.folder)
        plan = withFullPaths(plan);
    if (const auto written = writeFile(path, serializePlan(plan)); !written)
        return m_context.showError(written.error());
    if (!secretsIn(plan).isEmpty())
        m_context.window.sweepPage().warn(
            "The plan was saved without its API keys. Name an environment variable in api_key_env instead.");
    emit saved(path);
}

} // namespace twinbench
