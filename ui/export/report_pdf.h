#pragma once

#include "ui/export/report_files.h"

namespace twinbench {

/// The report as A4 pages. A table repeats its header on each page, no page ends with a heading, and a chart
/// shrinks or lets a grid go first rather than leave a page half empty.
QByteArray reportPdf(const Report& report, const QList<DrawnChart>& charts, bool dark);

} // namespace twinbench
