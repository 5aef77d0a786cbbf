#include "models/analysis/metrics.h"

#include "models/common/text.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace twinbench {
namespace {

constexpr const char* needsOutput = "A decode rate needs at least 8 output tokens.";
constexpr const char* needsLoad = "Only cold starts have it, where the server shows when it was ready.";
constexpr const char* needsOwnTrials = "It needs trials that Twinbench measured itself.";
constexpr const char* needsScores = "It needs the quality workload, and a reference row that was scored at this tier.";
constexpr const char* needsTimers = "It needs a server that reports its own timers.";

/// In the order of `Metric`, which is also the order of menus and of a comparison's lines.
constexpr std::array metricTable{
    MetricInfo{
        .metric = Metric::Ttft,
        .id = "ttft_ms",
        .option = "ttft",
        .name = "TTFT",
        .unit = "ms",
        .better = Better::Lower,
        .scale = MetricScale::Log,
        .meaning = "The time from the request to the first token.",
        .whyAbsent = "It needs an accepted trial.",
        .ofTrial = &TrialFigures::ttftMs,
        .estimate = &CellResult::ttftMs,
        .alwaysOffered = true,
        .compared = {.quantity = "speed", .isSpeed = true, .noun = "TTFT", .verb = "reaches the first token"},
        .importable = true,
        .reported = &SummaryRecord::ttftMs,
    },
    MetricInfo{
        .metric = Metric::Prefill,
        .id = "prefill_tps",
        .option = "prefill",
        .name = "Prefill",
        .unit = "tok/s",
        .better = Better::Higher,
        .meaning = "How fast the prompt is read.",
        .whyAbsent = "Cached and cold-start trials have no prefill rate: neither is a throughput.",
        .ofTrial = &TrialFigures::prefillTps,
        .estimate = &CellResult::prefillTps,
        .alwaysOffered = true,
        .byServerTimer = Metric::ServerPrefill,
        .compared = {.quantity = "speed", .isSpeed = true, .noun = "prefill", .verb = "prefills"},
        .importable = true,
        .reported = &SummaryRecord::prefillTps,
    },
    MetricInfo{
        .metric = Metric::Decode,
        .id = "decode_tps",
        .option = "decode",
        .name = "Decode",
        .unit = "tok/s",
        .better = Better::Higher,
        .meaning = "How fast the answer is written.",
        .whyAbsent = needsOutput,
        .ofTrial = &TrialFigures::decodeTps,
        .estimate = &CellResult::decodeTps,
        .alwaysOffered = true,
        .byServerTimer = Metric::ServerDecode,
        .compared = {.quantity = "speed", .isSpeed = true, .noun = "decode", .verb = "decodes"},
        .importable = true,
        .reported = &SummaryRecord::decodeTps,
    },
    MetricInfo{
        .metric = Metric::Aggregate,
        .id = "aggregate_tps",
        .option = "aggregate",
        .name = "Aggregate decode",
        .unit = "tok/s",
        .better = Better::Higher,
        .meaning = "The tokens of all streams together.",
        .whyAbsent = needsOutput,
        .ofRound = &RoundResult::aggregateTps,
        .estimate = &CellResult::aggregateTps,
        .alwaysOffered = true,
        .needsStreams = true,
        .compared = {.quantity = "speed",
                     .isSpeed = true,
                     .title = "Aggregate",
                     .noun = "aggregate decode",
                     .verb = "serves all streams"},
        .importable = true,
        .reported = &SummaryRecord::aggregateTps,
    },
    MetricInfo{
        .metric = Metric::Overlap,
        .id = "overlap",
        .option = "overlap",
        .name = "Overlap",
        .unit = "streams",
        .better = Better::Higher,
        .meaning = "How many streams decode at once.",
        .whyAbsent = needsOutput,
        .ofRound = &RoundResult::overlap,
        .value = &CellResult::overlap,
        .alwaysOffered = true,
        .needsStreams = true,
    },
    MetricInfo{
        .metric = Metric::Load,
        .id = "load_ms",
        .option = "load",
        .name = "Load time",
        .unit = "ms",
        .better = Better::Lower,
        .scale = MetricScale::Log,
        .meaning = "The time from the launch until the server is ready.",
        .whyAbsent = needsLoad,
        .ofTrial = &TrialFigures::loadMs,
        .estimate = &CellResult::loadMs,
        .alwaysOffered = true,
        .needsColdStart = true,
        .compared = {.quantity = "speed", .isSpeed = true, .title = "Load", .noun = "loading", .verb = "loads"},
        .importable = true,
        .reported = &SummaryRecord::loadMs,
    },
    MetricInfo{
        .metric = Metric::FirstPrefill,
        .id = "first_prefill_ms",
        .option = "first-prefill",
        .name = "First prefill",
        .unit = "ms",
        .better = Better::Lower,
        .scale = MetricScale::Log,
        .meaning = "The time from when the launched server is ready to the first token.",
        .whyAbsent = needsLoad,
        .ofTrial = &TrialFigures::firstPrefillMs,
        .estimate = &CellResult::firstPrefillMs,
        .alwaysOffered = true,
        .needsColdStart = true,
    },
    MetricInfo{
        .metric = Metric::PeakMemory,
        .id = "peak_memory_gb",
        .option = "peak-memory",
        .name = "Peak memory",
        .unit = "GB",
        .better = Better::Lower,
        .meaning = "The most that the server held.",
        .whyAbsent = "It is known where Twinbench launched the server, or the server reports it.",
        .value = &CellResult::peakMemoryGb,
        .alwaysOffered = true,
        .importable = true,
    },
    MetricInfo{
        .metric = Metric::Weights,
        .id = "weights_gb",
        .option = "weights",
        .name = "Weights",
        .unit = "GB",
        .better = Better::Lower,
        .meaning = "The size of the model.",
        .whyAbsent = "The server did not tell the size of its weights.",
        .value = &CellResult::weightsGb,
        .alwaysOffered = true,
    },
    MetricInfo{
        .metric = Metric::DraftAcceptance,
        .id = "draft_acceptance",
        .option = "draft-acceptance",
        .name = "Draft acceptance",
        .unit = "%",
        .better = Better::Higher,
        .meaning = "The share of drafted tokens that were kept.",
        .whyAbsent = "Only a server that speculates has it.",
        .value = &CellResult::draftAcceptance,
        .unitsPerValue = 100,
        .alwaysOffered = true,
    },
    MetricInfo{
        .metric = Metric::ServerPrefill,
        .id = "server_prefill_tps",
        .option = "server-prefill",
        .name = "Server's prefill",
        .unit = "tok/s",
        .better = Better::Higher,
        .meaning = "Prefill by the server's own timer.",
        .whyAbsent = needsTimers,
        .ofTrial = &TrialFigures::serverPrefillTps,
        .value = &CellResult::serverPrefillTps,
        .alwaysOffered = true,
    },
    MetricInfo{
        .metric = Metric::ServerDecode,
        .id = "server_decode_tps",
        .option = "server-decode",
        .name = "Server's decode",
        .unit = "tok/s",
        .better = Better::Higher,
        .meaning = "Decode by the server's own timer.",
        .whyAbsent = needsTimers,
        .ofTrial = &TrialFigures::serverDecodeTps,
        .value = &CellResult::serverDecodeTps,
        .alwaysOffered = true,
    },
    MetricInfo{
        .metric = Metric::PrefillEnergy,
        .id = "prefill_j_per_token",
        .option = "prefill-energy",
        .name = "Prefill energy",
        .unit = "J/token",
        .better = Better::Lower,
        .meaning = "The GPU's power while the prompt is read ÷ the prefill rate.",
        .whyAbsent = "It needs one stream, a prefill rate, and a reading of the GPU's power that lies inside prefill.",
        .ofRound = &RoundResult::prefillJoulesPerToken,
        .estimate = &CellResult::prefillJoulesPerToken,
        .compared = {.quantity = "energy"},
        .importable = true,
    },
    MetricInfo{
        .metric = Metric::DecodeEnergy,
        .id = "decode_j_per_token",
        .option = "decode-energy",
        .name = "Decode energy",
        .unit = "J/token",
        .better = Better::Lower,
        .meaning = "The GPU's power while the answer is written ÷ the decode rate of all streams.",
        .whyAbsent = "It needs a decode rate, and a reading of the GPU's power that lies inside decode.",
        .ofRound = &RoundResult::decodeJoulesPerToken,
        .estimate = &CellResult::decodeJoulesPerToken,
        .compared = {.quantity = "energy"},
        .importable = true,
    },
    MetricInfo{
        .metric = Metric::Total,
        .id = "total_ms",
        .option = "total",
        .name = "Total time",
        .unit = "ms",
        .better = Better::Lower,
        .scale = MetricScale::Log,
        .meaning = "The time from the request to the last token.",
        .whyAbsent = needsOutput,
        .ofTrial = &TrialFigures::totalMs,
        .estimate = &CellResult::totalMs,
        .alwaysOffered = true,
        .importable = true,
    },
    MetricInfo{
        .metric = Metric::Effective,
        .id = "effective_tps",
        .option = "effective",
        .name = "Effective speed",
        .unit = "tok/s",
        .better = Better::Higher,
        .meaning = "The tokens of the answer ÷ the total time, the wait for the first token included.",
        .whyAbsent = needsOutput,
        .ofTrial = &TrialFigures::effectiveTps,
        .estimate = &CellResult::effectiveTps,
        .alwaysOffered = true,
        .importable = true,
    },
    MetricInfo{
        .metric = Metric::TtftP95,
        .id = "ttft_p95_ms",
        .option = "ttft-p95",
        .name = "TTFT, 95th percentile",
        .unit = "ms",
        .better = Better::Lower,
        .scale = MetricScale::Log,
        .meaning = "The wait for the first token that 19 of 20 requests stayed within.",
        .whyAbsent = needsOwnTrials,
        .value = &CellResult::ttftP95Ms,
        .alwaysOffered = true,
        .needsStreams = true,
    },
    MetricInfo{
        .metric = Metric::TtftMax,
        .id = "ttft_max_ms",
        .option = "ttft-max",
        .name = "Worst TTFT",
        .unit = "ms",
        .better = Better::Lower,
        .scale = MetricScale::Log,
        .meaning = "The longest that any request waited for its first token.",
        .whyAbsent = needsOwnTrials,
        .value = &CellResult::ttftMaxMs,
        .alwaysOffered = true,
        .needsStreams = true,
    },
    MetricInfo{
        .metric = Metric::MarginalPrefill,
        .id = "marginal_prefill_tps",
        .option = "marginal-prefill",
        .name = "Marginal prefill",
        .unit = "tok/s",
        .better = Better::Higher,
        .meaning = "How fast the newest tokens are read at this depth. Prefill is the average over the whole prompt.",
        .whyAbsent = "Only the steps of a pass have it.",
        .ofTrial = &TrialFigures::marginalPrefillTps,
        .estimate = &CellResult::marginalPrefillTps,
        .importable = true,
    },
    MetricInfo{
        .metric = Metric::PlayTime,
        .id = "play_ms",
        .option = "play-time",
        .name = "Conversation time",
        .unit = "ms",
        .better = Better::Lower,
        .meaning = "How long an agent waits for all its turns, without the pauses between them.",
        .whyAbsent = "It needs a play in which no turn failed.",
        .ofRound = &RoundResult::playMs,
        .estimate = &CellResult::playMs,
        .compared = {.quantity = "speed",
                     .isSpeed = true,
                     .title = "Conversation",
                     .noun = "the conversation",
                     .verb = "gets through the conversation"},
    },
    MetricInfo{
        .metric = Metric::Lost,
        .id = "lost_ms",
        .option = "lost",
        .name = "Time lost to rereading",
        .unit = "ms",
        .better = Better::Lower,
        .meaning = "The part of an agent's conversation that went to reading again what the cache could have kept.",
        .whyAbsent = "It needs a count of cached tokens, or one agent and prompts that take long enough to time.",
        .ofRound = &RoundResult::lostMs,
        .value = &CellResult::lostMs,
    },
    MetricInfo{
        .metric = Metric::Reuse,
        .id = "reuse",
        .option = "reuse",
        .name = "Cache reuse",
        .unit = "%",
        .better = Better::Higher,
        .meaning = "The share of the reusable tokens that came from the cache.",
        .whyAbsent = "It needs a conversation, and a server that counts its cached tokens.",
        .ofRound = &RoundResult::reuse,
        .value = &CellResult::reuse,
        .unitsPerValue = 100,
    },
    MetricInfo{
        .metric = Metric::Top1,
        .id = "top1",
        .option = "top1",
        .name = "Top-1 agreement",
        .unit = "%",
        .better = Better::Higher,
        .meaning = "How often the row finds the same next token likeliest as its reference does.",
        .whyAbsent = needsScores,
        .estimate = &CellResult::top1,
        .unitsPerValue = 100,
        .isQuality = true,
        .importable = true,
    },
    MetricInfo{
        .metric = Metric::Kl,
        .id = "kl",
        .option = "kl",
        .name = "KL divergence",
        .unit = "nats",
        .better = Better::Lower,
        .meaning = "How far the row's probabilities for the next token lie from its reference's, on average.",
        .whyAbsent = needsScores,
        .estimate = &CellResult::kl,
        .isQuality = true,
        .importable = true,
    },
    MetricInfo{
        .metric = Metric::KlP99,
        .id = "kl_p99",
        .option = "kl-p99",
        .name = "KL, 99th percentile",
        .unit = "nats",
        .better = Better::Lower,
        .meaning = "The divergence that only one position in a hundred exceeds.",
        .whyAbsent = needsScores,
        .value = &CellResult::klP99,
        .isQuality = true,
        .importable = true,
    },
    MetricInfo{
        .metric = Metric::Perplexity,
        .id = "perplexity",
        .option = "perplexity",
        .name = "Perplexity",
        .unit = "PPL",
        .better = Better::Lower,
        .meaning = "How surprised the model is by a text. It compares only on one text and one tokenizer.",
        .whyAbsent = "Only imported results have it.",
        .estimate = &CellResult::perplexity,
        .isQuality = true,
        .importable = true,
    },
};

constexpr bool isInMetricOrder()
{
    for (size_t index = 0; index < metricTable.size(); ++index) {
        if (metricTable[index].metric != static_cast<Metric>(index))
            return false;
    }
    return true;
}
static_assert(isInMetricOrder(), "The rows of the table must be in the order of Metric.");

template <class Wanted>
QList<Metric> metricsWhere(Wanted isWanted)
{
    QList<Metric> metrics;
    for (const MetricInfo& info : metricTable) {
        if (isWanted(info))
            metrics << info.metric;
    }
    return metrics;
}

} // namespace

const MetricInfo& metricInfo(Metric metric)
{
    return metricTable.at(static_cast<size_t>(metric));
}

const QList<Metric>& allMetrics()
{
    static const QList<Metric> all = metricsWhere([](const MetricInfo&) { return true; });
    return all;
}

const QList<Metric>& comparedMetrics()
{
    static const QList<Metric> compared =
        metricsWhere([](const MetricInfo& info) { return info.compared.quantity != nullptr; });
    return compared;
}

QString nameOf(Metric metric)
{
    return metricInfo(metric).id;
}

QString metricName(Metric metric)
{
    return metricInfo(metric).name;
}

QString metricTitle(Metric metric)
{
    return text("%1 (%2)", metricName(metric), metricInfo(metric).unit);
}

bool isDuration(Metric metric)
{
    return qstrcmp(metricInfo(metric).unit, "ms") == 0;
}

bool isSpeed(Metric metric)
{
    return metricInfo(metric).compared.isSpeed;
}

bool isQuality(Metric metric)
{
    return metricInfo(metric).isQuality;
}

bool isDivergence(std::optional<Metric> metric)
{
    return metric == Metric::Kl || metric == Metric::KlP99;
}

bool appliesTo(Metric metric, const CellKey& cell)
{
    const MetricInfo& info = metricInfo(metric);
    return (!info.needsStreams || cell.concurrency > 1) && (!info.needsColdStart || startsCold(cell.mode));
}

QString metricText(Metric metric, std::optional<double> value)
{
    const char* unit = metricInfo(metric).unit;
    if (value && qstrcmp(unit, "GB") == 0)
        return sizeText(qRound64(*value * 1e9));
    return isDuration(metric) || !value ? durationText(value) : text("%1 %2", *value, unit);
}

QString estimateText(Metric metric, const Estimate& estimate)
{
    const QString median = metricText(metric, estimate.median);
    if (!estimate.interval)
        return estimate.samples.size() == 1 ? median + " (one trial: no interval)" : median;
    const auto bound = [&](double value) { return isDuration(metric) ? durationText(value) : significant(value); };
    const QString covered = estimate.samples.empty()     ? QString()
                            : estimate.launchCount() > 1 ? text(" across %1 launches", estimate.launchCount())
                                                         : " within this launch";
    return text("%1 (95%%2: %3 to %4)", median, covered, bound(estimate.interval->low), bound(estimate.interval->high));
}

QString intervalScope(const std::set<int>& launchCounts)
{
    if (launchCounts.empty() || *launchCounts.rbegin() <= 1)
        return "within one launch";
    return *launchCounts.begin() > 1 ? "across launches" : "across launches, or within one where a cell has no more";
}

std::optional<double> figureOf(const RoundResult& round, Metric metric)
{
    const MetricInfo& info = metricInfo(metric);
    if (info.ofTrial)
        return round.figure(info.ofTrial);
    return info.ofRound ? round.*info.ofRound : std::nullopt;
}

std::optional<Estimate> figureOf(const CellResult& cell, Metric metric)
{
    const MetricInfo& info = metricInfo(metric);
    if (info.estimate) {
        std::optional<Estimate> figure = cell.*info.estimate;
        if (figure) {
            figure->median *= info.unitsPerValue;
            if (auto& interval = figure->interval)
                interval = {interval->low * info.unitsPerValue, interval->high * info.unitsPerValue};
        }
        return figure;
    }
    const std::optional<double> value = cell.*info.value;
    return value ? std::optional(Estimate{*value * info.unitsPerValue}) : std::nullopt;
}

bool hasFigure(const CellResult& cell, Metric metric)
{
    const MetricInfo& info = metricInfo(metric);
    return info.estimate ? (cell.*info.estimate).has_value() : (cell.*info.value).has_value();
}

const CellResult* cellBeside(const RowResult& row, const CellResult& cell, Metric metric)
{
    if (hasFigure(cell, metric) || scores(cell.key.mode) == isQuality(metric))
        return hasFigure(cell, metric) ? &cell : nullptr;
    const auto distance = [&](const CellResult& other) {
        return std::abs(std::log((other.key.context + 1.0) / (cell.key.context + 1.0)));
    };
    const CellResult* nearest = nullptr;
    for (const CellResult& other : row.cells) {
        const bool isOfOtherKind = scores(other.key.mode) != scores(cell.key.mode);
        if (isOfOtherKind && hasFigure(other, metric) && (!nearest || distance(other) < distance(*nearest)))
            nearest = &other;
    }
    return nearest;
}

bool anyCellHas(const QList<const RowResult*>& rows, Metric metric)
{
    return std::any_of(rows.begin(), rows.end(), [&](const RowResult* row) {
        return std::any_of(row->cells.begin(), row->cells.end(),
                           [&](const CellResult& cell) { return hasFigure(cell, metric); });
    });
}

QList<Metric> extraMetrics(const QList<const RowResult*>& rows)
{
    return metricsWhere([&](const MetricInfo& info) { return !info.alwaysOffered && anyCellHas(rows, info.metric); });
}

QList<Metric> offeredMetrics(const QList<const RowResult*>& rows)
{
    return metricsWhere([&](const MetricInfo& info) { return info.alwaysOffered || anyCellHas(rows, info.metric); });
}

ReportedFigure reportedFigure(const SummaryRecord& summary, Metric metric)
{
    const MetricInfo& info = metricInfo(metric);
    if (info.reported)
        return summary.*info.reported;
    // The session format stores peak memory as a bare number.
    if (metric == Metric::PeakMemory)
        return {summary.peakMemoryGb};
    for (const NamedFigure& other : summary.otherFigures) {
        if (other.metric == QLatin1String(info.id))
            return other.figure;
    }
    return {};
}

void setReportedFigure(SummaryRecord& summary, Metric metric, ReportedFigure figure)
{
    const MetricInfo& info = metricInfo(metric);
    if (info.reported) {
        summary.*info.reported = std::move(figure);
    } else if (metric == Metric::PeakMemory) {
        summary.peakMemoryGb = figure.value;
    } else {
        std::erase_if(summary.otherFigures,
                      [&](const NamedFigure& other) { return other.metric == QLatin1String(info.id); });
        if (figure.isKnown())
            summary.otherFigures.push_back({info.id, std::move(figure)});
    }
}

} // namespace twinbench
