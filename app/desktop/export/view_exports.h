#pragma once

// Copy and Export for the chart or table of any view, exactly as it is shown. The file is never written over one of
// `shownSessions`.

#include "models/export/report.h"
#include "ui/common/export_event.h"

class QWidget;

namespace twinbench {

/// `chart` is a `ChartSpec`, a `BarSpec` or a `FigureGrid`.
void copyChart(QWidget* view, const ViewExport& chart);

/// Opens the preview, in which the title, the footer and the names of the legend can be edited.
void exportChart(QWidget* view, const ChartSpec& spec, const QStringList& shownSessions);

/// The same for bars, each of which can be renamed or left out.
void exportBars(QWidget* view, const BarSpec& spec, const QStringList& shownSessions);

void exportGrid(QWidget* view, const FigureGrid& grid, const QStringList& shownSessions);

void exportTable(QWidget* view, const Table& table, const QStringList& shownSessions);

/// For a report that is not made of sessions. The analyst can give it a title and notes.
void exportReport(QWidget* view, const Report& report, const QStringList& shownFiles);

} // namespace twinbench
