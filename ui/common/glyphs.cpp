#include "ui/common/glyphs.h"

#include <QGuiApplication>
#include <QIconEngine>
#include <QPainter>

namespace twinbench {
namespace {

class GlyphEngine : public QIconEngine {
public:
    explicit GlyphEngine(Glyph glyph) : m_glyph(glyph) {}

    QIconEngine* clone() const override { return new GlyphEngine(m_glyph); }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State) override
    {
        const Theme theme(QGuiApplication::palette());
        paintGlyph(*painter, m_glyph, rect,
                   blend(glyphColour(m_glyph, theme), theme.background, mode == QIcon::Disabled ? 0.65 : 0));
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override
    {
        QPixmap picture(size);
        picture.fill(Qt::transparent);
        QPainter painter(&picture);
        paint(&painter, picture.rect(), mode, state);
        return picture;
    }

private:
    Glyph m_glyph;
};

/// Draws into a square of 16 by 16 units, which the caller scales.
void drawGlyph(QPainter& painter, Glyph glyph, const QColor& colour)
{
    switch (glyph) {
    case Glyph::Proven:
        return painter.drawPolyline(QPolygonF({{3, 8.5}, {6.5, 12}, {13, 4.5}}));
    case Glyph::Unproven:
        return painter.drawEllipse(QPointF(8, 8), 4.6, 4.6);
    case Glyph::Flagged:
        painter.setPen(QPen(colour, 1.4, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
        painter.drawPolygon(QPolygonF({{8, 1.8}, {15, 13.8}, {1, 13.8}}));
        painter.drawLine(QLineF(8, 6.2, 8, 9.2));
        return painter.drawPoint(QPointF(8, 11.5));
    case Glyph::Failed:
    case Glyph::Close:
        return painter.drawLines(QList<QLineF>{{4, 4, 12, 12}, {12, 4, 4, 12}});
    case Glyph::Play:
        painter.setBrush(colour);
        return painter.drawPolygon(QPolygonF({{4.5, 3.5}, {12.5, 8}, {4.5, 12.5}}));
    case Glyph::Pause:
        painter.fillRect(QRectF(4, 3, 3, 10), colour);
        return painter.fillRect(QRectF(9, 3, 3, 10), colour);
    case Glyph::Stop:
        painter.setBrush(colour);
        return painter.drawRect(QRectF(4, 4, 8, 8));
    case Glyph::Plus:
        return painter.drawLines(QList<QLineF>{{8, 3, 8, 13}, {3, 8, 13, 8}});
    case Glyph::Refresh:
        painter.drawArc(QRectF(3, 3, 10, 10), 30 * 16, 300 * 16);
        return painter.drawPolyline(QPolygonF({{13, 2.5}, {12.6, 6}, {9.2, 5.6}}));
    }
}

} // namespace

QColor glyphColour(Glyph glyph, const Theme& theme)
{
    switch (glyph) {
    case Glyph::Proven:
        return theme.good;
    case Glyph::Unproven:
        return theme.mutedText;
    case Glyph::Flagged:
        return theme.warning;
    case Glyph::Failed:
        return theme.bad;
    default:
        return blend(theme.background, theme.text, 0.8);
    }
}

void paintGlyph(QPainter& painter, Glyph glyph, const QRectF& square, const QColor& colour)
{
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.translate(square.topLeft());
    painter.scale(square.width() / 16, square.height() / 16);
    painter.setPen(QPen(colour, 1.8, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.setBrush(Qt::NoBrush);
    drawGlyph(painter, glyph, colour);
    painter.restore();
}

QIcon glyphIcon(Glyph glyph)
{
    return QIcon(new GlyphEngine(glyph));
}

} // namespace twinbench
