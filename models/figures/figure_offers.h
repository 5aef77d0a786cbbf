#pragma once

#include "models/figures/figure.h"
#include "models/figures/source_rows.h"

namespace twinbench {

/// A way to draw the chosen rows, as a menu lists it.
struct FigureOffer {
    /// It follows the metric's name: "by quant", "ranked".
    QString title;
    ChartKind chart = ChartKind::Curves;
    Across across = Across::Context;
    QString tag;
    /// Each row is a point, against a second metric.
    bool isTradeOff = false;
    /// The time to the first token in every mode, whatever metric and mode the grid shows.
    bool showsEveryMode = false;

    /// Whether it shows one tier, where the others have the tiers along an axis.
    bool isAtOneTier() const;
    bool canBeTable() const { return chart == ChartKind::Curves && !isTradeOff && !showsEveryMode; }
    bool operator==(const FigureOffer&) const = default;
};

/// The ways that these rows have figures for, the most usual first. None if they have no figure at all.
QList<FigureOffer> figureOffers(const SourceRows& rows);

/// The metrics that some cell of these rows has in this mode, or has beside it: quality beside a speed, and the
/// other way round.
QList<Metric> metricsHeld(const SourceRows& rows, Mode mode);

} // namespace twinbench
