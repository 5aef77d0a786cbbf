#include "models/logs/views/log_overview.h"

#include "models/common/text.h"
#include "models/logs/views/log_notes.h"
#include "models/logs/views/log_speed_charts.h"
#include "models/logs/views/log_tables.h"
#include "models/logs/views/log_words.h"
#include <algorithm>

namespace twinbench {
namespace {

/// Only the figures that the log gives, the most telling first.
std::vector<LogHeadline> logHeadlines(const LogSummary& summary)
{
    constexpr size_t most = 6;
    std::vector<LogHeadline> headlines;
    const auto addRate = [&](const char* name, const std::optional<LogDistribution>& spread) {
        if (spread)
            headlines.push_back(
                {name, text("%1 tok/s", spread->median), text("8 in 10: %1 to %2", spread->p10, spread->p90)});
    };
    if (summary.requests == 0 && summary.httpRequests > 0)
        headlines.push_back({"HTTP requests", grouped(summary.httpRequests), "none with timings"});
    else
        headlines.push_back({"Requests", grouped(summary.requests),
                             summary.seconds ? "in " + logSpanText(*summary.seconds) : "with timings"});
    if (const auto& wait = summary.ttftMs)
        headlines.push_back({"Median TTFT", durationText(wait->median), "90% within " + durationText(wait->p90)});
    addRate("Median decode", summary.decodeTps);
    addRate("Median prefill", summary.prefillTps);
    addRate("Average output while active", summary.intervalGenerationTps);
    addRate("Average input while active", summary.intervalPromptTps);
    if (summary.delivery)
        headlines.push_back(
            {"Best 10 seconds", text("%1 tok/s", summary.delivery->bestTps[1]), "all requests together"});
    if (summary.cachedShare)
        headlines.push_back({"From cache", wholePercentText(*summary.cachedShare), "of prompt tokens"});
    if (summary.draftAcceptance)
        headlines.push_back({"Drafts accepted", wholePercentText(*summary.draftAcceptance), "of drafted tokens"});
    if (summary.delivery)
        headlines.push_back({"Time decoding", measuredPercentText(summary.delivery->dutyCycle), "at least"});
    headlines.resize(std::min(headlines.size(), most));
    return headlines;
}

QString logSpeedSentence(const LogSummary& summary)
{
    QStringList did;
    if (summary.ttftMs)
        did << text("got its first token in %1 (plus any time in a queue)", durationText(summary.ttftMs->median));
    if (summary.decodeTps)
        did << text("decoded at %1 tok/s", summary.decodeTps->median);
    if (!did.isEmpty())
        return text("The median request %1.", did.join(" and "));
    if (summary.intervalGenerationTps)
        return text("While active, the server wrote a median of %1 tok/s for all requests together.",
                    summary.intervalGenerationTps->median);
    if (summary.httpMs)
        return text("The median request took %1 from start to end.", durationText(summary.httpMs->median));
    return "This log holds no timings of requests.";
}

} // namespace

QString logAnswer(const LogSummary& summary)
{
    // Checkpoints are listed for their cost, but a healthy server makes them too.
    const auto isTrouble = [](const LogTroubleSum& sum) { return sum.trouble != LogTrouble::checkpoint; };
    const auto kinds = std::count_if(summary.trouble.begin(), summary.trouble.end(), isTrouble);
    if (kinds == 0)
        return logSpeedSentence(summary);
    const LogTroubleSum& worst = summary.trouble.front();
    QString name = troubleTitle(worst.trouble);
    if (name[1].isLower())
        name[0] = name[0].toLower();
    return text("%1 %2: %3, %4.", logSpeedSentence(summary),
                kinds == 1 ? QString("One kind of trouble") : text("The worst of %1 kinds of trouble", kinds), name,
                worst.count == 1 ? QString("once") : counted(worst.count, "time"));
}

LogOverview logOverview(const LogReport& report)
{
    const ServerLog& log = report.log;
    LogOverview overview{logTitle(log),
                         logKindNames(log).join(", ") + " · " + counted(log.tally.lines, "line"),
                         logAnswer(report.summary),
                         logHeadlines(report.summary),
                         logWarnings(log, report.axis, report.summary),
                         report.notes,
                         {},
                         {},
                         logFigureTable(log, report.summary),
                         logTroubleTable(log, report.summary)};
    for (const LogMetric metric : {LogMetric::decode, LogMetric::prefill, LogMetric::ttft}) {
        overview.spreads[static_cast<size_t>(metric)] = logSpreadChart(report, metric);
        overview.byContext[static_cast<size_t>(metric)] = logContextChart(report, metric);
    }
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
