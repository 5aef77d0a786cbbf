#pragma once

// Copy and Export for the chart or table of any view, exactly as it is shown. The file is never written over one of
// `shownSessions`.

#include "models/display/chart_spec.h"
#include "models/display/table.h"

class QWidget;

namespace twinbench {

void copyChart(QWidget* view, const ChartSpec& spec);

/// Opens the preview, in which the title, the footer and the names of the legend can be edited.
void exportChart(QWidget* view, const ChartSpec& spec, const QStringList& shownSessions);

void exportTable(QWidget* view, const Table& table, const QStringList& shownSessions);

} // namespace twinbench
