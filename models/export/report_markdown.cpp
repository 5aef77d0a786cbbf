#include "models/export/report.h"

#include "models/display/table_formats.h"

namespace twinbench {
namespace {

QStringList markdownLines(const QStringList& lines, const QString& lead)
{
    QStringList escaped;
    for (const QString& line : lines)
        escaped << lead + markdownText(line);
    return escaped;
}

/// Two spaces end a line without ending the paragraph.
constexpr const char* lineBreak = "  \n";

QString markdownBlock(const ReportText& block)
{
    using Kind = ReportText::Kind;
    switch (block.kind) {
    case Kind::Heading:
        return markdownLines(block.lines, "## ").join('\n');
    case Kind::Subheading:
        return markdownLines(block.lines, "### ").join('\n');
    case Kind::Bullets:
        return markdownLines(block.lines, "- ").join('\n');
    case Kind::Quote:
        return markdownLines(block.lines, "> ").join(lineBreak);
    case Kind::Code: {
        const QString code = block.lines.join('\n');
        QString fence = "```";
        while (code.contains(fence))
            fence += '`';
        return fence + '\n' + code + '\n' + fence;
    }
    default:
        return markdownLines(block.lines, {}).join(lineBreak);
    }
}

QString markdownBlock(const Table& table)
{
    const QString body = QString::fromUtf8(tableBytes(table, {TableFormat::Markdown})).trimmed();
    return table.title.isEmpty() ? body : "#### " + markdownText(table.title) + "\n\n" + body;
}

QString markdownBlock(const FigureGrid& grid)
{
    return (markdownBlock(grid.table) + "\n\n" + markdownLines(linesBelow(grid), {}).join(lineBreak)).trimmed();
}

} // namespace

QByteArray markdownOf(const Report& report, const QStringList& imageLinks)
{
    QStringList parts{"# " + markdownText(report.title), markdownText(report.subtitle)};
    qsizetype charts = 0;
    for (const ReportBlock& block : report.blocks) {
        parts << std::visit(
            [&]<class Block>(const Block& one) -> QString {
                if constexpr (std::is_same_v<Block, ReportChart>)
                    return "![" + markdownText(one.title()) + "](" + imageLinks.value(charts++) + ')';
                else
                    return markdownBlock(one);
            },
            block);
    }
    return parts.join("\n\n").toUtf8() + '\n';
}

QByteArray markdownOf(const FigureGrid& grid)
{
    return markdownBlock(grid).toUtf8() + '\n';
}

} // namespace twinbench
