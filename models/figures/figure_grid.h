#pragma once

#include "models/display/table.h"
#include "models/figures/readings.h"

namespace twinbench {

/// Figures of one mode and concurrency, arranged for people. Its first column holds the labels.
struct FigureGrid {
    /// As text, with units and marks.
    Table table;
    /// The same as numbers, for spreadsheets.
    Table numbers;
    /// For each value of the table: from 0 for the worst of its figure to 1 for the best.
    std::vector<std::vector<std::optional<double>>> heat;
    /// What the marks mean, and where the figures come from.
    QString caption;
    QString subtitle;
    QString credit;

    bool isEmpty() const { return table.rows.empty(); }
    bool operator==(const FigureGrid&) const = default;
};

/// Leaves out rows and tiers that have neither a figure nor a reason for its absence.
Result<FigureGrid> figureGrid(const SourceRows& rows, const Figure& figure);

} // namespace twinbench
