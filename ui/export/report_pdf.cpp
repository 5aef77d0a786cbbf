#include "ui/export/report_pdf.h"

#include "models/common/text.h"
#include "ui/export/picture_files.h"

#include <QBuffer>
#include <QPdfWriter>
#include <QPicture>
#include <QTextLayout>

#include <algorithm>
#include <numeric>

namespace twinbench {
namespace {

constexpr double pageMargin = 60;
constexpr double cellPadding = 5;

QStringList wrappedLines(const QString& words, const QFont& font, double width)
{
    if (QFontMetricsF(font).horizontalAdvance(words) <= width)
        return {words};
    QTextLayout layout(words, font);
    QTextOption wrapping;
    wrapping.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    layout.setTextOption(wrapping);
    QStringList lines;
    layout.beginLayout();
    for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine()) {
        line.setLineWidth(width);
        lines << words.mid(line.textStart(), line.textLength());
    }
    layout.endLayout();
    return lines;
}

double lineHeightOf(const QFont& font)
{
    return font.pixelSize() * 1.4;
}

/// Of a table whose cells do not wrap.
double heightOfLines(qsizetype count)
{
    return static_cast<double>(count) * (lineHeightOf(exportFont(10)) + cellPadding) + 1;
}

/// With its header and its caption.
qsizetype linesOfGrid(const FigureGrid& grid)
{
    return 1 + std::ssize(grid.table.rows) + (linesBelow(grid).isEmpty() ? 0 : 1 + linesBelow(grid).size());
}

/// Narrow columns keep their width, and the wide ones share what is left.
std::vector<double> fittedWidths(std::vector<double> widths, double room)
{
    std::vector<double> rising = widths;
    std::sort(rising.begin(), rising.end());
    double widest = room;
    for (size_t index = 0; index < rising.size(); ++index) {
        widest = room / static_cast<double>(rising.size() - index);
        if (rising[index] > widest)
            break;
        room -= rising[index];
    }
    for (double& width : widths)
        width = std::min(width, widest);
    return widths;
}

/// Lays the report out by hand, because QTextDocument is several times slower, and drops paragraphs between tables that
/// span pages.
class PdfPages {
public:
    PdfPages(QPdfWriter& writer, const QList<DrawnChart>& charts, bool dark)
        : m_writer(writer), m_painter(&writer), m_charts(charts), m_theme(exportTheme(dark)),
          m_width(writer.width() - 2 * pageMargin)
    {
        beginPage();
    }

    int pageCount() const { return m_page; }
    /// From 0 to 1.
    double fillOfLastPage() const { return m_y / m_writer.height(); }
    void addHeading(const QString& words, int pixels) { m_headings.append({oneLine(words), pixels}); }
    void add(const ReportText& block);
    void add(const Table& table, const FigureGrid* grid = nullptr);
    void add(const FigureGrid& grid);
    void add(const ReportChart&);
    /// In their order, except that a grid goes ahead of a chart where only the grid fits on the page.
    void add(const std::vector<ReportBlock>& blocks);

private:
    void beginPage();
    /// What is left of the page below the headings that are held back.
    double room() const;
    /// The zoom at which the next chart fits on this page. None if it would be too small to read.
    std::optional<double> zoomOfNextChart() const;
    /// Headings are held back until their first content, so that none ends a page. This starts a new page unless the
    /// held headings and `height` both fit, then draws the headings. True if it started one.
    bool makeRoom(double height);
    void drawLine(const QString& words, const QFont& font, const QColor& colour, QPointF topLeft);
    void addParagraph(const QString& words, const QFont& font, const QColor& colour, double indent = 0,
                      const QString& mark = {});

    QPdfWriter& m_writer;
    QPainter m_painter;
    QList<DrawnChart> m_charts;
    Theme m_theme;
    double m_width;
    double m_y = 0;
    int m_page = 0;
    QList<std::pair<QString, int>> m_headings;
};

void PdfPages::beginPage()
{
    m_painter.fillRect(QRect(-1, -1, m_writer.width() + 2, m_writer.height() + 2), m_theme.background);
    drawLine(QString::number(++m_page), exportFont(10), m_theme.mutedText,
             {m_writer.width() / 2.0, m_writer.height() - 40.0});
    m_y = pageMargin;
}

double PdfPages::room() const
{
    double left = m_writer.height() - pageMargin - m_y;
    for (const auto& [words, pixels] : m_headings)
        left -= 3 * pixels;
    return left;
}

std::optional<double> PdfPages::zoomOfNextChart() const
{
    const QSize size = m_charts.first().size;
    const double usual = m_width / size.width();
    const double zoom = std::min(usual, (room() - 1) / size.height());
    // A tall chart shrinks further rather than leave much of a page empty.
    const bool pageIsRoomy = room() > 0.33 * m_writer.height();
    return m_y <= pageMargin || zoom >= (pageIsRoomy ? 0.55 : 0.8) * usual ? std::optional(zoom) : std::nullopt;
}

bool PdfPages::makeRoom(double height)
{
    const bool turns = m_y > pageMargin && height > room();
    if (turns) {
        m_writer.newPage();
        beginPage();
    }
    for (const auto& [words, pixels] : std::exchange(m_headings, {})) {
        m_y += m_y > pageMargin ? pixels : 0;
        addParagraph(words, exportFont(pixels, true), m_theme.text);
        m_y += pixels / 3.0;
    }
    return turns;
}

void PdfPages::drawLine(const QString& words, const QFont& font, const QColor& colour, QPointF topLeft)
{
    m_painter.setFont(font);
    m_painter.setPen(colour);
    m_painter.drawText(topLeft + QPointF(0, font.pixelSize() * 1.05), words);
}

void PdfPages::addParagraph(const QString& words, const QFont& font, const QColor& colour, double indent,
                            const QString& mark)
{
    bool first = true;
    for (const QString& line : wrappedLines(words, font, m_width - indent)) {
        makeRoom(lineHeightOf(font));
        if (std::exchange(first, false))
            drawLine(mark, font, colour, {pageMargin + 4, m_y});
        drawLine(line, font, colour, {pageMargin + indent, m_y});
        m_y += lineHeightOf(font);
    }
}

void PdfPages::add(const ReportText& block)
{
    using Kind = ReportText::Kind;
    const Kind kind = block.kind;
    if (kind == Kind::Heading || kind == Kind::Subheading)
        return addHeading(block.lines.first(), kind == Kind::Heading ? 19 : 15);
    QFont font = exportFont(kind == Kind::Aside || kind == Kind::Code ? 10 : kind == Kind::Lead ? 16 : 13);
    if (kind == Kind::Code) {
        font.setFamilies({"Menlo", "DejaVu Sans Mono", "Courier"});
        font.setStyleHint(QFont::Monospace);
    }
    for (const QString& line : block.lines) {
        addParagraph(kind == Kind::Code ? line : oneLine(line, 1 << 20), font,
                     kind == Kind::Aside ? m_theme.mutedText : m_theme.text,
                     kind == Kind::Bullets || kind == Kind::Quote ? 18 : 0,
                     kind == Kind::Bullets ? "•"
                     : kind == Kind::Quote ? "›"
                                           : "");
        m_y += kind == Kind::Bullets ? 4 : 0;
    }
    m_y += 8;
}

void PdfPages::add(const Table& table, const FigureGrid* grid)
{
    if (!table.title.isEmpty())
        addHeading(table.title, 12);
    const QFont font = exportFont(10);
    const QFontMetricsF metrics(font);
    QList<QStringList> lines{table.columns};
    for (const std::vector<Value>& row : table.rows) {
        lines.emplace_back();
        for (const Value& value : row)
            lines.last() << value.display();
    }
    std::vector<double> widths(table.columns.size(), grid ? 70 : 0);
    QList<bool> numeric;
    for (int column = 0; column < table.columns.size(); ++column) {
        numeric << table.isNumeric(column);
        for (QStringList& line : lines) {
            line[column] = oneLine(line[column], 1000);
            widths[column] = std::max(widths[column], metrics.horizontalAdvance(line[column]) + 2 * cellPadding + 1);
        }
    }
    widths = fittedWidths(widths, m_width);
    if (grid && widths.size() > 3) {
        const double spare =
            (m_width - std::accumulate(widths.begin(), widths.end(), 0.0)) / static_cast<double>(widths.size());
        for (double& width : widths)
            width += spare;
    }
    const double right = std::accumulate(widths.begin(), widths.end(), pageMargin);

    const std::function<void(qsizetype)> addRow = [&](qsizetype index) {
        QList<QStringList> cells;
        double height = 0;
        for (size_t column = 0; column < widths.size(); ++column) {
            cells << wrappedLines(lines[index][cells.size()], font, widths[column] - 2 * cellPadding);
            height = std::max(height, static_cast<double>(cells.last().size()) * lineHeightOf(font) + cellPadding);
        }
        // A short table stays in one piece, and a long one's header does not stand alone at the foot of a page.
        if (makeRoom(index == 0 ? std::max(height, heightOfLines(std::min<qsizetype>(
                                                       grid ? linesOfGrid(*grid) : lines.size(), 10)))
                                : height) &&
            index > 0)
            addRow(0);
        double left = pageMargin;
        for (int column = 0; column < cells.size(); left += widths[column++]) {
            if (const auto heat = grid && index > 0 ? grid->heat[index - 1][column] : std::nullopt)
                m_painter.fillRect(QRectF(left, m_y, widths[column], height), heatColour(m_theme, *heat));
            double top = m_y + cellPadding / 2;
            for (const QString& words : std::as_const(cells[column])) {
                const double x = numeric[column]
                                     ? left + widths[column] - cellPadding - metrics.horizontalAdvance(words.trimmed())
                                     : left + cellPadding;
                drawLine(words, font, index == 0 ? m_theme.mutedText : m_theme.text, {x, top});
                top += lineHeightOf(font);
            }
        }
        m_y += height;
        m_painter.fillRect(QRectF(pageMargin, m_y - 0.6, right - pageMargin, 0.6), m_theme.hairline);
    };
    for (qsizetype index = 0; index < lines.size(); ++index)
        addRow(index);
    m_y += 8;
}

void PdfPages::add(const FigureGrid& grid)
{
    add(grid.table, &grid);
    add(ReportText{ReportText::Kind::Aside, linesBelow(grid)});
}

void PdfPages::add(const std::vector<ReportBlock>& blocks)
{
    const ReportChart* waiting = nullptr;
    for (const ReportBlock& block : blocks) {
        const auto* grid = std::get_if<FigureGrid>(&block);
        constexpr int titleLines = 2;
        if (waiting && !(grid && heightOfLines(titleLines + linesOfGrid(*grid)) < room()))
            add(*std::exchange(waiting, nullptr));
        if (const auto* chart = std::get_if<ReportChart>(&block); chart && !zoomOfNextChart())
            waiting = chart;
        else
            std::visit([this](const auto& one) { add(one); }, block);
    }
    if (waiting)
        add(*waiting);
}

void PdfPages::add(const ReportChart&)
{
    makeRoom(zoomOfNextChart() ? 0 : m_writer.height());
    // Below the headings that came with it to a new page, a tall chart takes what room there is.
    const double zoom = zoomOfNextChart().value_or(room() / m_charts.first().size.height());
    const DrawnChart chart = m_charts.takeFirst();
    QPicture picture;
    picture.setData(chart.bytes.constData(), static_cast<uint>(chart.bytes.size()));
    m_painter.save();
    m_painter.translate(pageMargin + (m_width - zoom * chart.size.width()) / 2, m_y);
    // Qt scales a QPicture by the ratio of the device's resolution to its own. This undoes that.
    m_painter.scale(zoom * picture.logicalDpiX() / m_writer.logicalDpiX(),
                    zoom * picture.logicalDpiY() / m_writer.logicalDpiY());
    m_painter.drawPicture(0, 0, picture);
    m_painter.restore();
    m_y += zoom * chart.size.height() + 4;
}

struct LaidOutPdf {
    QByteArray bytes;
    int pages = 0;
    double fillOfLastPage = 0;
};

LaidOutPdf layOutPdf(const Report& report, const QList<DrawnChart>& charts, bool dark, double zoom)
{
    LaidOutPdf pdf;
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    {
        QPdfWriter writer(&buffer);
        setUpPdf(writer, QPageSize(QPageSize::A4), report.title);
        writer.setResolution(qRound(writer.resolution() / zoom));
        PdfPages pages(writer, charts, dark);
        pages.addHeading(report.title, 26);
        pages.add(ReportText{ReportText::Kind::Aside, {report.subtitle}});
        pages.add(report.blocks);
        pdf.pages = pages.pageCount();
        pdf.fillOfLastPage = pages.fillOfLastPage();
    }
    pdf.bytes = buffer.data();
    return pdf;
}

} // namespace

QByteArray reportPdf(const Report& report, const QList<DrawnChart>& charts, bool dark)
{
    // A slightly smaller or larger type can spare a last page that is mostly empty, or fill it.
    constexpr int mostPagesWorthIt = 20;
    LaidOutPdf best = layOutPdf(report, charts, dark, 1);
    for (const double zoom : {0.94, 0.88, 1.06, 0.82, 1.12, 0.76}) {
        if (best.fillOfLastPage >= 0.5 || best.pages == 1 || best.pages > mostPagesWorthIt)
            break;
        if (LaidOutPdf other = layOutPdf(report, charts, dark, zoom); other.fillOfLastPage > best.fillOfLastPage)
            best = std::move(other);
    }
    return best.bytes;
}

} // namespace twinbench
