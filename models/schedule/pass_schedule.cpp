#include "models/schedule/pass_schedule.h"

#include "models/schedule/obstacles.h"
#include "models/schedule/pass_cost.h"

#include <algorithm>

namespace twinbench {
namespace {

/// A step adds at least this many tokens of its own, which leaves room for the cue to keep writing.
constexpr int fewestAddedTokens = 24;

/// Without a count, only the clock shows whether a prompt was kept. One that is too short for that costs next to
/// nothing to send anew.
bool canBeProven(const PassStep& base)
{
    constexpr double shortestTellingMs = 50;
    return base.hasCachedCount || base.sumMs >= shortestTellingMs;
}

/// An empty step that took notably long may have had a hiccup, or may have read the reply before it again. A second
/// one has neither.
bool needsEmptyStep(const PassStep& step, const std::vector<const PassStep*>& empties, int addedTokens)
{
    constexpr double notableShare = 0.05;
    const auto wentWell =
        std::ranges::count_if(empties, [](const PassStep* one) { return one->overheadMs.has_value(); });
    if (step.showsPrefillAlone || wentWell == 0)
        return !step.showsPrefillAlone;
    return empties.size() == 1 &&
           *empties.front()->overheadMs - step.fixedMs > notableShare * addedTokens * step.msPerToken;
}

} // namespace

PassSchedule::PassSchedule(const Session& session, const OpenRow& open)
    : m_session(session), m_open(open), m_row(session.result(open.key))
{
}

PassLadder PassSchedule::ladder() const
{
    const QList<int> planned = m_session.plan().tiersOf(m_row.spec);
    QList<int> tiers = planned;
    tiers.removeIf([&](int tier) {
        const CellKey key{m_open.key, tier, Mode::OnePass};
        const auto obstacle = obstacleTo(m_session, m_open, key);
        return obstacle && obstacle->code == FindingCode::TooBig;
    });
    return {tiers.isEmpty() ? planned : tiers, m_row.visit->run.machine};
}

int PassSchedule::promptTokensAt(int depth) const
{
    return promptTokensOn(m_session, m_open, {m_open.key, depth, Mode::OnePass}).value_or(depth);
}

std::optional<PlannedRound> PassSchedule::dueCrossCheck(const PassLadder& ladder) const
{
    constexpr int mostAttempts = 2;
    int attempts = 0;
    for (const RoundResult& round : m_row.preparation) {
        if (round.first().role == Role::CrossCheck)
            attempts += round.status == Status::Accepted ? mostAttempts : 1;
    }
    const std::optional<int> depth = ladder.crossCheckDepth();
    if (!depth || attempts >= mostAttempts || hasFallenBack(m_row) ||
        obstacleTo(m_session, m_open, {m_open.key, *depth}))
        return std::nullopt;
    return PlannedRound{.cell = {m_open.key, *depth},
                        .role = Role::CrossCheck,
                        .promptTokens = promptTokensAt(*depth),
                        .outputTokens = m_session.plan().outputTokens};
}

/// A step between tiers is not tried again, since the next one covers its stretch too. Where steps keep failing, only
/// the tiers are left, whose attempts are limited.
int PassSchedule::nextDepth(const PassLadder& ladder, const DueTrial& trial) const
{
    constexpr int mostFailuresInARow = 2;
    int tried = 0;
    int failuresInARow = 0;
    for (const PassStep& step : m_row.steps) {
        if (!step.isOfPass(trial.launch, trial.trial) || step.overheadMs)
            continue;
        // When a resume measures again what a sick machine spoiled, the steps between the tiers are wanted too.
        const bool isSpoiled = !step.counts && hasCode(step.findings, FindingCode::MachineUnhealthy);
        tried = isSpoiled ? tried : std::max(tried, step.place());
        failuresInARow = step.counts || isSpoiled ? 0 : failuresInARow + 1;
    }
    const int tier = trial.cell.context;
    const int next = ladder.above(tried).value_or(tier);
    // A tier that fills the context limit is shortened, to make room for the reply.
    const bool fits = next + ladder.spacing / 4 < promptTokensAt(tier);
    return hasFallenBack(m_row) || failuresInARow >= mostFailuresInARow || !fits ? tier : next;
}

/// Some caches keep only whole blocks, which the warm-up shows: its short replay is read again, and its long one not.
int PassSchedule::shortestKeptPrompt() const
{
    bool lostShorter = false;
    for (const RoundResult& round : m_row.preparation) {
        if (round.streams.front().visit != m_row.visit || round.first().role != Role::WarmUp ||
            !cacheExpectationOf(round.first()).isReplay() || round.status == Status::Failed)
            continue;
        if (!round.hasFinding(FindingCode::ReplayNotCached))
            return lostShorter ? round.first().cell.context : 0;
        lostShorter = true;
    }
    return 0;
}

/// Null where the server cannot be holding this pass's prompt: after a restart, a resume or any other request.
const PassStep* PassSchedule::baseFor(const DueTrial& trial, int promptTokens) const
{
    if (hasFallenBack(m_row) || !m_open.lastRound || !m_open.lastRound->first().isStepOfPass())
        return nullptr;
    // Steps that were sent before the prompt was last begun anew are gone.
    for (auto step = m_row.steps.rbegin(); step != m_row.steps.rend(); ++step) {
        if (step->trial.visit != m_row.visit || !step->isOfPass(trial.launch, trial.trial))
            break;
        if (step->counts && step->place() < promptTokens && step->depth + fewestAddedTokens <= promptTokens)
            return step->depth >= shortestKeptPrompt() && canBeProven(*step) ? &*step : nullptr;
        if (!cacheExpectationOf(*step->trial.record).isReplay())
            break;
    }
    return nullptr;
}

std::optional<PassSpeeds> PassSchedule::latestSpeeds() const
{
    const auto latest = std::find_if(m_row.steps.rbegin(), m_row.steps.rend(),
                                     [](const PassStep& step) { return step.counts && step.samples.back().decodeTps; });
    if (latest == m_row.steps.rend())
        return std::nullopt;
    return PassSpeeds{1000 / latest->msPerToken, *latest->samples.back().decodeTps};
}

PassSchedule::Round PassSchedule::toward(const DueTrial& trial) const
{
    const PassLadder rungs = ladder();
    const bool isUnderWay = m_open.lastRound && m_open.lastRound->first().isStepOfPass();
    if (const auto check = isUnderWay ? std::nullopt : dueCrossCheck(rungs))
        return {*check};
    const int depth = nextDepth(rungs, trial);
    const bool isTier = depth == trial.cell.context;
    const int mostTokens = m_session.plan().outputTokens;
    Round round{{.cell = {m_open.key, depth, Mode::OnePass},
                 .role = isTier ? Role::Measure : Role::Step,
                 .promptTokens = promptTokensAt(depth),
                 .outputTokens = rungs.outputTokensAt(depth, mostTokens, latestSpeeds())},
                isTier ? trial.attempt : 1};
    PlannedRound& planned = round.planned;
    // With a whole prefill for each tier, a short reply would save next to nothing.
    if (hasFallenBack(m_row) && depth != firstStepAgain().cell.context)
        planned.outputTokens = mostTokens;
    planned.outputTokens = std::max(planned.outputTokens, std::min(mostTokens, shortestReply()));
    const PassStep* base = baseFor(trial, planned.promptTokens);
    const bool buildsOnIt = base && !rungs.isBetterSentWhole(depth, planned.promptTokens - base->depth);
    return buildsOnIt ? onTopOf(*base, round) : round;
}

/// A reply without text fails, and a reasoning model's first few tokens in a chat may have none.
int PassSchedule::shortestReply() const
{
    const PromptKind kind = m_open.prompts.kind;
    return kind == PromptKind::TokenIds ? 1 : kind == PromptKind::Text ? 2 : 4;
}

/// The round as an addition to that step, or the empty step that has to come first.
PassSchedule::Round PassSchedule::onTopOf(const PassStep& step, Round round) const
{
    constexpr size_t mostEmptySteps = 3;
    const int depth = round.planned.promptTokens;
    std::vector<const PassStep*> empties;
    const PassStep* held = &step;
    for (const PassStep* later = &step + 1; later != m_row.steps.data() + m_row.steps.size(); ++later) {
        if (later->isEmpty() && later->place() == step.place()) {
            empties.push_back(later);
            held = later->overheadMs ? later : held;
        }
    }
    const auto hasRoom = [&](int tokens) { return tokens + fewestAddedTokens <= depth; };
    // Between tiers that lie very close, the step is too small for any of this to matter.
    held = hasRoom(held->depth + held->replyTokens) ? held : &step;
    const bool keepsReply = hasRoom(held->depth + held->replyTokens);
    const int heldTokens = held->depth + (keepsReply ? held->replyTokens : 0);
    const bool goesFirst = hasRoom(heldTokens + fewestAddedTokens) && needsEmptyStep(step, empties, depth - step.depth);
    if (goesFirst && empties.size() >= mostEmptySteps)
        return round;
    PlannedRound& planned = round.planned;
    round.base = {held->trial.record->round, keepsReply};
    planned.promptTokens = planned.expectedCachedTokens = heldTokens;
    // Even an empty step adds a token: mlx_lm.server's generation thread dies of a prompt that is wholly in its cache.
    planned.addedTokens = goesFirst ? 1 : depth - heldTokens;
    if (goesFirst) {
        planned.cell.context = step.place();
        planned.role = Role::EmptyStep;
        planned.outputTokens = shortestReply();
    }
    return round;
}

PlannedRound PassSchedule::firstStepAgain() const
{
    PlannedRound round{.role = Role::Sentinel};
    if (m_row.steps.empty()) {
        const PassLadder rungs = ladder();
        round.cell = {m_open.key, rungs.depths.first(), Mode::OnePass};
        round.outputTokens = rungs.outputTokensAt(round.cell.context, m_session.plan().outputTokens, std::nullopt);
    } else {
        const TrialRecord& last = *m_row.steps.back().trial.record;
        const TrialRecord& first = *std::ranges::find_if(m_row.steps, [&](const PassStep& step) {
                                        return step.isOfPass(last.launch(), last.trial);
                                    })->trial.record;
        round.cell = first.cell;
        round.outputTokens = first.askedTokens;
    }
    round.promptTokens = promptTokensAt(round.cell.context);
    return round;
}

} // namespace twinbench
