#include "models/logs/views/log_speed_charts.h"

#include "models/common/text.h"
#include "models/logs/views/log_line_range.h"
#include "models/logs/views/log_words.h"

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

constexpr double histogramBars = 40;
constexpr qint64 mostRequestDots = 3000;

std::optional<double> rateOfRequest(const LogRequest& request, LogRate rate)
{
    return rate == LogRate::decode ? request.decodeTps() : request.prefillTps();
}

QString rateName(LogRate rate)
{
    return rate == LogRate::decode ? "Decode" : "Prefill";
}

ChartSpec emptyRateChart(const LogReport& report, LogRate rate, const QString& title)
{
    const QString method = rate == LogRate::decode ? "(n − 1) ÷ decode time" : "Uncached tokens ÷ prefill time";
    return {.title = rateName(rate) + title,
            .emptyHint = text("No request in this log gives a %1 rate.", rateName(rate).toLower()),
            .caption = text("%1 %2, of requests with %3 such tokens or more.", logCaption(report.log), method,
                            fewestTokensForLogRate)};
}

/// The smallest of 1, 2 or 5 times a power of ten that is not below `least`.
double roundStepOver(double least)
{
    const double decade = std::pow(10, std::floor(std::log10(least)));
    return decade * (least <= decade ? 1 : least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
}

} // namespace

ChartSpec logHistogram(const LogReport& report, LogRate rate)
{
    ChartSpec chart = emptyRateChart(report, rate, " rate of each request");
    const auto& spread = rate == LogRate::decode ? report.summary.decodeTps : report.summary.prefillTps;
    if (!spread)
        return chart;
    // Cap the range, so that one outlier cannot squeeze all other requests into a single bar.
    const double top = std::min(spread->max, 3 * spread->p90);
    const double step = roundStepOver(top / histogramBars);
    std::vector<qint64> counts(static_cast<size_t>(top / step) + 2);
    for (const LogRequest& request : report.log.requests) {
        if (const auto tps = rateOfRequest(request, rate))
            ++counts[static_cast<size_t>(std::min(*tps / step, static_cast<double>(counts.size() - 1)))];
    }
    const int colour = rate == LogRate::decode ? 0 : 1;
    ChartSeries bars{.kind = SeriesKind::Bars, .colour = colour, .barWidth = step * 0.9};
    for (size_t bar = 0; bar < counts.size(); ++bar) {
        const double from = static_cast<double>(bar) * step;
        const bool isBeyond = bar + 1 == counts.size();
        if (counts[bar] == 0)
            continue;
        const QString range = isBeyond ? text("%1 to %2", from, spread->max) : text("%1 to %2", from, from + step);
        bars.points.push_back({.x = from + step / 2,
                               .y = static_cast<double>(counts[bar]),
                               .tip = text("%1 at %2 tok/s", counted(counts[bar], "request"), range)});
        if (isBeyond)
            chart.series.push_back({range + " tok/s",
                                    SeriesKind::Bars,
                                    chartColour::neutral,
                                    Dash::Solid,
                                    {bars.points.back()},
                                    bars.barWidth});
    }
    bars.points.resize(bars.points.size() - chart.series.size());
    chart.series.push_back(std::move(bars));
    chart.x = {.label = text("tok/s; the line marks the median, %1", spread->median), .fromZero = true};
    chart.y = {.label = "Requests", .fromZero = true, .covers = Interval{0, 5}};
    chart.marks = {ChartMark{spread->median}};
    return chart;
}

ChartSpec logContextChart(const LogReport& report, LogRate rate)
{
    ChartSpec chart = emptyRateChart(report, rate, " rate by context");
    const int colour = rate == LogRate::decode ? 0 : 1;
    ChartSeries medians{"Median", SeriesKind::Curve, chartColour::neutral};
    qint64 requests = 0;
    for (const LogContextBand& band : report.summary.byContext) {
        if (const auto& spread = rate == LogRate::decode ? band.decodeTps : band.prefillTps) {
            requests += spread->count;
            medians.points.push_back({.x = std::max(1.0, band.medianTokens),
                                      .y = spread->median,
                                      .tip = text("Median %1 tok/s of %2 up to %3 tokens", spread->median,
                                                  counted(spread->count, "request"), band.upTo)});
        }
    }
    if (requests == 0 && (rate == LogRate::decode ? report.summary.decodeTps : report.summary.prefillTps))
        chart.emptyHint = "This log does not give the whole length of its prompts.";
    const qint64 stride = requests / mostRequestDots + 1;
    ChartSeries dots{stride == 1 ? QString("Requests") : text("One request in %1", stride), SeriesKind::Dots, colour};
    qint64 seen = 0;
    for (const LogRequest& request : report.log.requests) {
        const auto tps = rateOfRequest(request, rate);
        if (const auto prompt = request.promptTokens(); tps && prompt && seen++ % stride == 0)
            dots.points.push_back({.x = std::max(1.0, 1.0 * *prompt),
                                   .y = *tps,
                                   .tip = text("%1 tok/s at %2", *tps, counted(*prompt, "prompt token")),
                                   .payload = QVariant::fromValue(linesOf(request))});
    }
    chart.series = {std::move(dots), std::move(medians)};
    chart.x = {"Prompt tokens, cached ones included", AxisScale::Log};
    chart.y = {.label = "tok/s", .fromZero = true};
    return chart;
}

} // namespace twinbench
