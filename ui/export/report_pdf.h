#pragma once

#include "ui/export/report_files.h"

namespace twinbench {

/// The report as A4 pages. A table repeats its header on each page, and no page ends with a heading.
QByteArray reportPdf(const Report& report, const QList<DrawnChart>& charts, bool dark);

} // namespace twinbench
