#pragma once

#include "models/analysis/metrics.h"
#include "models/display/chart_spec.h"
#include "models/display/table.h"
#include "models/session/mode_ratios.h"

namespace twinbench {

enum class Across { Context, Quant, Concurrency, Model, Machine, Server, Setup, Tag };

struct CurveOptions {
    Metric figure = Metric::Ttft;
    Across across = Across::Context;
    /// The tier and the number of streams to show. The one that is the x axis is ignored.
    int tier = 0;
    int concurrency = 1;
    QList<Mode> hiddenModes;
    bool singleTrials = false;
    /// Ascending. Where a row lacks one of these, its prediction is drawn.
    QList<int> predictedTiers;
};

Dash dashOf(Mode mode);

/// A caption that explains the dashes, error bars and hollow points, as far as the chart has any.
QString curveReading(const ChartSpec& spec, bool imported);

/// A curve for each row and mode; across quants, for each model, server, setup and mode.
/// A point's payload is its `CellKey`, and a row's colour is its place in the session.
ChartSpec curveChart(const Session& session, const CurveOptions& options);

/// The ratio by tier, with each replay or launch as a point of its own.
ChartSpec modeRatioChart(const Session& session, ModeRatioKind kind);

/// The same in a few columns for the screen, a line for each of `modeRatios`.
Table modeRatioSummary(const Session& session, ModeRatioKind kind);

} // namespace twinbench
