#pragma once

#include "models/export/report_html.h"

#include <QSize>

namespace twinbench {

struct ExportFile {
    /// The path, relative to the folder of the main file.
    QString name;
    QByteArray bytes;
};

/// SVG, or for a PDF the recording of a `QPicture`.
struct DrawnChart {
    QByteArray bytes;
    QSize size;
};

/// One chart of a report, for `reportFiles`. Call it on the main thread.
DrawnChart drawReportChart(const ReportChart& chart, FileFormat format, bool dark);

/// HTML, PDF, or Markdown with its images in a folder beside it. The main file, `fileName`, comes last.
/// `charts` has the drawing of each of the report's charts. Any thread may call it.
QList<ExportFile> reportFiles(const Report& report, const QList<DrawnChart>& charts, FileFormat format, bool dark,
                              const QString& fileName);

PageColours pageColours(bool dark);

} // namespace twinbench
