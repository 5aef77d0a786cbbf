#pragma once

#include "ui/report/picture_page.h"

class QPageSize;
class QPdfWriter;

namespace twinbench {

QImage pictureImage(const PicturePage& page, int scale);

/// As Qt writes it, and reads it back.
QByteArray pictureSvg(const PicturePage& page);

/// An SVG for other programs: sized in pixels, with fonts to fall back on, and without Qt's empty groups.
QByteArray portableSvg(const QByteArray& svg, const QString& title, bool standsAlone);

QByteArray pngOf(const QImage& image);

/// PNG, SVG or PDF.
Result<QByteArray> pictureBytes(const Picture& picture, const PictureStyle& style, FileFormat format);

/// The file of anything but a report.
Result<QByteArray> contentBytes(const ExportContent& content, const ExportRequest& request);

/// As an image, and as SVG for programs that take it.
Result<> copyPicture(const Picture& picture, const PictureStyle& style);

/// One unit of painting is a pixel at 96 to the inch.
void setUpPdf(QPdfWriter& writer, const QPageSize& size, const QString& title);

} // namespace twinbench
