#include "models/common/text.h"
#include "models/export/report_parts.h"
#include "models/health/diagnosis.h"
#include "models/health/probe_series.h"
#include "models/health/reference.h"
#include "models/views/health_charts.h"

namespace twinbench {
namespace {

void addSideBySide(Report& report, const ProbeRecord& a, const ProbeRecord& b)
{
    Table table{"The checks side by side", {"Reading", a.machine.name, b.machine.name, "Speed"}};
    table.figureColumns = table.columns.mid(1);
    for (const ProbeSeries& series : b.series) {
        if (const auto ratio = speedRatio(series, a.series); ratio && decidesVerdict(series)) {
            table.rows.push_back({titleOf(series),
                                  probeValueText(series.microbenchmark, medianOf(*findComparable(a.series, series))),
                                  probeValueText(series.microbenchmark, medianOf(series)), text("%1×", *ratio)});
        }
    }
    report.add(std::move(table));
    if (const ProbeSeries* compute = computeSeries(a))
        report.add(traceChart(a, compute->microbenchmark, &b));
}

} // namespace

void addHealth(Report& report, const ReportFacts& facts)
{
    using Kind = ReportText::Kind;
    report.add(Kind::Heading, "Appendix: hardware checks");
    std::optional<ProbeRecord> first;
    for (const CompareSide& side : facts.sides) {
        const ProbeRecord* probe = mostRelevantProbe(side.session->machineLog());
        if (!probe) {
            report.add(Kind::Paragraph, facts.about(side, "No hardware check is on record."));
            continue;
        }
        const Diagnosis diagnosis = diagnose(*probe);
        report.add(Kind::Paragraph, facts.about(side, text("The hardware check says %1. %2", nameOf(diagnosis.verdict),
                                                           diagnosis.summary)));
        report.add(Kind::Bullets, diagnosis.evidence);
        Table checks{"Every check", {"Time (UTC)", "Occasion", "Verdict"}};
        for (const LoggedProbe& check : side.session->machineLog().probes) {
            checks.rows.push_back({check.record.startedAt.toUTC().toString("yyyy-MM-dd HH:mm"),
                                   nameOf(check.record.occasion), nameOf(verdictOf(check.record))});
        }
        if (checks.rows.size() > 1)
            report.add(std::move(checks));
        ProbeRecord named = *probe;
        named.machine.name = side.name;
        if (!first)
            first = named;
        else if (first->startedAt != named.startedAt || first->series != named.series)
            addSideBySide(report, *first, named);
    }
}

} // namespace twinbench
