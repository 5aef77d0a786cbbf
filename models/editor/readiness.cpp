#include "models/editor/readiness.h"

#include "models/common/text.h"
#include "models/editor/typed_fields.h"
#include "models/plan/launch_command.h"
#include "models/plan/plan_check.h"
#include "models/plan/quality_plan.h"
#include "models/plan/reference_model.h"
#include "models/plan/secrets.h"
#include "models/plan/spelling.h"
#include "models/schedule/forecast.h"
#include "models/tuning/tuning.h"

#include <QCryptographicHash>

#include <algorithm>

namespace twinbench {
namespace {

std::optional<Obstacle> rowObstacle(const Plan& plan, const RowSpec& row, Mode mode, const Catalogue& catalogue)
{
    if (const auto missing = catalogue.missingPrograms.find(programOf(plan, row));
        missing != catalogue.missingPrograms.end())
        return Obstacle{"no program", *missing};
    const FoundServer* server = catalogue.serverAt(plan.servers.value(row.server).url);
    if (server && server->staysWarm && startsCold(mode)) {
        return Obstacle{"no restart",
                        {text("%1 can be neither restarted nor unloaded from here.", serverTitle(*server)),
                         "Choose Warm, or add the model from disk, so that Twinbench launches it."}};
    }
    return std::nullopt;
}

Obstacle needsOwnText()
{
    return {"needs text",
            {text("The built-in text reaches only to %1, so quality is not scored here.",
                  tierText(limits::deepestWithoutText)),
             "Choose a long text of your own as the prompt file, in Options."}};
}

bool hasWorkLeft(const SweepDocument& document)
{
    const auto end = document.session().end();
    if (!end || end->reason == RunEnd::Stopped)
        return true;
    if (holdsSearch(document.session()))
        return document.plan() != document.session().plan() || tuningOf(document.session()).hasWorkLeft();
    for (const RowSpec& row : document.plan().rows) {
        for (const CellKey& cell : document.plan().cellsOf(row)) {
            if (awaitsTrials(document, row, cell))
                return true;
        }
    }
    return false;
}

std::optional<Error> planBlocker(const Plan& plan, const Catalogue& catalogue)
{
    if (plan.rows.isEmpty())
        return Error{"The grid has no model.", "Add one to run."};
    // A warm mode meets the fewest obstacles, so if the plan has one, that decides whether anything can run.
    const auto warm = std::find_if(plan.modes.begin(), plan.modes.end(), [](Mode mode) { return !startsCold(mode); });
    const Mode easiest = warm != plan.modes.end() ? *warm : plan.modes.value(0, baselineMode);
    bool anyTicked = false;
    bool anyRuns = false;
    std::optional<Error> obstacle;
    for (const RowSpec& row : plan.rows) {
        const QMap<int, Obstacle> obstacles = obstaclesOf(plan, row, easiest, catalogue);
        for (const int tier : plan.tiersOf(row)) {
            anyTicked = true;
            // Where the built-in text reaches no ticked tier, its deepest is scored in their place.
            anyRuns |= !obstacles.contains(tier) || obstacles[tier].brief == needsOwnText().brief;
            if (obstacles.contains(tier))
                obstacle = obstacles[tier].error;
        }
    }
    if (!anyTicked)
        return Error{"No cell is ticked.", plan.contexts.isEmpty() ? "Add a tier, such as 4K." : "Tick one to run."};
    if (const auto checked = checkPlan(plan); !checked)
        return checked.error();
    return anyRuns ? std::nullopt : obstacle;
}

} // namespace

QString programOf(const Plan& plan, const RowSpec& row)
{
    const QString program = plan.serverOf(row).launch.value(0);
    return program.contains('/') ? plan.absolutePath(program) : program;
}

QMap<int, Obstacle> obstaclesOf(const Plan& plan, const RowSpec& row, Mode mode, const Catalogue& catalogue)
{
    const auto ofRow = rowObstacle(plan, row, mode, catalogue);
    const auto contextLimit = catalogue.modelOf(plan, row).value_or(ModelInfo()).contextLimit;
    QMap<int, Obstacle> obstacles;
    for (const int tier : plan.tiersOf(row)) {
        if (ofRow) {
            obstacles[tier] = *ofRow;
        } else if (contextLimit && tier > *contextLimit) {
            obstacles[tier] = {
                "too big",
                {text("%1 is beyond this model's context window of %2 tokens.", tierText(tier), *contextLimit),
                 "Untick it, or raise the server's context length."}};
        } else if (scores(mode) && !scoredTiersOf(plan, row).contains(tier)) {
            obstacles[tier] = needsOwnText();
        }
    }
    return obstacles;
}

bool awaitsTrials(const SweepDocument& document, const RowSpec& row, const CellKey& key)
{
    const CellResult* cell = document.cell(key);
    const int planned = document.plan().trialsInAll(row, key);
    if (!cell || !cell->skip)
        return !cell || cell->progress.finished < planned;
    // A cell that was left out is tried again once the analyst asks for more of it.
    const RowSpec* stored = document.session().plan().row(row.key);
    return !stored || planned > document.session().plan().trialsInAll(*stored, key) ||
           (row.runAnyway.contains(key.context) && !stored->runAnyway.contains(key.context));
}

Readiness readinessOf(const SweepDocument& document)
{
    using State = SweepDocument::State;
    using Action = Readiness::Action;
    const State state = document.state();
    if (state == State::Running)
        return {Action::Run, Error{"This sweep is running."}};
    if (state == State::Watched)
        return {Action::Resume, Error{"Another Twinbench is writing this session."}};
    if (document.session().isImported())
        return {Action::RunAgain, Error{"These figures are imported, so there is nothing to run."}};
    const Plan& plan = document.plan();
    Readiness readiness{state == State::Draft                            ? Action::Run
                        : state == State::Saved && hasWorkLeft(document) ? Action::Resume
                                                                         : Action::RunAgain};
    for (const RowSpec& row : plan.rows) {
        const QString program = programOf(plan, row);
        if (!plan.tiersOf(row).isEmpty() && document.catalogue().missingPrograms.contains(program))
            return {readiness.action, document.catalogue().missingPrograms[program], program};
    }
    readiness.blocker = planBlocker(plan, document.catalogue());
    return readiness;
}

QString stateNote(const SweepDocument& document, const Readiness& readiness)
{
    using State = SweepDocument::State;
    if (document.state() == State::Watched)
        return "Another Twinbench is writing this session. You are watching it grow.";
    if (document.path().startsWith(':'))
        return "An example. " + oneLine(document.session().note());
    if (document.session().isImported()) {
        const RunRecord& run = document.session().runs().first();
        return text("Imported from %1%2: Twinbench did not measure these figures.", oneLine(run.importedFrom, 80),
                    run.credit.isEmpty() ? QString() : ", by " + oneLine(run.credit, 80));
    }
    if (document.state() == State::ReadOnly)
        return "This session's file cannot be written. To change it, choose File ▸ Save a Copy to the Library.";
    if (document.state() != State::Saved || readiness.action != Readiness::Action::Resume)
        return {};
    const auto end = document.session().end();
    if (end && end->reason != RunEnd::Stopped && !document.history().undoLabel().isEmpty())
        return "Resume measures what you added, into this session.";
    if (document.plan().tune) {
        return end && end->reason == RunEnd::OutOfTime
                   ? "This search has used its budget. To go on, raise that as the answer says, under Edit Plan ▸ "
                     "Options, and resume."
                   : "This search is not finished. Resume goes on where it stopped.";
    }
    const WorkLeft workload = workLeftIn(document.session());
    const Plan& plan = document.plan();
    return text("This sweep %1 after %2 of %3. Resume keeps them and measures the rest.",
                !end                             ? "was interrupted"
                : end->reason == RunEnd::Stopped ? "was stopped"
                                                 : "ended",
                workload.roundsDone, counted(workload.roundsPlanned, plan.playsConversations() ? "play" : "trial"));
}

QList<Launch> launchesOf(const Plan& plan, const Catalogue& catalogue)
{
    // API keys are left out, because approvals are stored, and because a plan that is read from a session no longer has
    // them.
    const Plan bare = withoutSecrets(plan);
    QList<Launch> launches;
    for (const RowSpec& row : bare.rows) {
        const ServerSpec server = bare.servers.value(row.server);
        if (!server.isLaunched())
            continue;
        const QString program = programOf(bare, row);
        // Relative paths in a command mean something else in another folder.
        const QStringList facts{program,     argumentsText(server.launch), argumentsText(row.setup.args), row.id,
                                bare.folder, pairsText(server.env),        pairsText(row.setup.env)};
        const bool isPath = !row.id.startsWith(referencePrefix) && (row.id.endsWith(".gguf") || row.id.startsWith('.'));
        LaunchCommand command = launchCommand(bare, row, isPath ? bare.absolutePath(row.id) : row.id,
                                              catalogue.modelOf(bare, row).value_or(ModelInfo()).contextLimit);
        command.arguments[0] = program;
        launches << Launch{command.shown(),
                           QCryptographicHash::hash(argumentsText(facts).toUtf8(), QCryptographicHash::Sha256).toHex()};
    }
    return launches;
}

} // namespace twinbench
