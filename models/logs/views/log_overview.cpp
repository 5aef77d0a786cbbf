#include "models/logs/views/log_overview.h"

#include "models/common/text.h"
#include "models/logs/views/log_notes.h"
#include "models/logs/views/log_speed_charts.h"
#include "models/logs/views/log_tables.h"
#include "models/logs/views/log_words.h"

namespace twinbench {
namespace {

LogHeadline rateHeadline(const QString& name, const std::optional<LogDistribution>& spread)
{
    if (!spread)
        return {name, significant(std::nullopt), "not in this log"};
    return {name, text("%1 tok/s", spread->median), text("p10 %1 · p90 %2", spread->p10, spread->p90)};
}

std::vector<LogHeadline> logHeadlines(const LogSummary& summary)
{
    const QString unknown = significant(std::nullopt);
    std::vector<LogHeadline> headlines;
    if (summary.requests == 0 && summary.httpRequests > 0)
        headlines.push_back({"HTTP requests", grouped(summary.httpRequests), "none with timings"});
    else
        headlines.push_back({"Requests", grouped(summary.requests),
                             summary.seconds ? "in " + logSpanText(*summary.seconds) : "with timings"});
    if (summary.requests == 0 && summary.intervals > 0) {
        headlines.push_back(rateHeadline("Interval average, generation", summary.intervalGenerationTps));
        headlines.push_back(rateHeadline("Interval average, prompts", summary.intervalPromptTps));
    } else {
        headlines.push_back(rateHeadline("Median decode", summary.decodeTps));
        headlines.push_back(rateHeadline("Median prefill", summary.prefillTps));
    }
    const auto& delivery = summary.delivery;
    const QString lack = summary.undatedRequests > 0 ? "no clock" : "not in this log";
    headlines.push_back({"Best 10 s delivered", delivery ? text("%1 tok/s", delivery->bestTps[1]) : unknown,
                         delivery ? text("1 s %1 · 60 s %2", delivery->bestTps[0], delivery->bestTps[2]) : lack});
    headlines.push_back({"Duty cycle", delivery ? "≥ " + measuredPercentText(delivery->dutyCycle) : unknown,
                         delivery ? text("overlap %1", delivery->overlap) : lack});
    if (summary.cachedShare)
        headlines.push_back({"From cache", measuredPercentText(summary.cachedShare), "of prompt tokens"});
    if (summary.draftAcceptance)
        headlines.push_back({"Drafts accepted", measuredPercentText(summary.draftAcceptance), "of drafted tokens"});
    return headlines;
}

} // namespace

LogOverview logOverview(const LogReport& report)
{
    const ServerLog& log = report.log;
    LogOverview overview{logTitle(log),
                         logKindNames(log).join(", ") + " · " + counted(log.tally.lines, "line"),
                         logHeadlines(report.summary),
                         logWarnings(log, report.axis, report.summary),
                         report.notes,
                         {logHistogram(report, LogRate::decode), logHistogram(report, LogRate::prefill),
                          logContextChart(report, LogRate::decode), logContextChart(report, LogRate::prefill)},
                         logFigureTable(log, report.summary),
                         logTroubleTable(log, report.summary)};
    for (const LogTroubleSum& sum : report.summary.trouble) {
        const LogIncident& first = log.incidents[sum.examples.front()];
        overview.troubleLines.push_back({first.firstLine, first.lastLine});
    }
    overview.noTroubleHint = noTroubleText(log);
    overview.restarts = static_cast<int>(logRestarts(log).size());
    if (const auto extent = report.axis.extent())
        overview.middleTime = logTimeText(report.axis.clock(), (extent->low + extent->high) / 2);
    overview.hasTimeline = report.summary.delivery || (report.summary.seconds && !report.summary.decodeTps);
    return overview;
}

} // namespace twinbench
