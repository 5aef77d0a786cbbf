#include "ui/report/report_files.h"

#include "models/common/text.h"
#include "models/report/report_html.h"
#include "ui/report/picture_files.h"

#include <QAbstractTextDocumentLayout>
#include <QBuffer>
#include <QCryptographicHash>
#include <QPdfWriter>
#include <QSvgRenderer>
#include <QTextBlock>
#include <QTextDocument>
#include <QUrl>

namespace twinbench {
namespace {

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

/// Moves a heading that would end a page to the next.
void keepHeadingsWithText(QTextDocument& document)
{
    const QAbstractTextDocumentLayout* layout = document.documentLayout();
    const double pageHeight = document.pageSize().height();
    const auto isHeading = [](const QTextBlock& block) {
        return block.isValid() && block.blockFormat().topMargin() >= 16 && !block.begin().atEnd() &&
               block.begin().fragment().charFormat().fontWeight() >= QFont::Bold;
    };
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        if (!isHeading(block) || isHeading(block.previous()))
            continue;
        QTextBlock body = block;
        while (isHeading(body))
            body = body.next();
        const double top = layout->blockBoundingRect(block).top();
        const QRectF following = layout->blockBoundingRect(body);
        const double needs = std::max(following.top() + 70,
                                      body.text().contains(QChar::ObjectReplacementCharacter) ? following.bottom() : 0);
        if (std::floor(top / pageHeight) != std::floor(needs / pageHeight)) {
            QTextBlockFormat format;
            format.setPageBreakPolicy(QTextFormat::PageBreak_AlwaysBefore);
            QTextCursor(block).mergeBlockFormat(format);
        }
    }
}

/// The document lays out an empty image for each chart, which is then painted there as vectors.
QList<QRectF> chartPlaces(const QTextDocument& document)
{
    QList<QRectF> places;
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        const QTextCharFormat format =
            block.begin().atEnd() ? QTextCharFormat() : block.begin().fragment().charFormat();
        if (!format.isImageFormat())
            continue;
        const QPointF origin = document.documentLayout()->blockBoundingRect(block).topLeft();
        places << QRectF(origin + block.layout()->lineAt(0).position(),
                         QSizeF(format.toImageFormat().width(), format.toImageFormat().height()));
    }
    return places;
}

QByteArray reportPdf(const Report& report, const QByteArrayList& charts, bool dark)
{
    constexpr int margin = 60;
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    QPdfWriter writer(&buffer);
    setUpPdf(writer, QPageSize(QPageSize::A4), report.title);
    const QSizeF area(writer.width() - 2 * margin, writer.height() - 2 * margin);
    const Theme theme = exportTheme(dark);

    QTextDocument document;
    document.setUndoRedoEnabled(false);
    document.setUseDesignMetrics(true);
    document.setDefaultFont(exportFont(13));
    document.setDocumentMargin(0);
    document.setPageSize(area);
    std::vector<std::unique_ptr<QSvgRenderer>> drawings;
    QStringList images;
    for (const QByteArray& svg : charts) {
        const QSizeF size = drawings.emplace_back(new QSvgRenderer(svg))
                                ->viewBoxF()
                                .size()
                                .scaled(area - QSizeF(2, 120), Qt::KeepAspectRatio);
        images << QString(R"(<img src="blank" width="%1" height="%2">)")
                      .arg(qRound(size.width()))
                      .arg(qRound(size.height()));
    }
    QImage blank(1, 1, QImage::Format_RGB32);
    blank.fill(theme.background);
    document.setHtml(printedPageOf(report, images, pageColours(dark)));
    document.addResource(QTextDocument::ImageResource, QUrl("blank"), blank);
    keepHeadingsWithText(document);
    const int pages = document.pageCount();
    const QList<QRectF> places = chartPlaces(document);

    QPainter painter(&writer);
    for (int page = 0; page < pages; ++page) {
        if (page > 0)
            writer.newPage();
        painter.fillRect(QRect(-1, -1, writer.width() + 2, writer.height() + 2), theme.background);
        painter.setFont(exportFont(10));
        painter.setPen(theme.mutedText);
        painter.drawText(QRectF(margin, margin + area.height(), area.width(), margin), Qt::AlignCenter,
                         text("%1 of %2", page + 1, pages));
        QAbstractTextDocumentLayout::PaintContext context;
        context.clip = QRectF({0, page * area.height()}, area);
        context.palette.setColor(QPalette::Text, theme.text);
        painter.save();
        painter.translate(margin, margin - context.clip.top());
        painter.setClipRect(context.clip);
        document.documentLayout()->draw(&painter, context);
        for (qsizetype index = 0; index < places.size(); ++index) {
            if (context.clip.contains(places[index].center()))
                drawings.at(index)->render(&painter, places[index]);
        }
        painter.restore();
    }
    painter.end();
    return buffer.data();
}

QByteArray chartPng(const QByteArray& svg)
{
    QSvgRenderer renderer(svg);
    QImage image(renderer.viewBox().size() * 2, QImage::Format_RGB32);
    image.fill(Qt::white);
    QPainter painter(&image);
    renderer.render(&painter);
    painter.end();
    return pngOf(image);
}

QList<ExportFile> markdownFiles(const Report& report, const QByteArrayList& charts, const QString& fileName)
{
    QList<ExportFile> files;
    QStringList links;
    for (const QByteArray& svg : charts) {
        // Named by content, so that an old report keeps its own images until the new one has replaced it.
        const QString mark = QCryptographicHash::hash(svg, QCryptographicHash::Sha256).toHex().left(8);
        files << ExportFile{
            text("%1-images/chart-%2-%3.png", fileName.section('.', 0, -2), QString::number(files.size() + 1), mark),
            chartPng(svg)};
        links << QUrl::toPercentEncoding(files.last().name, "/");
    }
    return files << ExportFile{fileName, markdownOf(report, links)};
}

} // namespace

QByteArray drawReportChart(const ChartSpec& chart, bool dark)
{
    return pictureSvg(PicturePage(chart, {PictureSize::Blog, dark}));
}

QList<ExportFile> reportFiles(const Report& report, const QByteArrayList& charts, FileFormat format, bool dark,
                              const QString& fileName)
{
    if (format == FileFormat::Markdown)
        return markdownFiles(report, charts, fileName);
    if (format == FileFormat::Pdf)
        return {{fileName, reportPdf(report, charts, dark)}};
    QStringList pictures;
    for (const ChartSpec* chart : report.charts())
        pictures << QString::fromUtf8(portableSvg(charts[pictures.size()], chart->title, false));
    return {{fileName, webPageOf(report, pictures, pageColours(dark))}};
}

QString reportOutline(const Report& report, bool dark)
{
    QStringList lines;
    for (const ChartSpec* chart : report.charts())
        lines << "<p class=\"aside\">Chart: " + oneLine(chart->title).toHtmlEscaped() + "</p>";
    return printedPageOf(report, lines, pageColours(dark));
}

} // namespace twinbench
