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
    report.add(ReportText::Kind::Heading, "Trouble");
    if (log.summary.trouble.empty())
        return report.add(ReportText::Kind::Paragraph, noTroubleText(log.log, log.summary));
    // The advice is too long for a column, so it follows the table.
    Table table = logTroubleTable(log.log, log.summary);
    QStringList advice;
    for (std::vector<Value>& row : table.rows) {
        advice << row.front().display() + ": " + row.back().display();
        row.pop_back();
    }
    table.columns.removeLast();
    table.title.clear();
    table.figureColumns.clear();
    report.add(std::move(table));
    report.add(ReportText::Kind::Bullets, advice);
}

void addLogTimeline(Report& report, const LogReport& log, std::optional<double> cutTime)
{
    const LogTimeline timeline = logTimeline(log, std::nullopt, cutTime);
    // If requests never overlapped, their chart only repeats that of the output.
    const bool isOneAtATime = log.summary.delivery && log.summary.delivery->secondsAtConcurrency.size() <= 2;
    const ChartSpec concurrency = isOneAtATime ? ChartSpec() : timeline.concurrency;
    if (!timeline.throughput.isEmpty() || !concurrency.isEmpty())
        report.add(ReportText::Kind::Heading, "Over time");
    report.add(timeline.throughput);
    report.add(concurrency);
}

} // namespace

Report logDocument(const LogReport& log, const std::optional<LogComparison>& comparison)
{
    using Kind = ReportText::Kind;
    const LogOverview overview = logOverview(log);
    Report report{.title = text("What %1 shows", oneLine(overview.title, 100)),
                  .subtitle = overview.origin + " · Report by Twinbench " TWINBENCH_VERSION};
    report.add(Kind::Lead, overview.answer);
    for (const QString& warning : overview.warnings)
        report.add(Kind::Aside, warning);
    addLogTrouble(report, log);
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
    addLogTimeline(report, log, comparison ? comparison->cutTime : std::nullopt);
    report.add(Kind::Heading, "All figures");
    Table figures = overview.figures;
    figures.title.clear();
    report.add(std::move(figures));
    if (const QStringList notes = overview.notes.mid(overview.warnings.size()); !notes.isEmpty()) {
        report.add(Kind::Heading, "Notes on the figures");
        report.add(Kind::Bullets, notes);
    }
    return report;
}

} // namespace twinbench
