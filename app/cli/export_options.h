#pragma once

#include "models/export/export_request.h"

#include <QCommandLineParser>

namespace twinbench {

void declareExportOptions(QCommandLineParser& parser);

/// Only the kind and the format, which follow from the extension, --format, --chart and --table.
Result<ExportRequest> exportTargetOf(const QCommandLineParser& parser);

/// Refuses an option that would have no effect on what is asked for.
Result<ExportRequest> exportRequestOf(const QCommandLineParser& parser);

/// The chart that these options of `export` ask for: the reverse of `optionsOf`.
Result<Figure> figureOfOptions(const QStringList& options);

} // namespace twinbench
