#include "models/common/text.h"
#include "models/health/diagnosis.h"
#include "models/health/gauges.h"
#include "models/health/reference.h"
#include "models/health/views/health_charts.h"
#include "models/report/report_parts.h"

namespace twinbench {

void addHealth(Report& report, const ReportFacts& facts)
{
    using Kind = ReportText::Kind;
    report.add(Kind::Heading, "Health");
    const ProbeRecord* first = nullptr;
    for (const CompareSide& side : facts.sides) {
        const ProbeRecord* probe = tellingProbe(side.session->machineLog());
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
        const ProbeSeries* compute = computeSeries(*probe);
        if (first && first != probe && compute) {
            report.add(chartOfBars(probeBars(*probe, first)));
            report.add(traceChart(*probe, compute->gauge, first));
        }
        first = first ? first : probe;
    }
}

} // namespace twinbench
