#include "models/logs/views/log_timeline.h"

#include "models/common/text.h"
#include "models/logs/views/log_notes.h"
#include "models/logs/views/log_tables.h"
#include "models/logs/views/log_words.h"

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

constexpr double timelineBins = 500;
constexpr size_t mostRestartMarks = 12;

/// Divides the drawn time range into bins of whole seconds. Bin edges are multiples of the bin width, so they do not
/// move while the chart is panned.
struct TimelineBins {
    TimelineBins(Interval extent, Interval shown, double unitSeconds) : unit(unitSeconds)
    {
        const double width = std::min(shown.high - shown.low, extent.high - extent.low);
        step = std::ceil(width / timelineBins / 86'400) * 86'400;
        for (const double round : {43'200, 21'600, 7200, 3600, 1800, 600, 300, 120, 60, 30, 10, 5, 2, 1})
            step = round * timelineBins >= width ? round : step;
        range.low = std::floor(std::clamp(shown.low - width, extent.low, extent.high) / step) * step;
        range.high = (std::floor(std::clamp(shown.high + width, extent.low, extent.high) / step) + 1) * step;
        count = static_cast<size_t>(std::llround((range.high - range.low) / step));
    }

    QString stepText() const { return step < 3600 ? roughDuration(step) : text("%1 h", std::llround(step / 3600)); }
    bool holds(double time) const { return time >= range.low && time < range.high; }
    size_t indexOf(double time) const { return std::min(count - 1, static_cast<size_t>((time - range.low) / step)); }
    double startOf(size_t bin) const { return range.low + static_cast<double>(bin) * step; }

    /// Visits each bin that `stretch` overlaps, with the length of the overlap in seconds.
    void spread(Interval stretch, const std::function<void(size_t, double)>& visit) const
    {
        for (size_t bin = indexOf(stretch.low); bin < count && startOf(bin) < stretch.high; ++bin)
            visit(bin, std::min(stretch.high, startOf(bin + 1)) - std::max(stretch.low, startOf(bin)));
    }

    double unit = 1;
    double step = 1;
    Interval range;
    size_t count = 0;
};

int colourOfTrouble(LogTrouble trouble)
{
    if (trouble == LogTrouble::unreadError)
        return chartColour::neutral;
    return trouble <= LogTrouble::truncation ? chartColour::bad : chartColour::warning;
}

class TimelineCharts {
public:
    TimelineCharts(const LogReport& report, const TimelineBins& bins) : m_report(report), m_bins(bins) {}

    void drawRequests(LogTimeline& timeline) const
    {
        addMostAtOnce(timeline.concurrency, "In prefill or decode", work(LogPhase::prefillAndDecode), SeriesKind::Steps,
                      1);
        const std::vector<LogWork> decodes = work(LogPhase::decode);
        addMostAtOnce(timeline.concurrency, "Decoding", decodes, SeriesKind::Area, 0);
        if (timeline.concurrency.series.empty())
            addMostAtOnce(timeline.concurrency, "HTTP requests under way, at least", work(LogPhase::httpRequest),
                          SeriesKind::Area, 0);
        if (!m_report.summary.delivery)
            return;
        std::vector<double> means(m_bins.count);
        std::vector<double> peaks(m_bins.count);
        forEachLogSecond(decodes, m_bins.range, [&](double first, double count, double tokens) {
            m_bins.spread({first, first + count}, [&](size_t bin, double seconds) {
                means[bin] += tokens * seconds / m_bins.step;
                peaks[bin] = std::max(peaks[bin], tokens);
            });
        });
        const QString width = m_bins.stepText();
        if (m_bins.step > 1)
            timeline.throughput.series.push_back(stepsOf("Best second in " + width, peaks, SeriesKind::Steps, 1));
        timeline.throughput.series.push_back(
            stepsOf(m_bins.step > 1 ? "Mean of " + width : "Each second", means, SeriesKind::Area, 0));
    }

    void drawIntervals(LogTimeline& timeline) const
    {
        const auto highest = [&](const char* name, int colour, double (*figure)(const LogInterval&)) {
            std::vector<const LogInterval*> best(m_bins.count);
            for (const LogInterval& interval : m_report.log.intervals) {
                if (const auto time = m_report.axis.timeOf(interval); time && m_bins.holds(*time)) {
                    const LogInterval*& kept = best[m_bins.indexOf(*time)];
                    kept = !kept || figure(interval) > figure(*kept) ? &interval : kept;
                }
            }
            ChartSeries series{m_bins.step > 10 ? text("%1, highest in %2", name, m_bins.stepText()) : name,
                               SeriesKind::Scatter, colour};
            for (const LogInterval* interval : best) {
                if (interval && figure(*interval) >= 0)
                    series.points.push_back(
                        pointAt(*interval, figure(*interval), text("%1: %2", name, figure(*interval))));
            }
            return series;
        };
        timeline.throughput.title = "Average output, idle time included";
        timeline.throughput.series = {
            highest("Average tok/s", 0, [](const LogInterval& interval) { return interval.generationTps; })};
        timeline.concurrency.series = {
            highest("Running", 0, [](const LogInterval& interval) { return 1.0 * *interval.running; }),
            highest("Waiting", 1, [](const LogInterval& interval) { return 1.0 * *interval.waiting; })};
    }

    void drawTrouble(ChartSpec& chart) const
    {
        for (const LogTroubleSum& sum : m_report.summary.trouble) {
            const auto row = static_cast<double>(chart.y.categories.size());
            ChartSeries series{{}, SeriesKind::Scatter, colourOfTrouble(sum.trouble)};
            std::vector<bool> isMarked(m_bins.count);
            for (const LogIncident& incident : m_report.log.incidents) {
                const auto time = incident.trouble == sum.trouble ? m_report.axis.timeOf(incident) : std::nullopt;
                if (!time || !m_bins.holds(*time) || isMarked[m_bins.indexOf(*time)])
                    continue;
                isMarked[m_bins.indexOf(*time)] = true;
                series.points.push_back(
                    pointAt(incident, row, text("%1: %2", troubleTitle(sum.trouble), incidentCost(incident))));
            }
            chart.y.categories << troubleTitle(sum.trouble);
            chart.series.push_back(std::move(series));
        }
    }

private:
    std::vector<LogWork> work(LogPhase phase) const { return logWork({m_report.log, m_report.axis}, phase); }

    ChartPoint pointAt(const LogPlace& place, double y, const QString& words) const
    {
        return {.x = *m_report.axis.timeOf(place) / m_bins.unit,
                .y = y,
                .tip = words + '\n' + logTimeText(m_report.log.runs[place.run].clock, *place.time),
                .payload = QVariant::fromValue(LogLineRange{place.firstLine, place.lastLine})};
    }

    ChartSeries stepsOf(const QString& name, const std::vector<double>& values, SeriesKind kind, int colour) const
    {
        ChartSeries series{name, kind, colour};
        for (size_t bin = 0; bin <= values.size(); ++bin) {
            const size_t held = std::min(bin, values.size() - 1);
            const QString time = logTimeText(m_report.axis.clock(), m_bins.startOf(held));
            series.points.push_back({.x = m_bins.startOf(bin) / m_bins.unit,
                                     .y = values[held],
                                     .tip = text("%1: %2\n%3", name, QString::number(values[held], 'g', 4), time)});
        }
        return series;
    }

    void addMostAtOnce(ChartSpec& chart, const QString& name, const std::vector<LogWork>& work, SeriesKind kind,
                       int colour) const
    {
        if (work.empty())
            return;
        std::vector<double> most(m_bins.count);
        forEachLogStretch(work, m_bins.range, [&](Interval stretch, int requests, double) {
            m_bins.spread(stretch, [&](size_t bin, double) { most[bin] = std::max<double>(most[bin], requests); });
        });
        chart.series.push_back(stepsOf(name, most, kind, colour));
    }

    const LogReport& m_report;
    const TimelineBins& m_bins;
};

ChartAxis timelineAxis(const LogAxis& axis, double& unitSeconds)
{
    const Interval extent = *axis.extent();
    const double span = extent.high - extent.low;
    // A wall-clock axis shows dates once it spans about a day. A log with only times of day has no dates, so a long one
    // gets an axis of elapsed time.
    const bool isWall = axis.clock() != LogClock::uptime && (axis.clock() != LogClock::timeOfDay || span < 72'000);
    unitSeconds = isWall || span < 300 ? 1 : span < 5 * 3600 ? 60 : 3600;
    const QString unit = unitSeconds == 1 ? "Seconds" : unitSeconds == 60 ? "Minutes" : "Hours";
    const QString label = isWall                             ? "Time on the log's clock"
                          : !axis.clockChanges().empty()     ? unit + " of log, with restarts joined end to end"
                          : axis.clock() == LogClock::uptime ? unit + " since the server started"
                                                             : unit + " since the first midnight";
    // The bins extend slightly past both ends of the log. All three charts must cover that range, or their x axes would
    // not line up.
    const TimelineBins whole(extent, extent, unitSeconds);
    return {label,
            isWall ? AxisScale::UtcTime : AxisScale::Linear,
            {},
            false,
            Interval{whole.range.low / unitSeconds, whole.range.high / unitSeconds}};
}

std::vector<ChartMark> timelineMarks(const LogReport& report, std::optional<double> cutTime, double unitSeconds)
{
    std::vector<ChartMark> marks;
    const std::vector<size_t> restarts = logRestarts(report.log);
    for (size_t number = restarts.size() - std::min(restarts.size(), mostRestartMarks); number < restarts.size();
         ++number) {
        if (const auto time = report.axis.startOf(restarts[number]); time && time != cutTime)
            marks.push_back({*time / unitSeconds, text("restart %1", number + 1)});
    }
    if (cutTime)
        marks.push_back({*cutTime / unitSeconds, "after", chartColour::good});
    return marks;
}

/// Repeats the trouble along the foot of a chart, so that a dip can be seen beside its cause.
void markTrouble(ChartSpec& chart, const ChartSpec& trouble)
{
    if (chart.isEmpty())
        return;
    for (const int colour : {chartColour::warning, chartColour::bad}) {
        ChartSeries marks{colour == chartColour::bad ? "Failed or cut short" : "Slowed down", SeriesKind::Scatter,
                          colour};
        for (const ChartSeries& kind : trouble.series) {
            if (kind.colour == colour)
                marks.points.insert(marks.points.end(), kind.points.begin(), kind.points.end());
        }
        for (ChartPoint& point : marks.points)
            point.y = 0;
        if (!marks.points.empty())
            chart.series.push_back(std::move(marks));
    }
}

/// The indices of the last `mostLogTableRows` records within `shown`. `all` is increased by the number of all records
/// within it.
template <class Records>
std::vector<size_t> recordsWithin(const Records& records, const LogAxis& axis, std::optional<Interval> shown,
                                  size_t& all)
{
    std::vector<size_t> indices;
    for (size_t index = records.size(); index-- > 0;) {
        const auto time = axis.timeOf(records[index]);
        if ((!shown || (time && *time >= shown->low && *time <= shown->high)) && ++all <= mostLogTableRows)
            indices.push_back(index);
    }
    std::reverse(indices.begin(), indices.end());
    return indices;
}

void listRecords(LogTimeline& timeline, const LogReport& report, std::optional<Interval> shown)
{
    const ServerLog& log = report.log;
    const std::vector<size_t> requests = recordsWithin(log.requests, report.axis, shown, timeline.requests.allRows);
    timeline.requests.table = logRequestTable(log, requests, LogHeadings::screen);
    for (const size_t index : requests)
        timeline.requests.lines.push_back(linesOf(log.requests[index]));
    const std::vector<size_t> incidents = recordsWithin(log.incidents, report.axis, shown, timeline.incidents.allRows);
    timeline.incidents.table = logIncidentTable(log, incidents, LogHeadings::screen);
    for (const size_t index : incidents)
        timeline.incidents.lines.push_back({log.incidents[index].firstLine, log.incidents[index].lastLine});
}

} // namespace

LogTimeline logTimeline(const LogReport& report, std::optional<Interval> shown, std::optional<double> cutTime)
{
    LogTimeline timeline{
        {.title = "Output of all requests together", .y = {.label = "Output (tok/s)", .fromZero = true}},
        {.title = "Requests at once", .y = {.label = "Requests", .fromZero = true, .covers = Interval{0, 5}}},
        {.title = "When trouble occurred", .y = {.scale = AxisScale::Category}}};
    if (!report.summary.delivery)
        timeline.throughput.emptyHint = noDeliveryText(report.log, report.summary);
    listRecords(timeline, report, shown);
    const auto extent = report.axis.extent();
    if (!extent)
        return timeline;
    const ChartAxis x = timelineAxis(report.axis, timeline.unitSeconds);
    const TimelineBins bins(*extent, shown.value_or(*extent), timeline.unitSeconds);
    const TimelineCharts charts(report, bins);
    if (report.summary.intervals > 0 && !report.summary.delivery)
        charts.drawIntervals(timeline);
    else
        charts.drawRequests(timeline);
    charts.drawTrouble(timeline.trouble);
    markTrouble(timeline.throughput, timeline.trouble);
    markTrouble(timeline.concurrency, timeline.trouble);
    for (ChartSpec* chart : {&timeline.throughput, &timeline.concurrency, &timeline.trouble}) {
        chart->x = x;
        chart->marks = timelineMarks(report, cutTime, timeline.unitSeconds);
        chart->caption = logCaption(report.log);
        if (const qint64 untimed = report.log.untimedRequests(); untimed > 0 && chart != &timeline.trouble)
            chart->caption += text(" Not shown: %1 that logged no timing.", counted(untimed, "request"));
    }
    return timeline;
}

} // namespace twinbench
