#include "models/views/metric_columns.h"

#include "models/common/text.h"

namespace twinbench {

QString columnHeading(Metric metric)
{
    return isDuration(metric) ? metricName(metric) : text("%1 %2", metricName(metric), metricInfo(metric).unit);
}

Value medianForReading(Metric metric, const std::optional<Estimate>& estimate)
{
    if (!estimate)
        return {};
    return isDuration(metric) ? Value(durationText(estimate->median)) : Value(estimate->median);
}

} // namespace twinbench
