#include "models/plan/tuning_plan.h"

#include "models/common/text.h"
#include "models/plan/plays.h"

#include <QRegularExpression>

#include <algorithm>

namespace twinbench {
namespace {

constexpr int confirmingLaunches = 6;

TextMap changesMatching(const Plan& plan, const RowSpec& row, const QRegularExpression& names)
{
    TextMap changes = changedSettings(plan.rows.first().setup, row.setup);
    changes.removeIf([&](TextMap::iterator change) { return !change.key().contains(names); });
    return changes;
}

Setup namedAsBaseline(Setup setup)
{
    if (setup.label().isEmpty())
        setup.name = "defaults";
    return setup;
}

bool anyChangesSpeculation(const Plan& plan)
{
    return std::ranges::any_of(plan.rows, [&](const RowSpec& row) { return changesSpeculation(plan, row); });
}

Result<> checkCandidates(const Plan& plan)
{
    const RowSpec& baseline = plan.rows.first();
    if (plan.rows.size() > limits::maxCombinations + 1)
        return Error{text("A search takes up to %1 candidates, not %2.", limits::maxCombinations, plan.rows.size() - 1),
                     "Remove some rows."};
    for (const RowSpec& row : plan.rows) {
        if (row.id != baseline.id || row.server != baseline.server)
            return Error{"A search is for one model on one server.", "Tune each of them by itself."};
        if (plan.tiersOf(row).size() != 1 || plan.tiersOf(row) != plan.tiersOf(baseline))
            return Error{"A search is at one context, which all its rows share.", "Tick the same one in each row."};
    }
    return {};
}

} // namespace

Result<TuneGoal> parseTuneGoal(const QString& typed)
{
    if (const auto goal = fromName<TuneGoal>(typed.trimmed().toLower()))
        return *goal;
    return Error{text("“%1” is nothing to tune for.", oneLine(typed, 40)),
                 text("Choose from %1.", namesOf<TuneGoal>().join(", "))};
}

Plan withTuneGoal(Plan plan, TuneGoal goal)
{
    // Launches scatter more than trials do, so the time goes into launches, and a conversation is cut short.
    constexpr int turns = 8;
    const bool isNew = !plan.tune;
    plan.tune = TuneOptions{goal, plan.tune.value_or(TuneOptions()).budgetMinutes};
    if (goal == TuneGoal::Turn)
        plan = withWorkload(plan, WorkloadKind::Agent);
    if (isNew) {
        plan.trials = plan.playsConversations() ? 1 : 2;
        plan.launches = confirmingLaunches;
    }
    if (isNew && plan.workload() == WorkloadKind::Agent && !plan.play.turns)
        plan.play.turns = turns;
    return plan;
}

Plan withOneCell(Plan plan)
{
    if (const QList<int> tiers = plan.rows.isEmpty() ? QList<int>() : plan.tiersOf(plan.rows.first()); !tiers.isEmpty())
        plan.contexts = {tiers.last()};
    for (RowSpec& row : plan.rows) {
        if (row.contexts && row.contexts->contains(plan.contexts.value(0)))
            row.contexts.reset();
    }
    if (!plan.rows.isEmpty())
        plan.rows.first().setup = namedAsBaseline(plan.rows.first().setup);
    // One launch is what any plan has, so it says nothing of the confirmation.
    if (plan.launches == 1)
        plan.launches = confirmingLaunches;
    if (!plan.concurrency.isEmpty())
        plan.concurrency = {std::ranges::max(plan.concurrency)};
    if (plan.modes.contains(baselineMode) && !plan.scoresQuality())
        plan.modes = {baselineMode};
    return plan;
}

Result<Plan> withCandidates(Plan plan, const QList<Setup>& setups)
{
    if (plan.rows.size() != 1)
        return Error{text("A search starts from one row, and the plan has %1.", plan.rows.size()),
                     "Keep the row with the settings that you use today."};
    const Setup baseline = namedAsBaseline(plan.rows.first().setup);
    QList<Setup> candidates = setups;
    candidates.removeIf([&](const Setup& setup) { return changedSettings(baseline, setup).isEmpty(); });
    if (candidates.isEmpty())
        return Error{"There is nothing to try: every value is the baseline's own.", "List other values."};
    plan = withSetups(plan, 0, QList{baseline} + candidates);
    plan.assignRowKeys();
    // What speculation gains depends on the kind of text, so each launch has one trial of each built-in kind.
    constexpr int kindsOfText = 5;
    if (anyChangesSpeculation(plan) && !plan.playsConversations())
        plan.trials = std::max(plan.trials, kindsOfText);
    return plan;
}

CellKey searchedCell(const Plan& plan, const QString& row)
{
    const QList<int> tiers = plan.rows.isEmpty() ? QList<int>() : plan.tiersOf(plan.rows.first());
    return {row, tiers.value(0), plan.modes.value(0, baselineMode), plan.concurrency.value(0, 1)};
}

bool changesSpeculation(const Plan& plan, const RowSpec& row)
{
    static const QRegularExpression names("(^|[-_.])(spec|speculative|draft|md|hfd)($|[-_.])",
                                          QRegularExpression::CaseInsensitiveOption);
    TextMap changes = changesMatching(plan, row, names);
    const bool baselineHasType = changesMatching(plan, {}, names).contains("--spec-type");
    if (changes.value("--spec-type") == "none" && !baselineHasType)
        changes.remove("--spec-type");
    return !changes.isEmpty();
}

TextMap outputChangesOf(const Plan& plan, const RowSpec& row)
{
    static const QRegularExpression names("^-ct[kv]$|cache.type(.[kv])?$|kv.(bits|group.size|cache.dtype)$|"
                                          "quantized.kv|override.kv|^--(rope|yarn|lora|adapter|quantization)",
                                          QRegularExpression::CaseInsensitiveOption);
    return changesMatching(plan, row, names);
}

Result<> checkTuning(const Plan& plan)
{
    if (!plan.tune)
        return {};
    const double budget = plan.tune->budgetMinutes;
    if (!(budget > 0 && budget <= limits::maxBudgetMinutes))
        return Error{text("The budget is %1 minutes.", QString::number(budget)),
                     text("Give more than 0, and at most %1.", limits::maxBudgetMinutes)};
    const bool isForTurn = plan.tune->goal == TuneGoal::Turn;
    if (plan.modes != QList{isForTurn ? Mode::Agent : baselineMode}) {
        return Error{text("A search for %1 measures only %2.", nameOf(plan.tune->goal),
                          isForTurn ? "the agent workload" : "new prompts"),
                     "Leave out the other modes and workloads. To tune for an agent, choose turn."};
    }
    // Fewer give no decode speed.
    constexpr int fewestTokens = 8;
    if (plan.tune->goal == TuneGoal::Decode && plan.outputTokens < fewestTokens)
        return Error{text("Replies of %1 are too short to search for decode.", counted(plan.outputTokens, "token")),
                     "Set output_tokens to 65 or more."};
    if (plan.concurrency.size() != 1)
        return Error{text("A search is at one number of %1s.", streamNoun(plan.modes.first())), "Choose one."};
    if (plan.launches < limits::minConfirmingLaunches)
        return Error{text("launches is %1, which cannot confirm a winner.", plan.launches),
                     text("Choose %1 or more, or leave it out.", limits::minConfirmingLaunches)};
    for (const auto& [field, isSet] : {std::pair("finish_by", plan.finishBy.has_value()),
                                       {"repeat_until", plan.repeatUntil.has_value()},
                                       {"The order by-row", plan.order == RowOrder::ByRow},
                                       {"A limit on an agent's turns", plan.play.limits.areSet()}}) {
        if (isSet)
            return Error{text("%1 does not go with a search, which follows its own budget.", field), "Leave it out."};
    }
    if (isForTurn && plan.trials > 1 && anyChangesSpeculation(plan))
        return Error{"Speculation would be judged on a conversation that the server has seen before.",
                     "Set trials to 1."};
    return checkCandidates(plan);
}

} // namespace twinbench
