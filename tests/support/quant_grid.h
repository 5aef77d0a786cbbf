#pragma once

#include "tests/support/twin_sessions.h"

namespace twinbench::test {

/// Models named "Alpha", "Beta"… with a row for each quant, in the order given. The keys count from "r1".
inline Plan quantGridPlan(int models, const QStringList& quants, const QList<int>& tiers)
{
    const QStringList names{"Alpha", "Beta", "Gamma", "Delta", "Epsilon"};
    QStringList ids;
    for (const QString& model : names.first(models)) {
        for (const QString& quant : quants)
            ids << model + '-' + quant;
    }
    Plan plan = uncachedPlanOf(ids, tiers);
    for (RowSpec& row : plan.rows) {
        row.model = row.id.section('-', 0, 0);
        row.quant = row.id.section('-', 1);
    }
    return plan;
}

/// Three trials in each cell of the first `rows` rows, or of all. Row n decodes at 10 n tok/s at 1K, and a tenth slower
/// with each further tier. A prompt token takes 2 ms, so that 128K takes over four minutes.
inline SessionBuilder measuredQuantGrid(const Plan& plan, std::optional<int> rows = {},
                                        const QString& machine = "studio-a")
{
    SessionBuilder builder(plan, machine);
    for (int row = 0; row < rows.value_or(plan.rows.size()); ++row) {
        double decodeTps = 10.0 * (row + 1);
        for (const int tier : plan.contexts) {
            for (const double luck : {0.995, 1.0, 1.005})
                builder.addTrial(trialOf({plan.rows[row].key, tier}, 2.0 * tier * luck, decodeTps * luck));
            decodeTps *= 0.9;
        }
    }
    return builder;
}

} // namespace twinbench::test
