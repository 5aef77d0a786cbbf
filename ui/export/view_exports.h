#pragma once

// Copy and Export for the chart or table of any view.

#include "models/export/export_request.h"

class QWidget;

namespace twinbench {

void copyChart(QWidget* view, const ChartSpec& spec);

/// Opens the preview, in which the title, the footer and the names of the legend can be edited.
void exportChart(QWidget* view, const ChartSpec& spec);

void exportTable(QWidget* view, const Table& table);

} // namespace twinbench
