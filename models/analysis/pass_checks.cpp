#include "models/analysis/pass_checks.h"

#include "models/analysis/metrics.h"
#include "models/common/text.h"
#include "models/plan/spelling.h"

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

constexpr double leastTellingGapMs = 50;

const TrialResult* acceptedStream(const RoundResult& round)
{
    return round.status == Status::Accepted && round.streams.front().figures.ttftMs ? &round.streams.front() : nullptr;
}

std::optional<double> ratioOf(std::optional<double> tested, std::optional<double> other)
{
    return tested && other > 0 ? std::optional(*tested / *other) : std::nullopt;
}

std::optional<PassCheck> firstStepAgainOf(const RowResult& row)
{
    std::optional<PassCheck> largest;
    for (const RoundResult& round : row.preparation) {
        const TrialRecord& sent = round.first();
        const TrialResult* again =
            sent.role == Role::Sentinel && climbs(sent.cell.mode) ? acceptedStream(round) : nullptr;
        if (!again)
            continue;
        // Only the check that ends a pass, and not one after the last row.
        const auto last = std::find_if(row.steps.rbegin(), row.steps.rend(),
                                       [&](const PassStep& step) { return step.trial.number < again->number; });
        const auto first = std::find_if(last, row.steps.rend(), [&](const PassStep& step) {
            return step.counts && step.place() == sent.cell.context;
        });
        if (first == row.steps.rend() || last->trial.visit != again->visit)
            continue;
        const TrialResult& then = row.round(first->trial.record->round)->streams.front();
        const PassCheck check{sent.cell.context, ratioOf(promptMsOf(*again), promptMsOf(then)).value_or(1),
                              ratioOf(again->figures.decodeTps, then.figures.decodeTps)};
        if (!largest || std::abs(std::log(check.ttftRatio)) > std::abs(std::log(largest->ttftRatio)))
            largest = check;
    }
    return largest;
}

/// A pass's figures and an ordinary trial's, at one depth.
struct Counterparts {
    int depth = 0;
    double ttftMs = 0;
    std::optional<double> decodeTps;
    int replyTokens = 0;
    Estimate ordinaryTtftMs;
    std::optional<Estimate> ordinaryDecodeTps;
};

std::optional<Counterparts> ownCrossCheck(const RowResult& row)
{
    const auto check = std::ranges::find_if(row.preparation, [](const RoundResult& round) {
        return round.first().role == Role::CrossCheck && acceptedStream(round);
    });
    if (check == row.preparation.end())
        return std::nullopt;
    const int depth = check->first().cell.context;
    // The step that was sent soonest after it, since the machine may have changed by a later pass.
    const auto step =
        std::ranges::find_if(row.steps, [&](const PassStep& one) { return one.counts && one.place() == depth; });
    if (step == row.steps.end() || !step->samples.back().ttftMs)
        return std::nullopt;
    const DepthSample& climbed = step->samples.back();
    const TrialFigures& whole = check->streams.front().figures;
    // Text misses its length by a little, and the two by different amounts.
    const double wholeMs = *whole.ttftMs * climbed.depth / std::max(1, whole.promptTokens.value_or(climbed.depth));
    const bool hasDecode = whole.decodeTps && !check->hasFinding(FindingCode::Speculative);
    return Counterparts{depth,
                        *climbed.ttftMs,
                        climbed.decodeTps,
                        step->replyTokens,
                        {wholeMs},
                        hasDecode ? std::optional(Estimate{*whole.decodeTps}) : std::nullopt};
}

std::optional<Counterparts> deepestSharedTier(const RowResult& row)
{
    for (auto cell = row.cells.rbegin(); cell != row.cells.rend(); ++cell) {
        const CellResult* ordinary = row.cell({cell->key.row, cell->key.context, baselineMode});
        if (!climbs(cell->key.mode) || !cell->ttftMs || cell->rounds.empty() || !ordinary || !ordinary->ttftMs)
            continue;
        return Counterparts{cell->key.context,
                            cell->ttftMs->median,
                            cell->decodeTps ? std::optional(cell->decodeTps->median) : std::nullopt,
                            cell->rounds.back().first().askedTokens,
                            *ordinary->ttftMs,
                            hasCode(ordinary->findings, FindingCode::Speculative) ? std::nullopt : ordinary->decodeTps};
    }
    return std::nullopt;
}

std::optional<Finding> contradictionIn(const Counterparts& both)
{
    constexpr double mostRatio = 1.1;
    const auto finding = [&](Metric metric, double ofPass, const Estimate& ordinary, double gapMs) {
        const double factor = std::max(ofPass / ordinary.median, ordinary.median / ofPass);
        const bool isInside =
            ordinary.interval && ofPass >= ordinary.interval->low && ofPass <= ordinary.interval->high;
        const QString detail =
            text("%1 at %2 was %3 in the pass, and %4 in an ordinary trial.", metricName(metric), tierText(both.depth),
                 metricText(metric, ofPass), metricText(metric, ordinary.median));
        return factor > mostRatio && std::abs(gapMs) > leastTellingGapMs && !isInside
                   ? std::optional(Finding{FindingCode::PassDiffers, detail, factor})
                   : std::nullopt;
    };
    auto found = finding(Metric::Ttft, both.ttftMs, both.ordinaryTtftMs, both.ttftMs - both.ordinaryTtftMs.median);
    if (!found && both.decodeTps && both.ordinaryDecodeTps) {
        found = finding(Metric::Decode, *both.decodeTps, *both.ordinaryDecodeTps,
                        both.replyTokens * (1000 / *both.decodeTps - 1000 / both.ordinaryDecodeTps->median));
    }
    return found;
}

/// No token is cheaper than a shallower one. So a step was held up if it is slower than the steps before it, and far
/// slower than those after it. The result is by each step's place, and has only those whose sum it bears on.
std::map<int, Finding> delaysOf(const std::vector<const PassStep*>& pass)
{
    constexpr double notableShare = 0.04;
    constexpr size_t laterSteps = 9;
    std::map<int, Finding> delays;
    double delayMs = 0;
    QString example;
    std::optional<double> soundMs;
    for (size_t index = 0; index < pass.size(); ++index) {
        const PassStep& step = *pass[index];
        const bool isAnew = !cacheExpectationOf(*step.trial.record).isReplay();
        std::vector<double> later;
        for (size_t next = index + 1; next < pass.size() && later.size() < laterSteps; ++next)
            later.push_back(pass[next]->msPerToken);
        const double usualMs = quantile(std::move(later), 0.25).value_or(step.msPerToken);
        const double factor = step.msPerToken / usualMs;
        const int tokens = step.depth - (isAnew || index == 0 ? 0 : pass[index - 1]->depth);
        // A first step is short, and so less efficient.
        const bool isHeldUp = soundMs ? factor > 1.5 && step.msPerToken > 1.3 * *soundMs : factor > 2.5;
        delayMs = isAnew ? 0 : delayMs;
        if (const double lostMs = (step.msPerToken - usualMs) * tokens; isHeldUp && lostMs > leastTellingGapMs) {
            if (lostMs > delayMs) {
                example = text("The step to %1 tokens read %2 tok/s, and those after it %3.", step.place(),
                               1000 / step.msPerToken, 1000 / usualMs);
            }
            delayMs += lostMs;
        } else {
            soundMs = step.msPerToken;
        }
        if (delayMs >= notableShare * step.sumMs)
            delays[step.place()] = {FindingCode::SlowStep, example, step.sumMs / std::max(1.0, step.sumMs - delayMs)};
    }
    return delays;
}

/// By place. A delay in fewer than half of the passes does not move their median.
std::map<int, Finding> slowStepsOf(const RowResult& row)
{
    std::map<std::pair<int, int>, std::vector<const PassStep*>> passes;
    std::map<int, int> lead;
    for (const PassStep& step : row.steps) {
        if (step.counts) {
            passes[{step.trial.record->launch(), step.trial.record->trial}].push_back(&step);
            --lead[step.place()];
        }
    }
    std::map<int, Finding> findings;
    for (const auto& [number, pass] : passes) {
        for (const auto& [place, delay] : delaysOf(pass)) {
            if ((lead[place] += 2) >= 0)
                findings.emplace(place, delay);
        }
    }
    return findings;
}

} // namespace

std::optional<double> promptMsOf(const TrialResult& trial)
{
    const std::optional<double> timerMs = trial.record->usage.prefillMs;
    return trial.figures.ttftMs && timerMs > 0 ? timerMs : trial.figures.ttftMs;
}

void checkPasses(RowResult& row)
{
    row.curve.firstStepAgain = firstStepAgainOf(row);
    std::optional<Counterparts> both = ownCrossCheck(row);
    if (const auto shared = deepestSharedTier(row); shared && (!both || shared->depth >= both->depth))
        both = shared;
    if (both) {
        row.curve.crossCheck = {both->depth, both->ttftMs / both->ordinaryTtftMs.median,
                                both->ordinaryDecodeTps ? ratioOf(both->decodeTps, both->ordinaryDecodeTps->median)
                                                        : std::nullopt};
    }
    const std::optional<Finding> contradiction = both ? contradictionIn(*both) : std::nullopt;
    const std::map<int, Finding> slowSteps = slowStepsOf(row);
    const auto markSlowStep = [&](CellResult& cell) {
        if (const auto slow = slowSteps.find(cell.key.context); slow != slowSteps.end())
            cell.findings << slow->second;
    };
    for (CellResult& cell : row.cells) {
        cell.findings.removeIf([](const Finding& finding) {
            return finding.code == FindingCode::PassDiffers || finding.code == FindingCode::SlowStep;
        });
        if (!climbs(cell.key.mode) || cell.roundsAccepted == 0)
            continue;
        markSlowStep(cell);
        if (contradiction)
            cell.findings << *contradiction;
    }
    for (PassCurve::Point& point : row.curve.points)
        markSlowStep(point.cell);
}

} // namespace twinbench
