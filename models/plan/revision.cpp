#include "models/plan/revision.h"

#include "models/common/text.h"
#include "models/plan/spelling.h"
#include "models/plan/tuning_plan.h"

namespace twinbench {
namespace {

bool isSameServer(const ServerSpec& a, const ServerSpec& b)
{
    const auto here = parseEndpoint(a.url);
    const auto there = parseEndpoint(b.url);
    return a.launch == b.launch && a.env == b.env && (here && there ? *here == *there : a.url == b.url);
}

} // namespace

Result<> checkRevision(const Plan& before, const QList<RowSpec>& measured, const Plan& after)
{
    const QString remedy = "Keep it as it was, or start a new session.";
    if (!measured.isEmpty() && before.tune.has_value() != after.tune.has_value())
        return Error{before.tune ? "The session is a search for settings." : "The session is no search for settings.",
                     remedy};
    if (!measured.isEmpty() && before.tune &&
        (before.tune->goal != after.tune->goal || before.trials != after.trials ||
         searchedCell(before, before.rows.value(0).key) != searchedCell(after, after.rows.value(0).key)))
        return Error{"The search began with another goal, baseline, context or number of trials.", remedy};
    // Quality can be added to a grid at any time.
    if (!measured.isEmpty() && before.workload() != after.workload() &&
        (before.playsConversations() || after.playsConversations()))
        return Error{text("The session was measured with the workload %1.", nameOf(before.workload())), remedy};
    if (!measured.isEmpty() && (before.play.turns != after.play.turns || before.play.think != after.play.think))
        return Error{"The session was measured with another number of turns, or other pauses between them.", remedy};
    if (!measured.isEmpty() && before.outputTokens != after.outputTokens)
        return Error{
            text("The session was measured with %1 output tokens, not %2.", before.outputTokens, after.outputTokens),
            remedy};
    if (!measured.isEmpty() && before.promptFile.isEmpty() != after.promptFile.isEmpty())
        return Error{"The session was measured with another kind of prompt.", remedy};
    if (!measured.isEmpty() && before.launches > 1 && after.trials > before.trials) {
        return Error{text("The session's launches have ended, so they cannot go from %1 to %2 trials.", before.trials,
                          after.trials),
                     "Raise the number of launches instead."};
    }
    for (const RowSpec& row : measured) {
        const RowSpec* revised = after.row(row.key);
        if (!revised)
            continue;
        Setup setup = revised->setup;
        setup.name = row.setup.name;
        const ServerSpec server = after.servers.value(revised->server);
        if (revised->id != row.id || setup != row.setup ||
            !isSameServer(before.servers.value(row.server, server), server))
            return Error{text("The measured row %1 (%2) has another model, server or setup now.", oneLine(row.key),
                              oneLine(row.id)),
                         remedy};
    }
    return {};
}

} // namespace twinbench
