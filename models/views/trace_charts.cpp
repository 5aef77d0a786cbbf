#include "models/views/trace_charts.h"

#include "models/analysis/prefill_reports.h"
#include "models/common/text.h"
#include "models/views/wording.h"

#include <algorithm>
#include <numeric>

namespace twinbench {
namespace {

constexpr size_t mostTracePoints = 400;

struct StreamSpan {
    double startS = 0;
    const TokenEvents* events;
};

double microsAsSeconds(qint64 microseconds)
{
    return static_cast<double>(microseconds) / 1e6;
}

ChartSpec timelineOf(const QString& title, const std::vector<StreamSpan>& streams)
{
    ChartSpec spec{title, {.label = "Seconds", .fromZero = true}, {"Stream", AxisScale::Category}};
    const auto endOf = [](const StreamSpan& stream) {
        return stream.startS +
               microsAsSeconds(std::accumulate(stream.events->gapsUs.begin(), stream.events->gapsUs.end(), qint64{}));
    };
    double latest = 0;
    for (const StreamSpan& stream : streams)
        latest = std::max(latest, endOf(stream));
    ChartSeries waiting{"Queued or in prefill", SeriesKind::Spans, 1};
    ChartSeries decoding{"Decoding", SeriesKind::Spans, 0};
    for (const StreamSpan& stream : streams) {
        const auto lane = static_cast<double>(spec.y.categories.size());
        spec.y.categories << grouped(spec.y.categories.size() + 1);
        const bool began = !stream.events->gapsUs.empty();
        const double first = began ? stream.startS + microsAsSeconds(stream.events->gapsUs.front()) : latest;
        const auto add = [&](ChartSeries& series, double from, double to) {
            const QString tip =
                text("Stream %1\n%2 for %3", spec.y.categories.last(), series.name, durationText((to - from) * 1000));
            if (to > from)
                series.points.push_back({from, lane, Interval{from, to}, false, tip});
        };
        add(waiting, stream.startS, first);
        add(decoding, first, began ? endOf(stream) : first);
    }
    spec.series = {waiting, decoding};
    return spec;
}

ChartSpec rateTrace(const TokenEvents& events, int colour)
{
    // Without the server's counts, each event is taken for one token. The finished trial corrects that if it held more.
    const bool hasCounts = events.tokens.size() == events.gapsUs.size();
    ChartSpec spec{{},
                   {.label = "Seconds since the first token", .fromZero = true},
                   {.label = hasCounts ? "tok/s" : "events/s", .fromZero = true}};
    ChartSeries rate{.kind = SeriesKind::Trace, .colour = colour};
    const size_t stride = std::max<size_t>(4, events.gapsUs.size() / 100);
    qint64 elapsedUs = 0;
    qint64 spanUs = 0;
    double tokens = 0;
    for (size_t index = 1; index < events.gapsUs.size(); ++index) {
        spanUs += events.gapsUs[index];
        tokens += hasCounts ? events.tokens[index] : 1;
        if (index % stride == 0 && spanUs >= 1000) {
            elapsedUs += spanUs;
            rate.points.push_back({microsAsSeconds(elapsedUs), tokens / microsAsSeconds(spanUs)});
            spanUs = 0;
            tokens = 0;
        }
    }
    spec.series = {rate};
    return spec;
}

ChartSpec gapChart(const TrialResult& result, int colour)
{
    const TrialRecord& trial = *result.record;
    const QString name = text("Trial %1", trialNumberText(trial)) +
                         (trial.cell.concurrency > 1 ? text(", stream %1", trial.stream) : "") +
                         (result.status == Status::Accepted ? "" : text(" (%1)", nameOf(result.status)));
    ChartSpec spec{name, {.label = "Token event", .fromZero = true}, {.label = "Gap (ms)", .fromZero = true}};
    spec.emptyHint = "It has too few token events to show their gaps.";
    const auto summary = summarizeGaps(trial.events);
    if (!summary)
        return spec;
    spec.title =
        text("%1, token gaps: p50 %2 · p99 %3 · %4", name, durationText(summary->p50Ms), durationText(summary->p99Ms),
             summary->stalls == 0 ? "no stall" : counted(summary->stalls, "stall"));
    ChartSeries gaps{.kind = SeriesKind::Trace, .colour = colour};
    ChartSeries stalls{.kind = SeriesKind::Scatter, .colour = chartColour::bad};
    const std::vector<qint64>& all = trial.events.gapsUs;
    // A long trial has too many gaps to draw. The longest of each stretch is kept, so that every stall stays visible.
    const auto stride = static_cast<qsizetype>(1 + all.size() / mostTracePoints);
    for (qsizetype from = 1; from < std::ssize(all); from += stride) {
        const auto longest =
            std::max_element(all.begin() + from, all.begin() + std::min<qsizetype>(from + stride, std::ssize(all)));
        const qint64 event = longest - all.begin() + 1;
        const double ms = microsAsSeconds(*longest) * 1000;
        gaps.points.push_back(
            {static_cast<double>(event), ms, {}, false, text("Event %1 came after %2", event, durationText(ms))});
        if (ms > summary->stallAboveMs)
            stalls.points.push_back(gaps.points.back());
    }
    spec.series = {gaps, stalls};
    // Room for the label above its line.
    spec.y.covers = Interval{0, 1.2 * summary->p99Ms};
    spec.marks = {{summary->p99Ms, "p99", chartColour::neutral, true},
                  {summary->p50Ms, "p50", chartColour::neutral, true}};
    return spec;
}

} // namespace

std::optional<GapSummary> summarizeGaps(const TokenEvents& events)
{
    if (events.gapsUs.size() < 2)
        return std::nullopt;
    std::vector<double> gaps;
    for (auto gap = events.gapsUs.begin() + 1; gap != events.gapsUs.end(); ++gap)
        gaps.push_back(static_cast<double>(*gap) / 1000);
    GapSummary summary{*median(gaps), *quantile(gaps, 0.99)};
    summary.stallAboveMs = std::max(5 * summary.p50Ms, summary.p50Ms + 20);
    summary.stalls = static_cast<int>(
        std::count_if(gaps.begin(), gaps.end(), [&](double gap) { return gap > summary.stallAboveMs; }));
    return summary;
}

ChartSpec livePrefillChart(const Progress& progress, int colour)
{
    ChartSpec spec;
    if (!progress.cell || progress.streams.size() != 1)
        return spec;
    const LiveStream& stream = progress.streams.first();
    ChartSeries rate{.kind = SeriesKind::Trace, .colour = colour};
    for (const PrefillStretch& stretch : innerStretches(stream.prefill, stream.promptTokens)) {
        const int depth = stream.promptTokens - stretch.tokensLeft;
        const double speed = stretch.tokens * 1000 / stretch.ms;
        rate.points.push_back({1.0 * depth, speed, {}, false, text("%1 tok/s at %2 tokens", speed, depth)});
    }
    if (rate.points.size() < 2)
        return spec;
    spec.title = "Reading the prompt: " + cellPlace(*progress.cell);
    spec.x = {.label = "Tokens read", .fromZero = true, .covers = Interval{0, 1.0 * stream.promptTokens}};
    spec.y = {.label = "Marginal prefill (tok/s)", .fromZero = true};
    spec.series = {rate};
    return spec;
}

ChartSpec liveChart(const Progress& progress, int colour)
{
    if (ChartSpec reading = livePrefillChart(progress, colour);
        !reading.isEmpty() && progress.streams.first().events.gapsUs.empty())
        return reading;
    std::vector<StreamSpan> streams;
    for (const LiveStream& stream : progress.streams)
        streams.push_back({0, &stream.events});
    ChartSpec spec = streams.size() > 1 ? timelineOf({}, streams) : rateTrace(progress.streams.value(0).events, colour);
    spec.title = "Now: " + (progress.cell ? cellPlace(*progress.cell) : oneLine(progress.activity, 80));
    spec.emptyHint = "The running trial's speed appears here.";
    if (!progress.cell || !spec.isEmpty())
        return spec;
    const auto share = progress.streams.value(0).prefillShare;
    spec.title += share ? text(" · %1% of the prompt read", qRound(*share * 100)) : " · waiting for tokens";
    // The axes stay between trials, so that the pane does not flash.
    spec.series.push_back({.kind = SeriesKind::Trace, .points = {{0, qQNaN()}}});
    return spec;
}

ChartSpec roundChart(const RoundResult& round, const TrialResult* chosen, int colour)
{
    if (chosen || round.streams.size() == 1)
        return gapChart(chosen ? *chosen : round.streams.front(), colour);
    std::vector<StreamSpan> streams;
    for (const TrialResult& stream : round.streams)
        streams.push_back({microsAsSeconds(stream.record->offsetUs), &stream.record->events});
    return timelineOf(text("Trial %1, %2 streams: overlap %3", trialNumberText(round.first()), streams.size(),
                           significant(round.overlap)),
                      streams);
}

} // namespace twinbench
