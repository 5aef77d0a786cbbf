#pragma once

#include "models/display/table_formats.h"
#include "models/export/report.h"
#include "models/figures/picture.h"

namespace twinbench {

/// Finished bytes, or what has yet to be drawn.
using ExportContent = std::variant<QByteArray, Picture, Report>;

/// The one way from sessions to an export, for the window and the command line alike.
Result<ExportContent> exportContent(const ExportSource& source, const ExportRequest& request);

/// The columns of a table other than the grid.
QStringList columnsOf(TableKind kind);

/// Those columns, in that order. None: all.
Result<Table> withColumns(Table table, const QStringList& columns);

TableStyle tableStyleOf(FileFormat format, bool decimalComma);

} // namespace twinbench
