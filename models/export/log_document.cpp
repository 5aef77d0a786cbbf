#include "models/export/log_document.h"

#include "models/common/text.h"
#include "models/logs/views/log_overview.h"
#include "models/logs/views/log_tables.h"
#include "models/logs/views/log_timeline.h"
#include "models/logs/views/log_words.h"

namespace twinbench {
namespace {

void addLogTrouble(Report& report, const LogReport& log)
{
    QStringList lines;
    for (const LogTroubleSum& sum : log.summary.trouble)
        lines << text("%1, %2 (%3). %4", troubleTitle(sum.trouble), counted(sum.count, "time"), troubleCost(sum),
                      troubleAdvice(sum.trouble, log.log));
    report.add(ReportText::Kind::Heading, "Trouble");
    if (lines.isEmpty())
        report.add(ReportText::Kind::Paragraph, noTroubleText(log.log));
    else
        report.add(ReportText::Kind::Bullets, lines);
}

} // namespace

Report logDocument(const LogReport& log, const std::optional<LogComparison>& comparison)
{
    using Kind = ReportText::Kind;
    const LogOverview overview = logOverview(log);
    Report report{.title = text("What %1 shows", oneLine(overview.title, 100)), .subtitle = overview.origin};
    report.add(Kind::Paragraph, overview.answer);
    report.add(overview.figures);
    if (comparison) {
        report.add(Kind::Heading, "Before and after");
        report.add(logSidesTable(*comparison));
        report.add(logChangeTable(*comparison, LogHeadings::screen));
        for (const QString& caution : logCautions(*comparison))
            report.add(Kind::Aside, caution);
    }
    if (log.summary.ttftMs || log.summary.decodeTps || log.summary.prefillTps)
        report.add(Kind::Heading, "Speed");
    report.add(overview.spreads.back());
    for (size_t metric = 0; metric < overview.byContext.size(); ++metric) {
        // Without the prompts' lengths, the histogram is all that can be said of a rate.
        const bool isRate = metric + 1 < overview.byContext.size();
        report.add(overview.byContext[metric].isEmpty() && isRate ? overview.spreads[metric]
                                                                  : overview.byContext[metric]);
    }
    report.add(logContextTable(log.summary));
    const LogTimeline timeline = logTimeline(log, std::nullopt, comparison ? comparison->cutTime : std::nullopt);
    if (!timeline.throughput.isEmpty() || !timeline.concurrency.isEmpty())
        report.add(Kind::Heading, "Over time");
    report.add(timeline.throughput);
    report.add(timeline.concurrency);
    addLogTrouble(report, log);
    if (!overview.notes.isEmpty()) {
        report.add(Kind::Heading, "What this log cannot show");
        report.add(Kind::Bullets, overview.notes);
    }
    return report;
}

} // namespace twinbench
