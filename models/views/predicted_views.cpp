#include "models/views/predicted_views.h"

#include "models/common/text.h"
#include "models/plan/spelling.h"

#include <cmath>

namespace twinbench {
namespace {

QString predictedFigureText(Metric figure, const Estimate& value)
{
    return text("%1 %2%3", metricName(figure), predictionText(value, isDuration(figure)),
                isDuration(figure) ? "" : " tok/s");
}

} // namespace

std::optional<Estimate> figureOf(const Prediction& predicted, Metric figure)
{
    return figure == Metric::Ttft      ? predicted.ttftMs
           : figure == Metric::Prefill ? predicted.prefillTps
           : figure == Metric::Decode  ? predicted.decodeTps
                                       : std::nullopt;
}

std::vector<ChartPoint> predictedLine(const Predictor& predictor, const RowResult& row, Metric figure,
                                      const QList<int>& tiers)
{
    std::vector<ChartPoint> line;
    std::optional<ChartPoint> lastKnown;
    std::vector<ChartPoint> stretch;
    for (const int tier : tiers) {
        const CellKey key{row.spec.key, tier};
        const CellResult* cell = row.cell(key);
        const auto x = static_cast<double>(tier);
        if (const auto known = cell && tier > 0 ? figureOf(*cell, figure) : std::nullopt) {
            const ChartPoint point{x, known->median, {}, false, {}, QVariant::fromValue(key)};
            // No dashed line joins two measured points, since the row's own curve does.
            if (!lastKnown && !stretch.empty()) {
                line = stretch;
                line.insert(line.end(), {point, {x, NAN}});
            }
            lastKnown = point;
            stretch.clear();
        } else if (const auto value = tier > 0 && !(cell && cell->hasFailed())
                                          ? figureOf(predictor.at(row, tier), figure)
                                          : std::nullopt) {
            const QString tip = text("%1\n%2, predicted\n%3", oneLine(row.title()), tierText(tier),
                                     predictedFigureText(figure, *value));
            stretch.push_back({x, value->median, value->interval, true, tip, QVariant::fromValue(key)});
        }
    }
    if (lastKnown && !stretch.empty())
        line.push_back(*lastKnown);
    line.insert(line.end(), stretch.begin(), stretch.end());
    return line;
}

QStringList predictionSentences(const Prediction& predicted)
{
    QStringList sentences;
    for (const Metric figure : {Metric::Ttft, Metric::Prefill, Metric::Decode}) {
        if (const auto value = figureOf(predicted, figure))
            sentences << predictedFigureText(figure, *value);
    }
    if (!sentences.isEmpty())
        sentences << "Predicted, not measured." << predicted.caveats();
    return sentences;
}

} // namespace twinbench
