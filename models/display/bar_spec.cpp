#include "models/display/bar_spec.h"

namespace twinbench {

ChartSpec chartOfBars(const BarSpec& bars)
{
    ChartSpec chart{.title = bars.title,
                    .x = {.scale = AxisScale::Category},
                    .y = {.label = bars.axisLabel, .fromZero = true},
                    .emptyHint = bars.emptyHint,
                    .caption = bars.caption};
    for (const Bar& bar : bars.bars) {
        const ChartPoint point{static_cast<double>(chart.series.size()), bar.value, bar.interval, false, bar.note};
        chart.series.push_back({.kind = SeriesKind::Bars, .colour = bar.colour, .points = {point}});
        chart.x.categories << bar.label;
    }
    if (bars.reference)
        chart.marks.push_back({.at = *bars.reference, .horizontal = true});
    return chart;
}

} // namespace twinbench
