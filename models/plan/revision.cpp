#include "models/plan/revision.h"

#include "models/common/text.h"

namespace twinbench {

Result<> checkRevision(const Plan& before, const QList<RowSpec>& measured, const Plan& after)
{
    const QString remedy = "Keep it as it was, or start a new session.";
    if (!measured.isEmpty() && before.outputTokens != after.outputTokens)
        return Error{
            text("The session was measured with %1 output tokens, not %2.", before.outputTokens, after.outputTokens),
            remedy};
    if (!measured.isEmpty() && before.promptFile.isEmpty() != after.promptFile.isEmpty())
        return Error{"The session was measured with another kind of prompt.", remedy};
    for (const RowSpec& row : measured) {
        const RowSpec* revised = after.row(row.key);
        if (!revised)
            continue;
        const Setup& setup = revised->setup;
        const bool sameSetup = std::tie(setup.args, setup.request, setup.evict, setup.tags) ==
                               std::tie(row.setup.args, row.setup.request, row.setup.evict, row.setup.tags);
        if (revised->id != row.id || revised->server != row.server || !sameSetup || setup.env != row.setup.env ||
            after.servers.value(row.server).launch !=
                before.servers.value(row.server, after.servers.value(row.server)).launch)
            return Error{text("The measured row %1 (%2) has another model, server or setup now.", oneLine(row.key),
                              oneLine(row.id)),
                         remedy};
    }
    return {};
}

} // namespace twinbench
