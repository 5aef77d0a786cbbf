#pragma once

#include "models/display/chart_spec.h"
#include "models/figures/facets.h"
#include "models/figures/figure.h"

namespace twinbench {

/// One number of a figure, and the cell that it comes from.
struct FigureReading {
    /// An index into the figure's rows.
    int row = 0;
    const CellResult* cell = nullptr;
    Estimate estimate;
    /// The number as it is written beside a bar: "31.2", "5.1 min", "12× (1.20 s to 100 ms)".
    QString text;
    /// The same with its unit and interval, for a tooltip.
    QString detail;
    /// For a ratio of two cells, the other one.
    const CellResult* base = nullptr;
    /// A point of a pass that is no cell of the grid.
    bool isBetweenTiers = false;
    /// In a trade-off, the number along the x axis and the cell that it comes from. See `cellBeside`.
    double x = 0;
    const CellResult* cellOfX = nullptr;

    /// Whichever of its two cells is one of quality; null if neither is.
    const CellResult* qualityCell() const
    {
        return scores(cell->key.mode) ? cell : cellOfX && scores(cellOfX->key.mode) ? cellOfX : nullptr;
    }
};

/// The numbers that a figure shows, before they are given the form of curves, bars or a grid.
struct FigureReadings {
    const SourceRows& rows;
    RowFacets facets;
    /// Its tiers are filled in where the figure shows only one.
    FigureSlice slice;
    /// For a title: "decode speed".
    QString quantity;
    /// Along the axis that carries the numbers.
    ChartAxis axis;
    Better better = Better::Higher;
    std::vector<FigureReading> all;
    /// The rows that have a reading, in the order to show them.
    QList<int> shownRows;
    /// The cells that a reading is still to come from, so that axes and form hold while a sweep runs.
    std::vector<CellKey> awaited;
    /// Cells that would be shown, but failed or were skipped.
    int lostCells = 0;
    /// Rows that have the figure, but not at the tier that is shown.
    int rowsElsewhere = 0;
    bool showsDivergence = false;
    /// The rows' servers list different numbers of alternatives, so divergences are those over `commonAlternatives`.
    bool usesCommonAlternatives = false;

    /// The values of one part of a cell's key that readings have, or will have.
    template <class T>
    std::set<T> spanOf(T CellKey::*member) const
    {
        std::set<T> values;
        for (const FigureReading& reading : all)
            values.insert(reading.cell->key.*member);
        for (const CellKey& key : awaited)
            values.insert(key.*member);
        return values;
    }

    /// The row, the cell and the number in full.
    QString tipOf(const FigureReading& reading) const;
};

/// An error says why there is none.
Result<FigureReadings> readingsOf(const SourceRows& rows, const Figure& figure);

/// With no mode asked for, a row that was measured only in passes stands beside those with ordinary trials.
std::optional<Mode> modeOfRow(const SourceRow& row, const FigureSlice& asked, const FigureSlice& shown);

/// "decode speed", "time to first token".
QString metricPhrase(Metric metric);

ChartAxis axisOfMetric(Metric metric);

/// The facet that a figure goes across, if it is one.
std::optional<Facet> facetOf(Across across);

/// Fills in the mode and concurrency that the slice leaves open, from what these rows hold.
FigureSlice withDefaults(FigureSlice slice, const SourceRows& rows);

} // namespace twinbench
