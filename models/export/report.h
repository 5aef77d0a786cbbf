#pragma once

#include "models/export/export_request.h"
#include "models/export/export_source.h"
#include "models/figures/picture.h"

namespace twinbench {

struct ReportText {
    /// A `Lead` is a paragraph in larger letters.
    enum class Kind { Heading, Subheading, Lead, Paragraph, Aside, Bullets, Quote, Code };

    Kind kind = Kind::Paragraph;
    /// Plain text, never markup: the items of a list, else its lines.
    QStringList lines;
};

/// Curves or bars, which are drawn. A grid is a block of its own, since it stays text.
struct ReportChart {
    Picture picture;

    QString title() const;
};

using ReportBlock = std::variant<ReportText, Table, FigureGrid, ReportChart>;

/// The content of a report, in order, with no markup or layout.
struct Report {
    QString title;
    QString subtitle;
    std::vector<ReportBlock> blocks;

    void add(ReportText::Kind kind, const QStringList& lines);
    void add(ReportText::Kind kind, const QString& line) { add(kind, QStringList{line}); }
    /// An empty table or chart is not added.
    void add(Table table);
    void add(Picture picture);
    QList<const ReportChart*> charts() const;
};

constexpr int mostReportCells = 20'000;

/// Of one session, or of several against the first. It is short enough for a post, unless the appendix is asked for.
Result<Report> buildReport(const ExportSource& source, const ExportRequest& request);

/// `imageLinks` has the address of each chart's picture.
QByteArray markdownOf(const Report& report, const QStringList& imageLinks);

/// What stands below a grid, a line each: its subtitle, its caption and its credit.
QStringList linesBelow(const FigureGrid& grid);

/// The table under its title and above its caption.
QByteArray markdownOf(const FigureGrid& grid);

} // namespace twinbench
