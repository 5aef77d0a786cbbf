#include "ui/export/report_preview.h"

#include "ui/export/picture_page.h"
#include "ui/export/report_files.h"

#include <algorithm>

namespace twinbench {
namespace {

constexpr int previewMargin = 24;

QString addressOfChart(qsizetype index)
{
    return "chart:" + QString::number(index);
}

} // namespace

ReportPreview::ReportPreview()
{
    setAccessibleName("Report preview");
    setOpenLinks(false);
    // A bar that came and went with the charts' height would change their width, and so their height.
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    document()->setDocumentMargin(previewMargin);
    connect(&m_drawing, &QTimer::timeout, this, &ReportPreview::drawNextChart);
}

void ReportPreview::setReport(const Report& report, bool dark)
{
    const Theme theme = exportTheme(dark);
    QPalette colours = palette();
    colours.setColor(QPalette::Base, theme.background);
    setPalette(colours);
    m_dark = dark;
    m_charts.clear();
    m_drawn = 0;
    // Holds a chart's place until it is drawn.
    QImage blank(chartWidth(), chartWidth() * 3 / 5, QImage::Format_RGB32);
    blank.fill(theme.background);
    QStringList images;
    for (const ReportChart* chart : report.charts()) {
        document()->addResource(QTextDocument::ImageResource, addressOfChart(m_charts.size()), blank);
        images << "<img src=\"" + addressOfChart(m_charts.size()) + "\">";
        m_charts << chart->picture;
    }
    setHtml(previewPageOf(report, images, pageColours(dark)));
    m_drawnWidth = chartWidth();
    m_drawing.start();
}

void ReportPreview::resizeEvent(QResizeEvent* event)
{
    QTextBrowser::resizeEvent(event);
    if (std::exchange(m_drawnWidth, chartWidth()) != chartWidth()) {
        m_drawn = 0;
        m_drawing.start();
    }
}

int ReportPreview::chartWidth() const
{
    return std::clamp(viewport()->width() - 2 * previewMargin - 2, 200, 900);
}

void ReportPreview::drawNextChart()
{
    if (m_drawn >= m_charts.size()) {
        m_drawing.stop();
        document()->markContentsDirty(0, document()->characterCount());
        return;
    }
    const PicturePage page(m_charts.at(m_drawn), {PictureSize::Blog, m_dark});
    const double zoom = devicePixelRatioF() * m_drawnWidth / page.layoutSize().width();
    QImage image(page.layoutSize() * zoom, QImage::Format_RGB32);
    image.fill(page.background());
    page.paint(image, zoom);
    image.setDevicePixelRatio(devicePixelRatioF());
    document()->addResource(QTextDocument::ImageResource, addressOfChart(m_drawn++), image);
    viewport()->update();
}

} // namespace twinbench
