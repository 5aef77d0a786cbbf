#include "models/views/metric_columns.h"

#include "models/common/text.h"

namespace twinbench {

QString columnHeading(Metric metric)
{
    return isDuration(metric) ? metricName(metric) : text("%1 %2", metricName(metric), metricInfo(metric).unit);
}

} // namespace twinbench
