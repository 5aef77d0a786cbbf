#include "models/schedule/forecast.h"

#include "models/schedule/pass_cost.h"
#include "models/schedule/play_cost.h"
#include "models/schedule/run_cost.h"
#include "models/tuning/budget.h"

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

/// The TTFT of a new prompt in one stream, by tier. Warm-ups stand in for tiers that have no trial.
std::map<int, double> knownTtfts(const RowResult& row)
{
    std::map<int, double> known;
    for (const RoundResult& round : row.preparation) {
        const TrialRecord& trial = round.first();
        if (trial.role == Role::FirstRequest || !isCurveCell(trial.cell) || round.status != Status::Accepted)
            continue;
        if (const auto ttft = round.streams.front().figures.ttftMs)
            known[trial.cell.context] = *ttft;
    }
    for (const CellResult& cell : row.cells) {
        if (cell.ttftMs && isCurveCell(cell.key) && !isImplausible(cell.findings))
            known[cell.key.context] = cell.ttftMs->median;
    }
    return known;
}

std::optional<double> extrapolate(const std::map<int, double>& known, int context)
{
    if (known.empty())
        return std::nullopt;
    auto near = known.lower_bound(context);
    if (near == known.end())
        --near;
    // Prefill lies between linear and quadratic in the prompt's length.
    double power = 1;
    if (near != known.begin()) {
        const auto before = std::prev(near);
        power =
            std::clamp(std::log(near->second / before->second) / std::log(1.0 * near->first / before->first), 1.0, 2.0);
    }
    return near->second * std::pow(1.0 * context / near->first, power);
}

std::optional<double> knownDecodeTps(const RowResult& row)
{
    for (auto round = row.preparation.rbegin(); round != row.preparation.rend(); ++round) {
        if (const auto rate = round->figure(&TrialFigures::decodeTps))
            return rate;
    }
    return std::nullopt;
}

std::optional<double> measuredRoundSeconds(const CellResult* cell)
{
    if (!cell || cell->rounds.empty() || climbs(cell->key.mode))
        return std::nullopt;
    qint64 longestUs = 0;
    for (const TrialResult& stream : cell->rounds.back().streams)
        longestUs = std::max(longestUs, stream.record->offsetUs + stream.timing.lastUs);
    return static_cast<double>(longestUs) / 1e6;
}

/// By a play of that cell in this row or in the guide, else by the guide's speeds.
std::optional<double> playSeconds(const Plan& plan, const CellResult& cell, const RowResult* guide,
                                  const std::map<int, double>& known)
{
    if (const auto own = measuredRoundSeconds(&cell); own || !guide)
        return own;
    const CellKey& key = cell.key;
    if (const auto ofGuide =
            measuredRoundSeconds(guide->cell({guide->spec.key, key.context, key.mode, key.concurrency})))
        return ofGuide;
    const auto ttftMs = extrapolate(known, key.context);
    return ttftMs ? expectedPlaySeconds(plan, key, *ttftMs, knownDecodeTps(*guide)) : std::nullopt;
}

/// Scoring comes before all timing, so at first only passages tell how fast the machine is. Null if there is none.
const PassageRecord* latestPassageIn(const Session& session)
{
    const LoggedPassage* latest = nullptr;
    for (const RowResult* row : session.results()) {
        for (const CellResult& cell : row->cells) {
            if (!cell.passages.empty() && (!latest || cell.passages.rbegin()->second.number > latest->number))
                latest = &cell.passages.rbegin()->second;
        }
    }
    return latest ? latest->record.get() : nullptr;
}

/// A passage or a trial of the cell. Either is a prefill and a few dozen tokens, so one stands roughly for the other.
double secondsLikePassage(const PassageRecord& passage, const CellKey& cell)
{
    // A reference writes its passage, and reads it twice.
    constexpr double readingsOfReference = 3;
    const double readings =
        passage.isOfReference() && !(scores(cell.mode) && cell.row == passage.cell.row) ? readingsOfReference : 1;
    return static_cast<double>(passage.durationMs) / 1000 / readings *
           std::max(1.0, 1.0 * cell.context / passage.cell.context);
}

std::optional<double> roundSeconds(const RowResult& row, const std::map<int, double>& known, const CellKey& cell,
                                   int outputTokens)
{
    if (const auto measured = measuredRoundSeconds(row.cell({row.spec.key, cell.context, cell.mode, cell.concurrency})))
        return measured;
    const ModeInfo& mode = modeInfo(cell.mode);
    const int processed = mode.repeatsPrompt ? std::max(1, mode.addedTokens) : cell.context;
    const auto ttftMs = extrapolate(known, processed);
    if (!ttftMs)
        return std::nullopt;
    const auto rate = knownDecodeTps(row);
    return *ttftMs / 1000 * cell.concurrency + (rate ? outputTokens / *rate : 0);
}

} // namespace

std::optional<double> expectedTtftMs(const RowResult& row, int context)
{
    return extrapolate(knownTtfts(row), context);
}

std::optional<double> expectedRoundSeconds(const RowResult& row, const CellKey& cell, int outputTokens)
{
    if (climbs(cell.mode)) {
        const auto ttftMs = expectedTtftMs(row, cell.context);
        return ttftMs ? std::optional(std::max(0.0, *ttftMs - climbedMsOf(row)) / 1000) : std::nullopt;
    }
    const auto measured = measuredRoundSeconds(row.cell(cell));
    return measured ? measured : roundSeconds(row, knownTtfts(row), cell, outputTokens);
}

std::optional<double> secondsLeftIn(const Session& session)
{
    const Plan& plan = session.plan();
    if (holdsSearch(session)) {
        const Tuning tuning = tuningOf(session);
        const Budget budget = budgetOf(session, tuning);
        const int launches = launchesLeftIn(session, tuning, budget);
        return budget.secondsPerLaunch ? std::optional(launches * *budget.secondsPerLaunch) : std::nullopt;
    }
    const Predictor predictor(session);
    double total = 0;
    std::optional<double> perLoad;
    // The latest row that has measured anything, and its TTFTs.
    const RowResult* guide = nullptr;
    std::map<int, double> known;
    const PassageRecord* passage = plan.scoresQuality() ? latestPassageIn(session) : nullptr;
    for (const RowSpec& spec : plan.rows) {
        const RowResult& row = session.result(spec.key);
        if (auto own = knownTtfts(row); !own.empty()) {
            guide = &row;
            known = std::move(own);
        }
        if (const auto own = loadSecondsOf(row))
            perLoad = own;
        total += loadsLeftOf(plan, spec, row) * perLoad.value_or(0);
        PassCost passes;
        for (const CellResult& cell : row.cells) {
            const CellKey& key = cell.key;
            const int left = trialsLeftOf(plan, spec, cell);
            if (left == 0)
                continue;
            if (scores(key.mode) || (!guide && passage)) {
                if (!passage)
                    return std::nullopt;
                total += left * secondsLikePassage(
                                    cell.passages.empty() ? *passage : *cell.passages.rbegin()->second.record, key);
                continue;
            }
            const Prediction fitted =
                cell.rounds.empty() && !startsCold(key.mode) ? predictor.at(row, key.context) : Prediction();
            if (fitted.ttftMs && plan.maxTtftS && fitted.ttftMs->median > *plan.maxTtftS * 1000 &&
                !spec.runAnyway.contains(key.context))
                continue;
            if (climbs(key.mode) && !hasFallenBack(row)) {
                // Once a pass is under way, its own steps are the best guide.
                const auto ttftMs =
                    fitted.ttftMs && row.steps.empty() ? fitted.ttftMs->median : extrapolate(known, key.context);
                if (!ttftMs)
                    return std::nullopt;
                passes.addTier(left, *ttftMs);
                continue;
            }
            auto seconds = plays(key.mode) ? playSeconds(plan, cell, guide, known)
                                           : predictedRoundSeconds(fitted, key, plan.outputTokens);
            if (!seconds && guide && !plays(key.mode))
                seconds = roundSeconds(*guide, known, key, plan.outputTokens);
            if (!seconds)
                return std::nullopt;
            total += left * (*seconds + plan.cooldownS);
        }
        total += passes.seconds(climbedMsOf(row));
    }
    return total;
}

RoundCount roundsOf(const Session& session)
{
    RoundCount count = session.roundCount();
    if (holdsSearch(session)) {
        const Tuning tuning = tuningOf(session);
        const auto finished = static_cast<int>(std::ranges::count(tuning.launches, true, &Tuning::Launch::isFinished));
        const int launches = finished + launchesLeftIn(session, tuning, budgetOf(session, tuning));
        count.roundsPlanned = std::max(count.roundsDone, launches * session.plan().trials);
    }
    return count;
}

WorkLeft workLeftIn(const Session& session)
{
    return {roundsOf(session), secondsLeftIn(session)};
}

} // namespace twinbench
