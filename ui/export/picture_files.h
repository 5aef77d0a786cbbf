#pragma once

#include "ui/export/picture_page.h"

class QPageSize;
class QPdfWriter;

namespace twinbench {

QImage pictureImage(const PicturePage& page, int scale);

/// Sized in pixels, with fonts to fall back on. Inside HTML it does not stand alone, and names no namespace.
QByteArray pictureSvg(const PicturePage& page, bool standsAlone = true);

/// PNG, SVG or PDF.
Result<QByteArray> pictureBytes(const Picture& picture, const PictureStyle& style, FileFormat format);

/// The file of anything but a report.
Result<QByteArray> contentBytes(const ExportContent& content, const ExportRequest& request);

/// As an image, and as SVG for programs that take it.
Result<> copyPicture(const Picture& picture, const PictureStyle& style);

/// One unit of painting is a pixel at 96 to the inch.
void setUpPdf(QPdfWriter& writer, const QPageSize& size, const QString& title);

} // namespace twinbench
