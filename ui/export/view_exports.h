#pragma once

// Copy and Export for the chart or table of any view.

#include "models/export/export_request.h"

#include <QObject>

namespace twinbench {

/// A child of the window, through which a view asks for an export of the open session.
class ExportRelay : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;

    /// False if the view's window has no relay.
    static bool send(QWidget* view, const ExportRequest& request);

signals:
    void requested(const twinbench::ExportRequest& request);
};

void copyChart(QWidget* view, const ChartSpec& spec);

/// Opens the preview, in which the title, the footer and the names of the legend can be edited.
void exportChart(QWidget* view, const ChartSpec& spec);

void exportTable(QWidget* view, const Table& table);

} // namespace twinbench
