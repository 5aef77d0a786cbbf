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
        if (!spread)
            return;
        const QString detail = summary.partials.areAll ? "partial"
                               : spread->count == 1    ? "only one was timed"
                                                       : text("8 in 10: %1 to %2", spread->p10, spread->p90);
        headlines.push_back({name, text("%1 tok/s", spread->median), detail});
    };
    if (summary.requests == 0 && summary.httpRequests > 0)
        headlines.push_back({"HTTP requests", grouped(summary.httpRequests), "none with timings"});
    else if (summary.partials.areAll)
        headlines.push_back({"Requests", grouped(summary.requests), "unfinished"});
    else
        headlines.push_back({"Requests", grouped(summary.requests),
                             summary.seconds ? "in " + logSpanText(*summary.seconds) : "with timings"});
    if (summary.requests == 0 && summary.failedHttpRequests > 0)
        headlines.push_back({"Failed", grouped(summary.failedHttpRequests), "by their HTTP status"});
    if (const auto& wait = summary.ttftMs)
        headlines.push_back({"Median TTFT", logTtftText(summary, wait->median),
                             "90% within " + durationText(std::max(wait->p90, summary.ttftStepMs))});
    addRate("Median decode", summary.decodeTps);
    addRate("Median prefill", summary.prefillTps);
    if (const auto& spread = summary.promptOverTtftTps; spread && !summary.prefillTps)
        headlines.push_back({"Prompt ÷ TTFT", text("%1 tok/s", spread->median), "cache use unknown"});
    if (const auto& spread = summary.wholeTps; spread && !summary.decodeTps)
        headlines.push_back({"Output ÷ whole time", text("%1 tok/s", spread->median), "prefill included"});
    if (summary.httpMs && !summary.decodeTps)
        headlines.push_back({"Median duration", durationText(summary.httpMs->median),
                             "90% within " + durationText(summary.httpMs->p90)});
    addRate("Average output while active", summary.intervalGenerationTps);
    addRate("Average input while active", summary.intervalPromptTps);
    if (summary.delivery && *summary.seconds >= logPeakSeconds[1])
        headlines.push_back(
            {"Best 10 seconds", text("%1 tok/s", summary.delivery->bestTps[1]), "all requests together"});
    if (summary.cachedShare)
        headlines.push_back({"From cache", wholePercentText(*summary.cachedShare),
                             summary.cachedShareIsFloor ? "at least" : "of prompt tokens"});
    if (summary.draftAcceptance)
        headlines.push_back({"Drafts accepted", wholePercentText(*summary.draftAcceptance), "of drafted tokens"});
    if (summary.delivery)
        headlines.push_back({"Time decoding", measuredPercentText(summary.delivery->dutyCycle), "at least"});
    headlines.resize(std::min(headlines.size(), most));
    return headlines;
}

QString partialSpeedSentence(const LogPartials& partials)
{
    QStringList did;
    if (partials.prefillTps)
        did << text("in prefill at %1 tok/s", partials.prefillTps->median);
    if (partials.decodeTps)
        did << text("decoding at %1 tok/s", partials.decodeTps->median);
    return text("%1 was %2.", partials.count == 1 ? "An unfinished request" : "The median unfinished request",
                did.isEmpty() ? "too short to time" : did.join(" and "));
}

QString logSpeedSentence(const LogSummary& summary)
{
    if (summary.partials.areAll)
        return partialSpeedSentence(summary.partials);
    QStringList did;
    if (summary.ttftMs)
        did << text("got its first token in %1%2", logTtftText(summary, summary.ttftMs->median),
                    summary.ttftIncludesQueue ? "" : " (plus any time in a queue)");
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

QString worstTroubleSentence(const LogSummary& summary)
{
    // Checkpoints are listed for their cost, but a healthy server makes them too.
    const auto kinds = std::count_if(summary.trouble.begin(), summary.trouble.end(),
                                     [](const LogTroubleSum& sum) { return sum.trouble < LogTrouble::unreadError; });
    if (kinds == 0)
        return {};
    const LogTroubleSum& worst = summary.trouble.front();
    QString name = troubleTitle(worst.trouble);
    if (name[1].isLower())
        name[0] = name[0].toLower();
    return text("%1: %2, %3.",
                kinds == 1 ? QString("One kind of trouble") : text("The worst of %1 kinds of trouble", kinds), name,
                worst.count == 1 ? QString("once") : counted(worst.count, "time"));
}

} // namespace

QString logAnswer(const LogSummary& summary)
{
    const QString trouble = worstTroubleSentence(summary);
    QStringList sentences{logSpeedSentence(summary), trouble};
    if (summary.failedHttpRequests > 0)
        sentences << text("Of %1, %2 failed.", counted(summary.httpRequests, "request"), summary.failedHttpRequests);
    if (const LogTroubleSum* errors = summary.find(LogTrouble::unreadError); errors && trouble.isEmpty())
        sentences << (errors->lines == 1 ? "One line looks like an error."
                                         : text("%1 lines look like errors.", errors->lines));
    sentences.removeAll(QString());
    return sentences.join(' ');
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
    overview.noTroubleHint = noTroubleText(log, report.summary);
    overview.quotedErrors = quotedLogErrors(log);
    overview.restarts = static_cast<int>(logRestarts(log).size());
    if (const auto extent = report.axis.extent())
        overview.middleTime = logTimeText(report.axis.clock(), (extent->low + extent->high) / 2);
    const LogSummary& summary = report.summary;
    const bool hasSpeeds = summary.decodeTps || summary.prefillTps || summary.ttftMs;
    const bool hasEvents = summary.intervals > 0 || summary.httpMs || !summary.trouble.empty();
    overview.hasTimeline = summary.delivery || (summary.seconds && hasEvents && !hasSpeeds);
    return overview;
}

} // namespace twinbench
