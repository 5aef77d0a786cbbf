#include "models/import/draft/tool_reader.h"
#include "models/import/draft/tool_text.h"
#include "models/input/typed_numbers.h"

namespace twinbench::tools {
namespace {

constexpr const char* batchedBench = "llama-batched-bench";

bool readBatchedBench(const RawTable& table, ImportDraft& draft)
{
    const bool isJson = table.has("speed_pp") && table.has("speed_tg") && table.has("pl");
    if (!isJson && !(table.has("s_pp_t_s") && table.has("s_tg_t_s") && table.has("b")))
        return false;
    draft.sawTool(batchedBench);
    ImportSubject subject = subjectNamedAbove(batchedBench, table);
    subject.settings = announcedSettings(table.before);
    const FigureCells cells(table, {"s_pp_t_s", "s_tg_t_s", "speed_pp", "speed_tg"});
    for (const RawRow& row : table.rows) {
        if (!isWholeRow(table, row, draft))
            continue;
        const auto prompt = readCount(table.cell(row, "pp"));
        const auto output = readCount(table.cell(row, "tg"));
        const int streams = readCount(table.cell(row, isJson ? "pl" : "b")).value_or(0);
        const auto prefill = cells.number(row, isJson ? "speed_pp" : "s_pp_t_s");
        const auto decode = cells.number(row, isJson ? "speed_tg" : "s_tg_t_s");
        if (!prompt || !output || streams < 1 || (!prefill && !decode)) {
            draft.leaveOut(row.line, "no lengths or no rate");
            continue;
        }
        for (int column = 0; isJson && column < table.indexOf("pp"); ++column)
            subject.settings[table.keys[column]] = row.cells[column];
        const qint64 unshared = qint64{streams} * (*prompt + *output);
        const bool shared = subject.settings.value("is_pp_shared") == "1" ||
                            readCount(table.cell(row, "n_kv")).value_or(unshared) < unshared;
        SummaryRecord summary{{{}, *prompt, Mode::Uncached, streams},
                              row.line,
                              TimedAt::InProcess,
                              DecodeRule::Steps,
                              Statistic::Unstated,
                              prompt,
                              output};
        summary.caveat =
            streams == 1
                ? "TTFT is the time of the prompt alone."
                : "TTFT is the time of the prompts alone. Prefill and decode are one stream's share of the batch.";
        if (const auto seconds = cells.number(row, isJson ? "t_pp" : "t_pp_s"); seconds && *seconds < 1e6)
            summary.ttftMs.value = *seconds * 1000;
        if (prefill)
            summary.prefillTps.value = *prefill / (shared ? 1 : streams);
        if (decode)
            summary.decodeTps.value = *decode / streams;
        summary.aggregateTps.value = decode;
        draft.results.push_back({draft.subjectFor(subject), std::move(summary)});
    }
    return true;
}

} // namespace

ToolReader batched_bench()
{
    return {.name = batchedBench, .readTable = readBatchedBench, .headerKeys = "s_pp_t_s s_tg_t_s"};
}

} // namespace twinbench::tools
