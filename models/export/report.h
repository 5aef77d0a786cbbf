#pragma once

#include "models/export/export_request.h"
#include "models/export/export_source.h"
#include "models/figures/picture.h"

namespace twinbench {

struct ReportText {
    enum class Kind { Heading, Subheading, Paragraph, Aside, Bullets, Quote, Code };

    Kind kind = Kind::Paragraph;
    /// Plain text, never markup: the items of a list, else its lines.
    QStringList lines;
};

using ReportBlock = std::variant<ReportText, Table, FigureGrid, ChartSpec>;

/// The content of a report, in order, with no markup or layout.
struct Report {
    QString title;
    QString subtitle;
    std::vector<ReportBlock> blocks;

    void add(ReportText::Kind kind, const QStringList& lines);
    void add(ReportText::Kind kind, const QString& line) { add(kind, QStringList{line}); }
    /// An empty table or chart is not added.
    void add(Table table);
    void add(ChartSpec chart);
    QList<const ChartSpec*> charts() const;
};

constexpr int mostReportCells = 20'000;

/// Of one session, or of several against the first.
Result<Report> buildReport(const ExportSource& source, const ExportRequest& request);

/// `imageLinks` has the address of each chart's picture.
QByteArray markdownOf(const Report& report, const QStringList& imageLinks);

/// The table under its title and above its caption.
QByteArray markdownOf(const FigureGrid& grid);

} // namespace twinbench
