#include "models/plan/plays.h"

#include "models/common/text.h"
#include "models/conversation/built_in.h"
#include "models/plan/quality_plan.h"

#include <algorithm>

namespace twinbench {
namespace {

Error needsAgentWorkload(const char* field)
{
    return {text("%1 is only for the agent workload.", field), "Set workload to agent, or leave it out."};
}

Result<> checkPlayNumbers(const PlayOptions& play)
{
    constexpr double mostThink = 1000;
    if (play.turns && (*play.turns < 1 || *play.turns > limits::maxTurns))
        return Error{text("turns is %1.", *play.turns), text("Choose from 1 to %1.", limits::maxTurns)};
    if (play.think && !(*play.think >= 0 && *play.think <= mostThink))
        return Error{text("think is %1.", QString::number(*play.think)), "Choose from 0, for no pauses, to 1,000."};
    if (play.limits.maxWaitS && !(*play.limits.maxWaitS > 0))
        return Error{"max_wait_s must be above 0.", "Give seconds, such as 10, or leave it out."};
    if (play.limits.minDecodeTps && !(*play.limits.minDecodeTps > 0))
        return Error{"min_decode_tps must be above 0.", "Give tokens a second, such as 15, or leave it out."};
    return {};
}

} // namespace

Result<WorkloadKind> parseWorkload(const QString& typed)
{
    if (const auto kind = fromName<WorkloadKind>(typed.simplified().toLower().replace('_', '-').replace(' ', '-')))
        return *kind;
    return Error{text("“%1” is not a workload.", oneLine(typed, 40)),
                 text("Choose from %1.", namesOf<WorkloadKind>().join(", "))};
}

Plan withWorkload(Plan plan, WorkloadKind workload)
{
    const WorkloadKind before = plan.workload();
    if (workload == before)
        return plan;
    const Plan usual;
    // Quality stands beside the modes of a grid, and changes nothing about them.
    if (workload == WorkloadKind::Quality) {
        plan = withWorkload(plan, WorkloadKind::Grid);
        plan.modes << Mode::Quality;
        return plan;
    }
    plan.quality = {};
    if (before == WorkloadKind::Quality && workload == WorkloadKind::Grid) {
        plan.modes.removeAll(Mode::Quality);
        plan.modes = plan.modes.isEmpty() ? usual.modes : plan.modes;
        return plan;
    }
    const auto outputOf = [&](WorkloadKind kind) {
        return kind == WorkloadKind::Agent ? usualReplyTokens : usual.outputTokens;
    };
    const auto trialsOf = [&](WorkloadKind kind) { return kind == WorkloadKind::CacheAudit ? 1 : usual.trials; };
    plan.outputTokens = plan.outputTokens == outputOf(before) ? outputOf(workload) : plan.outputTokens;
    plan.trials = plan.trials == trialsOf(before) ? trialsOf(workload) : plan.trials;
    plan.modes = workload == WorkloadKind::Grid ? usual.modes : QList{*fromName<Mode>(nameOf(workload))};
    plan.concurrency = usual.concurrency;
    plan.promptFile.clear();
    plan.play = {};
    for (RowSpec& row : plan.rows)
        row.setup.evict = false;
    return plan;
}

Plan withLengthsOf(Plan plan, const Conversation& trace)
{
    const int first = trace.turns.front().promptTokens;
    const int unit = first >= 4096 ? 1024 : 128;
    plan.contexts = {std::max(limits::minTier, first / unit * unit)};
    for (RowSpec& row : plan.rows) {
        // A row with no tier ticked stays so.
        if (row.contexts && !row.contexts->isEmpty())
            row.contexts.reset();
    }
    // The tokens of a text are only estimated, and a small vocabulary makes far more of them.
    plan.traceTokens = trace.longestRequest() * (trace.hasOwnText() ? 2 : 1);
    return plan;
}

Conversation conversationOf(const Plan& plan, const CellKey& cell, int agent)
{
    return cell.mode == Mode::CacheAudit
               ? auditConversation(cell.context)
               : builtInConversation(cell.context, plan.play.turns.value_or(usualTurnCount), plan.outputTokens, agent);
}

int longestTurnOf(const Plan& plan, const CellKey& cell)
{
    if (plan.playsTrace())
        return std::max(plan.traceTokens, cell.context);
    int longest = 0;
    for (int agent = 1; agent <= cell.concurrency; ++agent)
        longest = std::max(longest, conversationOf(plan, cell, agent).longestRequest());
    return longest;
}

qint64 pauseBefore(const Turn& turn, const Plan& plan, const CellKey& cell)
{
    constexpr qint64 longestPauseMs = 10'000;
    const bool isAudit = cell.mode == Mode::CacheAudit;
    const double think = plan.play.think.value_or(cell.concurrency > 1 || isAudit ? 1 : 0);
    const qint64 pauseMs = qRound64(static_cast<double>(turn.pauseMs) * think);
    // The audit's only pause is the case that it tests, and a server may take minutes to drop an idle cache.
    return isAudit ? pauseMs : std::min(pauseMs, longestPauseMs);
}

Result<> checkWorkload(const Plan& plan)
{
    const WorkloadKind workload = plan.workload();
    if (plan.playsConversations() && plan.modes.size() > 1)
        return Error{text("%1 is a workload of its own.", nameOf(workload)),
                     "Measure the other modes in another plan."};
    if (workload != WorkloadKind::Agent && plan.play.turns)
        return needsAgentWorkload("turns");
    if (workload != WorkloadKind::Agent && plan.play.limits.areSet())
        return needsAgentWorkload(plan.play.limits.maxWaitS ? "max_wait_s" : "min_decode_tps");
    if (!plan.playsConversations() && plan.play.think)
        return needsAgentWorkload("think");
    if (workload == WorkloadKind::CacheAudit && (plan.concurrency != QList{1} || !plan.promptFile.isEmpty()))
        return Error{"The cache audit plays one conversation of its own.", "Leave out the agents and the file."};
    if (auto checked = checkQuality(plan); !checked)
        return checked;
    return checkPlayNumbers(plan.play);
}

} // namespace twinbench
