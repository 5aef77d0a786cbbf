#include "models/views/warm_up_views.h"

#include "models/common/text.h"

#include <algorithm>

namespace twinbench {

QList<WarmUp> latestWarmUps(const QList<WarmUp>& warmUps)
{
    QList<WarmUp> latest;
    for (auto warmUp = warmUps.crbegin(); warmUp != warmUps.crend(); ++warmUp) {
        if (std::none_of(latest.cbegin(), latest.cend(), [&](const WarmUp& kept) { return kept.isLike(*warmUp); }))
            latest << *warmUp;
    }
    std::stable_partition(latest.begin(), latest.end(),
                          [&](const WarmUp& warmUp) { return warmUpWarning(warmUp, warmUps).has_value(); });
    return latest;
}

Table warmUpTable(const QList<WarmUp>& latest, const QList<WarmUp>& warmUps)
{
    Table table{"Warm-ups", {"model", "machine", "last run", "tok/s", "usual tok/s", "note"}};
    for (const WarmUp& warmUp : latest) {
        table.rows.push_back({warmUp.model, warmUp.machine, warmUp.at.toLocalTime().toString("yyyy-MM-dd HH:mm"),
                              warmUp.prefillTps, usualRate(warmUp, warmUps),
                              warmUpWarning(warmUp, warmUps) ? "Under half its usual speed" : ""});
    }
    return table;
}

ChartSpec warmUpChart(const WarmUp& chosen, const QList<WarmUp>& warmUps)
{
    ChartSpec chart{.title = oneLine(chosen.model, 100) + ": warm-up speed over time",
                    .x = {"Date", AxisScale::Time},
                    .y = {.label = "Prefill (tok/s)", .fromZero = true},
                    .emptyHint = "Every sweep warms its models up first. Their speeds appear here, and show when a "
                                 "machine slowed down.",
                    .caption = "One point for each warm-up. A hollow point is under half the usual speed.",
                    .subtitle = text("A prompt of %1", counted(chosen.tokens, "token"))};
    QStringList machines;
    for (const WarmUp& warmUp : warmUps) {
        if (warmUp.model != chosen.model || warmUp.tokens != chosen.tokens || warmUp.digest != chosen.digest)
            continue;
        if (!machines.contains(warmUp.machine)) {
            chart.series.push_back({.name = warmUp.machine, .colour = static_cast<int>(machines.size())});
            machines << warmUp.machine;
        }
        const auto warning = warmUpWarning(warmUp, warmUps);
        chart.series[machines.indexOf(warmUp.machine)].points.push_back(
            {.x = static_cast<double>(warmUp.at.toSecsSinceEpoch()),
             .y = warmUp.prefillTps,
             .hollow = warning.has_value(),
             .tip = warning.value_or(text("%1: %2 tok/s", warmUp.machine, warmUp.prefillTps))});
    }
    return chart;
}

} // namespace twinbench
