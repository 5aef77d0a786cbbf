#include "ui/export/report_files.h"

#include "models/common/text.h"
#include "ui/export/picture_files.h"
#include "ui/export/report_pdf.h"

#include <QCryptographicHash>
#include <QPicture>
#include <QUrl>

namespace twinbench {
namespace {

QList<ExportFile> markdownFiles(const Report& report, const QList<DrawnChart>& charts, const QString& fileName)
{
    QList<ExportFile> files;
    QStringList links;
    for (const DrawnChart& chart : charts) {
        // Named by content, so that an old report keeps its own images until the new one has replaced it.
        const QString mark = QCryptographicHash::hash(chart.bytes, QCryptographicHash::Sha256).toHex().left(8);
        files << ExportFile{
            text("%1-images/chart-%2-%3.svg", fileName.section('.', 0, -2), QString::number(files.size() + 1), mark),
            chart.bytes};
        links << QUrl::toPercentEncoding(files.last().name, "/");
    }
    return files << ExportFile{fileName, markdownOf(report, links)};
}

} // namespace

DrawnChart drawReportChart(const ReportChart& chart, FileFormat format, bool dark)
{
    const PicturePage page(chart.picture, {PictureSize::Blog, dark});
    if (format != FileFormat::Pdf)
        return {pictureSvg(page, format == FileFormat::Markdown), page.outputSize()};
    QPicture picture;
    page.paint(picture, 1);
    return {QByteArray(picture.data(), picture.size()), page.layoutSize()};
}

QList<ExportFile> reportFiles(const Report& report, const QList<DrawnChart>& charts, FileFormat format, bool dark,
                              const QString& fileName)
{
    if (format == FileFormat::Markdown)
        return markdownFiles(report, charts, fileName);
    if (format == FileFormat::Pdf)
        return {{fileName, reportPdf(report, charts, dark)}};
    QStringList pictures;
    for (const DrawnChart& chart : charts)
        pictures << QString::fromUtf8(chart.bytes);
    return {{fileName, webPageOf(report, pictures, pageColours(dark))}};
}

PageColours pageColours(bool dark)
{
    const Theme theme = exportTheme(dark);
    return {theme.background.name(),
            theme.text.name(),
            theme.mutedText.name(),
            theme.hairline.name(),
            blend(theme.background, theme.text, 0.04).name(),
            [theme](double heat) { return heatColour(theme, heat).name(); }};
}

} // namespace twinbench
