#include "models/figures/figure.h"

#include "models/common/text.h"
#include "models/plan/spelling.h"

#include <QRegularExpression>

namespace twinbench {

Result<Metric> parseMetric(const QString& name)
{
    QStringList options;
    for (const Metric metric : allMetrics()) {
        options << metricInfo(metric).option;
        if (name == options.last() || name == nameOf(metric))
            return metric;
    }
    return Error{text("“%1” is no figure.", oneLine(name, 40)), text("Choose from %1.", options.join(", "))};
}

Result<QList<FigureChoice>> parseFigures(const QString& typed)
{
    static const QRegularExpression spacedAt(R"(\s*@\s*)");
    QList<FigureChoice> choices;
    for (const QString& word : splitList(typed.toLower().replace(spacedAt, "@"))) {
        const auto figure = parseMetric(word.section('@', 0, 0));
        if (!figure)
            return figure.error();
        choices << FigureChoice{*figure};
        if (word.contains('@')) {
            const auto tier = parseTier(word.section('@', 1));
            if (!tier)
                return tier.error();
            choices.last().tier = *tier;
        }
    }
    return choices;
}

bool Figure::showsTheSameAs(const Figure& other) const
{
    const auto choices = [](const Figure& one) {
        return std::tie(one.chart, one.rows, one.slice, one.across, one.tag, one.x, one.panels);
    };
    return choices(*this) == choices(other);
}

} // namespace twinbench
