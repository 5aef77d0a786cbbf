#include "models/predict/pass_prediction.h"

#include <cmath>

namespace twinbench {
namespace {

struct KnownFigure {
    double depth = 0;
    double value = 0;
};

/// The nearest points at or below the context, and above it.
std::pair<std::optional<KnownFigure>, std::optional<KnownFigure>>
neighboursOf(const PassCurve& curve, std::optional<Estimate> CellResult::*figure, int context)
{
    std::optional<KnownFigure> below;
    for (const PassCurve::Point& point : curve.points) {
        const bool readsLong = figure == &CellResult::ttftMs && hasCode(point.cell.findings, FindingCode::SlowStep);
        // The line from the last sound point is a better guide than one to a point far beyond the delay.
        if (readsLong && point.cell.key.context > context)
            break;
        if (!(point.cell.*figure) || readsLong)
            continue;
        const KnownFigure known{1.0 * point.cell.key.context, (point.cell.*figure)->median};
        if (known.depth > context)
            return {below, known};
        below = known;
    }
    return {below, std::nullopt};
}

/// `beyond` gives the figure at the context from the deepest point.
template <class Beyond>
std::optional<Estimate> figureAt(const PassCurve& curve, std::optional<Estimate> CellResult::*figure, int context,
                                 Beyond beyond)
{
    // A pass is about as steady as a launch. Each doubling beyond it adds doubt of the line's slope.
    constexpr double rangeWithin = 1.1;
    constexpr double rangePerDoubling = 1.15;
    const auto [below, above] = neighboursOf(curve, figure, context);
    if (!below || below->depth <= 0)
        return std::nullopt;
    const double value =
        above ? std::lerp(below->value, above->value, (context - below->depth) / (above->depth - below->depth))
              : beyond(*below);
    const double range = rangeWithin * (above ? 1 : std::pow(rangePerDoubling, std::log2(context / below->depth)));
    return value > 0 ? std::optional(Estimate{value, Interval{value / range, value * range}}) : std::nullopt;
}

} // namespace

Prediction predictFromCurve(const PassCurve& curve, int context)
{
    Prediction prediction;
    if (curve.points.empty())
        return prediction;
    prediction.extrapolation = 1.0 * context / std::max(1, curve.points.back().cell.key.context);
    if (const auto& cost = curve.lastPrefill) {
        prediction.ttftMs = figureAt(curve, &CellResult::ttftMs, context, [&](const KnownFigure& last) {
            return last.value + (context - last.depth) * cost->at((context + last.depth) / 2);
        });
    }
    if (const auto& ms = prediction.ttftMs) {
        const double tokenMs = context * 1000.0;
        prediction.prefillTps =
            Estimate{tokenMs / ms->median, Interval{tokenMs / ms->interval->high, tokenMs / ms->interval->low}};
    }
    if (const auto& cost = curve.lastDecode) {
        prediction.decodeTps = figureAt(curve, &CellResult::decodeTps, context,
                                        [&](const KnownFigure&) { return 1000 / cost->at(context); });
    }
    return prediction;
}

} // namespace twinbench
