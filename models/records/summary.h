#pragma once

#include "models/plan/plan.h"

#include <vector>

namespace twinbench {

/// The caveat of a figure that its source writes as “~345”. Sessions store these words.
constexpr const char* approximateCaveat = "The source gives it as approximate.";

enum class Origin { Measured, Imported, Predicted };

/// Whether the other tool timed the model inside its own process, or from outside over HTTP.
enum class TimedAt { Unstated, InProcess, OverHttp };

/// How the other tool defines its decode rate.
enum class DecodeRule {
    Unstated,
    /// n tokens over the time of n steps.
    Steps,
    /// n − 1 tokens over the time after the first, as Twinbench counts.
    AfterFirst,
    /// n tokens over the time after the first, which reads high by n ÷ (n − 1).
    WithFirst,
};

/// How the other tool combined its runs into the reported value.
enum class Statistic { Unstated, Mean, Median };

template <>
struct EnumNames<Origin> {
    static constexpr std::array names{"measured", "imported", "predicted"};
};

template <>
struct EnumNames<TimedAt> {
    static constexpr std::array names{"unstated", "in-process", "http"};
};

template <>
struct EnumNames<DecodeRule> {
    static constexpr std::array names{"unstated", "n-steps", "n-minus-1", "n"};
};

template <>
struct EnumNames<Statistic> {
    static constexpr std::array names{"unstated", "mean", "median"};
};

/// One figure as its source gave it.
struct ReportedFigure {
    std::optional<double> value;
    std::optional<double> deviation;
    /// A 95% interval, where the source states one.
    std::optional<double> low;
    std::optional<double> high;
    std::vector<double> samples;
    /// What the last digit that the source printed stands for: 0.1 for "21.0", and 6,000 ms for "5.1 min".
    std::optional<double> step;

    bool isKnown() const { return value || !samples.empty(); }
    bool operator==(const ReportedFigure&) const = default;
};

/// A figure under its metric's id, such as "decode_j_per_token".
struct NamedFigure {
    QString metric;
    ReportedFigure figure;

    bool operator==(const NamedFigure&) const = default;
};

/// One result of another tool, with its source and definition. In `follow-up`, the cell's context is the depth
/// that was cached and `promptTokens` is what was timed on top of it. Context 0 is decode from an empty cache.
struct SummaryRecord {
    CellKey cell;
    /// In the file that the run names, from 1.
    std::optional<int> line;
    TimedAt timedAt = TimedAt::Unstated;
    DecodeRule decodeRule = DecodeRule::Unstated;
    Statistic statistic = Statistic::Unstated;
    std::optional<int> promptTokens;
    std::optional<int> outputTokens;
    /// What else a reader must know of the definition, as a sentence.
    QString caveat;
    /// The codes of the findings that Twinbench's own CSV carries.
    QStringList findings;

    ReportedFigure ttftMs;
    ReportedFigure prefillTps;
    ReportedFigure decodeTps;
    ReportedFigure aggregateTps;
    ReportedFigure loadMs;
    std::optional<double> peakMemoryGb;
    /// Every other metric, so that a new one needs no change to the format.
    std::vector<NamedFigure> otherFigures;
    /// Set where it was joined to a session that came from elsewhere: the name of its file.
    QString joinedFrom;

    bool operator==(const SummaryRecord&) const = default;
};

} // namespace twinbench
