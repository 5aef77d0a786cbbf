#include "models/common/text.h"
#include "models/import/draft/tool_reader.h"
#include "models/import/draft/tool_text.h"
#include "models/input/typed_numbers.h"

#include <QRegularExpression>

#include <cmath>

namespace twinbench::tools {
namespace {

constexpr const char* vllmBench = "vllm bench serve";

/// The saved name of each figure, and its name on the console.
constexpr std::pair<const char*, const char*> vllmFields[] = {
    {"model_id", "model"},
    {"completed", "successful_requests"},
    {"failed", "failed_requests"},
    {"request_rate", "traffic_request_rate"},
    {"request_rate", "request_rate_configured_rps"},
    {"burstiness", "burstiness_factor"},
    {"max_concurrency", "maximum_request_concurrency"},
    {"max_concurrent_requests", "peak_concurrent_requests"},
    {"total_input_tokens", "total_input_tokens"},
    {"total_output_tokens", "total_generated_tokens"},
    {"output_throughput", "output_token_throughput_tok_s"},
    {"median_ttft_ms", "median_ttft_ms"},
    {"median_tpot_ms", "median_tpot_ms"},
};

/// Turns what it prints into the table that it saves.
std::optional<RawTable> vllmConsoleTable(ToolOutput& output)
{
    static const QRegularExpression model(R"([( ]model='([^']+)')");
    constexpr QStringView title = u"Serving Benchmark Result";
    if (!output.content().contains(title))
        return std::nullopt;
    RawTable table;
    QStringList names;
    for (const auto& field : vllmFields)
        names << field.first;
    names.removeDuplicates();
    table.setColumns(names);
    RawRow row{0, QStringList(names.size())};
    forEachLine(output.content(), [&](QStringView line, int number) {
        if (row.line > 0)
            output.take(number, number);
        if (line.contains(title)) {
            if (row.line > 0)
                table.damagedLines << row.line;
            row.line = number;
        } else if (row.line > 0 && line.trimmed().startsWith(u"=====")) {
            table.rows.push_back(std::exchange(row, {0, QStringList(names.size())}));
        } else if (line.contains(u"Namespace(")) {
            row.cells[0] = lastCapture(model, line.toString());
        } else if (const qsizetype colon = line.indexOf(':'); colon > 0 && colon < 60) {
            const QString key = columnKey(line.first(colon).toString());
            for (const auto& field : vllmFields) {
                if (key == field.second)
                    row.cells[table.indexOf(field.first)] =
                        line.sliced(colon + 1).trimmed().toString().section(' ', 0, 0);
            }
        }
    });
    if (row.line > 0)
        table.damagedLines << row.line;
    return table;
}

bool readVllmBench(const RawTable& table, ImportDraft& draft)
{
    if (!table.has("total_input_tokens") || !table.has("completed") || !table.has("output_throughput"))
        return false;
    draft.sawTool(vllmBench);
    const FigureCells cells(table, {"median_ttft_ms", "median_tpot_ms"});
    for (const RawRow& row : table.rows) {
        const auto requests = cells.number(row, "completed");
        const auto meanOf = [&](const char* total) {
            const double mean = requests ? cells.number(row, total).value_or(0) / *requests : 0;
            return mean >= 1 && mean <= limits::maxTier ? std::optional(static_cast<int>(std::lround(mean)))
                                                        : std::nullopt;
        };
        const auto rate = cells.number(row, "request_rate");
        const auto cap = readCount(table.cell(row, "max_concurrency"));
        const auto peak = readCount(table.cell(row, "max_concurrent_requests"));
        // With neither a cap nor a rate, all requests start at once.
        const int streams = cap.value_or(peak.value_or(rate ? 0 : readCount(table.cell(row, "completed")).value_or(0)));
        const auto prompt = meanOf("total_input_tokens");
        if (!prompt || streams < 1) {
            draft.leaveOut(row.line, prompt ? "it does not say how many requests ran at once" : "no request succeeded");
            continue;
        }
        ImportSubject subject{.tool = vllmBench,
                              .label = labelFromId(table.cell(row, "model_id")),
                              .setupName = table.cell(row, "label")};
        subject.settings["rate"] = rate ? QString::number(*rate) : "inf";
        if (const auto burstiness = cells.number(row, "burstiness"))
            subject.settings["burstiness"] = QString::number(*burstiness);
        // vLLM writes the fields of --metadata between these two columns.
        for (int column = table.indexOf("num_prompts") + 1; column > 0 && column < table.indexOf("request_rate");
             ++column)
            subject.settings[table.keys[column]] = row.cells.value(column);
        SummaryRecord summary{{{}, *prompt, Mode::Uncached, streams},
                              row.line,
                              TimedAt::OverHttp,
                              DecodeRule::AfterFirst,
                              Statistic::Median,
                              prompt,
                              meanOf("total_output_tokens")};
        summary.caveat = text("The context is the mean prompt and the stream count is the %1. TTFT includes queueing, "
                              "and the aggregate includes prefill and idle time.",
                              cap ? "cap on requests" : "peak of requests under way");
        summary.ttftMs = cells.figure(row, "median_ttft_ms");
        if (const auto step = cells.number(row, "median_tpot_ms"))
            summary.decodeTps.value = 1000 / *step;
        summary.aggregateTps = cells.figure(row, "output_throughput");
        if (!summary.ttftMs.isKnown() && !summary.decodeTps.isKnown() && !summary.aggregateTps.isKnown()) {
            draft.leaveOut(row.line, "none of its figures can be read");
            continue;
        }
        if (const int failed = readCount(table.cell(row, "failed")).value_or(0); failed > 0)
            draft.note(
                text("Line %1: %2 failed, and the figures describe the rest.", row.line, counted(failed, "request")));
        draft.sawDate(QDateTime::fromString(table.cell(row, "date"), "yyyyMMdd-HHmmss"));
        draft.results.push_back({draft.subjectFor(subject), std::move(summary)});
    }
    return true;
}

void readVllmConsole(ToolOutput& output, ImportDraft& draft)
{
    if (const auto table = vllmConsoleTable(output)) {
        for (const int line : table->damagedLines)
            draft.leaveOut(line, "damaged or cut off");
        readVllmBench(*table, draft);
    }
}

} // namespace

ToolReader vllm_bench()
{
    return {.name = vllmBench, .readTable = readVllmBench, .readText = readVllmConsole};
}

} // namespace twinbench::tools
