#include "models/common/text.h"
#include "models/compare/contract_verdict.h"
#include "models/export/report_parts.h"
#include "models/plan/spelling.h"
#include "models/views/probe_tables.h"

#include <algorithm>

namespace twinbench {
namespace {

struct Reading {
    double value = 0;
    QString row;
    std::optional<Interval> interval;
};

/// By tier, in rising order of value.
std::map<int, std::vector<Reading>> readingsOf(const SourceRows& rows, Metric figure, const FigureSlice& slice)
{
    std::map<int, std::vector<Reading>> tiers;
    for (const SourceRow& row : rows) {
        for (const CellResult& cell : row.result->cells) {
            const auto estimate = figureOf(cell, figure);
            if (estimate && estimate->median > 0 && cell.key.mode == slice.mode &&
                cell.key.concurrency == slice.concurrency)
                tiers[cell.key.context].push_back({estimate->median, row.name, estimate->interval});
        }
    }
    for (auto& entry : tiers)
        std::stable_sort(entry.second.begin(), entry.second.end(),
                         [](const Reading& a, const Reading& b) { return a.value < b.value; });
    return tiers;
}

QString spreadText(Metric figure, int tier, const std::vector<Reading>& readings, bool namesRows)
{
    const Reading& least = readings.front();
    const Reading& most = readings.back();
    const auto one = [&](const Reading& reading) {
        return namesRows ? text("%1 (%2)", metricText(figure, reading.value), reading.row)
                         : metricText(figure, reading.value);
    };
    if (readings.size() == 1)
        return text("at %1, %2", tierText(tier), one(least));
    if (most.value < least.value * (1 + defaultMargin))
        return text("at %1, about %2 for each of %3", tierText(tier),
                    metricText(figure, readings[readings.size() / 2].value), counted(readings.size(), "row"));
    const char* doubt = !least.interval || !most.interval            ? " (with no interval)"
                        : least.interval->high >= most.interval->low ? " (but their intervals overlap)"
                                                                     : "";
    return text("at %1, from %2 to %3, a factor of %4%5", tierText(tier), one(least), one(most),
                most.value / least.value, doubt);
}

QString figureFinding(const SourceRows& rows, Metric figure)
{
    const FigureSlice slice = withDefaults({{{figure}}}, rows);
    const auto tiers = readingsOf(rows, figure, slice);
    if (tiers.empty())
        return {};
    QStringList spreads{spreadText(figure, tiers.begin()->first, tiers.begin()->second, rows.size() > 1)};
    if (tiers.size() > 1)
        spreads << spreadText(figure, tiers.rbegin()->first, tiers.rbegin()->second, rows.size() > 1);
    return text("%1, %2%3: %4.", metricName(figure), nameOf(*slice.mode),
                slice.concurrency > 1 ? ", " + counted(*slice.concurrency, "stream") : QString(), spreads.join("; "));
}

QString modeRatioFinding(const Session& session, ModeRatioKind kind)
{
    const std::vector<ModeRatio> ratios = modeRatios(session, kind);
    if (ratios.empty())
        return {};
    const ModeRatio& most =
        *std::max_element(ratios.begin(), ratios.end(), [](const auto& a, const auto& b) { return a.ratio < b.ratio; });
    const bool saving = kind == ModeRatioKind::CacheSaving;
    return text("The largest %1 is %2×, for %3 at %4: a TTFT of %5 %6 against %7 uncached.",
                saving ? "cache saving" : "cold-start penalty", most.ratio, rowName(session, most.cell.row),
                tierText(most.cell.context), durationText(most.otherMs), saving ? "cached" : "from launch",
                durationText(most.uncachedMs));
}

QString coverageFinding(const Session& session, const SourceRows& rows)
{
    int cells = 0;
    int withFigures = 0;
    int accepted = 0;
    int dropped = 0;
    int skipped = 0;
    for (const SourceRow& row : rows) {
        for (const CellResult& cell : row.result->cells) {
            ++cells;
            withFigures += hasFigures(cell) ? 1 : 0;
            accepted += cell.roundsAccepted;
            dropped += cell.roundsDropped;
            skipped += cell.skip ? 1 : 0;
        }
    }
    if (session.isImported())
        return text("%1 imported from %2; Twinbench measured none.", counted(withFigures, "cell"),
                    session.runs().first().importedFrom);
    const QString losses =
        text("%1 excluded or failed, %2 skipped", counted(dropped, "trial"), counted(skipped, "cell"));
    const bool finished = session.end() && session.end()->reason == RunEnd::Finished;
    if (withFigures > 0) {
        return text("Figures for %1 of %2, from %3; %4.%5", withFigures, counted(cells, "cell"),
                    counted(accepted, "accepted trial"), losses,
                    finished ? "" : " The run did not reach the end of its plan.");
    }
    return dropped + skipped == 0
               ? "Nothing was measured: the session holds no trial, so this report has no figure."
               : text("No trial was accepted, so this report has no figure: %1. The reasons are listed below.", losses);
}

} // namespace

QStringList headlineFindings(const ReportFacts& facts)
{
    QStringList findings;
    const CompareSide& first = facts.sides.first();
    for (const SessionComparison& comparison : facts.comparisons)
        findings << comparison.headline << (comparison.hint ? hintText(*comparison.hint) : QString())
                 << comparison.contract;
    if (facts.comparisons.empty()) {
        for (const Metric figure : {Metric::Decode, Metric::Prefill, Metric::Ttft})
            findings << figureFinding(facts.rows, figure);
        for (const ModeRatioKind kind : {ModeRatioKind::CacheSaving, ModeRatioKind::ColdStartPenalty})
            findings << modeRatioFinding(*first.session, kind);
        for (const FactorStudy& study : factorStudies(*first.session)) {
            if (study.metric == Metric::Decode && findings.size() < 9)
                findings << text("%1: %2.", study.title(), study.summary);
        }
        for (const Metric figure : extraMetrics(resultsOf(facts.rows)))
            findings << figureFinding(facts.rows, figure);
        if (agreedContract(*first.session))
            findings << contractVerdict(*first.session).sentence;
    }
    for (const CompareSide& side : facts.sides) {
        if (!sessionAilment(*side.session).isEmpty())
            findings.prepend(facts.about(side, "The hardware check said " + sessionHealthText(*side.session)));
        findings << facts.about(side, coverageFinding(*side.session, facts.rowsOf(*side.session)));
    }
    findings.removeAll(QString());
    return findings;
}

} // namespace twinbench
