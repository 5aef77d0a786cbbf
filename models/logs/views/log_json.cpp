#include "models/common/json.h"
#include "models/logs/views/log_report.h"
#include "models/logs/views/log_tables.h"
#include "models/logs/views/log_words.h"

namespace twinbench {
namespace {

template <class T>
Json orNull(const std::optional<T>& value)
{
    return value ? Json(*value) : Json();
}

Json textsJson(const QStringList& texts)
{
    Json list = Json::array();
    for (const QString& each : texts)
        list.push_back(jsonText(each));
    return list;
}

/// If nothing was measured, the fields are still written, as null, so that scripts can rely on them.
Json distributionJson(const std::optional<LogDistribution>& spread)
{
    Json json;
    for (const auto& [name, field] : {std::pair{"median", &LogDistribution::median},
                                      {"p10", &LogDistribution::p10},
                                      {"p90", &LogDistribution::p90},
                                      {"max", &LogDistribution::max}})
        json[name] = spread ? Json(*spread.*field) : Json();
    json["count"] = spread ? spread->count : 0;
    return json;
}

void addDeliveryJson(Json& json, const std::optional<LogDelivery>& delivery)
{
    const LogDelivery known = delivery.value_or(LogDelivery());
    const auto set = [&](const std::string& name, Json value) { json[name] = delivery ? std::move(value) : Json(); };
    for (size_t length = 0; length < logPeakSeconds.size(); ++length)
        set("best_" + std::to_string(logPeakSeconds[length]) + "s_tps", known.bestTps[length]);
    set("aggregate_tps", known.decodingTps);
    set("duty_cycle", known.dutyCycle);
    set("busy_share", known.busyShare);
    set("overlap", known.overlap);
    set("seconds_at_concurrency", known.secondsAtConcurrency);
}

Json summaryJson(const LogSummary& summary)
{
    Json json;
    json["requests"] = summary.requests;
    json["short_decodes"] = summary.shortDecodes;
    json["short_prefills"] = summary.shortPrefills;
    json["span_s"] = orNull(summary.seconds);
    json["decode_tps"] = distributionJson(summary.decodeTps);
    json["alone_decode_tps"] = distributionJson(summary.aloneDecodeTps);
    json["prefill_tps"] = distributionJson(summary.prefillTps);
    json["ttft_ms"] = distributionJson(summary.ttftMs);
    json["prompt_over_ttft_tps"] = distributionJson(summary.promptOverTtftTps);
    json["whole_request_tps"] = distributionJson(summary.wholeTps);
    json["partial"] = {{"requests", summary.partials.count},
                       {"in_figures", summary.partials.areAll},
                       {"decode_tps", distributionJson(summary.partials.decodeTps)},
                       {"prefill_tps", distributionJson(summary.partials.prefillTps)}};
    addDeliveryJson(json, summary.delivery);
    json["prefill_share"] = orNull(summary.prefillShare());
    json["cached_share"] = orNull(summary.cachedShare);
    json["draft_acceptance"] = orNull(summary.draftAcceptance);
    json["findings"] = Json::object();
    for (const LogTroubleSum& sum : summary.trouble)
        json["findings"][nameOf(sum.trouble).toStdString()] = sum.count;
    json["by_context"] = Json::array();
    for (const LogContextBand& band : summary.byContext)
        json["by_context"].push_back({{"up_to", band.upTo},
                                      {"requests", band.requests},
                                      {"decode_tps", distributionJson(band.decodeTps)},
                                      {"prefill_tps", distributionJson(band.prefillTps)},
                                      {"ttft_ms", distributionJson(band.ttftMs)},
                                      {"prompt_over_ttft_tps", distributionJson(band.promptOverTtftTps)}});
    json["http"] = summary.httpRequests == 0 ? Json()
                                             : Json{{"requests", summary.httpRequests},
                                                    {"failed", summary.failedHttpRequests},
                                                    {"duration_ms", distributionJson(summary.httpMs)}};
    // The released format calls intervals "windows".
    json["window_averages"] = summary.intervals == 0
                                  ? Json()
                                  : Json{{"windows", summary.intervals},
                                         {"generation_tps", distributionJson(summary.intervalGenerationTps)},
                                         {"prompt_tps", distributionJson(summary.intervalPromptTps)},
                                         {"most_running", orNull(summary.mostRunning)}};
    return json;
}

Json troubleJson(const ServerLog& log, const LogTroubleSum& sum)
{
    QStringList lines;
    for (const size_t example : sum.examples)
        lines << logLinesText(log, log.incidents[example]);
    return {{"code", jsonText(nameOf(sum.trouble))},
            {"count", sum.count},
            {"line_count", sum.lines},
            {"cost_ms", orNull(sum.costMs)},
            {"cost", jsonText(troubleCost(sum))},
            {"first_lines", textsJson(lines)},
            {"try", jsonText(troubleAdvice(sum.trouble, log))}};
}

Json logComparisonJson(const LogComparison& comparison)
{
    const Table table = logChangeTable(comparison, LogHeadings::csv);
    Json changes = Json::array();
    for (const std::vector<Value>& row : table.rows) {
        Json& change = changes.emplace_back();
        for (int column = 0; column < table.columns.size(); ++column) {
            const auto* words = std::get_if<QString>(&row[column].variant());
            const auto* count = std::get_if<qint64>(&row[column].variant());
            change[table.columns[column].toStdString()] = words   ? jsonText(*words)
                                                          : count ? Json(*count)
                                                                  : orNull(row[column].number());
        }
    }
    return {{"basis", jsonText(comparison.basis)},
            {"before", summaryJson(comparison.before)},
            {"after", summaryJson(comparison.after)},
            {"changes", changes},
            {"notes", textsJson(logCautions(comparison))}};
}

} // namespace

QByteArray logJson(const LogReport& report, const std::optional<LogComparison>& comparison)
{
    const ServerLog& log = report.log;
    QStringList files;
    for (const LogSource& source : log.sources)
        files << source.name;
    Json json{{"format", "twinbench-logs/1"},
              {"files", textsJson(files)},
              {"kinds", textsJson(logKindNames(log))},
              {"clock", jsonText(nameOf(report.axis.clock()))},
              {"lines", log.tally.lines},
              {"restarts", logRestarts(log).size()}};
    json.update(summaryJson(report.summary));
    json["untimed_requests"] = log.untimedRequests();
    const LogTroubleSum* errors = report.summary.find(LogTrouble::unreadError);
    json["unread_error_lines"] = errors ? errors->lines : 0;
    json["prompt_cache_updates"] = log.tally.cacheUpdates;
    json["kv_retry_lines"] = log.tally.kvRetryLines;
    json["model_loads"] = log.tally.modelLoads;
    json["trouble"] = Json::array();
    for (const LogTroubleSum& sum : report.summary.trouble)
        json["trouble"].push_back(troubleJson(log, sum));
    json["notes"] = textsJson(report.notes);
    if (comparison)
        json["comparison"] = logComparisonJson(*comparison);
    return dumpJson(json, 2) + '\n';
}

} // namespace twinbench
