#include "models/analysis/metrics.h"

#include "models/common/text.h"

namespace twinbench {
namespace {

struct MetricInfo {
    const char* name;
    const char* unit;
    const char* meaning;
    const char* absent;
};

MetricInfo metricInfo(Metric figure)
{
    constexpr const char* needsOutput = "A decode rate needs at least 8 output tokens.";
    constexpr const char* needsLoad = "Only cold starts have it, where the server shows when it was ready.";
    constexpr const char* needsTimers = "It needs a server that reports its own timers.";
    constexpr std::array<MetricInfo, EnumNames<Metric>::names.size()> infos{{
        {"TTFT", "ms", "The time from the request to the first token.", "It needs an accepted trial."},
        {"Prefill", "tok/s", "How fast the prompt is read.",
         "Cached and cold-start trials have no prefill rate: neither is a throughput."},
        {"Decode", "tok/s", "How fast the answer is written.", needsOutput},
        {"Load time", "ms", "The time from the launch until the server is ready.", needsLoad},
        {"First prefill", "ms", "The time from then to the first token.", needsLoad},
        {"Aggregate decode", "tok/s", "The tokens of all streams together.", needsOutput},
        {"Overlap", "streams", "How many streams decode at once.", needsOutput},
        {"Peak memory", "GB", "The most that the server held.",
         "It is known where Twinbench launched the server, or the server reports it."},
        {"Weights", "GB", "The size of the model.", "The server did not tell the size of its weights."},
        {"Draft acceptance", "%", "The share of drafted tokens that were kept.",
         "Only a server that speculates has it."},
        {"Server's prefill", "tok/s", "Prefill by the server's own timer.", needsTimers},
        {"Server's decode", "tok/s", "Decode by the server's own timer.", needsTimers},
    }};
    return infos[static_cast<size_t>(figure)];
}

std::optional<Estimate> bare(std::optional<double> value, double factor = 1)
{
    return value ? std::optional(Estimate{*value * factor}) : std::nullopt;
}

} // namespace

QList<Metric> allMetrics()
{
    QList<Metric> figures;
    for (const QString& name : namesOf<Metric>())
        figures << *fromName<Metric>(name);
    return figures;
}

QString metricName(Metric figure)
{
    return metricInfo(figure).name;
}

QString metricTitle(Metric figure)
{
    return text("%1 (%2)", metricName(figure), metricInfo(figure).unit);
}

bool isDuration(Metric figure)
{
    return qstrcmp(metricInfo(figure).unit, "ms") == 0;
}

QString metricText(Metric figure, std::optional<double> value)
{
    if (value && (figure == Metric::PeakMemory || figure == Metric::Weights))
        return sizeText(qRound64(*value * 1e9));
    return isDuration(figure) || !value ? durationText(value) : text("%1 %2", *value, metricInfo(figure).unit);
}

QString estimateText(Metric figure, const Estimate& estimate)
{
    const QString median = metricText(figure, estimate.median);
    if (!estimate.interval)
        return estimate.samples.size() == 1 ? median + " (one trial: no interval)" : median;
    const auto bound = [&](double value) { return isDuration(figure) ? durationText(value) : significant(value); };
    return text("%1 (95%: %2 to %3)", median, bound(estimate.interval->low), bound(estimate.interval->high));
}

QString metricMeaning(Metric figure)
{
    return metricInfo(figure).meaning;
}

QString whyAbsent(Metric figure)
{
    return metricInfo(figure).absent;
}

std::optional<Estimate> figureOf(const CellResult& cell, Metric figure)
{
    switch (figure) {
    case Metric::Ttft:
        return cell.ttftMs;
    case Metric::Prefill:
        return cell.prefillTps;
    case Metric::Decode:
        return cell.decodeTps;
    case Metric::Load:
        return cell.loadMs;
    case Metric::FirstPrefill:
        return cell.firstPrefillMs;
    case Metric::Aggregate:
        return cell.aggregateTps;
    case Metric::Overlap:
        return bare(cell.overlap);
    case Metric::PeakMemory:
        return bare(cell.peakMemoryGb);
    case Metric::Weights:
        return cell.visit ? bare(cell.visit->server.weightsBytes, 1e-9) : std::nullopt;
    case Metric::DraftAcceptance:
        return bare(cell.draftAcceptance, 100);
    case Metric::ServerPrefill:
        return bare(cell.serverPrefillTps);
    case Metric::ServerDecode:
        return bare(cell.serverDecodeTps);
    }
    return std::nullopt;
}

} // namespace twinbench
