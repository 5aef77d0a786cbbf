#pragma once

#include "models/figures/figure_grid.h"
#include "ui/common/theme.h"

class QPainter;

namespace twinbench {

/// The size at which no figure of the grid is cut.
QSize gridDrawingSize(const FigureGrid& grid, const QFont& font);

/// Paints the grid's headings, labels and heat map. Its title and caption are the caller's.
void paintGrid(QPainter& painter, const FigureGrid& grid, const QRect& place, const Theme& theme, const QFont& font);

} // namespace twinbench
