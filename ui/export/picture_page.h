#pragma once

#include "models/export/export_content.h"
#include "ui/common/theme.h"

#include <QPainter>

#include <memory>

namespace twinbench {

class BarDrawing;

/// A chart or grid laid out for a size: title, body, legend and footer, none over another. A long legend makes the
/// page taller, or on a slide makes everything smaller. Charts are painted by a widget, so use it on the main thread.
class PicturePage {
public:
    PicturePage(Picture picture, const PictureStyle& style);
    Q_DISABLE_COPY(PicturePage)
    ~PicturePage();

    /// In the units that `paint` uses.
    QSize layoutSize() const { return m_size; }
    /// In pixels at 96 to the inch.
    QSize outputSize() const;
    QRect bodyRect() const { return m_body; }
    QRect legendRect() const { return m_legend; }
    QString title() const { return m_title; }
    QColor background() const { return m_theme.background; }
    /// Fails if it is too tall or too crowded for any reader.
    Result<> check() const;
    void paint(QPaintDevice& device, double zoom) const;

private:
    struct LegendEntry {
        const ChartSeries* series;
        QString name;
        QRect place;
    };

    bool layOut(QSize size, bool mayGrow);
    QSize neededBodySize(QSize page, bool mayGrow) const;
    int layOutLegend(const ChartSpec& spec, int width);
    QSize gridSize(const FigureGrid& grid) const;
    int labelWidth(const FigureGrid& grid) const;
    void paintLegend(QPainter& painter) const;
    void paintGrid(QPainter& painter, const FigureGrid& grid) const;

    Picture m_picture;
    PictureStyle m_style;
    Theme m_theme;
    QFont m_font;
    /// Null unless the picture has bars.
    std::unique_ptr<BarDrawing> m_bars;
    QString m_title;
    QString m_footer;
    QSize m_size;
    QRect m_titleRect;
    QRect m_body;
    QRect m_legend;
    QRect m_footerRect;
    QList<LegendEntry> m_entries;
};

/// Helvetica or Arial. Their letters have the same widths, so an SVG keeps its layout on a machine that has either.
QFont exportFont(int pixels, bool bold = false);

Theme exportTheme(bool dark);

/// The background of a heat-map cell, for `heat` from 0 to 1. Text is readable on every shade.
QColor heatColour(const Theme& theme, double heat);

} // namespace twinbench
