#include "models/logs/views/log_tables.h"

#include "models/common/text.h"
#include "models/logs/views/log_words.h"

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

Value logTimeValue(const ServerLog& log, const LogPlace& place, LogHeadings headings)
{
    if (!place.time)
        return {};
    const qint64 milliseconds = std::llround(*place.time * 1000);
    const QString time = logTimeText(log.runs[place.run].clock, static_cast<double>(milliseconds) / 1000);
    return headings == LogHeadings::csv ? time + QString::asprintf(".%03lld", milliseconds % 1000) : time;
}

/// The file, line and time columns that begin a row. On screen only the last line's number is shown, not a range, so
/// that the column sorts numerically.
std::vector<Value> placeValues(const ServerLog& log, const LogPlace& place, LogHeadings headings)
{
    const LogSource& source = log.sourceOf(place.lastLine);
    const qint64 before = source.linesBefore;
    std::vector<Value> values;
    if (headings == LogHeadings::csv || log.sources.size() > 1)
        values.emplace_back(source.name);
    if (headings == LogHeadings::csv)
        values.emplace_back(std::max<qint64>(1, place.firstLine - before));
    values.emplace_back(place.lastLine - before);
    values.push_back(logTimeValue(log, place, headings));
    return values;
}

QStringList placeColumns(const ServerLog& log, LogHeadings headings)
{
    if (headings == LogHeadings::csv)
        return {"file", "first_line", "last_line", "time"};
    return log.sources.size() > 1 ? QStringList{"File", "Line", "Time"} : QStringList{"Line", "Time"};
}

void addPlacedRow(Table& table, const ServerLog& log, const LogPlace& place, LogHeadings headings,
                  std::initializer_list<Value> values)
{
    std::vector<Value>& row = table.rows.emplace_back(placeValues(log, place, headings));
    row.insert(row.end(), values);
}

/// Rounds to the seven digits that a float has, so that widening it to a double prints no false digits.
Value floatValue(Logged<float> value)
{
    return value ? Value(QString::number(*value, 'g', 7).toDouble()) : Value();
}

std::optional<double> medianIfKnown(const std::optional<LogDistribution>& spread)
{
    return spread ? std::optional(spread->median) : std::nullopt;
}

QString distributionText(const LogDistribution& spread, const QString& noun)
{
    if (spread.count == 1)
        return text("%1 tok/s (%2)", spread.median, counted(1, noun));
    return text("median %1 tok/s, p10 %2, p90 %3, max %4 (%5)", spread.median, spread.p10, spread.p90, spread.max,
                counted(spread.count, noun));
}

QString partialsText(const LogPartials& partials)
{
    QString words = text("%1 with only progress lines", partials.count);
    if (partials.areAll)
        return words;
    if (partials.decodeTps)
        words += text("; median decode %1 tok/s", partials.decodeTps->median);
    if (partials.prefillTps)
        words += text("; median prefill %1 tok/s", partials.prefillTps->median);
    return words;
}

/// Leaves out the columns from `first` on that no row has a value in, since each server logs only some of them.
void dropEmptyColumns(Table& table, qsizetype first)
{
    for (qsizetype column = table.columns.size(); !table.rows.empty() && column-- > first;) {
        if (std::any_of(table.rows.begin(), table.rows.end(), [&](const auto& row) { return row[column] != Value(); }))
            continue;
        table.columns.removeAt(column);
        for (std::vector<Value>& row : table.rows)
            row.erase(row.begin() + column);
    }
}

void addDeliveryRows(Table& table, const LogDelivery& delivery)
{
    const auto& best = delivery.bestTps;
    table.rows.push_back({"Delivered", text("best 1 s %1 tok/s, best 10 s %2, best 60 s %3; %4 while decoding", best[0],
                                            best[1], best[2], delivery.decodingTps)});
    table.rows.push_back(
        {"Duty cycle", text("decoding at least %1 of the time, %2 with prefill",
                            measuredPercentText(delivery.dutyCycle), measuredPercentText(delivery.busyShare))});
    table.rows.push_back({"Overlap", text("%1 requests at once while decoding", delivery.overlap)});
    for (size_t requests = 0; requests < delivery.secondsAtConcurrency.size(); ++requests) {
        if (const double seconds = delivery.secondsAtConcurrency[requests]; seconds > 0)
            table.rows.push_back({text("Time decoding %1",
                                       requests == 0 ? "nothing" : counted(static_cast<qint64>(requests), "request")),
                                  (requests == 0 ? "at most " : "") + logSpanText(seconds)});
    }
}

} // namespace

Table logRequestTable(const ServerLog& log, const std::vector<size_t>& requests, LogHeadings headings)
{
    const bool isCsv = headings == LogHeadings::csv;
    Table table{"Requests", placeColumns(log, headings), {}, {"Time"}};
    const qsizetype placed = table.columns.size();
    if (isCsv)
        table.columns
            << QString("slot prompt_tokens cached_tokens output_tokens prefill_tps decode_tps prefill_ms decode_ms "
                       "processed_tokens drafted_tokens accepted_tokens task ttft_ms prompt_over_ttft_tps partial")
                   .split(' ');
    else
        table.columns << QString("State,Slot,Prompt,Cached,Output,Prefill tok/s,Prompt ÷ TTFT,Decode tok/s,TTFT ms,"
                                 "Decode ms,Processed,Drafted,Accepted,Task")
                             .split(',');
    for (const size_t index : requests) {
        const LogRequest& request = log.requests[index];
        if (isCsv)
            addPlacedRow(table, log, request, headings,
                         {request.slot.get(), request.promptTokens(), request.cachedTokens.get(),
                          request.outputTokens.get(), request.prefillTps(), request.decodeTps(),
                          request.prefillMs.get(), request.decodeMs.get(), request.processedTokens.get(),
                          request.draftedTokens.get(), request.acceptedTokens.get(), request.task.get(),
                          request.ttftMs(), request.promptOverTtftTps(), request.isPartial ? "true" : "false"});
        else
            addPlacedRow(table, log, request, headings,
                         {log.tally.partialRequests == 0 ? Value() : Value(request.isPartial ? "partial" : "done"),
                          request.slot.get(), request.promptTokens(), request.cachedTokens.get(),
                          request.outputTokens.get(), request.prefillTps(), request.promptOverTtftTps(),
                          request.decodeTps(), request.ttftMs(), request.decodeMs.get(), request.processedTokens.get(),
                          request.draftedTokens.get(), request.acceptedTokens.get(), request.task.get()});
    }
    if (!isCsv)
        dropEmptyColumns(table, placed);
    return table;
}

Table logIncidentTable(const ServerLog& log, const std::vector<size_t>& incidents, LogHeadings headings)
{
    const bool isCsv = headings == LogHeadings::csv;
    Table table{"Incidents", placeColumns(log, headings)};
    table.columns << (isCsv ? QStringList{"code", "lines", "cost_ms", "cost"} : QStringList{"Trouble", "Cost"});
    for (const size_t index : incidents) {
        const LogIncident& incident = log.incidents[index];
        if (isCsv)
            addPlacedRow(table, log, incident, headings,
                         {nameOf(incident.trouble), qint64{incident.lines}, floatValue(incident.costMs),
                          incidentCost(incident)});
        else
            addPlacedRow(table, log, incident, headings, {troubleTitle(incident.trouble), incidentCost(incident)});
    }
    return table;
}

Table logIntervalTable(const ServerLog& log, const std::vector<size_t>& intervals)
{
    Table table{"Interval averages", placeColumns(log, LogHeadings::csv)};
    table.columns << QStringList{"average_prompt_tps", "average_generation_tps", "running", "waiting",
                                 "cache_hit_percent"};
    for (const size_t index : intervals) {
        const LogInterval& interval = log.intervals[index];
        addPlacedRow(table, log, interval, LogHeadings::csv,
                     {interval.promptTps, interval.generationTps, interval.running.get(), interval.waiting.get(),
                      interval.cacheHitPercent.get()});
    }
    return table;
}

Table logChangeTable(const LogComparison& comparison, LogHeadings headings)
{
    const bool isCsv = headings == LogHeadings::csv;
    Table table{"Trouble before and after"};
    table.figureColumns = {"Count", "Per request", "Per hour"};
    table.columns =
        isCsv ? QString("code before after before_per_request after_per_request before_per_hour after_per_hour "
                        "verdict wait_s wait_requests")
                    .split(' ')
              : QStringList{"Trouble"} + table.figureColumns + QStringList{"Verdict"};
    const auto both = [](const Value& before, const Value& after) {
        return before.display() + " → " + after.display();
    };
    for (const LogTroubleChange& change : comparison.changes) {
        const LogTroubleRate& before = change.before;
        const LogTroubleRate& after = change.after;
        if (isCsv)
            table.rows.push_back({nameOf(change.trouble), before.count, after.count, before.perRequest,
                                  after.perRequest, before.perHour, after.perHour, nameOf(change.verdict),
                                  change.waitSeconds, change.waitRequests});
        else
            table.rows.push_back({troubleTitle(change.trouble), both(before.count, after.count),
                                  both(before.perRequest, after.perRequest), both(before.perHour, after.perHour),
                                  logVerdictText(change)});
    }
    return table;
}

Table logFigureTable(const ServerLog& log, const LogSummary& summary)
{
    Table table{"Log summary", {"Figure", "Value"}};
    const auto add = [&](const char* name, const QString& value) { table.rows.push_back({name, value}); };
    const auto addDistribution = [&](const char* name, const std::optional<LogDistribution>& spread,
                                     const QString& noun) {
        if (spread)
            add(name, distributionText(*spread, noun));
    };
    const LogTally& tally = log.tally;
    add("Log", text("%1; %2, %3, %4", logKindNames(log).join(", "), counted(tally.lines, "line"),
                    summary.seconds ? logSpanText(*summary.seconds) : "no span of time",
                    counted(std::ssize(logRestarts(log)), "restart")));
    if (!summary.partials.areAll && (summary.requests > 0 || summary.httpRequests == 0))
        add("Requests", text("%1 with timings", summary.requests));
    if (summary.partials.count > 0)
        add("Partial requests", partialsText(summary.partials));
    if (summary.httpRequests > 0)
        add("HTTP requests",
            text("%1 for completions, %2 logged as failed", summary.httpRequests, summary.failedHttpRequests));
    if (const auto& spread = summary.httpMs)
        add("HTTP duration", text("median %1, p90 %2, max %3, with any queue and load", durationText(spread->median),
                                  durationText(spread->p90), durationText(spread->max)));
    addDistribution("Decode", summary.decodeTps, "request");
    if (summary.aloneDecodeTps && summary.aloneDecodeTps->count < summary.decodeTps->count)
        addDistribution("Decode, when alone", summary.aloneDecodeTps, "request");
    addDistribution("Prefill", summary.prefillTps, "request");
    addDistribution("Prompt ÷ TTFT, cache unknown", summary.promptOverTtftTps, "request");
    if (summary.untimedDecodes > 0)
        addDistribution("Output ÷ whole time", summary.wholeTps, "request");
    if (const auto& spread = summary.ttftMs)
        add("TTFT", text("median %1, p90 %2, max %3, %4", logTtftText(summary, spread->median),
                         logTtftText(summary, spread->p90), logTtftText(summary, spread->max), logQueueText(summary)));
    addDistribution("Interval average, generation", summary.intervalGenerationTps, "active interval");
    addDistribution("Interval average, prompts", summary.intervalPromptTps, "active interval");
    if (summary.mostRunning)
        add("Running requests", text("at most %1 at an interval's end", *summary.mostRunning));
    if (summary.delivery)
        addDeliveryRows(table, *summary.delivery);
    if (const auto share = summary.prefillShare())
        add("Request time",
            text("prefill %1 (%2), decode %3 (%4)", logSpanText(*summary.prefillMs / 1000), measuredPercentText(share),
                 logSpanText(*summary.decodeMs / 1000), measuredPercentText(1 - *share)));
    if (summary.cachedShare)
        add("Served from cache", text("%1%2 of prompt tokens", summary.cachedShareIsFloor ? "at least " : "",
                                      measuredPercentText(summary.cachedShare)));
    if (summary.draftAcceptance)
        add("Draft acceptance", measuredPercentText(summary.draftAcceptance) + " of drafted tokens");
    if (tally.cacheUpdates > 0)
        add("Prompt cache updates", text("%1, taking %2", tally.cacheUpdates, durationText(tally.cacheUpdateMs)));
    if (tally.modelLoads > 0)
        add("Model loads", tally.modelLoadMs ? text("%1, taking %2", tally.modelLoads, durationText(*tally.modelLoadMs))
                                             : grouped(tally.modelLoads));
    return table;
}

Table logContextTable(const LogSummary& summary)
{
    Table table{"Medians by context",
                {"Prompt up to", "Requests", "Decode tok/s", "Prefill tok/s", "Prompt ÷ TTFT", "TTFT"},
                {},
                {"Prompt up to", "TTFT"}};
    for (const LogContextBand& band : summary.byContext)
        table.rows.push_back({band.upTo < 1024 ? grouped(band.upTo) : text("%1K", band.upTo / 1024), band.requests,
                              medianIfKnown(band.decodeTps), medianIfKnown(band.prefillTps),
                              medianIfKnown(band.promptOverTtftTps),
                              band.ttftMs ? Value(logTtftText(summary, band.ttftMs->median)) : Value()});
    dropEmptyColumns(table, 2);
    return table;
}

Table logTroubleTable(const ServerLog& log, const LogSummary& summary)
{
    constexpr size_t named = 3;
    Table table{"Trouble", {"Trouble", "Count", "Cost", "Lines", "Try"}, {}, {"Cost"}};
    for (const LogTroubleSum& sum : summary.trouble) {
        QStringList lines;
        for (size_t example = 0; example < std::min(named, sum.examples.size()); ++example)
            lines << logLinesText(log, log.incidents[sum.examples[example]]);
        if (sum.examples.size() > named)
            lines << "…";
        table.rows.push_back({troubleTitle(sum.trouble), sum.count, troubleCost(sum), lines.join(", "),
                              troubleAdvice(sum.trouble, log)});
    }
    return table;
}

Table logSidesTable(const LogComparison& comparison)
{
    Table table{"Before and after, " + comparison.basis, {"Figure", "Before", "After"}, {}, {"Before", "After"}};
    const auto add = [&](const char* name, Value (*figure)(const LogSummary&)) {
        const std::vector<Value> row{name, figure(comparison.before), figure(comparison.after)};
        if (row[1] != Value() || row[2] != Value())
            table.rows.push_back(row);
    };
    using Side = const LogSummary&;
    add("Time", [](Side side) { return side.seconds ? Value(logSpanText(*side.seconds)) : Value(); });
    add("Requests with timings", [](Side side) { return Value(side.requests); });
    add("Partial requests", [](Side side) { return side.partials.count > 0 ? Value(side.partials.count) : Value(); });
    add("HTTP requests", [](Side side) { return side.httpRequests > 0 ? Value(side.httpRequests) : Value(); });
    add("Median decode tok/s", [](Side side) { return Value(medianIfKnown(side.decodeTps)); });
    add("Median prefill tok/s", [](Side side) { return Value(medianIfKnown(side.prefillTps)); });
    add("Median prompt ÷ TTFT", [](Side side) { return Value(medianIfKnown(side.promptOverTtftTps)); });
    add("Median TTFT", [](Side side) { return side.ttftMs ? Value(logTtftText(side, side.ttftMs->median)) : Value(); });
    add("Median interval average tok/s", [](Side side) { return Value(medianIfKnown(side.intervalGenerationTps)); });
    add("Best 10 s tok/s", [](Side side) { return side.delivery ? Value(side.delivery->bestTps[1]) : Value(); });
    add("Duty cycle, at least",
        [](Side side) { return side.delivery ? Value(measuredPercentText(side.delivery->dutyCycle)) : Value(); });
    add("Time in prefill",
        [](Side side) { return side.prefillShare() ? Value(measuredPercentText(side.prefillShare())) : Value(); });
    add("Served from cache",
        [](Side side) { return side.cachedShare ? Value(measuredPercentText(side.cachedShare)) : Value(); });
    add("Draft acceptance",
        [](Side side) { return side.draftAcceptance ? Value(measuredPercentText(side.draftAcceptance)) : Value(); });
    return table;
}

} // namespace twinbench
