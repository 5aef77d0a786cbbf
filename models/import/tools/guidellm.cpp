#include "models/common/text.h"
#include "models/import/draft/tool_reader.h"
#include "models/input/json_objects.h"

#include <QRegularExpression>

#include <cmath>

namespace twinbench::tools {
namespace {

constexpr const char* guidellmName = "guidellm";

/// Up to version 0.3, a benchmark has "args" and "worker" in place of "config".
TextMap guidellmCells(const Json& benchmark)
{
    const bool isOld = !benchmark.contains("config");
    const Json& strategy = jsonAt(benchmark, isOld ? "args.strategy" : "config.strategy");
    const auto figure = [&](const std::string& metric, const char* statistic) {
        return numberAt(benchmark, "metrics." + metric + ".successful." + statistic);
    };
    const auto mean = [&](const char* metric) { return std::round(figure(metric, "mean").value_or(0)); };
    const QString kind = textAt(strategy, "type_");
    const bool isClosed = kind == "synchronous" || kind == "concurrent";
    const double streams = isClosed ? numberAt(strategy, "streams").value_or(1) : mean("request_concurrency");
    const auto rate = numberAt(strategy, "rate");
    // Its time_per_output_token_ms counts the wait for the first token too, and so is no decode speed.
    return {{"model", textAt(benchmark, isOld ? "worker.backend_model" : "config.backend.model")},
            {"arrivals", isClosed ? QString() : kind},
            {"rate", rate ? QString::number(*rate, 'g', 4) : QString()},
            {"concurrency", cellOf(std::max(1.0, streams))},
            {"context", cellOf(mean("prompt_token_count"))},
            {"output_tokens", cellOf(mean("output_token_count"))},
            {"ttft_ms", cellOf(figure("time_to_first_token_ms", "median"))},
            {"ms_per_token", cellOf(figure("inter_token_latency_ms", "median"))},
            {"aggregate_tps", cellOf(figure("output_tokens_per_second", "mean"))}};
}

void readGuidellmBenchmark(const Json& benchmark, int line, ToolOutput& output, ImportDraft& draft)
{
    output.addRow(line, guidellmCells(benchmark));
    const Json& totals =
        jsonAt(benchmark, benchmark.contains("request_totals") ? "request_totals" : "metrics.request_totals");
    const qint64 lost = qint64{countAt(totals, "errored").value_or(0)} + countAt(totals, "incomplete").value_or(0);
    if (lost > 0)
        draft.note(text("Benchmark %1: %2 failed or did not finish, and the figures describe the rest.",
                        output.tables.back().rows.size(), counted(lost, "request")));
}

void readGuidellm(ToolOutput& output, ImportDraft& draft)
{
    static const QRegularExpression otherForm(
        R"(Run Info"?[,;]"?Run Info|Type[,;]Run Id[,;]|Benchmarks Stats:|Request Latency Statistics)");
    if (output.content().left(100'000).contains(otherForm))
        output.refusal = Error{"It is guidellm's CSV or what it prints, and only its JSON report is read.",
                               "Import the benchmarks.json that the same run wrote."};
    if (!output.content().contains(u"\"inter_token_latency_ms\""))
        return;
    forEachJsonObject(output.content(), [&](const Json& report, int line, int lastLine) {
        if (!jsonAt(report, "benchmarks.0.metrics.inter_token_latency_ms").is_object())
            return;
        output.take(line, lastLine);
        output.startTable({.tool = guidellmName,
                           .timedAt = TimedAt::OverHttp,
                           .decodeRule = DecodeRule::AfterFirst,
                           .statistic = Statistic::Median,
                           .caveat =
                               "The context is the mean prompt. Where requests arrive at a rate, the stream count "
                               "is the mean of those under way. The aggregate includes prefill and idle time."});
        for (const Json& benchmark : listAt(report, "benchmarks"))
            readGuidellmBenchmark(benchmark, line, output, draft);
    });
}

} // namespace

ToolReader guidellm()
{
    return {.name = guidellmName, .readText = readGuidellm};
}

} // namespace twinbench::tools
