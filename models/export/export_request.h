#pragma once

#include "models/common/result.h"
#include "models/compare/comparison.h"
#include "models/figures/figure.h"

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

enum class TableKind {
    Cells,
    Trials,
    Tokens,
    Comparison,
    Grid,
    CacheSaving,
    ColdStartPenalty,
    Curve,
    Turns,
    Agents,
    CacheAudit,
    Quality,
    QualityByText,
    Tuning
};

template <>
struct EnumNames<TableKind> {
    static constexpr std::array names{
        "cells", "trials", "tokens", "comparison",  "grid",    "cache-saving",    "cold-start-penalty",
        "curve", "turns",  "agents", "cache-audit", "quality", "quality-by-text", "tuning"};
};

/// All that the command line or the window can ask of an export.
struct ExportRequest {
    ExportKind kind = ExportKind::Report;
    FileFormat format = FileFormat::Html;
    TableKind table = TableKind::Cells;
    /// A table takes its rows and its slice from here too, and a report its title.
    Figure figure;
    /// Empty: all.
    QStringList columns;
    bool decimalComma = false;
    PictureStyle style;
    /// For a report, beside the sessions' own.
    QString notes;
    /// A report goes on after its short form, with the method, every cell and every trial that was dropped.
    bool appendix = false;
    double margin = defaultMargin;
};

} // namespace twinbench
