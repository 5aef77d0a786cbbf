#pragma once

#include "models/export/export_content.h"
#include "ui/charts/picture_spot.h"
#include "ui/common/theme.h"

#include <QPainter>

#include <memory>

namespace twinbench {

class BarDrawing;
class ChartDrawing;

/// A chart or grid laid out for a size: title, subtitle, body, legend and footer, none over another. What does not fit
/// makes the page taller, or on a slide makes everything smaller. The window and every export paint a figure through
/// it. Charts are painted by a widget, so use it on the main thread.
class PicturePage {
public:
    PicturePage(Picture picture, const PictureStyle& style);
    /// For the screen: it fills the room, and is larger only where it must be.
    PicturePage(Picture picture, const Theme& theme, QSize room);
    Q_DISABLE_COPY(PicturePage)
    ~PicturePage();

    /// In the units that `paint` uses.
    QSize layoutSize() const { return m_size; }
    /// In pixels at 96 to the inch.
    QSize outputSize() const;
    QRect bodyRect() const { return m_body; }
    /// Empty where lines are labelled at their ends.
    QRect legendRect() const { return m_legend; }
    QString title() const { return m_title.words; }
    QColor background() const { return m_theme.background; }
    /// Fails if it is too tall or too crowded for any reader.
    Result<> check() const;
    QList<PictureSpot> spots() const;
    void paint(QPaintDevice& device, double zoom) const;

private:
    /// How the height of a page may differ from the one that is asked for.
    enum class Height { Fixed, AsItNeeds, AtLeast };

    struct TextBlock {
        QString words;
        QFont font;
        QRect place;
    };

    struct LegendEntry {
        ChartSeries sample;
        QRect place;
    };

    void prepare();
    bool layOut(QSize size, Height height, int margin);
    QSize neededBodySize(int width, Height height) const;
    std::vector<ChartSeries> legendSamples() const;
    int layOutLegend(int width);
    void paintLegend(QPainter& painter) const;

    Picture m_picture;
    PictureStyle m_style;
    Theme m_theme;
    QFont m_font;
    /// At most one of them is set.
    std::unique_ptr<ChartDrawing> m_chart;
    std::unique_ptr<BarDrawing> m_bars;
    TextBlock m_title;
    TextBlock m_subtitle;
    TextBlock m_footer;
    QSize m_size;
    QRect m_body;
    QRect m_legend;
    QList<LegendEntry> m_entries;
};

/// Helvetica or Arial. Their letters have the same widths, so an SVG keeps its layout on a machine that has either.
QFont exportFont(int pixels, bool bold = false);

Theme exportTheme(bool dark);

} // namespace twinbench
