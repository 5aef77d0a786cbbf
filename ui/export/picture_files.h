#pragma once

#include "ui/export/picture_page.h"

class QPageSize;
class QPdfWriter;

namespace twinbench {

QImage pictureImage(const PicturePage& page, int scale);

/// An SVG sized in pixels, with fallback fonts. For embedding in HTML, `standsAlone` is false, which leaves out the
/// namespaces.
QByteArray pictureSvg(const PicturePage& page, bool standsAlone = true);

/// PNG, SVG or PDF.
Result<QByteArray> pictureBytes(const Picture& picture, const PictureStyle& style, FileFormat format);

/// The bytes of the exported file. A report may be several files: use `reportFiles` for it.
Result<QByteArray> contentBytes(const ExportContent& content, const ExportRequest& request);

/// Puts the picture on the clipboard as an image, and as SVG for programs that take it.
Result<> copyPicture(const Picture& picture, const PictureStyle& style);

/// Sets the page up so that one unit of painting is a pixel at 96 dpi.
void setUpPdf(QPdfWriter& writer, const QPageSize& size, const QString& title);

} // namespace twinbench
