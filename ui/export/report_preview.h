#pragma once

#include "models/export/report.h"

#include <QTextBrowser>
#include <QTimer>

namespace twinbench {

/// Shows a report with its charts. They are drawn one at a time, so that a long report does not stall the window.
class ReportPreview : public QTextBrowser {
    Q_OBJECT

public:
    ReportPreview();

    void setReport(const Report& report, bool dark);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    int chartWidth() const;
    void drawNextChart();

    QList<Picture> m_charts;
    bool m_dark = false;
    /// How many charts have been drawn, and at which width.
    qsizetype m_drawn = 0;
    int m_drawnWidth = 0;
    QTimer m_drawing;
};

} // namespace twinbench
