#pragma once

#include "ui/export/report_files.h"

namespace twinbench {

/// A4 pages. A table repeats its header on each, and a heading never ends one.
QByteArray reportPdf(const Report& report, const QList<DrawnChart>& charts, bool dark);

} // namespace twinbench
