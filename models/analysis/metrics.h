#pragma once

#include "models/analysis/row_result.h"

#include <set>

namespace twinbench {

/// What Twinbench reports of a cell. Each metric is one row of the table in metrics.cpp, which pooling, the grid, the
/// charts, the CSV tables, Compare, import and the reports all read.
enum class Metric {
    Ttft,
    Prefill,
    Decode,
    Aggregate,
    Overlap,
    Load,
    FirstPrefill,
    PeakMemory,
    Weights,
    DraftAcceptance,
    ServerPrefill,
    ServerDecode,
    PrefillEnergy,
    DecodeEnergy,
    Total,
    Effective,
    TtftP95,
    TtftMax,
    MarginalPrefill,
    PlayTime,
    Lost,
    Reuse,
    Top1,
    Kl,
    KlP99,
    Perplexity,
};

enum class Better { Higher, Lower };

/// The axis on which charts draw a metric. Log suits values that span orders of magnitude, as times do across tiers.
enum class MetricScale { Linear, Log };

/// How Compare treats a metric, and its words for it.
struct ComparedAs {
    /// What a ratio is a ratio of: "speed" or "energy". Null if Compare leaves the metric out.
    const char* quantity = nullptr;
    /// A speed is "faster" or "slower", and decides the headline, the overall verdict and `--fail-below`.
    /// Any other metric is "higher" or "lower", and decides none of them.
    bool isSpeed = false;
    /// The heading, where it is shorter than the metric's name.
    const char* title = nullptr;
    /// For a speed, the headline's words for it and for what a machine does: "decode" and "decodes".
    const char* noun = nullptr;
    const char* verb = nullptr;
};

/// One row of the table of metrics.
struct MetricInfo {
    Metric metric;
    /// Its column in CSV, and its name in JSON and in sessions.
    const char* id;
    /// Its name after `--chart` and `--figure`.
    const char* option;
    const char* name;
    const char* unit;
    Better better;
    MetricScale scale = MetricScale::Linear;
    /// What it is, and why a cell may lack it: a sentence each.
    const char* meaning;
    const char* whyAbsent;

    /// Where its samples come from: a figure of each trial, or one of each round. With neither, `poolCell` works it
    /// out from the cell as a whole.
    std::optional<double> TrialFigures::*ofTrial = nullptr;
    std::optional<double> RoundResult::*ofRound = nullptr;
    /// Where a cell keeps it: as a median with an interval, which needs positive samples, or as a single value.
    /// Only an estimate can be compared.
    std::optional<Estimate> CellResult::*estimate = nullptr;
    std::optional<double> CellResult::*value = nullptr;
    /// From the kept value, which CSV shows, to `unit`: 100 for a share that people read as a percentage.
    double unitsPerValue = 1;

    /// It is listed even when no cell has it, so that `whyAbsent` can be read. Any other metric appears in menus and
    /// reports just where some cell has it.
    bool alwaysOffered = false;
    /// With one stream it only repeats another metric.
    bool needsStreams = false;
    /// On a warm server it is bookkeeping, not a measurement.
    bool needsColdStart = false;
    /// Only cells of quality have it.
    bool isQuality = false;
    /// The same figure by the server's own timer, which is shown beside it.
    std::optional<Metric> byServerTimer;

    ComparedAs compared;

    /// Import reads it from a table's column named `id`.
    bool importable = false;
    /// Its own field in an imported record, if it has one. The others go by id into `SummaryRecord::otherFigures`.
    ReportedFigure SummaryRecord::*reported = nullptr;
};

const MetricInfo& metricInfo(Metric metric);
const QList<Metric>& allMetrics();
/// Those that Compare gives a ratio.
const QList<Metric>& comparedMetrics();

/// The id: "decode_tps".
QString nameOf(Metric metric);
/// "Decode".
QString metricName(Metric metric);
/// "Decode (tok/s)".
QString metricTitle(Metric metric);
bool isDuration(Metric metric);
bool isSpeed(Metric metric);
bool isQuality(Metric metric);
/// A KL divergence: the mean, or a percentile.
bool isDivergence(std::optional<Metric> metric);
/// Whether it tells anything in a cell of this kind: see `needsStreams` and `needsColdStart`.
bool appliesTo(Metric metric, const CellKey& cell);
/// "31.2 tok/s" or "3.21 s"; a dash when unknown.
QString metricText(Metric metric, std::optional<double> value);
/// "31.2 tok/s (95% across 5 launches: 30.9 to 31.6)", or that one trial has no interval.
QString estimateText(Metric metric, const Estimate& estimate);
/// What the intervals of cells with these numbers of launches cover: "within one launch".
QString intervalScope(const std::set<int>& launchCounts);

/// A round's sample of the metric. It allocates nothing.
std::optional<double> figureOf(const RoundResult& round, Metric metric);
/// In the metric's unit.
std::optional<Estimate> figureOf(const CellResult& cell, Metric metric);
bool hasFigure(const CellResult& cell, Metric metric);
/// The row's cell that gives `metric` beside this one: the cell itself, or where only one of the two is about quality,
/// the cell of the other kind whose tier is nearest. Null if none has the figure.
const CellResult* cellBeside(const RowResult& row, const CellResult& cell, Metric metric);
bool anyCellHas(const QList<const RowResult*>& rows, Metric metric);

/// The metrics that are not always offered, and that some cell of these rows has.
QList<Metric> extraMetrics(const QList<const RowResult*>& rows);
/// What a menu lists for these rows: the metrics that are always offered, and `extraMetrics`.
QList<Metric> offeredMetrics(const QList<const RowResult*>& rows);

/// What an imported record says of the metric; an unknown figure if nothing.
ReportedFigure reportedFigure(const SummaryRecord& summary, Metric metric);
void setReportedFigure(SummaryRecord& summary, Metric metric, ReportedFigure figure);

} // namespace twinbench
