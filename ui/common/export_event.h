#pragma once

#include "models/display/table.h"
#include "models/export/export_request.h"
#include "models/figures/picture.h"

#include <QEvent>

#include <variant>

class QWidget;

namespace twinbench {

/// What a view wants exported: its chart or table as shown, or a request to derive one anew from the open session.
using ViewExport = std::variant<ChartSpec, BarSpec, FigureGrid, Table, ExportRequest>;

/// A view's request to export or copy what it shows. Like a status tip, it travels up through the view's parents,
/// so the panes in between need not pass it on. `MainWindow` accepts it and emits it as a signal.
struct ExportEvent : QEvent {
    enum class Destination { File, Clipboard };

    static Type eventType();

    ExportEvent(QWidget* view, ViewExport content, Destination destination);

    QWidget* view;
    ViewExport content;
    Destination destination;
};

/// Asks for the export preview, from which the analyst saves a file.
void requestExport(QWidget* view, ViewExport content);

/// Asks for a `ChartSpec`, `BarSpec` or `FigureGrid` to be put on the clipboard.
void requestChartCopy(QWidget* view, ViewExport chart);

} // namespace twinbench
