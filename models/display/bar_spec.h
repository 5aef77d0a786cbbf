#pragma once

#include "models/display/chart_spec.h"

namespace twinbench {

/// A stretch of a stacked bar, or an entry of the legend that explains such stretches.
struct BarPart {
    QString name;
    int colour = 0;
    double value = 0;

    bool operator==(const BarPart&) const = default;
};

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
    /// Neighbours of one group stand under it as a heading.
    QString group;
    /// If there are any, they add up to `value` and are drawn in place of `colour`.
    std::vector<BarPart> parts;
    /// Handed back when the bar is clicked.
    QVariant payload;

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
    QString subtitle;
    QString credit;
    /// Values are milliseconds, and the axis is labelled in ms, s, min and h.
    bool isDuration = false;

    bool operator==(const BarSpec&) const = default;
};

} // namespace twinbench
