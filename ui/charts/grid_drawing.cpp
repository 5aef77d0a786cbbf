#include "ui/charts/grid_drawing.h"

#include "models/common/text.h"

#include <QPainter>

#include <algorithm>
#include <numeric>

namespace twinbench {
namespace {

/// The labels' column first.
std::vector<int> gridColumnWidths(const Table& table, const QFont& font)
{
    const QFontMetrics metrics(font);
    std::vector<int> widths;
    for (int column = 0; column < table.columns.size(); ++column) {
        int widest = metrics.horizontalAdvance(table.columns[column]);
        for (const auto& line : table.rows)
            widest = std::max(widest, metrics.horizontalAdvance(line[column].display()));
        widths.push_back((column == 0 ? std::min(widest, 32 * font.pixelSize()) : widest) + font.pixelSize() * 3 / 2);
    }
    return widths;
}

} // namespace

QSize gridDrawingSize(const FigureGrid& grid, const QFont& font)
{
    const std::vector<int> widths = gridColumnWidths(grid.table, font);
    const auto lines = static_cast<int>(grid.table.rows.size()) + 1;
    return {std::accumulate(widths.begin(), widths.end(), 0), lines * font.pixelSize() * (lines > 16 ? 7 : 9) / 4};
}

void paintGrid(QPainter& painter, const FigureGrid& grid, const QRect& place, const Theme& theme, const QFont& font)
{
    const Table& table = grid.table;
    const std::vector<int> needed = gridColumnWidths(table, font);
    const auto figures = static_cast<double>(needed.size() - 1);
    const double room = place.width() - needed.front();
    const double spare = (place.width() - std::accumulate(needed.begin(), needed.end(), 0)) / figures;
    const bool areEven = *std::max_element(needed.begin() + 1, needed.end()) * figures <= room;
    const double pad = font.pixelSize() * 0.7;
    const double height = std::min(place.height() / static_cast<double>(table.rows.size() + 1), 3.5 * font.pixelSize());
    painter.setFont(font);
    for (int line = -1; line < std::ssize(table.rows); ++line) {
        const auto words = [&](int column) {
            return oneLine(line < 0 ? table.columns[column] : table.rows[line][column].display());
        };
        QRectF cell(place.left(), place.top() + (line + 1) * height, needed.front(), height);
        painter.setPen(line < 0 ? theme.mutedText : theme.text);
        painter.drawText(cell, Qt::AlignVCenter | Qt::TextDontClip,
                         QFontMetrics(font).elidedText(words(0), Qt::ElideMiddle, qRound(cell.width() - pad)));
        for (int column = 1; column < table.columns.size(); ++column) {
            cell = {cell.right(), cell.top(), areEven ? room / figures : needed[column] + spare, height};
            if (line >= 0 && grid.heat[line][column])
                painter.fillRect(cell.adjusted(1, 1, -1, -1), heatColour(theme, *grid.heat[line][column]));
            painter.drawText(cell.adjusted(0, 0, -pad, 0), Qt::AlignVCenter | Qt::AlignRight | Qt::TextDontClip,
                             words(column));
        }
    }
}

} // namespace twinbench
