#include "models/predict/predicted_views.h"

#include "models/common/text.h"
#include "models/plan/spelling.h"

#include <cmath>

namespace twinbench {
namespace {

QString predictedFigureText(Figure figure, const Estimate& value)
{
    return text("%1 %2%3", figureName(figure), predictionText(value, isDuration(figure)),
                isDuration(figure) ? "" : " tok/s");
}

} // namespace

std::optional<Estimate> figureOf(const Prediction& predicted, Figure figure)
{
    return figure == Figure::Ttft      ? predicted.ttftMs
           : figure == Figure::Prefill ? predicted.prefillTps
           : figure == Figure::Decode  ? predicted.decodeTps
                                       : std::nullopt;
}

std::vector<ChartSeries> predictedSeries(const Session& session, Figure figure, const QList<int>& tiers)
{
    const Predictor predictor(session);
    std::vector<ChartSeries> all;
    for (int index = 0; index < session.rows().size(); ++index) {
        const RowResult& row = session.result(session.rows()[index].key);
        ChartSeries series{"~ predicted", SeriesKind::Trace, index, Dash::Dashed};
        ChartSeries ranges{series.name, SeriesKind::Dots, index};
        // The last measured point, while no prediction has followed it.
        std::optional<ChartPoint> anchor;
        bool predicting = false;
        for (const int tier : tiers) {
            const CellKey key{row.spec.key, tier};
            const CellResult* cell = row.cell(key);
            const auto x = static_cast<double>(tier);
            if (const auto known = cell && tier > 0 ? figureOf(*cell, figure) : std::nullopt) {
                anchor = ChartPoint{x, known->median, {}, false, {}, QVariant::fromValue(key)};
                if (std::exchange(predicting, false))
                    series.points.insert(series.points.end(), {*anchor, {x, NAN}});
            } else if (const auto value = tier > 0 ? figureOf(predictor.at(row, tier), figure) : std::nullopt) {
                if (!std::exchange(predicting, true) && anchor)
                    series.points.push_back(*anchor);
                const QString tip = text("%1\n%2, predicted\n%3", oneLine(row.title()), tierText(tier),
                                         predictedFigureText(figure, *value));
                series.points.push_back({x, value->median, value->interval, true, tip, QVariant::fromValue(key)});
                ranges.points.push_back(series.points.back());
            }
        }
        if (!series.points.empty())
            all.insert(all.end(), {std::move(series), std::move(ranges)});
    }
    return all;
}

QStringList predictionSentences(const Prediction& predicted)
{
    QStringList sentences;
    for (const Figure figure : {Figure::Ttft, Figure::Prefill, Figure::Decode}) {
        if (const auto value = figureOf(predicted, figure))
            sentences << predictedFigureText(figure, *value);
    }
    if (!sentences.isEmpty())
        sentences << (predicted.fromOtherQuants ? "Predicted from the model's other quants, not measured."
                                                : "Predicted from the other tiers, not measured.");
    return sentences;
}

} // namespace twinbench
