#include "models/analysis/imported_cells.h"

#include "models/analysis/metrics.h"
#include "models/common/text.h"

#include <algorithm>

namespace twinbench {
namespace {

/// Several samples give a median and an interval. A single value keeps the interval that its source states, if any.
std::optional<Estimate> pooledReports(const CellResult& cell, Metric metric)
{
    std::vector<double> samples;
    ReportedFigure last;
    for (const auto& summary : cell.summaries) {
        ReportedFigure figure = reportedFigure(*summary, metric);
        samples.insert(samples.end(), figure.samples.begin(), figure.samples.end());
        if (figure.samples.empty() && figure.value)
            samples.push_back(*figure.value);
        if (figure.isKnown())
            last = std::move(figure);
    }
    std::erase_if(samples, [](double sample) { return sample <= 0; });
    if (samples.size() != 1 || !last.samples.empty())
        return estimate(std::move(samples));
    return Estimate{samples.front(),
                    last.low && last.high ? std::optional(Interval{*last.low, *last.high}) : std::nullopt};
}

/// For a metric that a cell keeps as a single value, such as a peak.
std::optional<double> largestReport(const CellResult& cell, Metric metric)
{
    std::optional<double> largest;
    for (const auto& summary : cell.summaries)
        largest = std::max(largest, reportedFigure(*summary, metric).value);
    return largest;
}

/// Two results for one cell may be of different texts, so they are never pooled. The later one stands.
void takeReportedQuality(CellResult& cell)
{
    const auto estimateOf = [&](Metric metric) {
        const ReportedFigure figure = reportedFigure(*cell.summaries.back(), metric);
        const auto interval =
            figure.low && figure.high ? std::optional(Interval{*figure.low, *figure.high}) : std::nullopt;
        return figure.value ? std::optional(Estimate{*figure.value, interval}) : std::nullopt;
    };
    cell.top1 = estimateOf(Metric::Top1);
    cell.kl = estimateOf(Metric::Kl);
    cell.klP99 = reportedFigure(*cell.summaries.back(), Metric::KlP99).value;
    cell.perplexity = estimateOf(Metric::Perplexity);
}

QString decodeRuleText(DecodeRule rule)
{
    constexpr std::array words{"not stated", "n tokens over n steps", "n − 1 tokens after the first",
                               "n tokens after the first, which reads high"};
    return words[static_cast<size_t>(rule)];
}

QString reportedText(const MetricInfo& metric, const ReportedFigure& figure, Statistic statistic)
{
    const QString spread = figure.deviation ? text(" ± %1", *figure.deviation) : QString();
    const QString kind = statistic == Statistic::Unstated ? QString() : text("a %1 of ", nameOf(statistic));
    return text("%1: the source gives %2%3%4 %5.", metric.name, kind, significant(figure.value), spread, metric.unit);
}

} // namespace

void poolSummaries(CellResult& cell)
{
    cell.origin = Origin::Imported;
    if (scores(cell.key.mode))
        return takeReportedQuality(cell);
    for (const Metric metric : allMetrics()) {
        const MetricInfo& info = metricInfo(metric);
        if (info.importable && info.estimate)
            cell.*info.estimate = pooledReports(cell, metric);
        else if (info.importable)
            cell.*info.value = largestReport(cell, metric);
    }
    static const Finding unproven{FindingCode::CacheUnproven,
                                  "The figure is imported, and Twinbench saw no evidence for it."};
    cell.findings << unproven;
    for (const auto& summary : cell.summaries) {
        for (const QString& name : summary->findings) {
            if (const auto code = fromName<FindingCode>(name); code && code != FindingCode::OffCurve)
                mergeFindings(cell.findings, {{*code, "The imported file lists it."}});
        }
    }
}

QList<DefinitionPart> definitionOf(const CellResult& cell)
{
    const int addedTokens = modeInfo(cell.key.mode).addedTokens;
    // How Twinbench itself measures, in the terms of an imported record.
    const SummaryRecord own{
        .timedAt = TimedAt::OverHttp, .decodeRule = DecodeRule::AfterFirst, .promptTokens = addedTokens};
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
        // A pass chooses its lengths by the machine's speed.
        const bool isBrief = climbs(cell.key.mode) && !cell.rounds.empty();
        parts << DefinitionPart{"decode count", decodeRuleText(ofDecode->decodeRule)}
              << DefinitionPart{"decode length", isBrief  ? "brief"
                                                 : output ? counted(*output, "token")
                                                          : "not stated"};
    }
    if (addedTokens > 0)
        parts << DefinitionPart{
            "follow-up", text("%1 on top of the context",
                              ofPrompt->promptTokens ? counted(*ofPrompt->promptTokens, "token") : "new tokens")};
    else if (cell.prefillTps)
        parts << DefinitionPart{"prefill", ofPrompt->timedAt == TimedAt::Unstated ? "taken to be from an empty cache"
                                                                                  : "from an empty cache"};
    return parts;
}

QStringList definitionSentences(const CellResult& cell)
{
    QStringList sentences;
    QStringList unstated;
    for (const DefinitionPart& part : definitionOf(cell)) {
        if (part.value == "not stated")
            unstated << (part.aspect == "timing"         ? "where it was timed"
                         : part.aspect == "decode count" ? "which tokens were counted"
                                                         : "how long the replies were");
        else if (part.aspect != "figure")
            sentences << text("%1: %2.", capitalized(part.aspect), part.value);
        else if (part.value != "one value")
            sentences << text("The source gives %1.", part.value.startsWith("a ") ? part.value : "the " + part.value);
    }
    return unstated.isEmpty() ? sentences : sentences << text("The source does not say %1.", unstated.join(", or "));
}

QStringList importedEvidence(const CellResult& cell)
{
    if (cell.summaries.empty())
        return {};
    if (const SummaryRecord& last = *cell.summaries.back(); scores(cell.key.mode)) {
        return {text("Imported from %1, line %2. Twinbench did not see it measured, and does not know its text or its "
                     "reference.",
                     last.joinedFrom.isEmpty() ? cell.visit->run.importedFrom : last.joinedFrom, last.line.value_or(0)),
                last.caveat};
    }
    constexpr size_t mostShown = 5;
    QStringList lines;
    QStringList reported;
    for (size_t index = 0; index < std::min(cell.summaries.size(), mostShown); ++index) {
        const SummaryRecord& summary = *cell.summaries[index];
        lines << QString::number(summary.line.value_or(0));
        // A lone value with no statistic or deviation is the cell's figure itself, so repeating it would add nothing.
        if (cell.summaries.size() == 1 && summary.statistic == Statistic::Unstated && !summary.decodeTps.deviation &&
            !summary.prefillTps.deviation)
            continue;
        for (const Metric metric : allMetrics()) {
            const MetricInfo& info = metricInfo(metric);
            const ReportedFigure figure = reportedFigure(summary, metric);
            if (figure.value && info.estimate && appliesTo(metric, cell.key))
                reported << reportedText(info, figure, summary.statistic);
        }
    }
    const ServerRecord& server = cell.visit->server;
    const RunRecord& run = cell.visit->run;
    // A plain table has the dialect "table", which names no tool.
    const QString tool = server.dialect == "table" ? QString() : (server.dialect + ' ' + server.version).trimmed();
    QStringList sentences{text("Imported from %1, line %2%3%4. Twinbench did not see it measured.", run.importedFrom,
                               lines.join(", "), cell.summaries.size() > mostShown ? ", …" : "",
                               tool.isEmpty() ? tool : text(" (%1)", tool)),
                          run.credit.isEmpty() ? QString() : "Source: " + oneLine(run.credit)};
    sentences << definitionSentences(cell);
    if (cell.key.context == 0)
        sentences << "Context 0 is decode from an empty cache, which the charts' logarithmic axis cannot show.";
    sentences << cell.summaries.front()->caveat << reported;
    sentences.removeAll(QString());
    return sentences;
}

} // namespace twinbench
