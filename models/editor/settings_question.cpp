#include "models/editor/settings_question.h"

#include "models/common/text.h"
#include "models/editor/plan_edits.h"
#include "models/editor/typed_fields.h"
#include "models/plan/plan_check.h"
#include "models/plan/spelling.h"
#include "models/plan/tuning_plan.h"
#include "models/tuning/standings.h"

#include <QRegularExpression>

namespace twinbench {

Plan baselinePlan(const ModelChoice& model, const QStringList& arguments, TuneGoal goal, int context)
{
    Plan plan = withModels({.contexts = {context}, .modes = {baselineMode}, .outputTokens = 65}, {model});
    plan.name = "Settings for " + oneLine(model.info.label.model + ' ' + model.info.label.quant, 80).trimmed();
    plan.rows.first().setup.args = arguments;
    plan.assignRowKeys();
    return withTuneGoal(plan, goal);
}

Result<Plan> planOfSearch(const Plan& baseline, const Variations& variations)
{
    if (variations.isEmpty())
        return Error{"No setting is ticked.", "Tick at least one to try."};
    const auto setups = practicalCombinations(baseline, variations);
    const auto plan = setups ? withCandidates(baseline, *setups) : setups.error();
    if (const auto checked = plan ? checkPlan(*plan) : Result<>(); !checked)
        return checked.error();
    return plan;
}

Plan withoutSearch(Plan search)
{
    search.tune.reset();
    search.launches = Plan().launches;
    search.trials = Plan().trials;
    return search;
}

Plan withWinnerAdded(const Plan& draft, const Session& session)
{
    const Plan& search = session.plan();
    const bool joinsDraft = !draft.tune && !draft.rows.isEmpty() && draft.workload() == search.workload();
    Plan plan = joinsDraft ? draft : withoutSearch(search);
    if (!joinsDraft)
        plan.rows.clear();
    for (const int index : {Search::baseline, tuningResultOf(session).bestRow()}) {
        const RowSpec& found = search.rows[index];
        // Relative paths start at the search's own folder.
        const bool isPath = search.serverOf(found).isLaunched() && plan.folder != search.folder &&
                            (found.id.endsWith(".gguf") || found.id.startsWith('.'));
        const RowSpec row{.server = addServer(plan, found.server, search.servers.value(found.server)),
                          .id = isPath ? search.absolutePath(found.id) : found.id,
                          .model = found.model,
                          .quant = found.quant,
                          .setup = found.setup};
        const auto isTheSame = [&](const RowSpec& other) {
            return other.server == row.server && other.id == row.id &&
                   changedSettings(other.setup, row.setup).isEmpty();
        };
        if (std::ranges::none_of(plan.rows, isTheSame))
            plan = withRow(plan, row);
    }
    plan.assignRowKeys();
    return plan;
}

Result<QStringList> parseSettingValues(const QString& typed)
{
    QStringList values = typed.split(QRegularExpression(R"([,;\s]+)"), Qt::SkipEmptyParts);
    values.removeDuplicates();
    if (values.isEmpty())
        return Error{"It has no value.", "List the values to try, or untick it."};
    return values;
}

Result<Variations> parseOtherSettings(const QString& typed)
{
    const auto words = parseArguments(typed);
    if (!words)
        return words.error();
    Variations variations;
    for (const QString& word : *words) {
        if (isFlag(word))
            variations << VariedSetting{.names = {word.section('=', 0, 0)}};
        else if (variations.isEmpty())
            return Error{text("“%1” follows no flag.", oneLine(word, 40)), "Write it like -t 4,8."};
        variations.last().values << (isFlag(word) ? word.section('=', 1) : word).split(',', Qt::SkipEmptyParts);
    }
    for (VariedSetting& setting : variations) {
        if (setting.values.isEmpty())
            setting.values << QString();
    }
    return variations;
}

} // namespace twinbench
