#include "models/sweep/figures.h"

#include "models/common/text.h"

namespace twinbench {
namespace {

struct FigureInfo {
    const char* name;
    const char* unit;
    const char* meaning;
    const char* absent;
};

FigureInfo figureInfo(Figure figure)
{
    constexpr const char* needsOutput = "A decode rate needs at least 8 output tokens.";
    constexpr const char* needsLoad = "Only cold starts have it, where the server shows when it was ready.";
    constexpr const char* needsTimers = "It needs a server that reports its own timers.";
    constexpr std::array<FigureInfo, EnumNames<Figure>::names.size()> infos{{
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

QList<Figure> allFigures()
{
    QList<Figure> figures;
    for (const QString& name : namesOf<Figure>())
        figures << *fromName<Figure>(name);
    return figures;
}

QString figureName(Figure figure)
{
    return figureInfo(figure).name;
}

QString figureTitle(Figure figure)
{
    return text("%1 (%2)", figureName(figure), figureInfo(figure).unit);
}

bool isDuration(Figure figure)
{
    return qstrcmp(figureInfo(figure).unit, "ms") == 0;
}

QString figureText(Figure figure, std::optional<double> value)
{
    if (value && (figure == Figure::PeakMemory || figure == Figure::Weights))
        return sizeText(qRound64(*value * 1e9));
    return isDuration(figure) || !value ? durationText(value) : text("%1 %2", *value, figureInfo(figure).unit);
}

QString estimateText(Figure figure, const Estimate& estimate)
{
    const QString median = figureText(figure, estimate.median);
    if (!estimate.interval)
        return estimate.samples.size() == 1 ? median + " (one trial: no interval)" : median;
    const auto bound = [&](double value) { return isDuration(figure) ? durationText(value) : significant(value); };
    return text("%1 (95%: %2 to %3)", median, bound(estimate.interval->low), bound(estimate.interval->high));
}

QString figureMeaning(Figure figure)
{
    return figureInfo(figure).meaning;
}

QString whyAbsent(Figure figure)
{
    return figureInfo(figure).absent;
}

std::optional<Estimate> figureOf(const CellResult& cell, Figure figure)
{
    switch (figure) {
    case Figure::Ttft:
        return cell.ttftMs;
    case Figure::Prefill:
        return cell.prefillTps;
    case Figure::Decode:
        return cell.decodeTps;
    case Figure::Load:
        return cell.loadMs;
    case Figure::FirstPrefill:
        return cell.firstPrefillMs;
    case Figure::Aggregate:
        return cell.aggregateTps;
    case Figure::Overlap:
        return bare(cell.overlap);
    case Figure::PeakMemory:
        return bare(cell.peakMemoryGb);
    case Figure::Weights:
        return cell.visit ? bare(cell.visit->server.weightsBytes, 1e-9) : std::nullopt;
    case Figure::DraftAcceptance:
        return bare(cell.draftAcceptance, 100);
    case Figure::ServerPrefill:
        return bare(cell.serverPrefillTps);
    case Figure::ServerDecode:
        return bare(cell.serverDecodeTps);
    }
    return std::nullopt;
}

} // namespace twinbench
