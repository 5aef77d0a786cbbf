#include "models/schedule/run_cost.h"

#include "models/common/text.h"
#include "models/plan/quality_plan.h"
#include "models/schedule/pass_cost.h"
#include "models/schedule/play_cost.h"

#include <algorithm>
#include <list>

namespace twinbench {
namespace {

ModelLabel plannedLabel(const RowSpec& spec, const Session& own)
{
    if (own.rowRevision(spec.key) > 0)
        return own.result(spec.key).label;
    return rowLabel(spec, nullptr);
}

/// A skipped cell stays so until the analyst asks for it.
int trialsLeft(const Plan& plan, const RowSpec& spec, const Session& own, const CellKey& key)
{
    const CellResult* cell = own.rowRevision(spec.key) > 0 ? own.cell(key) : nullptr;
    if (cell && cell->skip && !spec.runAnyway.contains(key.context))
        return 0;
    return std::max(0, plan.trialsInAll(spec, key) - (cell ? cell->progress.finished : 0));
}

/// Of the same model on the same kind of server, in the first of these sessions that has loaded it.
std::optional<double> knownLoadSeconds(const RowSpec& spec, const Session& own, const QList<SharedSession>& earlier)
{
    if (const auto seconds = loadSecondsOf(own.result(spec.key)))
        return seconds;
    QList<const Session*> sessions{&own};
    for (const SharedSession& session : earlier)
        sessions << session.get();
    for (const Session* session : std::as_const(sessions)) {
        for (const RowSpec& other : session->rows()) {
            const bool isAlike = other.id == spec.id && other.server == spec.server;
            if (const auto seconds = isAlike ? loadSecondsOf(session->result(other.key)) : std::nullopt)
                return seconds;
        }
    }
    return std::nullopt;
}

/// For a session with too few tiers for a curve: the figures of the same model and server at this very tier. The row's
/// own setup is preferred.
Prediction measuredAt(const Session& session, const RowSpec& spec, int tier)
{
    Prediction measured;
    for (const RowSpec& other : session.rows()) {
        for (const Mode mode : {Mode::OnePass, baselineMode}) {
            const CellResult* cell =
                other.id == spec.id && other.server == spec.server ? session.cell({other.key, tier, mode}) : nullptr;
            if (cell && cell->ttftMs && (measured.isEmpty() || other.setup == spec.setup))
                measured = {cell->ttftMs, cell->prefillTps, cell->decodeTps};
        }
    }
    return measured;
}

void addLoads(RunCost& cost, const Plan& plan, const Session& own, const QList<SharedSession>& earlier)
{
    std::vector<std::pair<const RowSpec*, int>> loads;
    for (const RowSpec& spec : plan.rows) {
        if (const int left = loadsLeftOf(plan, spec, own.result(spec.key)); left > 0)
            loads.emplace_back(&spec, left);
    }
    if (loads.size() > 1 && plan.wantsClosingCheck())
        ++loads.front().second;
    for (const auto& [spec, count] : loads) {
        const auto seconds = knownLoadSeconds(*spec, own, earlier);
        cost.loads += count;
        cost.unknownLoads += seconds ? 0 : count;
        cost.seconds += count * seconds.value_or(0);
    }
    cost.hasSeveralLaunches = plan.hasSeveralLaunches();
}

/// 0 where nothing predicts it.
double secondsOfTrial(const Plan& plan, const Prediction& predicted, const CellKey& cell)
{
    if (scores(cell.mode))
        return predictedRoundSeconds(predicted, cell, positionsInPassage(plan, cell.context, 1)).value_or(0);
    if (!plays(cell.mode) || !predicted.ttftMs)
        return predictedRoundSeconds(predicted, cell, plan.outputTokens).value_or(0);
    const auto decodeTps = predicted.decodeTps ? std::optional(predicted.decodeTps->median) : std::nullopt;
    return expectedPlaySeconds(plan, cell, predicted.ttftMs->median, decodeTps).value_or(0);
}

} // namespace

std::optional<double> loadSecondsOf(const RowResult& row)
{
    // The latest visit may still be warming up, so the longer of the last two counts.
    std::vector<double> ofVisits;
    const Visit* visit = nullptr;
    for (auto round = row.preparation.rbegin(); round != row.preparation.rend(); ++round) {
        const TrialResult& trial = round->streams.front();
        if (std::exchange(visit, trial.visit.get()) != trial.visit.get()) {
            if (ofVisits.size() == 2)
                break;
            ofVisits.push_back(static_cast<double>(visit->server.openingMs.value_or(0)) / 1000);
        }
        if (trial.record->role != Role::Primer && !trial.record->isStepOfPass())
            ofVisits.back() += static_cast<double>(trial.timing.lastUs) / 1e6;
    }
    return ofVisits.empty() ? std::nullopt : std::optional(*std::max_element(ofVisits.begin(), ofVisits.end()));
}

int loadsLeftOf(const Plan& plan, const RowSpec& spec, const RowResult& row)
{
    int most = 0;
    bool isToBeScored = false;
    for (const CellKey& key : plan.cellsOf(spec)) {
        const CellResult* cell = row.cell(key);
        if (scores(key.mode)) {
            isToBeScored |= !cell || !cell->hasOutcome();
            continue;
        }
        const int begun = cell ? static_cast<int>(cell->progress.byLaunch.size()) : 0;
        if (!cell || !cell->skip)
            most = std::max(most, plan.launchesOf(spec, key.context) - begun);
    }
    return most + (isToBeScored ? 1 : 0);
}

std::optional<double> predictedRoundSeconds(const Prediction& predicted, const CellKey& cell, int outputTokens)
{
    if (!predicted.ttftMs)
        return std::nullopt;
    // A replay prefills only the tokens that it adds. Each of those follows a full context, and so takes up to twice as
    // long as the prompt's average token.
    const ModeInfo& mode = modeInfo(cell.mode);
    const double share = mode.repeatsPrompt ? std::min(1.0, 2.0 * mode.addedTokens / cell.context) : 1;
    return predicted.ttftMs->median / 1000 * share * cell.concurrency +
           (predicted.decodeTps ? outputTokens / predicted.decodeTps->median : 0);
}

QString RunCost::summary() const
{
    if (predictedCells == 0)
        return {};
    QString words = text("~%1 to run", roughDuration(seconds));
    QStringList unknown;
    if (unknownCells > 0)
        unknown << counted(unknownCells, "cell");
    if (hasSeveralLaunches && unknownLoads > 0)
        unknown << counted(unknownLoads, "load");
    else if (hasSeveralLaunches)
        words += text(", with %1", counted(loads, "load"));
    return unknown.isEmpty() ? words : text("%1, and %2 without a prediction", words, unknown.join(" and "));
}

RunCost costOfRun(const Plan& plan, const Session& own, const QList<SharedSession>& earlier)
{
    constexpr double costlyMs = 10 * 60'000;
    std::list<Predictor> predictors;
    predictors.emplace_back(own);
    for (const SharedSession& session : earlier)
        predictors.emplace_back(*session);
    RunCost cost;
    for (const RowSpec& spec : plan.rows) {
        const ModelLabel label = plannedLabel(spec, own);
        const QList<CellKey> cells = plan.cellsOf(spec);
        PassCost passes;
        const bool climbsInSteps = own.rowRevision(spec.key) == 0 || !hasFallenBack(own.result(spec.key));
        for (const int tier : plan.tiersOf(spec)) {
            Prediction predicted;
            for (auto predictor = predictors.begin(); predictor != predictors.end() && !predicted.ttftMs; ++predictor)
                predicted = predictor->at(spec, label, tier);
            if (!predicted.ttftMs)
                predicted = measuredAt(own, spec, tier);
            for (auto session = earlier.begin(); session != earlier.end() && !predicted.ttftMs; ++session)
                predicted = measuredAt(**session, spec, tier);
            const double ttftMs = predicted.ttftMs ? predicted.ttftMs->median : 0;
            if (plan.maxTtftS && ttftMs > *plan.maxTtftS * 1000 && !spec.runAnyway.contains(tier))
                continue;
            int rounds = 0;
            double seconds = -passes.seconds();
            for (const CellKey& cell : cells) {
                const int left = cell.context == tier ? trialsLeft(plan, spec, own, cell) : 0;
                rounds += left;
                if (!climbs(cell.mode) || !climbsInSteps)
                    seconds += left * (secondsOfTrial(plan, predicted, cell) + plan.cooldownS);
                else if (left > 0 && predicted.ttftMs)
                    passes.addTier(left, ttftMs);
            }
            seconds += passes.seconds();
            if (rounds == 0)
                continue;
            ++(predicted.ttftMs && !plan.playsTrace() ? cost.predictedCells : cost.unknownCells);
            cost.seconds += seconds;
            if (ttftMs > costlyMs && !spec.runAnyway.contains(tier))
                cost.costly << CostlyCell{spec.key, RowResult{spec, label}.title(), tier, ttftMs, seconds};
        }
    }
    addLoads(cost, plan, own, earlier);
    return cost;
}

std::optional<double> secondsAsOnePass(const Plan& plan, double seconds, const Session& own,
                                       const QList<SharedSession>& earlier)
{
    const std::optional<Plan> onePass = isWorthOnePass(plan, seconds) ? asOnePass(plan) : std::nullopt;
    const RunCost cost = onePass ? costOfRun(*onePass, own, earlier) : RunCost();
    return cost.predictedCells > 0 && cost.seconds < seconds * 2 / 3 ? std::optional(cost.seconds) : std::nullopt;
}

} // namespace twinbench
