#include "models/import/draft/tool_reader.h"
#include "models/import/draft/tool_text.h"
#include "models/input/typed_numbers.h"

#include <QRegularExpression>

#include <algorithm>

namespace twinbench::tools {
namespace {

constexpr const char* llamaBenchy = "llama-benchy";

/// One request shape. The tables spread it over a pp row and a tg row.
struct BenchyTest {
    QString model;
    int depth = 0;
    /// The request that fills the cache with `depth` tokens.
    bool loadsContext = false;
    SummaryRecord summary;
};

struct BenchyRun {
    std::vector<BenchyTest> tests;
    bool cachesDepth = false;
};

BenchyRun benchyFromJson(const RawTable& table, ImportDraft& draft)
{
    const FigureCells cells(table, {});
    BenchyRun run;
    for (const RawRow& row : table.rows) {
        BenchyTest test{table.cell(row, "model"),
                        readCount(table.cell(row, "context_size")).value_or(0),
                        table.cell(row, "is_context_prefill_phase") == "1",
                        {.line = row.line}};
        SummaryRecord& summary = test.summary;
        const int streams = summary.cell.concurrency =
            std::max(1, readCount(table.cell(row, "concurrency")).value_or(1));
        const auto figure = [&](const QByteArray& name, bool ofRound) {
            // The streams of one round are not independent samples.
            return cells.figure(row, name + "_mean", name + "_std",
                                streams == 1 || ofRound ? QByteArray(name + "_values") : "-");
        };
        summary.promptTokens = readCount(table.cell(row, "prompt_size"));
        summary.outputTokens = readCount(table.cell(row, "response_size"));
        summary.ttftMs = figure("e2e_ttft", false);
        summary.prefillTps = figure("pp_req_throughput", false);
        summary.decodeTps = figure("tg_req_throughput", false);
        summary.aggregateTps = figure("tg_throughput", true);
        run.cachesDepth |= table.cell(row, "prefix_caching_enabled") == "1";
        run.tests.push_back(std::move(test));
        draft.sawDate(QDateTime::fromString(table.cell(row, "timestamp"), Qt::ISODate));
    }
    return run;
}

BenchyRun benchyFromRows(const RawTable& table, ImportDraft& draft)
{
    static const QRegularExpression spelled(R"(^(ctx_)?(pp|tg)(\d{0,7})(?: @ d(\d{1,7}))?(?: \(c([1-9]\d{0,4})\))?$)");
    const bool isCsv = table.has("test_name");
    const FigureCells cells(table, {"t_s", "t_s_total", "t_s_mean", "e2e_ttft_mean"});
    BenchyRun run;
    for (const RawRow& row : table.rows) {
        if (!isWholeRow(table, row, draft))
            continue;
        const auto figure = [&](const QByteArray& name, const char* title) {
            return isCsv ? cells.figure(row, name + "_mean", name + "_std", "-") : cells.figure(row, title);
        };
        const auto match = spelled.match(table.cell(row, isCsv ? "test_name" : "test").toLower());
        const ReportedFigure total = figure("t_s", table.has("t_s") ? "t_s" : "t_s_total");
        if (!match.hasMatch() || !total.value) {
            draft.leaveOut(row.line, total.value ? "the test is neither pp nor tg" : "no rate");
            continue;
        }
        BenchyTest test{
            table.cell(row, "model"), match.captured(4).toInt(), !match.captured(1).isEmpty(), {.line = row.line}};
        const int streams = test.summary.cell.concurrency = std::max(1, match.captured(5).toInt());
        const ReportedFigure ofStream = streams == 1 ? total : figure("t_s_req", "t_s_req");
        const auto length = readCount(match.captured(3));
        const BenchyTest* last = run.tests.empty() ? nullptr : &run.tests.back();
        const bool isPrefill = match.captured(2) == "pp";
        if (isPrefill || !last || last->summary.decodeTps.value || last->model != test.model ||
            last->depth != test.depth || last->loadsContext != test.loadsContext ||
            last->summary.cell != test.summary.cell)
            run.tests.push_back(test);
        SummaryRecord& summary = run.tests.back().summary;
        run.cachesDepth |= test.loadsContext;
        if (!isPrefill) {
            summary.outputTokens = length;
            summary.decodeTps = ofStream;
            summary.aggregateTps = total;
            continue;
        }
        summary.promptTokens = length;
        summary.prefillTps = ofStream;
        summary.ttftMs = figure("e2e_ttft", "e2e_ttft_ms");
        // An excerpt may lack the ctx rows. Rate × time still tells whether the depth was among the timed tokens.
        const auto milliseconds = figure("est_ppt", "est_ppt_ms").value;
        if (streams == 1 && length && milliseconds && test.depth >= *length)
            run.cachesDepth |= *total.value * *milliseconds / 1000 < *length + test.depth / 2.0;
    }
    return run;
}

bool readLlamaBenchy(const RawTable& table, ImportDraft& draft)
{
    static const QRegularExpression version(R"(llama-benchy \(([^)\n]+)\))");
    const bool isJson = table.has("is_context_prefill_phase");
    if (!isJson && !(table.has("test") && table.has("est_ppt_ms")) &&
        !(table.has("test_name") && table.has("est_ppt_mean")))
        return false;
    draft.sawTool(llamaBenchy);
    BenchyRun run = isJson ? benchyFromJson(table, draft) : benchyFromRows(table, draft);
    ImportSubject subject = subjectNamedAbove(llamaBenchy, table);
    subject.version = isJson && !table.rows.empty() ? table.cell(table.rows.front(), "version")
                                                    : version.match(table.after).captured(1);
    subject.settings["prefix_caching"] = run.cachesDepth ? "on" : "off";
    for (BenchyTest& test : run.tests) {
        SummaryRecord& summary = test.summary;
        if (test.loadsContext)
            summary.promptTokens = 0;
        if (!summary.promptTokens || (!summary.prefillTps.value && !summary.decodeTps.value)) {
            draft.leaveOut(*summary.line,
                           summary.promptTokens ? "no rate" : "a tg row without the pp row that gives its context");
            continue;
        }
        // Without prefix caching, "pp2048 @ d4096" is one unseen prompt of 6,144 tokens.
        const bool followsUp = run.cachesDepth && test.depth > 0 && !test.loadsContext;
        summary.cell.mode = followsUp ? Mode::FollowUp : Mode::Uncached;
        summary.cell.context = test.depth + (followsUp ? 0 : *summary.promptTokens);
        if (!followsUp)
            summary.promptTokens = summary.cell.context;
        summary.timedAt = TimedAt::OverHttp;
        summary.decodeRule = DecodeRule::AfterFirst;
        summary.statistic = Statistic::Mean;
        summary.caveat = "Prefill is timed to the first chunk, less an estimate of the latency.";
        subject.label = labelFromId(test.model);
        draft.results.push_back({draft.subjectFor(subject), std::move(summary)});
    }
    return true;
}

} // namespace

ToolReader llama_benchy()
{
    return {.name = llamaBenchy, .readTable = readLlamaBenchy, .headerKeys = "test_name t_s_mean"};
}

} // namespace twinbench::tools
