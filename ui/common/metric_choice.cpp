#include "ui/common/metric_choice.h"

#include <QComboBox>
#include <QSignalBlocker>

#include <algorithm>

namespace twinbench {

void offerMetrics(QComboBox* choice, const QList<Metric>& metrics)
{
    QList<Metric> listed;
    for (int index = 0; index < choice->count(); ++index) {
        if (const QVariant metric = choice->itemData(index); metric.isValid())
            listed << static_cast<Metric>(metric.toInt());
    }
    if (listed == metrics)
        return;
    const QSignalBlocker quiet(choice);
    const QString chosen = choice->currentText();
    for (qsizetype left = listed.size(); left > 0; --left)
        choice->removeItem(choice->count() - 1);
    for (const Metric metric : metrics)
        choice->addItem(metricName(metric), static_cast<int>(metric));
    choice->setMaxVisibleItems(choice->count());
    choice->setCurrentIndex(std::max(0, choice->findText(chosen)));
}

Metric chosenMetric(const QComboBox* choice)
{
    return static_cast<Metric>(choice->currentData().toInt());
}

} // namespace twinbench
