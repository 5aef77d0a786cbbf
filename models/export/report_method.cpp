#include "models/analysis/imported_cells.h"
#include "models/common/text.h"
#include "models/compare/contract.h"
#include "models/export/report_parts.h"

#include <set>

namespace twinbench {
namespace {

constexpr std::array<std::array<const char*, 2>, 6> figureDefinitions{{
    {"TTFT", "From the moment the request is about to be written, on an open connection, to the arrival of the first "
             "generated token. Reasoning tokens count; headers and keep-alives do not."},
    {"Prefill", "Prompt tokens that were not cached ÷ TTFT. It includes the server's overhead."},
    {"Decode", "Tokens after the first event ÷ the time from the first event to the last."},
    {"Context", "The prompt's length in tokens; 4K is 4,096."},
    {"A cell's figure",
     "The median of its accepted trials. The 95% interval is Student's t on their logarithms, and covers that launch "
     "alone. With several launches it is on the launches' medians. One trial has none."},
    {"Cache proof", "What shows how much of a prompt was cached: the server's counter, once seen to rise on a replay; "
                    "its log; a fresh load; or none."},
}};

QStringList importedDefinitions(const SourceRows& rows)
{
    QStringList lines;
    for (const SourceRow& row : rows) {
        for (const CellResult& cell : row.result->cells) {
            lines << (cell.summaries.empty() ? QStringList() : definitionSentences(cell));
            for (const auto& summary : cell.summaries)
                lines << summary->caveat;
        }
    }
    lines.removeDuplicates();
    lines.removeAll(QString());
    return lines;
}

} // namespace

void addMethod(Report& report, const ReportFacts& facts)
{
    using Kind = ReportText::Kind;
    report.add(Kind::Heading, "Appendix: method");
    Table definitions{"Definitions", {"Term", "Meaning"}};
    std::set<Mode> modes;
    bool underLoad = false;
    bool measured = false;
    for (const CompareSide& side : facts.sides) {
        const Session& session = *side.session;
        for (const SourceRow& row : facts.rowsOf(session)) {
            for (const CellResult& cell : row.result->cells) {
                modes.insert(cell.key.mode);
                underLoad |= cell.key.concurrency > 1;
            }
        }
        if (session.isImported()) {
            report.add(Kind::Paragraph,
                       facts.about(side, "These figures were imported, and keep the definitions of their source:"));
            report.add(Kind::Bullets, importedDefinitions(facts.rowsOf(session)));
        } else if (const Contract contract = contractOf(session); !contract.rows.isEmpty()) {
            measured = true;
            report.add(
                Kind::Paragraph,
                facts.about(side, text("%1 · %2 · definitions version %3.", counted(session.rows().size(), "row"),
                                       contract.summary().section(" · ", 1), contract.definitions)));
        }
    }
    if (measured) {
        report.add(Kind::Paragraph, "Rows ran one at a time, each warm row after warm-up requests that count toward no "
                                    "figure. Decoding was greedy unless a setup says otherwise. "
                                    "Only accepted trials reach a figure, and modes are never pooled.");
    }
    for (const auto& definition : figureDefinitions)
        definitions.rows.push_back({definition[0], definition[1]});
    for (const Mode mode : modes)
        definitions.rows.push_back({capitalized(modeName(mode)), modeInfo(mode).definition});
    if (underLoad)
        definitions.rows.push_back({"Aggregate decode",
                                    "All streams' decoded tokens ÷ the time from the first stream's first token to the "
                                    "last one's last. Never a sum of rates."});
    const QList<Metric> extras = extraMetrics(resultsOf(facts.rows));
    for (const Metric metric : extras)
        definitions.rows.push_back({metricName(metric), metricInfo(metric).meaning});
    // These are Twinbench's own definitions, which do not hold for imported figures.
    if (!measured)
        definitions.rows.clear();
    if (!facts.comparisons.empty()) {
        definitions.rows.push_back(
            {"Verdict",
             text("“same”: the ratio's interval, which covers the spread between launches, lies within %1. “faster” or "
                  "“slower”: the ratio is beyond that, and significant at 2.5% over all cells (Benjamini–Hochberg). "
                  "“unresolved”: the launches cannot tell.",
                  percentText(facts.comparisons.front().margin))});
        if (!std::all_of(extras.begin(), extras.end(), isSpeed))
            definitions.rows.push_back(
                {"Higher, lower", "The verdict for a figure that is not a speed. Such figures are tested apart from "
                                  "the speeds, and do not count toward the headline."});
    }
    report.add(std::move(definitions));
    if (measured)
        report.add(Kind::Paragraph, launchCaveat);
}

} // namespace twinbench
