#include "models/logs/views/log_speed_charts.h"

#include "models/common/text.h"
#include "models/logs/views/log_line_range.h"
#include "models/logs/views/log_words.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace twinbench {
namespace {

constexpr double histogramBars = 50;
constexpr qint64 mostRequestDots = 3000;
/// A logarithmic axis cannot show a time of 0.
constexpr double shortestShownMs = 0.1;

struct LogMetricInfo {
    const char* name;
    std::optional<double> (LogRequest::*ofRequest)() const;
    std::optional<LogDistribution> LogSummary::*overall;
    std::optional<LogDistribution> LogContextBand::*inBand;
};

const LogMetricInfo& logMetricInfo(const LogReport& report, LogMetric metric)
{
    static constexpr LogMetricInfo standIn{"Prompt ÷ TTFT", &LogRequest::promptOverTtftTps,
                                           &LogSummary::promptOverTtftTps, &LogContextBand::promptOverTtftTps};
    if (metric == LogMetric::prefill && !report.summary.prefillTps && report.summary.promptOverTtftTps)
        return standIn;
    static constexpr std::array<LogMetricInfo, 3> table{
        {{"Decode speed", &LogRequest::decodeTps, &LogSummary::decodeTps, &LogContextBand::decodeTps},
         {"Prefill speed", &LogRequest::prefillTps, &LogSummary::prefillTps, &LogContextBand::prefillTps},
         {"TTFT", &LogRequest::ttftMs, &LogSummary::ttftMs, &LogContextBand::ttftMs}}};
    return table[static_cast<size_t>(metric)];
}

QString logValueText(LogMetric metric, double value)
{
    return metric == LogMetric::ttft ? durationText(value) : text("%1 tok/s", value);
}

ChartAxis logMetricAxis(const LogReport& report, LogMetric metric)
{
    if (metric == LogMetric::ttft)
        return {.label = "Time to first token", .scale = AxisScale::Log, .isDuration = true};
    return {.label = text("%1 (tok/s)", logMetricInfo(report, metric).name), .fromZero = true};
}

QString logChartMethod(const LogReport& report, LogMetric metric)
{
    const LogSummary& summary = report.summary;
    if (metric == LogMetric::ttft)
        return summary.ttftIncludesQueue ? "Any wait in a queue is included." : "Any wait in a queue comes on top.";
    if (summary.partials.areAll)
        return "Partial: from the progress lines of unfinished requests.";
    if (metric == LogMetric::prefill && !summary.prefillTps)
        return "Cache use is unknown, and a cache hit reads far faster than prefill is.";
    return text("Requests with under %1 %2 tokens are left out.", fewestTokensForLogRate,
                metric == LogMetric::decode ? "output" : "uncached");
}

ChartSpec emptyLogChart(const LogReport& report, LogMetric metric, const QString& title)
{
    const LogMetricInfo& info = logMetricInfo(report, metric);
    const auto& spread = report.summary.*info.overall;
    return {.title = info.name + title,
            .emptyHint = "No request in this log gives this figure.",
            .caption = logCaption(report.log) + ' ' + logChartMethod(report, metric),
            .subtitle =
                spread ? text("%1 · median %2", counted(spread->count, "request"), logValueText(metric, spread->median))
                       : QString()};
}

ChartSpec rateHistogram(const LogReport& report, LogMetric metric, const LogDistribution& spread)
{
    ChartSpec chart = emptyLogChart(report, metric, " of each request");
    chart.x = logMetricAxis(report, metric);
    chart.y = {.label = "Requests", .fromZero = true, .covers = Interval{0, 5}};
    chart.marks = {ChartMark{spread.median, "median"}};
    // One outlier must not squeeze all other requests into a single bar. It is named instead of drawn.
    const double top = std::min(spread.max, 6 * spread.p90);
    const double step = roundStep(chart.x, top / histogramBars);
    std::vector<qint64> counts(static_cast<size_t>(top / step) + 2);
    for (const LogRequest& request : report.log.requests) {
        if (const auto tps = (request.*logMetricInfo(report, metric).ofRequest)(); tps && report.log.counts(request))
            ++counts[static_cast<size_t>(std::min(*tps / step, static_cast<double>(counts.size() - 1)))];
    }
    ChartSeries bars{.kind = SeriesKind::Bars, .colour = static_cast<int>(metric), .barWidth = step * 0.9};
    for (size_t bar = 0; bar + 1 < counts.size(); ++bar) {
        const double from = static_cast<double>(bar) * step;
        if (counts[bar] > 0)
            bars.points.push_back(
                {.x = from + step / 2,
                 .y = static_cast<double>(counts[bar]),
                 .tip = text("%1 at %2 to %3 tok/s", counted(counts[bar], "request"), from, from + step)});
    }
    chart.series = {std::move(bars)};
    if (counts.back() > 0)
        chart.caption += text(" Off the chart: %1 at up to %2 tok/s.", counted(counts.back(), "request"), spread.max);
    return chart;
}

/// Waits span powers of ten, and it is the slow end that people feel. A histogram would hide both.
ChartSpec waitCurve(const LogReport& report, const LogDistribution& spread)
{
    constexpr size_t mostSteps = 400;
    ChartSpec chart = emptyLogChart(report, LogMetric::ttft, ": how many requests started within each time");
    chart.x = logMetricAxis(report, LogMetric::ttft);
    chart.y = {.label = "Share of requests (%)", .fromZero = true};
    chart.subtitle += text(" · 90% within %1", durationText(spread.p90));
    chart.marks = {ChartMark{std::max(spread.median, shortestShownMs), "median"}};
    std::vector<double> waits;
    for (const LogRequest& request : report.log.requests) {
        if (const auto wait = request.ttftMs())
            waits.push_back(std::max(*wait, shortestShownMs));
    }
    std::sort(waits.begin(), waits.end());
    ChartSeries curve{
        .kind = SeriesKind::Steps, .colour = static_cast<int>(LogMetric::ttft), .points = {{waits.front(), 0}}};
    const size_t steps = std::min(mostSteps, waits.size());
    for (size_t step = 1; step <= steps; ++step) {
        const size_t count = waits.size() * step / steps;
        const double share = static_cast<double>(count) / static_cast<double>(waits.size());
        curve.points.push_back({.x = waits[count - 1],
                                .y = share * 100,
                                .tip = text("%1 within %2", percentText(share), durationText(waits[count - 1]))});
    }
    chart.series = {std::move(curve)};
    return chart;
}

} // namespace

ChartSpec logSpreadChart(const LogReport& report, LogMetric metric)
{
    const auto& spread = report.summary.*logMetricInfo(report, metric).overall;
    if (!spread)
        return emptyLogChart(report, metric, {});
    return metric == LogMetric::ttft ? waitCurve(report, *spread) : rateHistogram(report, metric, *spread);
}

ChartSpec logContextChart(const LogReport& report, LogMetric metric)
{
    const LogMetricInfo& info = logMetricInfo(report, metric);
    const double least = metric == LogMetric::ttft ? shortestShownMs : 0;
    ChartSpec chart = emptyLogChart(report, metric, " by context");
    ChartSeries medians{"Median", SeriesKind::Curve, chartColour::neutral};
    qint64 requests = 0;
    for (const LogContextBand& band : report.summary.byContext) {
        if (const auto& spread = band.*info.inBand) {
            requests += spread->count;
            medians.points.push_back(
                {.x = std::max(1.0, band.medianTokens),
                 .y = std::max(least, spread->median),
                 .tip = text("Median %1 of %2 up to %3 tokens", logValueText(metric, spread->median),
                             counted(spread->count, "request"), band.upTo)});
        }
    }
    if (requests == 0 && report.summary.*info.overall)
        chart.emptyHint = "This log does not give the whole length of its prompts.";
    const qint64 stride = requests / mostRequestDots + 1;
    ChartSeries dots{stride == 1 ? QString("Requests") : text("One request in %1", stride), SeriesKind::Dots,
                     static_cast<int>(metric)};
    qint64 seen = 0;
    for (const LogRequest& request : report.log.requests) {
        const auto value = report.log.counts(request) ? (request.*info.ofRequest)() : std::nullopt;
        if (const auto prompt = request.promptTokens(); value && prompt && seen++ % stride == 0)
            dots.points.push_back(
                {.x = std::max(1.0, 1.0 * *prompt),
                 .y = std::max(least, *value),
                 .tip = text("%1 at %2", logValueText(metric, *value), counted(*prompt, "prompt token")),
                 .payload = QVariant::fromValue(linesOf(request))});
    }
    chart.series = {std::move(dots), std::move(medians)};
    chart.x = {"Prompt tokens, cached ones included", AxisScale::Log};
    chart.y = logMetricAxis(report, metric);
    return chart;
}

} // namespace twinbench
