#include "models/schedule/forecast.h"

#include "models/common/text.h"
#include "models/plan/spelling.h"
#include "models/predict/memory_need.h"
#include "models/schedule/run_cost.h"

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

constexpr int mostAttempts = 3;

/// Unseen single-stream TTFT by tier; warm-ups stand in for tiers that have no trial.
std::map<int, double> knownTtfts(const RowResult& row)
{
    std::map<int, double> known;
    for (const RoundResult& round : row.preparation) {
        const TrialRecord& trial = round.first();
        const bool telling =
            trial.role != Role::FirstRequest && trial.cell.mode == Mode::Uncached && trial.cell.concurrency == 1;
        if (const auto ttft = round.figure(&TrialFigures::ttftMs); ttft && telling && round.status == Status::Accepted)
            known[trial.cell.context] = *ttft;
    }
    for (const CellResult& cell : row.cells) {
        if (cell.ttftMs && isCurveCell(cell.key) && !hasCode(cell.findings, FindingCode::OffCurve))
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
    if (!cell || cell->rounds.empty())
        return std::nullopt;
    qint64 longestUs = 0;
    for (const TrialResult& stream : cell->rounds.back().streams)
        longestUs = std::max(longestUs, stream.timing.lastUs);
    return static_cast<double>(longestUs) / 1e6;
}

std::optional<double> roundSeconds(const RowResult& row, const std::map<int, double>& known, const CellKey& cell,
                                   int outputTokens)
{
    if (const auto measured = measuredRoundSeconds(row.cell({row.spec.key, cell.context, cell.mode, cell.concurrency})))
        return measured;
    const int processed = cell.mode == Mode::Cached ? 1 : cell.mode == Mode::FollowUp ? followUpTokens : cell.context;
    const auto ttftMs = extrapolate(known, processed);
    if (!ttftMs)
        return std::nullopt;
    const auto rate = knownDecodeTps(row);
    return *ttftMs / 1000 * cell.concurrency + (rate ? outputTokens / *rate : 0);
}

std::optional<int> attemptAfter(const RoundResult& last)
{
    if (last.status == Status::Excluded && hasCode(last.findings(), FindingCode::MachineUnhealthy))
        return last.first().attempt + 1;
    if (!last.worthRetrying())
        return std::nullopt;
    if (last.first().attempt >= mostAttempts && !hasCode(last.findings(), FindingCode::ContextLimitChanged))
        return std::nullopt;
    return last.first().attempt + 1;
}

} // namespace

std::optional<double> expectedTtftMs(const RowResult& row, int context)
{
    return extrapolate(knownTtfts(row), context);
}

std::optional<int> nextAttempt(const CellResult& cell, int trial)
{
    for (auto round = cell.rounds.rbegin(); round != cell.rounds.rend(); ++round) {
        if (round->first().trial == trial)
            return attemptAfter(*round);
    }
    return 1;
}

int finishedTrials(const CellResult& cell)
{
    std::map<int, const RoundResult*> last;
    for (const RoundResult& round : cell.rounds)
        last[round.first().trial] = &round;
    return static_cast<int>(
        std::count_if(last.begin(), last.end(), [](const auto& entry) { return !attemptAfter(*entry.second); }));
}

std::optional<double> expectedRoundSeconds(const RowResult& row, const CellKey& cell, int outputTokens)
{
    return roundSeconds(row, knownTtfts(row), cell, outputTokens);
}

std::optional<Finding> forecastObstacle(const Session& session, const CellKey& cell)
{
    const RowResult& row = session.result(cell.row);
    if (row.spec.runAnyway.contains(cell.context))
        return std::nullopt;
    const auto ranOut = [&](const RoundResult& round) {
        const CellKey& failed = round.first().cell;
        return round.status == Status::Failed && failed.context <= cell.context &&
               failed.concurrency <= cell.concurrency && hasCode(round.findings(), FindingCode::OutOfMemory);
    };
    std::vector<const std::vector<RoundResult>*> lists{&row.preparation};
    for (const CellResult& other : row.cells)
        lists.push_back(&other.rounds);
    for (const auto* rounds : lists) {
        if (const auto round = std::find_if(rounds->begin(), rounds->end(), ranOut); round != rounds->end())
            return Finding{FindingCode::TooBig,
                           text("The server ran out of memory at %1.", tierText(round->first().cell.context))};
    }
    // A cell that has begun is finished, so that it has an interval.
    if (const CellResult* own = row.cell(cell); own && own->roundsAccepted > 0)
        return std::nullopt;
    const MemoryBudget budget = row.visit ? budgetOf(row.visit->server, row.visit->run.machine) : MemoryBudget();
    if (auto excess = budget.excess(tokensHeld(cell, session.plan().outputTokens), cell.concurrency))
        return excess;
    const auto limitS = session.plan().maxTtftS;
    if (!limitS)
        return std::nullopt;
    // The row's own warm-ups say more than its other quants.
    const Prediction fitted = Predictor(session).at(row, cell.context);
    const auto ttftMs =
        fitted.ttftMs && !fitted.fromOtherQuants ? fitted.ttftMs->median : expectedTtftMs(row, cell.context);
    if (ttftMs > *limitS * 1000) {
        return Finding{FindingCode::TooSlow, text("A TTFT of about %1 is predicted; the plan allows %2.",
                                                  durationText(ttftMs), durationText(*limitS * 1000))};
    }
    return std::nullopt;
}

WorkLeft workLeftIn(const Session& session)
{
    const Plan& plan = session.plan();
    WorkLeft workload{.secondsLeft = 0};
    const Predictor predictor(session);
    const RowResult* guide = nullptr;
    std::map<int, double> known;
    for (const RowSpec& spec : plan.rows) {
        const RowResult& row = session.result(spec.key);
        if (auto own = knownTtfts(row); !own.empty()) {
            guide = &row;
            known = std::move(own);
        }
        for (const CellKey& key : plan.cellsOf(spec)) {
            const CellResult& cell = *row.cell(key);
            const int done = finishedTrials(cell);
            const int left = cell.skip ? 0 : std::max(0, plan.trialsOf(spec, key.context) - done);
            workload.roundsDone += done;
            workload.roundsPlanned += done + left;
            if (left == 0 || !workload.secondsLeft)
                continue;
            const Prediction fitted =
                cell.rounds.empty() && key.mode != Mode::ColdStart ? predictor.at(row, key.context) : Prediction();
            if (fitted.ttftMs && plan.maxTtftS && fitted.ttftMs->median > *plan.maxTtftS * 1000 &&
                !spec.runAnyway.contains(key.context))
                continue;
            auto seconds = predictedRoundSeconds(fitted, key, plan.outputTokens);
            if (!seconds && guide)
                seconds = roundSeconds(*guide, known, key, plan.outputTokens);
            if (seconds)
                *workload.secondsLeft += left * (*seconds + plan.cooldownS);
            else
                workload.secondsLeft.reset();
        }
    }
    return workload;
}

} // namespace twinbench
