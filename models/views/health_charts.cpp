#include "models/views/health_charts.h"

#include "models/common/text.h"
#include "models/health/diagnosis.h"
#include "models/health/host_state.h"
#include "models/health/probe_evidence.h"
#include "models/health/probe_series.h"
#include "models/views/probe_tables.h"

#include <algorithm>
#include <limits>

namespace twinbench {
namespace {

/// The other probe that a chart shows for comparison: another machine's, or the reference.
struct ComparedProbe {
    QString ownName;
    QString name;
    const std::vector<ProbeSeries>& series;
};

ComparedProbe comparedProbeOf(const ProbeRecord& probe, const ProbeRecord* twin)
{
    const QString own = oneLine(probe.machine.name, 40);
    if (!twin && !probe.reference.twin)
        return {own, "its usual speed", probe.reference.series};
    const QString other = twin ? oneLine(twin->machine.name, 40) : referenceName(probe);
    return {own, other == own ? other + " (other check)" : other, twin ? twin->series : probe.reference.series};
}

QString checkSubtitle(const ProbeRecord& probe)
{
    return "Hardware check of " + probe.startedAt.toLocalTime().toString("yyyy-MM-dd HH:mm");
}

ChartAxis microbenchmarkAxis(Microbenchmark microbenchmark)
{
    const MicrobenchmarkInfo info = infoOf(microbenchmark);
    return {.label = text("%1 (%2)", QString(info.title), QString(info.unit)), .fromZero = true};
}

double chartTime(const QDateTime& time)
{
    return static_cast<double>(time.toMSecsSinceEpoch()) / 1000;
}

ChartSeries& curveNamed(ChartSpec& chart, const QString& name)
{
    for (ChartSeries& series : chart.series) {
        if (series.name == name)
            return series;
    }
    return chart.series.emplace_back(ChartSeries{.name = name, .colour = static_cast<int>(chart.series.size())});
}

/// A point for each stretch of readings, so that a day's sweep draws as fast as a minute's.
struct HostPoint {
    double time = 0;
    /// No readings were taken just before it, because the sweep was stopped, so the line breaks here.
    bool afterGap = false;
    HostState state;
    std::optional<double> ownCores;
};

std::vector<HostPoint> hostPoints(const QList<HostRecord>& readings)
{
    constexpr qsizetype mostPoints = 600;
    const auto stretch = static_cast<size_t>(readings.size() / mostPoints + 1);
    std::vector<HostPoint> points;
    std::vector<const HostRecord*> group;
    bool afterGap = false;
    for (qsizetype index = 0; index < readings.size(); ++index) {
        const HostRecord& reading = readings[index];
        group.push_back(&reading);
        const HostRecord* next = index + 1 < readings.size() ? &readings[index + 1] : nullptr;
        const bool endsHere = !next || reading.at.msecsTo(next->at) > next->spanMs + 2000;
        if (group.size() < stretch && !endsHere)
            continue;
        points.push_back({chartTime(reading.at), std::exchange(afterGap, endsHere), stateOf(group), reading.ownCores});
        group.clear();
    }
    return points;
}

template <class Read>
void addHostTrace(ChartSpec& chart, const std::vector<HostPoint>& points, const QString& name, int colour, Read read)
{
    constexpr double gap = std::numeric_limits<double>::quiet_NaN();
    ChartSeries series{.name = name, .kind = SeriesKind::Trace, .colour = colour};
    bool known = false;
    for (const HostPoint& point : points) {
        const std::optional<double> value = read(point);
        known |= value.has_value();
        if (point.afterGap)
            series.points.push_back({point.time - 0.001, gap});
        series.points.push_back({point.time, value.value_or(gap)});
    }
    if (known)
        chart.series.push_back(std::move(series));
}

/// Markers along the foot of a chart wherever `say` has something to say.
template <class Say>
void addHostMarks(ChartSpec& chart, const std::vector<HostPoint>& points, const QString& name, int colour, Say say)
{
    ChartSeries series{.name = name, .kind = SeriesKind::Scatter, .colour = colour};
    for (const HostPoint& point : points) {
        if (const QString tip = say(point.state); !tip.isEmpty())
            series.points.push_back({.x = point.time, .y = 0, .tip = tip});
    }
    if (!series.points.empty())
        chart.series.push_back(std::move(series));
}

std::optional<double> inUnits(std::optional<double> value, double unit)
{
    return value ? std::optional(*value / unit) : std::nullopt;
}

} // namespace

BarSpec probeBars(const ProbeRecord& probe, const ProbeRecord* twin)
{
    const ComparedProbe compared = comparedProbeOf(probe, twin);
    BarSpec spec{.title = text("%1 against %2", compared.ownName, compared.name),
                 .axisLabel = text("% of %1", compared.name),
                 .reference = 100,
                 .emptyHint = compared.series.empty() ? "Bars appear once there is a twin or an earlier healthy check."
                                                      : "These checks used different methods, and cannot be compared.",
                 .caption = "Medians. Whiskers span the middle half of the samples.",
                 .subtitle = checkSubtitle(probe)};
    for (const ProbeSeries& series : probe.series) {
        const ProbeSeries* other = findComparable(compared.series, series);
        if (!other || !decidesVerdict(series) || series.values.empty())
            continue;
        const double scale = 100 / medianOf(*other);
        for (const ProbeSeries* side : {&series, other}) {
            const bool own = side == &series;
            spec.bars.push_back(
                {.label = own ? compared.ownName : compared.name,
                 .value = medianOf(*side) * scale,
                 .interval = Interval{*quantile(side->values, 0.25) * scale, *quantile(side->values, 0.75) * scale},
                 .colour = own ? 0 : 1,
                 .note = probeValueText(series.microbenchmark, medianOf(*side)),
                 .group = titleOf(series)});
        }
    }
    return spec;
}

ChartSpec traceChart(const ProbeRecord& probe, Microbenchmark microbenchmark, const ProbeRecord* twin)
{
    const ProbeSeries* own = findSeries(probe.series, microbenchmark);
    ChartSpec chart{.title = text("%1: %2, every sample", oneLine(probe.machine.name, 40),
                                  own ? titleOf(*own) : infoOf(microbenchmark).title),
                    .x = {.label = "Seconds into the test", .fromZero = true},
                    .y = microbenchmarkAxis(microbenchmark),
                    .emptyHint = "This was not measured.",
                    .caption = own ? text("Method: %1.", oneLine(own->kind)) : QString(),
                    .subtitle = checkSubtitle(probe)};
    if (!own)
        return chart;
    const ComparedProbe compared = comparedProbeOf(probe, twin);
    for (const ProbeSeries* side : {own, findComparable(compared.series, *own)}) {
        if (!side)
            continue;
        ChartSeries& curve = curveNamed(chart, chart.series.empty() ? compared.ownName : compared.name);
        for (size_t index = 0; index < std::min(side->values.size(), side->endSeconds.size()); ++index)
            curve.points.push_back({side->endSeconds[index] - side->startSeconds, side->values[index]});
        if (curve.points.size() > 60)
            curve.kind = SeriesKind::Trace;
    }
    return chart;
}

ChartSpec probeHistoryChart(const QList<ProbeRecord>& probes, Microbenchmark microbenchmark)
{
    ChartSpec chart{.title = text("%1, check by check", QString(infoOf(microbenchmark).title)),
                    .x = {"Date", AxisScale::Time},
                    .y = microbenchmarkAxis(microbenchmark),
                    .emptyHint = "Every check adds a point here.",
                    .caption = "Medians. A hollow point is a check that found something wrong."};
    QStringList kinds;
    for (qsizetype index = 0; index < probes.size(); ++index) {
        const ProbeRecord& probe = probes[index];
        const ProbeSeries* series = findSeries(probe.series, microbenchmark);
        if (!series)
            continue;
        if (!kinds.contains(series->kind))
            kinds << series->kind;
        const Health verdict = verdictOf(probe);
        const QString name =
            series->kind == kinds.first() ? probe.machine.name : probe.machine.name + ", " + series->kind;
        curveNamed(chart, name)
            .points.push_back({.x = chartTime(probe.startedAt),
                               .y = medianOf(*series),
                               .hollow = !isFine(verdict),
                               .tip = text("%1\n%2, %3", probeLabel(probe),
                                           probeValueText(microbenchmark, medianOf(*series)), titleOf(verdict)),
                               .payload = static_cast<int>(index)});
    }
    for (ChartSeries& curve : chart.series)
        std::sort(curve.points.begin(), curve.points.end(),
                  [](const ChartPoint& a, const ChartPoint& b) { return a.x < b.x; });
    return chart;
}

QList<ChartSpec> hostCharts(const Session& session)
{
    const std::vector<HostPoint> points = hostPoints(session.machineLog().host);
    const MachineIdentity machine = session.machine();
    const auto chartOf = [&](const char* title, const char* unit) {
        return ChartSpec{.title = title,
                         .x = {"Time of day", AxisScale::Time},
                         .y = {.label = unit, .fromZero = true},
                         .caption = session.machineName()};
    };
    ChartSpec cpu = chartOf("CPU", "cores");
    if (const QString nice = serverNiceText(session); nice.toInt() != 0)
        cpu.title += ", server at nice " + nice;
    addHostTrace(cpu, points, "this sweep", 0, [](const HostPoint& point) { return point.ownCores; });
    addHostTrace(cpu, points, "other programs", 1, [](const HostPoint& point) { return point.state.otherCores; });
    addHostMarks(cpu, points, "busy", chartColour::warning, [&](const HostState& state) {
        return state.isBusy(machine.cores) ? state.loadSentence() : QString();
    });
    addHostMarks(cpu, points, "hot", chartColour::bad, [](const HostState& state) {
        return state.thermalLevel > 0 ? "Thermal pressure: " + thermalName(*state.thermalLevel) : QString();
    });

    ChartSpec memory = chartOf("Memory", "GB");
    addHostTrace(memory, points, "available", 0,
                 [](const HostPoint& point) { return inUnits(point.state.availableBytes, 1e9); });
    addHostTrace(memory, points, "wired", 1,
                 [](const HostPoint& point) { return inUnits(point.state.wiredBytes, 1e9); });
    addHostMarks(memory, points, "pressure", chartColour::warning, [](const HostState& state) {
        return state.memoryPressure > 0 || state.isSwapping() ? state.memorySentence() : QString();
    });

    ChartSpec power = chartOf("GPU power", "W");
    addHostTrace(power, points, {}, 0, [](const HostPoint& point) { return point.state.gpuWatts; });
    ChartSpec clock = chartOf("GPU frequency", "MHz");
    addHostTrace(clock, points, {}, 0, [](const HostPoint& point) { return point.state.gpuMhz; });

    QList<ChartSpec> charts{cpu, memory, power, clock};
    charts.removeIf([](const ChartSpec& chart) { return chart.series.empty(); });
    return charts;
}

} // namespace twinbench
