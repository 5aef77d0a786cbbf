#pragma once

#include "models/export/export_request.h"

class QWidget;

namespace twinbench {

/// The export preview for a session, or for several against the first. `initial.margin` holds for every comparison.
void openExportDialog(QWidget* parent, const QStringList& sessionPaths, const ExportRequest& initial = {});

/// Asks for a place and writes the HTML report there, with no further question.
void saveReportOf(QWidget* parent, const QString& sessionPath);

} // namespace twinbench
