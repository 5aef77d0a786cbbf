#pragma once

#include "models/display/chart_spec.h"

namespace twinbench {

struct Bar {
    QString label;
    double value = 0;
    std::optional<Interval> interval;
    /// A place in the palette, or one of `chartColour`.
    int colour = 0;
    /// Written beside the bar: its value with the unit, and any verdict.
    QString note;
    /// The tooltip. If it is empty, the label and the note are shown.
    QString tip;

    bool operator==(const Bar&) const = default;
};

/// Horizontal bars from zero, the first on top.
struct BarSpec {
    QString title;
    QString axisLabel;
    std::vector<Bar> bars;
    /// A line across the bars, such as the ratio 1.
    std::optional<double> reference;
    /// A shaded stretch, such as what counts as the same.
    std::optional<Interval> band;
    /// Shown in place of the plot while there is no bar.
    QString emptyHint;
    /// A line under an exported picture.
    QString caption;

    bool operator==(const BarSpec&) const = default;
};

} // namespace twinbench
