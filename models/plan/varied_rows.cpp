#include "models/plan/varied_rows.h"

#include "models/common/json.h"
#include "models/common/text.h"
#include "models/plan/default_plan.h"
#include "models/plan/tuning_plan.h"

namespace twinbench {
namespace {

Result<> checkVariationsReach(const QString& name, const ServerSpec& server, const Variations& variations)
{
    for (const VariedSetting& setting : variations) {
        if (!server.isLaunched() && setting.place != SettingPlace::Request) {
            return Error{
                text("vary has args or env, which cannot reach %1, since it is already running.", oneLine(name, 40)),
                "Give the server a launch command, or vary only the request."};
        }
        if (setting.values.contains(removedValue) && server.launch.contains(setting.names.first())) {
            return Error{
                text("vary cannot take %1 out of the server's own launch command.", oneLine(setting.names.first(), 40)),
                "Remove it there."};
        }
    }
    return {};
}

} // namespace

Result<Plan> withVaryExpanded(Plan plan, const Json& vary)
{
    const auto variations = variationsFromJson(vary);
    if (!variations)
        return variations.error();
    QList<RowSpec> rows;
    for (const RowSpec& row : std::as_const(plan.rows)) {
        // A server that the plan lacks is named by `checkPlan`.
        if (const auto reached =
                checkVariationsReach(row.server, plan.servers.value(row.server, launchedLlamaServer()), *variations);
            !reached)
            return reached.error();
        const bool searches = plan.tune && !variations->isEmpty();
        const auto setups = (searches ? candidatesOf : combinationsOf)(row.setup, *variations);
        if (!setups)
            return Error{"vary: " + setups.error().cause, setups.error().remedy};
        if (searches)
            return withCandidates(plan, *setups);
        rows << withSetups({.rows = {row}}, 0, *setups).rows;
        if (rows.size() > limits::maxCells)
            return Error{text("vary makes more than %1 rows.", limits::maxCells), "Split the plan."};
    }
    plan.rows = rows;
    plan.assignRowKeys();
    return plan;
}

} // namespace twinbench
