#include "models/views/sweep_charts.h"

#include "models/common/text.h"
#include "models/plan/spelling.h"
#include "models/views/predicted_views.h"
#include "models/views/provenance.h"
#include "models/views/wording.h"

#include <QRegularExpression>

#include <algorithm>
#include <cmath>
#include <set>

namespace twinbench {
namespace {

QString quantOf(const RowResult& row)
{
    return row.label.quant.isEmpty() ? "unknown" : oneLine(row.label.quant, 40);
}

/// The session's quants, ordered by the bits that their names state and then by the size of the weights.
QStringList quantsInOrder(const Session& session)
{
    static const QRegularExpression digits(R"(\d+)");
    std::set<std::tuple<int, qint64, QString>> ordered;
    for (const RowSpec& spec : session.rows()) {
        const RowResult& row = session.result(spec.key);
        ordered.emplace(digits.match(row.label.quant).captured().toInt(),
                        row.visit ? row.visit->server.weightsBytes.value_or(0) : 0, quantOf(row));
    }
    QStringList quants;
    for (const auto& entry : ordered)
        quants << std::get<QString>(entry);
    quants.removeDuplicates();
    return quants;
}

ChartAxis contextAxis(const Session& session)
{
    ChartAxis axis{"Context (tokens)", AxisScale::Tier};
    for (const RowSpec& row : session.plan().rows) {
        for (const double tier : session.plan().tiersOf(row)) {
            const Interval before = axis.covers.value_or(Interval{tier, tier});
            axis.covers = Interval{std::min(before.low, tier), std::max(before.high, tier)};
        }
    }
    return axis;
}

ChartAxis acrossAxis(const Session& session, const CurveOptions& options)
{
    if (options.across == Across::Quant)
        return {text("Quant, at %1", tierText(options.tier)), AxisScale::Category, quantsInOrder(session)};
    if (options.across == Across::Concurrency)
        return {text("Streams, at %1", tierText(options.tier)), AxisScale::Tier};
    ChartAxis axis = contextAxis(session);
    if (options.concurrency > 1)
        axis.label += text(", %1 streams", options.concurrency);
    return axis;
}

bool isOnChart(const CellKey& cell, const CurveOptions& options)
{
    return !options.hiddenModes.contains(cell.mode) &&
           (options.across == Across::Context || cell.context == options.tier) &&
           (options.across == Across::Concurrency || cell.concurrency == options.concurrency);
}

/// What the rows that differ only in quant have in common.
QString familyOf(const Session& session, const RowResult& row)
{
    RowResult family{row.spec, {row.label.model, {}}};
    return oneLine(family.title() + (session.plan().servers.size() > 1 ? " on " + row.spec.server : QString()), 120);
}

ChartSeries& seriesFor(ChartSpec& spec, const ChartSeries& wanted)
{
    const auto found = std::find_if(spec.series.begin(), spec.series.end(), [&](const ChartSeries& series) {
        return series.name == wanted.name && series.kind == wanted.kind && series.dash == wanted.dash;
    });
    if (found != spec.series.end())
        return *found;
    const auto namesake = std::find_if(spec.series.begin(), spec.series.end(),
                                       [&](const ChartSeries& series) { return series.name == wanted.name; });
    const int colour = namesake == spec.series.end() ? wanted.colour : namesake->colour;
    spec.series.push_back({wanted.name, wanted.kind, colour, wanted.dash});
    return spec.series.back();
}

QString withFindings(const QString& tip, const Findings& findings)
{
    return findings.isEmpty() ? tip : tip + '\n' + codesOf(findings).join(", ");
}

void sortPoints(ChartSpec& spec)
{
    for (ChartSeries& series : spec.series)
        std::stable_sort(series.points.begin(), series.points.end(), [](auto& a, auto& b) { return a.x < b.x; });
}

} // namespace

Dash dashOf(Mode mode)
{
    // The pattern says what kind of mode it is. Plain dashes are kept for predictions.
    const ModeInfo& info = modeInfo(mode);
    if (info.startsCold)
        return Dash::DashDotDot;
    if (!info.repeatsPrompt)
        return Dash::Solid;
    return info.addedTokens > 0 ? Dash::DashDot : Dash::Dotted;
}

QString curveReading(const ChartSpec& spec, bool imported)
{
    constexpr std::array dashNames{"Solid", "Dashed", "Dotted", "Dash-dot", "Dash-dot-dot"};
    std::set<Mode> modes;
    bool bars = false;
    bool hollow = false;
    for (const ChartSeries& series : spec.series) {
        for (const ChartPoint& point : series.points) {
            modes.insert(point.payload.value<CellKey>().mode);
            bars |= point.interval.has_value();
            hollow |= point.hollow;
        }
    }
    QString reading;
    for (const Mode mode : modes.size() > 1 ? modes : std::set<Mode>())
        reading += text("%1: %2. ", dashNames[static_cast<size_t>(dashOf(mode))], nameOf(mode));
    return reading + (imported ? "Imported points keep their source's definition" : "Points are medians") +
           (bars ? "; bars are 95% intervals over the launches measured" : "") +
           (hollow ? "; at hollow points the cache state is unproven." : ".");
}

ChartSpec curveChart(const Session& session, const CurveOptions& options)
{
    const Metric figure = options.figure;
    ChartSpec spec{
        metricTitle(figure),
        acrossAxis(session, options),
        {.scale = metricInfo(figure).scale == MetricScale::Log ? AxisScale::Log : AxisScale::Linear, .fromZero = true}};
    const QStringList titles = rowTitles(session);
    bool anyAccepted = false;
    for (int index = 0; index < titles.size(); ++index) {
        const RowResult& row = session.result(session.rows()[index].key);
        const QString name = options.across == Across::Quant ? familyOf(session, row) : titles[index];
        for (const CellResult& cell : row.cells) {
            const auto value = isOnChart(cell.key, options) ? figureOf(cell, figure) : std::nullopt;
            const bool accepted = cell.roundsAccepted > 0 || cell.origin == Origin::Imported;
            anyAccepted |= accepted && isOnChart(cell.key, options);
            if (!value || !accepted || (cell.key.context == 0 && options.across == Across::Context))
                continue;
            const auto x =
                static_cast<double>(options.across == Across::Context ? cell.key.context
                                    : options.across == Across::Quant ? spec.x.categories.indexOf(quantOf(row))
                                                                      : cell.key.concurrency);
            const QString place =
                titles[index] + '\n' + cellPlace(cell.key) + (cell.origin == Origin::Imported ? ", imported\n" : "\n");
            const QVariant payload = QVariant::fromValue(cell.key);
            const bool unproven = cell.cacheProof == CacheProof::None;
            seriesFor(spec, {name, SeriesKind::Curve, index, dashOf(cell.key.mode)})
                .points.push_back({x, value->median, value->interval, unproven,
                                   withFindings(place + estimateText(figure, *value), cell.findings), payload});
            for (const double sample : options.singleTrials ? value->samples : std::vector<double>()) {
                seriesFor(spec, {name, SeriesKind::Dots, index})
                    .points.push_back(
                        {x, sample, {}, unproven, place + "One trial: " + metricText(figure, sample), payload});
            }
        }
    }
    sortPoints(spec);
    spec.emptyHint = anyAccepted ? metricInfo(figure).whyAbsent
                                 : text("%1\nIts curves grow as trials finish.", metricInfo(figure).meaning);
    spec.caption = curveReading(spec, session.isImported()) + '\n' +
                   provenanceOf(session, [&](const CellKey& cell) { return isOnChart(cell, options); });
    if (options.across == Across::Context && isOnChart({}, options) && !options.predictedTiers.isEmpty()) {
        const std::vector<ChartSeries> predicted = predictedSeries(session, figure, options.predictedTiers);
        spec.series.insert(spec.series.end(), predicted.begin(), predicted.end());
        if (!predicted.empty())
            spec.caption.prepend("Dashed: predicted, not measured. ");
    }
    return spec;
}

ChartSpec modeRatioChart(const Session& session, ModeRatioKind kind)
{
    const bool saving = kind == ModeRatioKind::CacheSaving;
    ChartSpec spec{saving ? "Cache saving: uncached ÷ cached TTFT" : "Cold-start penalty: cold-start ÷ uncached TTFT",
                   contextAxis(session),
                   {.label = "Ratio of TTFTs (×)", .fromZero = true}};
    spec.marks.push_back({1, {}, chartColour::neutral, true});
    const QStringList titles = rowTitles(session);
    QHash<QString, int> places;
    for (const RowSpec& row : session.rows())
        places.insert(row.key, static_cast<int>(places.size()));
    for (const ModeRatio& ratio : modeRatios(session, kind)) {
        const int index = places[ratio.cell.row];
        const QString name =
            titles[index] + (ratio.cell.concurrency > 1 ? text(", %1 streams", ratio.cell.concurrency) : "");
        const QString place = titles[index] + '\n' + cellPlace(ratio.cell) + '\n';
        const QVariant payload = QVariant::fromValue(ratio.cell);
        const bool unproven = hasCode(ratio.findings, FindingCode::CacheUnproven);
        const double x = ratio.cell.context;
        seriesFor(spec, {name, SeriesKind::Curve, index, ratio.cell.concurrency > 1 ? Dash::Dotted : Dash::Solid})
            .points.push_back({x,
                               ratio.ratio,
                               {},
                               unproven,
                               withFindings(place + text("%1×", ratio.ratio), ratio.findings),
                               payload});
        // The single points are spread to the right in the order measured, so that none hides another or the median.
        const auto count = static_cast<double>(ratio.points.size());
        int number = 0;
        for (const double point : ratio.points) {
            const QString tip = place + text("%1 %2: %3×", saving ? "Replay" : "Launch", ++number, point);
            seriesFor(spec, {name, SeriesKind::Dots, index})
                .points.push_back(
                    {x * std::pow(1.1, (number + 0.5) / (count + 0.5)), point, {}, unproven, tip, payload});
        }
    }
    sortPoints(spec);
    spec.emptyHint = saving ? "A warm sweep measures each prompt unseen and then replayed. Their ratio appears here."
                            : "Choose Cold and tick “Also warm” to measure launches beside warm trials.";
    spec.caption = text("Large points are ratios of medians; beside them is each %1.\n%2", saving ? "replay" : "launch",
                        provenanceOf(session));
    return spec;
}

Table modeRatioSummary(const Session& session, ModeRatioKind kind)
{
    const bool saving = kind == ModeRatioKind::CacheSaving;
    const QStringList figures{"Tier", "Uncached", saving ? "Cached" : "Cold start", saving ? "Saving" : "Penalty"};
    Table table{saving ? "Cache saving" : "Cold-start penalty",
                QStringList{"Row"} + figures + QStringList{saving ? "Each replay" : "Each launch", "Findings"},
                {},
                figures};
    const QStringList titles = rowTitles(session);
    for (const ModeRatio& ratio : modeRatios(session, kind)) {
        QStringList points;
        for (const double point : ratio.points)
            points << text("%1×", point);
        const QString streams = ratio.cell.concurrency > 1 ? text(", %1 streams", ratio.cell.concurrency) : QString();
        table.rows.push_back({titles.value(session.rows().indexOf(session.result(ratio.cell.row).spec)) + streams,
                              tierText(ratio.cell.context), durationText(ratio.uncachedMs), durationText(ratio.otherMs),
                              text("%1×", ratio.ratio), points.join("  "), codesOf(ratio.findings).join(", ")});
    }
    return table;
}

} // namespace twinbench
