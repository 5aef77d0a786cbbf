#include "models/schedule/scheduler.h"

#include "models/analysis/pool_passages.h"
#include "models/common/random.h"
#include "models/plan/tuning_plan.h"
#include "models/schedule/due_trials.h"
#include "models/schedule/forecast.h"
#include "models/schedule/obstacles.h"
#include "models/schedule/pass_schedule.h"
#include "models/schedule/search_steps.h"
#include "models/tuning/objections.h"

#include <algorithm>
#include <limits>

namespace twinbench {
namespace {

constexpr int everyTrial = std::numeric_limits<int>::max();

/// Drops the trials that would end after `finish_by`. A cell's first trial is measured however late it is.
void dropLateTrials(std::vector<DueTrial>& due, const Session& session, const QDateTime& now)
{
    const Plan& plan = session.plan();
    if (!plan.finishBy)
        return;
    const QDateTime began = session.runs().last().startedAt.toLocalTime();
    const QDateTime sameDay(began.date(), *plan.finishBy);
    const double secondsLeft = static_cast<double>(now.msecsTo(sameDay > began ? sameDay : sameDay.addDays(1))) / 1000;
    std::erase_if(due, [&](const DueTrial& trial) {
        const RowResult& row = session.result(trial.cell.row);
        return (trial.trial > 1 || trial.launch > 1) &&
               expectedRoundSeconds(row, trial.cell, plan.outputTokens).value_or(0) > secondsLeft;
    });
}

/// The trials of one lap are measured in one launch. Where rows do not alternate, a lap is simply the launch's number.
Lap lapOf(const Session& session, const DueTrial& trial)
{
    const Lap lap = session.laps().lapOf(trial.cell, trial.launch);
    return lap.alternates ? lap : Lap{0, trial.launch};
}

std::optional<step::Open> closingCheck(const Session& session, const RunState& state)
{
    if (state.triedClosingCheck || !session.plan().wantsClosingCheck())
        return std::nullopt;
    const RowResult* first = rowForClosingCheck(session.results(), session.runs().last());
    return first ? std::optional(step::Open{first->spec.key, {.isClosingCheck = true}}) : std::nullopt;
}

/// Why a server that was given up, or was too big to launch, leaves this cell out.
Finding whyNotServed(const OpenRow& open, const CellKey& cell, int outputTokens)
{
    if (open.gaveUp)
        return {open.gaveUpAs, open.gaveUp->cause.trimmed()};
    return open.exceededBudget->excess(tokensHeld(cell, outputTokens), cell.concurrency)
        .value_or(Finding{FindingCode::TooBig});
}

/// The references go first, each alone, and then the rows that are held against them. Scoring has visits of its own, so
/// that it leaves the launches and drift checks of the timed trials as they are without it.
std::optional<Step> chooseRowToScore(const Session& session, const RunState& state, QStringList rows)
{
    std::stable_partition(rows.begin(), rows.end(), [&](const QString& key) { return state.scoring.isReference(key); });
    for (const QString& key : std::as_const(rows)) {
        const std::vector<DuePassage> due =
            duePassages(session, *session.plan().row(key), state.scoring, state.leftOut);
        step::LeaveOut orphans;
        for (const DuePassage& passage : due) {
            if (passage.lacksReference())
                orphans.cells.emplace_back(passage.cell, whyNoReference(session, passage));
        }
        if (!orphans.cells.empty())
            return orphans;
        if (!due.empty())
            return step::Open{key, {.scores = true}};
    }
    return std::nullopt;
}

Step nextOfScoring(const Session& session, const RunState& state)
{
    const OpenRow& open = *state.open;
    const std::vector<DuePassage> due =
        duePassages(session, *session.plan().row(open.key), state.scoring, state.leftOut);
    // A search that has no time left scores only what its winner needs.
    if (due.empty() || (session.plan().tune && !nextOfSearch(session, state).rowsToScore.contains(open.key)))
        return step::Close();
    const DuePassage& next = due.front();
    const auto leaveOut = [&](const Finding& why) { return step::LeaveOut{{{next.cell, why}}}; };
    for (const auto& [tier, why] : open.unscored) {
        if (tier == next.cell.context || refusesScoring(why.code))
            return leaveOut(why);
    }
    if (open.gaveUp || open.exceededBudget)
        return leaveOut(whyNotServed(open, next.cell, session.plan().outputTokens));
    if (next.lacksReference())
        return leaveOut(whyNoReference(session, next));
    if (const auto obstacle = obstacleToScoring(session, next.cell))
        return leaveOut(*obstacle);
    return step::Score{next, passageTokensOn(session, next.cell)};
}

/// By row, each row has all its launches before the next. Otherwise the earliest lap goes first, and its rows come in
/// a random order if they alternate. With `finish_by` and one launch, a row is opened for one trial at a time, so that
/// all cells have had about as many when the time runs out.
Step chooseRow(const Session& session, const RunState& state)
{
    const Plan& plan = session.plan();
    const bool isByRow = !plan.alternates() && !plan.finishBy;
    const bool isByTrial = plan.finishBy && !plan.hasSeveralLaunches();
    std::optional<step::Open> chosen;
    std::tuple<Lap, int, quint64> chosenRank;
    bool anyDue = false;
    for (const QString& key : state.rows) {
        std::vector<DueTrial> due = dueTrials(session, *plan.row(key), state.leftOut);
        anyDue = anyDue || !due.empty();
        dropLateTrials(due, session, state.now);
        const quint64 rowSeed = hashed(session.runs().last().seed, key.toUtf8());
        for (const DueTrial& trial : due) {
            const Lap lap = lapOf(session, trial);
            const int lastTrial = isByTrial ? trial.trial : everyTrial;
            const quint64 lot = lap.alternates ? hashed(hashed(rowSeed, lap.revision), lap.place) : 0;
            if (const std::tuple rank(lap, lastTrial, lot); !chosen || rank < chosenRank) {
                chosen = step::Open{key, {lap, lastTrial, trial.launch}};
                chosenRank = rank;
            }
        }
        if (chosen && isByRow)
            break;
    }
    if (!chosen)
        chosen = closingCheck(session, state);
    return chosen ? Step(*chosen) : Step(step::Finish{anyDue});
}

/// Chooses the next step within the open row.
class RowScheduler {
public:
    RowScheduler(const Session& session, const RunState& state)
        : m_session(session), m_plan(session.plan()), m_state(state), m_open(*state.open),
          m_row(session.result(m_open.key)), m_passes(session, m_open), m_seed(session.runs().last().seed)
    {
    }

    Step next() const
    {
        std::vector<DueTrial> due = m_plan.tune ? dueOfSearch() : dueTrials(m_session, m_row.spec, m_state.leftOut);
        if (m_open.gaveUp || m_open.exceededBudget)
            return due.empty() ? Step(step::Close()) : Step(leaveOutAll(due));
        if (m_open.errand.isClosingCheck)
            return nextOfClosingCheck();
        std::erase_if(due, [&](const DueTrial& trial) {
            return trial.trial > m_open.errand.lastTrial ||
                   (!m_plan.tune && lapOf(m_session, trial) != m_open.errand.lap);
        });
        if (step::LeaveOut hopeless = hopelessAmong(due); !hopeless.cells.empty())
            return hopeless;
        dropLateTrials(due, m_session, m_state.now);
        const auto trial = due.empty() ? std::nullopt : std::optional(firstInOrder(due, m_plan, m_seed));

        const bool isWarm = trial && !modeInfo(trial->cell.mode).startsCold;
        if (isWarm && !m_open.warmedUp)
            return step::WarmUp();
        if (const auto obstacle = trial ? obstacleTo(m_session, m_open, trial->cell) : std::nullopt)
            return step::LeaveOut{{{trial->cell, *obstacle}}};
        if (needsDriftCheckBefore(isWarm ? trial : std::nullopt) && !obstacleTo(m_session, m_open, smallestCell()))
            return m_open.warmedUp ? checkDrift() : step::WarmUp();
        if (!trial)
            return step::Close();
        if (plays(trial->cell.mode))
            return play(*trial);
        if (m_plan.tune)
            return measureOnRealText(*trial);
        return climbs(trial->cell.mode) ? climb(*trial) : measure(*trial);
    }

private:
    /// A candidate that the server did not apply, or that has failed, gets no further trial.
    std::vector<DueTrial> dueOfSearch() const
    {
        const CellKey cell = searchedCell(m_plan, m_open.key);
        const auto trial = dueTrialInLaunch(m_session, cell, m_open.errand.launch);
        const auto objection = m_open.key == m_plan.rows.first().key ? std::nullopt : objectionTo(m_session, m_row);
        // The cell of a row that is tried again stays left out until its next trial.
        const bool isOut = objection && !m_session.cell(cell)->skip;
        return trial && !isOut && !m_state.leftOut.contains(cell) ? std::vector{*trial} : std::vector<DueTrial>();
    }

    Step nextOfClosingCheck() const
    {
        // A server that dies at the check would be brought back for ever, since each new visit begins it anew.
        if (!m_open.deathsAtTier.isEmpty() || !closingCheckIsOpen(m_row) ||
            obstacleTo(m_session, m_open, smallestCell()))
            return step::Close();
        return m_open.warmedUp ? checkDrift() : step::WarmUp();
    }

    step::LeaveOut leaveOutAll(const std::vector<DueTrial>& due) const
    {
        step::LeaveOut all;
        for (const DueTrial& trial : due)
            all.cells.emplace_back(trial.cell, whyNotServed(m_open, trial.cell, m_plan.outputTokens));
        return all;
    }

    /// Cells that cannot be measured are left out as soon as the server is up, and not when their turn comes, so that
    /// the grid and the time left are right from the start. One that only seems too slow waits for its turn, since the
    /// smaller tiers improve the forecast.
    step::LeaveOut hopelessAmong(const std::vector<DueTrial>& due) const
    {
        step::LeaveOut hopeless;
        if (lastRoundOfThisVisit())
            return hopeless;
        for (const DueTrial& trial : due) {
            if (const auto reason = obstacleTo(m_session, m_open, trial.cell);
                reason && reason->code != FindingCode::TooSlow)
                hopeless.cells.emplace_back(trial.cell, *reason);
        }
        return hopeless;
    }

    /// Drift shows as a change in the smallest tier. That is measured before the warm trials, after them, and after a
    /// tier at which a request failed. A pass has its first step measured again when it ends. `next` is the warm trial
    /// that would follow, if any would.
    bool needsDriftCheckBefore(const std::optional<DueTrial>& next) const
    {
        // In a search, the baseline's launches show the drift.
        if (m_plan.tune)
            return false;
        const TrialRecord* last = m_open.lastRound ? &m_open.lastRound->first() : nullptr;
        const bool nextClimbs = next && climbs(next->cell.mode);
        if (last && last->isStepOfPass())
            return !nextClimbs || next->trial != last->trial;
        if (nextClimbs)
            return false;
        if (!last || modeInfo(last->cell.mode).startsCold)
            return next && next->cell != smallestCell();
        if (!next)
            return last->role != Role::Sentinel;
        return m_open.failedSinceDriftCheck && !leadsTo(*last, *next);
    }

    /// Whether `last` was part of the same work as `next`: its primer, an earlier attempt at it, or the trial with the
    /// same number and tier in another mode.
    static bool leadsTo(const TrialRecord& last, const DueTrial& next)
    {
        return !last.isStepOfPass() && last.cell.context == next.cell.context &&
               last.cell.concurrency == next.cell.concurrency &&
               (last.role == Role::Primer || (last.role == Role::Measure && last.trial == next.trial));
    }

    /// The round whose prompt the server should hold in its cache for that trial. Null if it needs a new one.
    const RoundResult* heldFor(const DueTrial& next) const
    {
        const RoundResult* last = lastRoundOfThisVisit();
        if (!last || !leadsTo(last->first(), next))
            return nullptr;
        // The trial follows even if its primer failed. Only a trial's attempts are limited, so sending primers until
        // one works could go on for ever.
        if (last->first().role == Role::Primer)
            return last;
        // The cached prompt is of no use in two cases. After a follow-up, the server holds a longer one. After a replay
        // that went wrong, what it holds is unknown.
        const CacheExpectation expected = cacheExpectationOf(last->first());
        const bool spoiled = expected.addsTurn() || (expected.isReplay() && last->worthRetrying());
        return last->status == Status::Failed || spoiled ? nullptr : last;
    }

    Step measure(const DueTrial& trial) const
    {
        const Workload workload =
            workloadOf(trial.cell, *promptTokensOn(m_session, m_open, trial.cell), m_plan.outputTokens);
        const RoundResult* held = heldFor(trial);
        const PlannedRound& round = workload.nextRound(held ? held->first().sentTokens : 0);
        const bool measured = round.role == Role::Measure;
        Step chosen =
            sendNew(round, measured ? trial.trial : unusedNumber(), measured ? trial.attempt : 1, trial.launch);
        if (auto* send = std::get_if<step::Send>(&chosen); send && held && round.expectedCachedTokens > 0)
            reusePrompts(send->request, *held);
        return chosen;
    }

    Step measureOnRealText(const DueTrial& trial) const
    {
        const PlannedRound round{.cell = trial.cell,
                                 .promptTokens = *promptTokensOn(m_session, m_open, trial.cell),
                                 .outputTokens = m_plan.outputTokens};
        const std::optional<int> units = promptUnitsOfSearch(m_session, m_open.prompts.kind);
        Step chosen = units
                          ? step::Send{withNewPrompts(round, trial.trial, trial.attempt, *units, m_seed, trial.launch)}
                          : sendNew(round, trial.trial, trial.attempt, trial.launch);
        // A retry takes its text from the next round, since the server has seen this one's.
        const int textRound = m_open.errand.textRound + trial.attempt - 1;
        if (auto* send = std::get_if<step::Send>(&chosen))
            send->request.textNumber = (textRound * m_plan.trials + trial.trial - 1) * trial.cell.concurrency;
        return chosen;
    }

    /// The whole play is one round, with a salt for each agent.
    Step play(const DueTrial& trial) const
    {
        const PlannedRound round{.cell = trial.cell, .promptTokens = trial.cell.context};
        // A play that was stopped is no attempt, but the server may still hold its prompts.
        const CellResult* cell = m_row.cell(trial.cell);
        const quint64 seed = hashed(m_seed, cell ? cell->unfinished.size() : 0);
        return step::Send{withNewPrompts(round, trial.trial, trial.attempt, 0, seed, trial.launch)};
    }

    Step climb(const DueTrial& trial) const
    {
        const auto [round, attempt, base] = m_passes.toward(trial);
        // A step between tiers has no attempts to count, and must not repeat a prompt if it is ever sent again.
        const int saltedAttempt = round.role == Role::Step || round.role == Role::EmptyStep ? unusedNumber() : attempt;
        const int number = round.role == Role::CrossCheck ? unusedNumber() : trial.trial;
        if (!base)
            return sendNew(round, number, saltedAttempt, trial.launch);
        RoundRequest request = withNewPrompts(round, number, saltedAttempt, 0, m_seed, trial.launch);
        request.base = base;
        return step::Send{request};
    }

    static void reusePrompts(RoundRequest& request, const RoundResult& held)
    {
        request.salts.clear();
        for (const TrialResult& stream : held.streams)
            request.salts.push_back(stream.record->salt);
        if (request.promptTokens == held.first().sentTokens)
            request.promptUnits = held.first().promptUnits;
    }

    Step checkDrift() const
    {
        const CellKey cell = smallestCell();
        if (climbs(cell.mode))
            return sendNew(m_passes.firstStepAgain(), unusedNumber(), 1, m_open.errand.launch);
        const PlannedRound round{.cell = cell,
                                 .role = Role::Sentinel,
                                 .promptTokens = *promptTokensOn(m_session, m_open, cell),
                                 .outputTokens = m_plan.outputTokens};
        return sendNew(round, unusedNumber(), 1, m_open.errand.launch);
    }

    Step sendNew(const PlannedRound& round, int trial, int attempt, int launch) const
    {
        if (m_open.prompts.kind != PromptKind::TokenIds && !m_open.fittedLengths.contains(round.promptTokens))
            return step::FitPrompt{round.promptTokens};
        return step::Send{
            withNewPrompts(round, trial, attempt, m_open.prompts.unitsFor(round.promptTokens), m_seed, launch)};
    }

    /// Null if the server has been started again since.
    const RoundResult* lastRoundOfThisVisit() const
    {
        return m_open.lastRound && m_open.lastRound->streams.front().visit == m_row.visit ? &*m_open.lastRound
                                                                                          : nullptr;
    }

    /// A trial number for a round that is not measured, so that its salt is new.
    int unusedNumber() const { return static_cast<int>(m_row.preparation.size()) + 1; }

    /// What a drift check measures. Where only passes are planned, even the smallest tier may take minutes.
    CellKey smallestCell() const
    {
        const auto isOrdinary = [](Mode mode) { return !startsCold(mode) && !climbs(mode) && !scores(mode); };
        const bool followsPass = m_open.lastRound && m_open.lastRound->first().isStepOfPass();
        if (followsPass || (m_plan.modes.contains(Mode::OnePass) && std::ranges::none_of(m_plan.modes, isOrdinary)))
            return m_passes.firstStepAgain().cell;
        // A conversation may start with a prompt of minutes.
        constexpr int besidePlays = 512;
        const int tier = m_plan.tiersOf(m_row.spec).first();
        return {m_open.key, m_plan.playsConversations() ? std::min(tier, besidePlays) : tier, baselineMode, 1};
    }

    const Session& m_session;
    const Plan& m_plan;
    const RunState& m_state;
    const OpenRow& m_open;
    const RowResult& m_row;
    const PassSchedule m_passes;
    quint64 m_seed;
};

} // namespace

Step nextStep(const Session& session, const RunState& state)
{
    if (state.open)
        return state.open->errand.scores ? nextOfScoring(session, state) : RowScheduler(session, state).next();
    if (session.plan().tune) {
        const SearchStep next = nextOfSearch(session, state);
        return chooseRowToScore(session, state, next.rowsToScore).value_or(next.step);
    }
    const std::optional<Step> scoring =
        chooseRowToScore(session, state, session.plan().scoresQuality() ? state.rows : QStringList());
    return scoring ? *scoring : chooseRow(session, state);
}

} // namespace twinbench
