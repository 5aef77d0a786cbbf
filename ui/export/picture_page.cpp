#include "ui/export/picture_page.h"

#include "models/common/text.h"
#include "models/export/export_charts.h"
#include "ui/charts/bar_drawing.h"
#include "ui/charts/markers.h"
#include "ui/charts/plot_drawing.h"

#include <qcustomplot.h>

#include <algorithm>

namespace twinbench {
namespace {

struct PageShape {
    QSize layout;
    int fontPixels;
    int outputWidth;
};

PageShape shapeOf(PictureSize size)
{
    // A paper's column is 3.5 inches wide.
    constexpr std::array<PageShape, 3> shapes{{{{800, 520}, 13, 800}, {{960, 540}, 15, 1280}, {{420, 350}, 12, 336}}};
    return shapes[static_cast<size_t>(size)];
}

constexpr int wrapped = Qt::TextWordWrap | Qt::TextDontClip;
constexpr int swatchWidth = 30;
constexpr const char* cutIntervalNote = "Intervals that reach the edge go on beyond it. ";

QFont titleFont(const QFont& body)
{
    return exportFont(body.pixelSize() * 7 / 5, true);
}

QFont footerFont(const QFont& body)
{
    return exportFont(body.pixelSize() * 5 / 6 + 1);
}

int wrappedHeight(const QFont& font, int width, const QString& words)
{
    return words.isEmpty() ? 0 : QFontMetrics(font).boundingRect(0, 0, width, 0, wrapped, words).height();
}

QString printableLines(const QString& words)
{
    QStringList lines;
    for (const QString& line : words.split('\n', Qt::SkipEmptyParts))
        lines << oneLine(line, 1000);
    return lines.join('\n');
}

QString footerOf(const ChartSpec& spec)
{
    const Interval y = spec.yRange();
    for (const ChartSeries& series : spec.series) {
        for (const ChartPoint& point : series.points) {
            if (point.interval && series.kind != SeriesKind::Spans &&
                (point.interval->low < y.low || point.interval->high > y.high))
                return cutIntervalNote + spec.caption;
        }
    }
    return spec.caption;
}

/// Names that would not fit side by side are slanted, not cut.
void slantCrowdedCategories(QCustomPlot& plot, const ChartAxis& axis, int width)
{
    const QFontMetrics metrics(plot.font());
    const auto fits = [&](const QString& name) {
        return (metrics.horizontalAdvance(name) + 8) * axis.categories.size() < width - 70;
    };
    if (axis.scale != AxisScale::Category || std::all_of(axis.categories.begin(), axis.categories.end(), fits))
        return;
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    const qsizetype stride = 1 + axis.categories.size() * metrics.height() / width;
    for (qsizetype index = 0; index < axis.categories.size(); index += stride)
        ticker->addTick(static_cast<double>(index),
                        metrics.elidedText(axis.categories[index], Qt::ElideMiddle, width / 4));
    plot.xAxis->setTicker(ticker);
    plot.xAxis->setTickLabelRotation(-60);
}

/// Qt's SVG writer ignores clipping, so whatever reaches beyond the axes has to be cut off here.
void paintChart(QCPPainter& painter, ChartSpec spec, const QRect& place, const Theme& theme, const QFont& font)
{
    const Interval x = spec.xRange();
    const Interval y = spec.yRange();
    for (ChartSeries& series : spec.series) {
        for (ChartPoint& point : series.points) {
            if (point.interval && series.kind != SeriesKind::Spans)
                point.interval = {std::max(point.interval->low, y.low), std::min(point.interval->high, y.high)};
        }
    }
    for (ChartAxis* axis : {&spec.x, &spec.y}) {
        axis->label = oneLine(axis->label);
        for (QString& name : axis->categories)
            name = oneLine(name);
    }
    for (ChartMark& mark : spec.marks)
        mark.label = oneLine(mark.label);
    QCustomPlot plot;
    plot.setFont(font);
    fillPlot(plot, spec, theme, {});
    plot.setBackground(QBrush());
    plot.xAxis->setRange(x.low, x.high);
    plot.yAxis->setRange(y.low, y.high);
    plot.axisRect()->setMinimumMargins({0, 8, 12, 0});
    plot.setAntialiasedElements(QCP::aeAll);
    slantCrowdedCategories(plot, spec.x, place.width());
    for (int index = 0; index < plot.plottableCount(); ++index) {
        if (auto* bars = qobject_cast<QCPBars*>(plot.plottable(index)))
            bars->setBaseValue(std::max(bars->baseValue(), y.low));
    }
    painter.save();
    painter.translate(place.topLeft());
    // Painted twice, the first time into a scratch image. Tick labels are fitted to the length of the axes, which is
    // known only after a layout with labels.
    QImage scratch(1, 1, QImage::Format_RGB32);
    QCPPainter measuring(&scratch);
    plot.toPainter(&measuring, place.width(), place.height());
    plot.toPainter(&painter, place.width(), place.height());
    painter.restore();
}

} // namespace

QFont exportFont(int pixels, bool bold)
{
    QFont font("Helvetica");
    font.setStyleHint(QFont::SansSerif, QFont::NoSubpixelAntialias);
    font.setHintingPreference(QFont::PreferNoHinting);
    font.setPixelSize(pixels);
    font.setBold(bold);
    return font;
}

Theme exportTheme(bool dark)
{
    return Theme(dark ? darkPalette() : lightPalette());
}

QColor heatColour(const Theme& theme, double heat)
{
    return blend(theme.background, theme.accent, 0.06 + 0.44 * heat);
}

PicturePage::PicturePage(Picture picture, const PictureStyle& style)
    : m_picture(std::move(picture)), m_style(style), m_theme(exportTheme(style.dark)),
      m_font(exportFont(shapeOf(style.size).fontPixels))
{
    if (const auto* grid = std::get_if<FigureGrid>(&m_picture)) {
        m_title = grid->table.title;
        m_footer = "A stronger colour is a higher figure. " + grid->caption;
    } else if (const auto* bars = std::get_if<BarSpec>(&m_picture)) {
        if (!bars->bars.empty())
            m_bars = std::make_unique<BarDrawing>(*bars, m_theme, m_font);
        m_title = bars->title;
        m_footer = (m_bars && m_bars->cutsAnInterval() ? cutIntervalNote : "") + bars->caption;
    } else {
        m_title = std::get<ChartSpec>(m_picture).title;
        m_footer = footerOf(std::get<ChartSpec>(m_picture));
    }
    m_title = oneLine(m_title);
    m_footer = printableLines(m_footer);
    QSize size = shapeOf(style.size).layout;
    const QSize step = size / 20;
    while (!layOut(size, style.size != PictureSize::Slide) && check())
        size += step;
    if (m_bars)
        m_bars->setGeometry(m_body);
}

PicturePage::~PicturePage() = default;

QSize PicturePage::outputSize() const
{
    const int width = shapeOf(m_style.size).outputWidth;
    return {width, qRound(static_cast<double>(m_size.height()) * width / m_size.width())};
}

Result<> PicturePage::check() const
{
    constexpr int longestSide = 4000;
    if (m_size.width() > longestSide || m_size.height() > longestSide)
        return Error{"The picture has too many rows or columns to be read.",
                     "Choose fewer, or export them as a table."};
    return {};
}

bool PicturePage::layOut(QSize size, bool mayGrow)
{
    const int margin = m_font.pixelSize() * (m_style.size == PictureSize::Column ? 2 : 5) / 3;
    const int gap = m_font.pixelSize() * 3 / 4;
    const int width = size.width() - 2 * margin;
    const auto* chart = std::get_if<ChartSpec>(&m_picture);
    const auto spaced = [&](int height) { return height > 0 ? height + gap : 0; };
    const int title = wrappedHeight(titleFont(m_font), width, m_title);
    const int footer = wrappedHeight(footerFont(m_font), width, m_footer);
    const int legend = chart ? layOutLegend(*chart, width) : 0;
    const int around = 2 * margin + spaced(title) + spaced(legend) + spaced(footer);
    const QSize needed = neededBodySize(size, mayGrow);
    const int body = !chart && mayGrow ? needed.height() : std::max(needed.height(), size.height() - around);
    m_titleRect = {margin, margin, width, title};
    m_body = {margin, margin + spaced(title), width, body};
    m_legend = {margin, m_body.bottom() + 1 + gap, width, legend};
    m_footerRect = {margin, m_legend.top() + spaced(legend), width, footer};
    m_size = {size.width(), around + body};
    return needed.width() <= width && (mayGrow || m_size == size);
}

QSize PicturePage::neededBodySize(QSize page, bool mayGrow) const
{
    if (const auto* grid = std::get_if<FigureGrid>(&m_picture))
        return gridSize(*grid);
    if (!m_bars)
        return {0, page.height() * (mayGrow ? 62 : 55) / 100};
    // Bars move closer together on a slide, and where the page would otherwise get very tall.
    constexpr int tallBody = 2400;
    const QSize preferred = m_bars->preferredSize();
    return {preferred.width(), std::max(m_bars->minimumHeight(), mayGrow ? std::min(preferred.height(), tallBody) : 0)};
}

int PicturePage::layOutLegend(const ChartSpec& spec, int width)
{
    constexpr int between = 18;
    const QFontMetrics metrics(m_font);
    const int lineHeight = m_font.pixelSize() * 3 / 2;
    m_entries.clear();
    int widest = 1;
    int inOneLine = 0;
    for (const QString& name : seriesNames(spec)) {
        const auto series = std::find_if(spec.series.begin(), spec.series.end(),
                                         [&](const ChartSeries& one) { return one.name == name; });
        const QString shown = metrics.elidedText(oneLine(name), Qt::ElideMiddle, width - swatchWidth);
        const int own = swatchWidth + metrics.horizontalAdvance(shown) + between;
        m_entries << LegendEntry{&*series, shown, {inOneLine, 0, own, lineHeight}};
        widest = std::max(widest, own);
        inOneLine += own;
    }
    if (inOneLine - between <= width)
        return m_entries.isEmpty() ? 0 : lineHeight;
    const int columns = std::max(1, (width + between) / widest);
    const int lines = (static_cast<int>(m_entries.size()) + columns - 1) / columns;
    for (int index = 0; index < m_entries.size(); ++index)
        m_entries[index].place.moveTo(index / lines * widest, index % lines * lineHeight);
    return lines * lineHeight;
}

int PicturePage::labelWidth(const FigureGrid& grid) const
{
    const QFontMetrics metrics(m_font);
    int widest = 0;
    for (const auto& line : grid.table.rows)
        widest = std::max(widest, metrics.horizontalAdvance(line.front().display()));
    return std::min(widest, 32 * m_font.pixelSize()) + m_font.pixelSize();
}

QSize PicturePage::gridSize(const FigureGrid& grid) const
{
    const QFontMetrics metrics(m_font);
    int widest = 0;
    for (int column = 1; column < grid.table.columns.size(); ++column) {
        widest = std::max(widest, metrics.horizontalAdvance(grid.table.columns[column]));
        for (const auto& line : grid.table.rows)
            widest = std::max(widest, metrics.horizontalAdvance(line[column].display()));
    }
    const auto figures = static_cast<int>(grid.table.columns.size() - 1);
    return {labelWidth(grid) + figures * (widest + m_font.pixelSize() * 3 / 2),
            static_cast<int>(grid.table.rows.size() + 1) * m_font.pixelSize() * 2};
}

void PicturePage::paint(QPaintDevice& device, double zoom) const
{
    QCPPainter painter(&device);
    painter.setModes(QCPPainter::pmVectorized | QCPPainter::pmNoCaching | QCPPainter::pmNonCosmetic);
    painter.scale(zoom, zoom);
    painter.fillRect(QRect({}, m_size), m_theme.background);
    painter.setAntialiasing(true);
    painter.setPen(m_theme.text);
    painter.setFont(titleFont(m_font));
    painter.drawText(m_titleRect, wrapped, m_title);
    painter.setFont(m_font);
    if (const auto* grid = std::get_if<FigureGrid>(&m_picture))
        paintGrid(painter, *grid);
    else if (const auto* chart = std::get_if<ChartSpec>(&m_picture))
        paintChart(painter, *chart, m_body, m_theme, m_font);
    else if (m_bars)
        m_bars->paint(painter);
    paintLegend(painter);
    painter.setPen(m_theme.mutedText);
    painter.setFont(footerFont(m_font));
    painter.drawText(m_footerRect, wrapped, m_footer);
}

void PicturePage::paintLegend(QPainter& painter) const
{
    for (const LegendEntry& entry : m_entries) {
        const QRect place = entry.place.translated(m_legend.topLeft());
        paintSwatch(painter, *entry.series, QPointF(place.left() + 11, place.top() + place.height() / 2.0),
                    m_theme.series(entry.series->colour));
        painter.setPen(m_theme.text);
        painter.drawText(place.adjusted(swatchWidth - 2, 0, 0, 0), Qt::AlignVCenter | Qt::TextDontClip, entry.name);
    }
}

void PicturePage::paintGrid(QPainter& painter, const FigureGrid& grid) const
{
    const Table& table = grid.table;
    const double pad = m_font.pixelSize() * 0.7;
    const double labels = labelWidth(grid);
    const double width = (m_body.width() - labels) / static_cast<double>(table.columns.size() - 1);
    const double height =
        std::min(m_body.height() / static_cast<double>(table.rows.size() + 1), 3.5 * m_font.pixelSize());
    for (int line = -1; line < std::ssize(table.rows); ++line) {
        const double top = m_body.top() + (line + 1) * height;
        painter.setPen(line < 0 ? m_theme.mutedText : m_theme.text);
        if (line >= 0) {
            painter.drawText(QRectF(m_body.left(), top, labels, height), Qt::AlignVCenter | Qt::TextDontClip,
                             QFontMetrics(m_font).elidedText(oneLine(table.rows[line][0].display()), Qt::ElideMiddle,
                                                             qRound(labels - pad)));
        }
        for (int column = 1; column < table.columns.size(); ++column) {
            const QRectF cell(m_body.left() + labels + (column - 1) * width, top, width, height);
            if (line >= 0 && grid.heat[line][column])
                painter.fillRect(cell.adjusted(1, 1, -1, -1), heatColour(m_theme, *grid.heat[line][column]));
            painter.drawText(cell.adjusted(0, 0, -pad, 0), Qt::AlignVCenter | Qt::AlignRight | Qt::TextDontClip,
                             oneLine(line < 0 ? table.columns[column] : table.rows[line][column].display()));
        }
    }
}

} // namespace twinbench
