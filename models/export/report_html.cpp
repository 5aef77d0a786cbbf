#include "models/export/report_html.h"

#include "models/common/text.h"

namespace twinbench {
namespace {

constexpr const char* webStyle = R"(
body{margin:0;background:%1;color:%2;font:16px/1.55 -apple-system,"Segoe UI",Helvetica,Arial,sans-serif}
main{max-width:860px;margin:0 auto;padding:48px 24px 80px;overflow-wrap:break-word}
h1{font-size:32px;line-height:1.2;margin:0 0 8px}
h2{font-size:22px;margin:48px 0 12px;padding-top:20px;border-top:1px solid %4}
h3{font-size:18px;margin:32px 0 8px}
h4{font-size:15px;margin:28px 0 6px}
li{margin:6px 0}
.lead{font-size:21px;line-height:1.4;margin:28px 0 12px}
.aside{color:%3;font-size:13px;margin:6px 0 16px}
nav{margin-top:14px;font-size:14px}nav a{color:%3;margin-right:12px;display:inline-block}
blockquote{margin:12px 0;padding:2px 16px;border-left:3px solid %4}
pre{background:%5;padding:14px;border-radius:6px;font:13px/1.45 ui-monospace,Menlo,monospace;white-space:pre-wrap;overflow-wrap:anywhere}
.chart{margin:16px -22px}.chart svg{display:block;width:100%;height:auto}
.wide{overflow-x:auto;margin:12px 0}.grid{width:100%}.grid td{border-bottom-color:%1}
table{border-collapse:collapse;font-size:14px;line-height:1.35;font-variant-numeric:tabular-nums}
th,td{padding:6px 12px;vertical-align:top;border-bottom:1px solid %4}
th{color:%3;font-weight:600;vertical-align:bottom}th,td[align=right]{white-space:nowrap}
th:first-child,td:first-child{padding-left:0}td:first-child{min-width:9em}
@media print{main{padding:0}nav{display:none}.chart,tr{break-inside:avoid}h2,h3,h4{break-after:avoid}}
)";

constexpr const char* previewStyle = R"(
body{background:%1;color:%2}
.h1{font-size:26px;font-weight:700;margin-bottom:4px}
.h2{font-size:19px;font-weight:700;margin-top:26px}
.h3,.h4{font-weight:700;margin-top:16px}
p{margin-top:6px;margin-bottom:6px}li{margin-bottom:5px}
.lead{font-size:17px;margin-top:14px}
.aside,th{color:%3}
blockquote{margin-left:16px}
pre{background:%5;white-space:pre-wrap}
table{border-collapse:collapse}
th,td{padding:3px 8px;border-bottom:1px solid %4}
)";

constexpr qsizetype fewestPartsForContents = 9;

class HtmlWriter {
public:
    HtmlWriter(const QStringList& pictures, const PageColours& colours, bool preview)
        : m_pictures(pictures), m_colours(colours), m_preview(preview)
    {
    }

    QString page(const Report& report);

private:
    static QString escaped(const QString& words) { return oneLine(words, 1 << 20).toHtmlEscaped(); }
    static QString escaped(const QStringList& lines, const char* between);
    QString heading(int level, const QString& words, const QString& attributes = {}) const;
    void write(const ReportText& block);
    void write(const Table& table, const FigureGrid* grid = nullptr);
    void write(const FigureGrid& grid);
    void write(const ReportChart&) { m_body += "<div class=\"chart\">" + m_pictures.value(m_charts++) + "</div>\n"; }

    const QStringList& m_pictures;
    const PageColours& m_colours;
    bool m_preview;
    QString m_body;
    QStringList m_contents;
    qsizetype m_charts = 0;
};

QString HtmlWriter::escaped(const QStringList& lines, const char* between)
{
    QStringList parts;
    for (const QString& line : lines)
        parts << escaped(line);
    return parts.join(between);
}

/// Qt gives its own sizes to h1 and the like, whatever a style sheet says.
QString HtmlWriter::heading(int level, const QString& words, const QString& attributes) const
{
    return m_preview ? text("<p class=\"h%1\">%2</p>\n", level, escaped(words))
                     : text("<h%1%3>%2</h%1>\n", level, escaped(words), attributes);
}

void HtmlWriter::write(const ReportText& block)
{
    using Kind = ReportText::Kind;
    switch (block.kind) {
    case Kind::Heading:
        m_contents << text("<a href=\"#part-%1\">%2</a>", m_contents.size() + 1, escaped(block.lines.first()));
        m_body += heading(2, block.lines.first(), text(" id=\"part-%1\"", m_contents.size()));
        break;
    case Kind::Subheading:
        m_body += heading(3, block.lines.first());
        break;
    case Kind::Lead:
        m_body += "<p class=\"lead\">" + escaped(block.lines, "<br>") + "</p>\n";
        break;
    case Kind::Paragraph:
    case Kind::Aside:
        m_body += (block.kind == Kind::Aside ? "<p class=\"aside\">" : "<p>") + escaped(block.lines, "<br>") + "</p>\n";
        break;
    case Kind::Bullets:
        m_body += "<ul>\n<li>" + escaped(block.lines, "</li>\n<li>") + "</li>\n</ul>\n";
        break;
    case Kind::Quote:
        m_body += "<blockquote>" + escaped(block.lines, "<br>") + "</blockquote>\n";
        break;
    case Kind::Code:
        m_body += "<pre>" + block.lines.join('\n').toHtmlEscaped() + "</pre>\n";
    }
}

void HtmlWriter::write(const Table& table, const FigureGrid* grid)
{
    if (!table.title.isEmpty())
        m_body += heading(4, table.title);
    QStringList alignments;
    m_body += m_preview ? "<table width=\"98%\"><thead><tr>"
                        : text("<div class=\"wide\"><table%1><thead><tr>",
                               grid && table.columns.size() > 3 ? " class=\"grid\"" : "");
    for (int column = 0; column < table.columns.size(); ++column) {
        alignments << (table.isNumeric(column) ? " align=\"right\"" : " align=\"left\"");
        m_body += "<th" + alignments.last() + '>' + escaped(table.columns[column]) + "</th>";
    }
    m_body += "</tr></thead><tbody>\n";
    for (size_t line = 0; line < table.rows.size(); ++line) {
        m_body += "<tr>";
        for (int column = 0; column < table.columns.size(); ++column) {
            const auto heat = grid ? grid->heat[line][column] : std::nullopt;
            m_body += "<td" + alignments[column] +
                      (heat ? " style=\"background-color:" + m_colours.heat(*heat) + "\">" : ">") +
                      escaped(table.rows[line][column].display()) + "</td>";
        }
        m_body += "</tr>\n";
    }
    m_body += m_preview ? "</tbody></table>\n" : "</tbody></table></div>\n";
}

void HtmlWriter::write(const FigureGrid& grid)
{
    write(grid.table, &grid);
    if (const QStringList lines = linesBelow(grid); !lines.isEmpty())
        write(ReportText{ReportText::Kind::Aside, lines});
}

QString HtmlWriter::page(const Report& report)
{
    for (const ReportBlock& block : report.blocks)
        std::visit([this](const auto& one) { write(one); }, block);
    const QString style = text(m_preview ? previewStyle : webStyle, m_colours.background, m_colours.text,
                               m_colours.muted, m_colours.hairline, m_colours.panel);
    const QString top = heading(1, report.title) + "<p class=\"aside\">" + escaped(report.subtitle) + "</p>\n";
    if (m_preview)
        return "<html><head><style>" + style + "</style></head><body>" + top + m_body + "</body></html>";
    return text(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%1</title>
<style>%2</style></head>
<body><main>
%3%4
%5</main></body></html>
)",
                escaped(report.title), style, top,
                m_contents.size() >= fewestPartsForContents ? "<nav>" + m_contents.join(' ') + "</nav>" : QString(),
                m_body);
}

} // namespace

QByteArray webPageOf(const Report& report, const QStringList& pictures, const PageColours& colours)
{
    return HtmlWriter(pictures, colours, false).page(report).toUtf8();
}

QString previewPageOf(const Report& report, const QStringList& pictures, const PageColours& colours)
{
    return HtmlWriter(pictures, colours, true).page(report);
}

} // namespace twinbench
