#include "ui/export/picture_files.h"

#include "models/common/text.h"
#include "models/display/table_formats.h"

#include <QBuffer>
#include <QClipboard>
#include <QGuiApplication>
#include <QMimeData>
#include <QPdfWriter>
#include <QRegularExpression>
#include <QSvgGenerator>

namespace twinbench {
namespace {

double zoomOf(const PicturePage& page)
{
    return static_cast<double>(page.outputSize().width()) / page.layoutSize().width();
}

QByteArray pngOf(const QImage& image)
{
    QBuffer buffer;
    image.save(&buffer, "PNG");
    return buffer.data();
}

QByteArray picturePdf(const PicturePage& page)
{
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    QPdfWriter writer(&buffer);
    setUpPdf(writer, QPageSize(QSizeF(page.outputSize()) * 0.75, QPageSize::Point, {}, QPageSize::ExactMatch),
             page.title());
    page.paint(writer, zoomOf(page));
    return buffer.data();
}

} // namespace

QImage pictureImage(const PicturePage& page, int scale)
{
    QImage image(page.outputSize() * scale, QImage::Format_RGB32);
    image.fill(page.background());
    page.paint(image, zoomOf(page) * scale);
    return image;
}

QByteArray pictureSvg(const PicturePage& page, bool standsAlone)
{
    QBuffer buffer;
    QSvgGenerator generator;
    generator.setOutputDevice(&buffer);
    generator.setResolution(96);
    generator.setSize(page.outputSize());
    generator.setViewBox(QRect({}, page.outputSize()));
    page.paint(generator, zoomOf(page));

    static const QRegularExpression emptyGroup(R"(<g [^>]*>\s*</g>\s*)");
    static const QRegularExpression fontFamily(R"(font-family="[^"]*")");
    QString body = QString::fromUtf8(buffer.data());
    body = body.mid(body.indexOf("<g "))
               .remove(emptyGroup)
               .replace(fontFamily, R"(font-family="Helvetica, Arial, sans-serif")");
    return text("<svg%1 width=\"%2\" height=\"%3\" viewBox=\"0 0 %2 %3\" role=\"img\">\n<title>%4</title>\n%5",
                standsAlone ? R"( xmlns="http://www.w3.org/2000/svg")" : "", QString::number(page.outputSize().width()),
                QString::number(page.outputSize().height()), page.title().toHtmlEscaped(), body)
        .toUtf8();
}

Result<QByteArray> pictureBytes(const Picture& picture, const PictureStyle& style, FileFormat format)
{
    const PicturePage page(picture, style);
    if (const auto fits = page.check(); !fits)
        return fits.error();
    if (format == FileFormat::Svg)
        return pictureSvg(page);
    return format == FileFormat::Pdf ? picturePdf(page) : pngOf(pictureImage(page, style.scale));
}

Result<QByteArray> contentBytes(const ExportContent& content, const ExportRequest& request)
{
    const auto* picture = std::get_if<Picture>(&content);
    return picture ? pictureBytes(*picture, request.style, request.format) : std::get<QByteArray>(content);
}

Result<> copyPicture(const Picture& picture, const PictureStyle& style)
{
    const PicturePage page(picture, style);
    if (const auto fits = page.check(); !fits)
        return fits;
    auto* data = new QMimeData;
    data->setImageData(pictureImage(page, style.scale));
    data->setData("image/svg+xml", pictureSvg(page));
    if (const auto* grid = std::get_if<FigureGrid>(&picture))
        data->setText(QString::fromUtf8(tableBytes(grid->numbers, {TableFormat::Tsv})));
    QGuiApplication::clipboard()->setMimeData(data);
    return {};
}

void setUpPdf(QPdfWriter& writer, const QPageSize& size, const QString& title)
{
    writer.setResolution(96);
    writer.setPageSize(size);
    writer.setPageMargins({});
    writer.setTitle(oneLine(title));
    writer.setCreator("Twinbench " TWINBENCH_VERSION);
}

} // namespace twinbench
