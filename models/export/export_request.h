#pragma once

#include "models/common/result.h"
#include "models/compare/comparison.h"
#include "models/views/sweep_charts.h"

namespace twinbench {

enum class ExportKind { Report, Chart, Table, Session };

enum class FileFormat { Csv, Tsv, Json, Markdown, Png, Svg, Pdf, Html, Session };

template <>
struct EnumNames<FileFormat> {
    static constexpr std::array names{"csv", "tsv", "json", "md", "png", "svg", "pdf", "html", "twinbench"};
};

/// The first is the usual one.
QList<FileFormat> formatsOf(ExportKind kind);

enum class PictureSize { Blog, Slide, Column };

template <>
struct EnumNames<PictureSize> {
    static constexpr std::array names{"blog", "slide", "column"};
};

struct PictureStyle {
    PictureSize size = PictureSize::Blog;
    bool dark = false;
    /// Pixels of a PNG for each unit of the layout.
    int scale = 2;
};

enum class ChartKind { Curves, Grid, CacheSaving, ColdStartPenalty, Ratio };

template <>
struct EnumNames<ChartKind> {
    static constexpr std::array names{"curves", "grid", "cache-saving", "cold-start-penalty", "ratio"};
};

enum class TableKind { Cells, Trials, Tokens, Comparison, Grid, CacheSaving, ColdStartPenalty };

template <>
struct EnumNames<TableKind> {
    static constexpr std::array names{
        "cells", "trials", "tokens", "comparison", "grid", "cache-saving", "cold-start-penalty"};
};

/// What the lines of a grid are.
enum class GridDown { Rows, Tiers, Figures };

template <>
struct EnumNames<GridDown> {
    static constexpr std::array names{"rows", "tiers", "figures"};
};

/// An added column: one column of the first figure over another, or its change since the first line.
enum class GridRatio { None, FirstOverLast, LastOverFirst, Change };

template <>
struct EnumNames<GridRatio> {
    static constexpr std::array names{"none", "first/last", "last/first", "change"};
};

enum class TimeUnit { Auto, Milliseconds, Seconds, Minutes };

template <>
struct EnumNames<TimeUnit> {
    static constexpr std::array names{"auto", "ms", "s", "min"};
};

struct FigureChoice {
    Metric figure = Metric::Decode;
    /// Absent: at every chosen tier.
    std::optional<int> tier;
};

/// Reads "decode, ttft@32K". A figure may also be named by its column.
Result<QList<FigureChoice>> parseFigures(const QString& typed);

/// Which figures a chart or grid shows, and how a grid is arranged.
struct FigureSlice {
    /// Empty: decode.
    QList<FigureChoice> figures;
    /// Empty: all.
    QList<int> tiers;
    /// Absent: the first that has the figure; curves then show every mode.
    std::optional<Mode> mode;
    /// Absent: the fewest streams that were measured.
    std::optional<int> concurrency;
    GridDown down = GridDown::Rows;
    GridRatio ratio = GridRatio::None;
    TimeUnit timeUnit = TimeUnit::Auto;
    /// Absent: three significant digits.
    std::optional<int> decimals;

    Metric figure() const { return figures.value(0).figure; }
};

/// All that the command line or the window can ask of an export.
struct ExportRequest {
    ExportKind kind = ExportKind::Report;
    FileFormat format = FileFormat::Html;
    ChartKind chart = ChartKind::Curves;
    TableKind table = TableKind::Cells;
    /// Keys or parts of names, in the order to show them. Empty: all.
    QStringList rows;
    /// Empty: all.
    QStringList columns;
    FigureSlice slice;
    Across across = Across::Context;
    bool decimalComma = false;
    PictureStyle style;
    /// Empty: the title that the chart, grid or report gives itself.
    QString title;
    /// For a report, beside the sessions' own.
    QString notes;
    double margin = defaultMargin;
};

/// The request that exports the same curves as these options show on screen. `modes` are those that the session has.
ExportRequest requestForCurves(const CurveOptions& options, QList<Mode> modes);

} // namespace twinbench
