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

std::vector<ChartSeries> predictedSeries(const Session& session, Metric figure, const QList<int>& tiers)
{
    const Predictor predictor(session);
    // The first series has no points. It makes the legend's entry grey, where it would take the first row's colour.
    std::vector<ChartSeries> all{{"~ predicted", SeriesKind::Trace, chartColour::neutral, Dash::Dashed}};
    for (int index = 0; index < session.rows().size(); ++index) {
        const RowResult& row = session.result(session.rows()[index].key);
        ChartSeries line{all.front().name, SeriesKind::Trace, index, Dash::Dashed};
        ChartSeries ranges{line.name, SeriesKind::Dots, index};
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
                    line.points = stretch;
                    line.points.insert(line.points.end(), {point, {x, NAN}});
                }
                lastKnown = point;
                stretch.clear();
            } else if (const auto value = tier > 0 && !(cell && cell->hasFailed())
                                              ? figureOf(predictor.at(row, tier), figure)
                                              : std::nullopt) {
                const QString tip = text("%1\n%2, predicted\n%3", oneLine(row.title()), tierText(tier),
                                         predictedFigureText(figure, *value));
                stretch.push_back({x, value->median, value->interval, true, tip, QVariant::fromValue(key)});
                ranges.points.push_back(stretch.back());
            }
        }
        if (lastKnown && !stretch.empty())
            line.points.push_back(*lastKnown);
        line.points.insert(line.points.end(), stretch.begin(), stretch.end());
        if (!ranges.points.empty())
            all.insert(all.end(), {std::move(line), std::move(ranges)});
    }
    return all.size() > 1 ? all : std::vector<ChartSeries>();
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
