#pragma once

#include "models/export/report.h"

namespace twinbench {

/// The colours of a report's page, as CSS writes them.
struct PageColours {
    QString background;
    QString text;
    QString muted;
    QString hairline;
    QString panel;
    /// Behind a figure of a grid, from 0 to 1.
    std::function<QString(double heat)> heat;
};

/// One file with no script, which forbids itself any use of the network. `pictures` has each chart's markup.
QByteArray webPageOf(const Report& report, const QStringList& pictures, const PageColours& colours);

/// The same in the subset of HTML that Qt lays out, for the preview.
QString previewPageOf(const Report& report, const QStringList& pictures, const PageColours& colours);

} // namespace twinbench
