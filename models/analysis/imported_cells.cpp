#include "models/analysis/imported_cells.h"

#include "models/common/text.h"

#include <algorithm>

namespace twinbench {
namespace {

/// Samples give a median and an interval. A single value stays a single value.
std::optional<Estimate> pooledReports(const CellResult& cell, ReportedFigure SummaryRecord::*member)
{
    std::vector<double> samples;
    const ReportedFigure* last = nullptr;
    for (const auto& summary : cell.summaries) {
        const ReportedFigure& figure = (*summary).*member;
        last = figure.isKnown() ? &figure : last;
        samples.insert(samples.end(), figure.samples.begin(), figure.samples.end());
        if (figure.samples.empty() && figure.value)
            samples.push_back(*figure.value);
    }
    std::erase_if(samples, [](double sample) { return sample <= 0; });
    if (samples.size() != 1 || !last->samples.empty())
        return estimate(std::move(samples));
    return Estimate{samples.front(),
                    last->low && last->high ? std::optional(Interval{*last->low, *last->high}) : std::nullopt};
}

void poolSummaries(CellResult& cell)
{
    cell.origin = Origin::Imported;
    cell.ttftMs = pooledReports(cell, &SummaryRecord::ttftMs);
    cell.prefillTps = pooledReports(cell, &SummaryRecord::prefillTps);
    cell.decodeTps = pooledReports(cell, &SummaryRecord::decodeTps);
    cell.aggregateTps = pooledReports(cell, &SummaryRecord::aggregateTps);
    cell.loadMs = pooledReports(cell, &SummaryRecord::loadMs);
    static const Finding unproven{FindingCode::CacheUnproven,
                                  "The figure is imported, and Twinbench saw no evidence for it."};
    cell.findings << unproven;
    for (const auto& summary : cell.summaries) {
        cell.peakMemoryGb = std::max(cell.peakMemoryGb, summary->peakMemoryGb);
        for (const QString& name : summary->findings) {
            if (const auto code = fromName<FindingCode>(name); code && code != FindingCode::OffCurve)
                mergeFindings(cell.findings, {{*code, "The imported file lists it."}});
        }
    }
}

QString decodeRuleText(DecodeRule rule)
{
    constexpr std::array words{"not stated", "n tokens over n steps", "n − 1 tokens after the first",
                               "n tokens after the first, which reads high"};
    return words[static_cast<size_t>(rule)];
}

QString reportedText(const char* name, const ReportedFigure& figure, const char* unit, Statistic statistic)
{
    const QString spread = figure.deviation ? text(" ± %1", *figure.deviation) : QString();
    const QString kind = statistic == Statistic::Unstated ? QString() : text("a %1 of ", nameOf(statistic));
    return text("%1: the source gives %2%3%4 %5.", name, kind, significant(figure.value), spread, unit);
}

} // namespace

void addImportedCells(const RowLog& log, std::map<CellKey, CellResult>& cells)
{
    for (const auto& summary : log.summaries) {
        if (CellResult& cell = cells[summary->cell]; cell.rounds.empty())
            cell.summaries.push_back(summary);
    }
    for (auto& entry : cells) {
        if (CellResult& cell = entry.second; !cell.summaries.empty()) {
            cell.visit = log.visits.back();
            poolSummaries(cell);
        }
    }
}

QList<DefinitionPart> definitionOf(const CellResult& cell)
{
    SummaryRecord own{
        .timedAt = TimedAt::OverHttp, .decodeRule = DecodeRule::AfterFirst, .promptTokens = followUpTokens};
    std::optional<int> output =
        cell.rounds.empty() ? std::nullopt : std::optional(cell.rounds.back().first().askedTokens);
    const SummaryRecord* ofPrompt = cell.summaries.empty() ? &own : cell.summaries.front().get();
    const SummaryRecord* ofDecode = ofPrompt;
    for (const auto& summary : cell.summaries) {
        (summary->decodeTps.isKnown() ? ofDecode : ofPrompt) = summary.get();
        output = summary->outputTokens ? summary->outputTokens : output;
    }
    const auto figure = cell.decodeTps ? cell.decodeTps : cell.prefillTps ? cell.prefillTps : cell.ttftMs;
    if (!figure)
        return {};
    constexpr std::array timings{"not stated", "in-process", "over HTTP"};
    constexpr std::array statistics{"one value", "a mean", "a median"};
    QList<DefinitionPart> parts{{"timing", timings[static_cast<size_t>(ofPrompt->timedAt)]},
                                {"figure", figure->samples.empty()
                                               ? statistics[static_cast<size_t>(ofDecode->statistic)]
                                               : "median of samples"}};
    if (cell.decodeTps) {
        parts << DefinitionPart{"decode count", decodeRuleText(ofDecode->decodeRule)}
              << DefinitionPart{"decode length", output ? counted(*output, "token") : "not stated"};
    }
    if (cell.key.mode == Mode::FollowUp)
        parts << DefinitionPart{
            "follow-up", text("%1 on top of the context",
                              ofPrompt->promptTokens ? counted(*ofPrompt->promptTokens, "token") : "new tokens")};
    else if (cell.prefillTps)
        parts << DefinitionPart{"prefill", ofPrompt->timedAt == TimedAt::Unstated ? "taken to be from an empty cache"
                                                                                  : "from an empty cache"};
    return parts;
}

QStringList importedEvidence(const CellResult& cell)
{
    if (cell.summaries.empty())
        return {};
    constexpr size_t mostShown = 5;
    QStringList lines;
    QStringList reported;
    for (size_t index = 0; index < std::min(cell.summaries.size(), mostShown); ++index) {
        const SummaryRecord& summary = *cell.summaries[index];
        lines << QString::number(summary.line.value_or(0));
        // A bare value is the cell's figure, which is shown already.
        if (cell.summaries.size() == 1 && summary.statistic == Statistic::Unstated && !summary.decodeTps.deviation &&
            !summary.prefillTps.deviation)
            continue;
        if (summary.ttftMs.value)
            reported << reportedText("TTFT", summary.ttftMs, "ms", summary.statistic);
        if (summary.prefillTps.value)
            reported << reportedText("Prefill", summary.prefillTps, "tok/s", summary.statistic);
        if (summary.decodeTps.value)
            reported << reportedText("Decode", summary.decodeTps, "tok/s", summary.statistic);
    }
    const ServerRecord& server = cell.visit->server;
    QStringList sentences{text("Imported from %1, line %2%3 (%4).", cell.visit->run.importedFrom, lines.join(", "),
                               cell.summaries.size() > mostShown ? ", …" : "",
                               (server.dialect + ' ' + server.version).trimmed())};
    for (const DefinitionPart& part : definitionOf(cell))
        sentences << text("%1%2: %3.", part.aspect.left(1).toUpper(), part.aspect.mid(1), part.value);
    if (cell.key.context == 0)
        sentences << "Context 0 is decode from an empty cache, which the charts' logarithmic axis cannot show.";
    sentences << cell.summaries.front()->caveat << reported;
    sentences.removeAll(QString());
    return sentences;
}

} // namespace twinbench
