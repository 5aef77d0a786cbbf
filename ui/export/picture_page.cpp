#include "ui/export/picture_page.h"

#include "models/common/text.h"
#include "ui/charts/bar_drawing.h"
#include "ui/charts/chart_drawing.h"
#include "ui/charts/grid_drawing.h"
#include "ui/charts/markers.h"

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

int wrappedHeight(const QFont& font, int width, const QString& words)
{
    return words.isEmpty() ? 0 : QFontMetrics(font).boundingRect(0, 0, width, 0, wrapped, words).height();
}

QString printableLines(QStringList lines)
{
    for (QString& line : lines)
        line = oneLine(line, 1000);
    lines.removeAll(QString());
    return lines.join('\n');
}

} // namespace

QFont exportFont(int pixels, bool bold)
{
    QFont font({"Helvetica", "Arial", "Liberation Sans"});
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

PicturePage::PicturePage(Picture picture, const PictureStyle& style)
    : m_picture(std::move(picture)), m_style(style), m_theme(exportTheme(style.dark)),
      m_font(exportFont(shapeOf(style.size).fontPixels))
{
    prepare();
    QSize size = shapeOf(style.size).layout;
    const QSize step = size / 20;
    const int margin = m_font.pixelSize() * (style.size == PictureSize::Column ? 2 : 5) / 3;
    while (!layOut(size, style.size == PictureSize::Slide ? Height::Fixed : Height::AsItNeeds, margin) && check())
        size += step;
}

PicturePage::PicturePage(Picture picture, const Theme& theme, QSize room)
    : m_picture(std::move(picture)), m_theme(theme), m_font(exportFont(shapeOf(PictureSize::Blog).fontPixels))
{
    prepare();
    constexpr int margin = 14;
    // The page has a title of its own, which this one must not outdo.
    m_title.font = exportFont(m_font.pixelSize() * 6 / 5, true);
    // Bars shorten their labels to fit. Only a grid's figures need their full width.
    const auto* grid = std::get_if<FigureGrid>(&m_picture);
    layOut(room.expandedTo({grid ? gridDrawingSize(*grid, m_font).width() + 2 * margin : 200, 0}), Height::AtLeast,
           margin);
}

PicturePage::~PicturePage() = default;

void PicturePage::prepare()
{
    QString note;
    if (const auto* grid = std::get_if<FigureGrid>(&m_picture)) {
        m_title.words = grid->table.title;
        note = "A stronger colour is better.";
    } else if (const auto* bars = std::get_if<BarSpec>(&m_picture)) {
        m_title.words = bars->title;
        m_bars = bars->bars.empty() ? nullptr : std::make_unique<BarDrawing>(*bars, m_theme, m_font);
    } else {
        m_title.words = std::get<ChartSpec>(m_picture).title;
        m_chart = std::make_unique<ChartDrawing>(std::get<ChartSpec>(m_picture), m_theme, m_font);
    }
    if ((m_bars && m_bars->cutsAnInterval()) || (m_chart && m_chart->cutsAnInterval()))
        note = "Intervals that reach the edge go on beyond it.";
    std::visit(
        [&](const auto& shown) {
            QStringList lines = shown.caption.split('\n');
            // A figure that is to have no footer gets no note either.
            if (!shown.caption.isEmpty())
                lines.first() += ' ' + note;
            m_subtitle = {oneLine(shown.subtitle), m_font};
            m_footer = {printableLines(lines << shown.credit), exportFont(m_font.pixelSize() * 5 / 6 + 1)};
        },
        m_picture);
    m_title = {oneLine(m_title.words), exportFont(m_font.pixelSize() * 7 / 5, true)};
}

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

bool PicturePage::layOut(QSize size, Height height, int margin)
{
    const int gap = m_font.pixelSize() * (height == Height::AtLeast ? 1 : 3) / 4;
    const int width = size.width() - 2 * margin;
    const auto stack = [&](TextBlock& block, int top, int after) {
        block.place = {margin, top, width, wrappedHeight(block.font, width, block.words)};
        return top + block.place.height() + (block.words.isEmpty() ? 0 : after);
    };
    const int top = stack(m_subtitle, stack(m_title, margin, 2), 2) + gap;
    const int footer = stack(m_footer, 0, gap);
    const QSize needed = neededBodySize(width, height);
    const auto bodyBeside = [&](int legend) {
        int room = size.height() - top - legend - footer - margin;
        // A few bars do not fill a screen, and their footer belongs right below them.
        if (m_bars && height == Height::AtLeast)
            room = std::min(room, m_bars->preferredSize().height());
        return height == Height::AsItNeeds ? needed.height() : std::max(needed.height(), room);
    };
    const bool labelsEnds = m_chart && m_chart->canLabelEnds({width, bodyBeside(0)});
    m_entries.clear();
    const int legend = labelsEnds ? 0 : layOutLegend(width);
    const int legendRoom = legend > 0 ? legend + gap : 0;
    // Below many bars, a legend would be scrolled out of sight.
    m_body = {margin, m_bars ? top + legendRoom : top, width, bodyBeside(legendRoom)};
    m_legend = {margin, m_bars ? top : m_body.bottom() + 1 + gap, width, legend};
    const int footerTop = top + legendRoom + m_body.height() + gap;
    m_footer.place.moveTop(footerTop);
    m_size = {size.width(), footerTop - gap + footer + margin};
    if (m_chart)
        m_chart->setGeometry(m_body, labelsEnds);
    if (m_bars)
        m_bars->setGeometry(m_body);
    return needed.width() <= width && (height != Height::Fixed || m_size == size);
}

QSize PicturePage::neededBodySize(int width, Height height) const
{
    if (const auto* grid = std::get_if<FigureGrid>(&m_picture))
        return gridDrawingSize(*grid, m_font);
    if (m_chart) {
        // On a slide, a long legend must not crush the chart.
        return {0, height == Height::AsItNeeds ? std::max(m_chart->preferredHeight(width), 18 * m_font.pixelSize())
                   : height == Height::Fixed   ? std::max(m_chart->minimumHeight(width), width * 3 / 10)
                                               : m_chart->minimumHeight(width)};
    }
    if (!m_bars)
        return {0, 0};
    // Bars move closer together on a slide or a screen, and where the page would otherwise get very tall.
    constexpr int tallBody = 2400;
    const QSize preferred = m_bars->preferredSize();
    return {preferred.width(), std::max(m_bars->minimumHeight(),
                                        height == Height::AsItNeeds ? std::min(preferred.height(), tallBody) : 0)};
}

std::vector<ChartSeries> PicturePage::legendSamples() const
{
    std::vector<ChartSeries> samples;
    QSet<QString> names{QString()};
    const auto add = [&](const ChartSeries& sample) {
        if (!names.contains(sample.name))
            samples.push_back(sample);
        names << sample.name;
    };
    if (const auto* chart = std::get_if<ChartSpec>(&m_picture)) {
        for (const ChartSeries& series : chart->series) {
            if (!series.points.empty())
                add({series.name, series.kind, series.colour, series.dash});
        }
    } else if (const auto* bars = std::get_if<BarSpec>(&m_picture)) {
        for (const Bar& bar : bars->bars) {
            for (const BarPart& part : bar.parts)
                add({part.name, SeriesKind::Bars, part.colour});
        }
    }
    return samples;
}

int PicturePage::layOutLegend(int width)
{
    constexpr int between = 18;
    const QFontMetrics metrics(m_font);
    const int lineHeight = m_font.pixelSize() * 3 / 2;
    int widest = 1;
    int inOneLine = 0;
    for (ChartSeries& sample : legendSamples()) {
        sample.name = metrics.elidedText(oneLine(sample.name), Qt::ElideMiddle, width - swatchWidth);
        const int own = swatchWidth + metrics.horizontalAdvance(sample.name) + between;
        m_entries << LegendEntry{sample, {inOneLine, 0, own, lineHeight}};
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

QList<PictureSpot> PicturePage::spots() const
{
    return m_chart ? m_chart->spots() : m_bars ? m_bars->spots() : QList<PictureSpot>();
}

void PicturePage::paint(QPaintDevice& device, double zoom) const
{
    QCPPainter painter(&device);
    painter.setModes(QCPPainter::pmVectorized | QCPPainter::pmNoCaching | QCPPainter::pmNonCosmetic);
    painter.scale(zoom, zoom);
    // An SVG names the painter's font on every shape, and must not depend on the system's.
    painter.setFont(m_font);
    painter.fillRect(QRect({}, m_size), m_theme.background);
    painter.setAntialiasing(true);
    for (const TextBlock* block : {&m_title, &m_subtitle, &m_footer}) {
        painter.setPen(block == &m_title ? m_theme.text : m_theme.mutedText);
        painter.setFont(block->font);
        painter.drawText(block->place, wrapped, block->words);
    }
    painter.setFont(m_font);
    if (const auto* grid = std::get_if<FigureGrid>(&m_picture))
        paintGrid(painter, *grid, m_body, m_theme, m_font);
    else if (m_chart)
        m_chart->paint(painter);
    else if (m_bars)
        m_bars->paint(painter);
    paintLegend(painter);
}

void PicturePage::paintLegend(QPainter& painter) const
{
    painter.setFont(m_font);
    for (const LegendEntry& entry : m_entries) {
        const QRect place = entry.place.translated(m_legend.topLeft());
        paintSwatch(painter, entry.sample, QPointF(place.left() + 11, place.top() + place.height() / 2.0),
                    m_bars ? barColour(m_theme, entry.sample.colour) : m_theme.series(entry.sample.colour));
        painter.setPen(m_theme.text);
        painter.drawText(place.adjusted(swatchWidth - 2, 0, 0, 0), Qt::AlignVCenter | Qt::TextDontClip,
                         entry.sample.name);
    }
}

} // namespace twinbench
