#pragma once

#include "ui/common/theme.h"

#include <QIcon>

namespace twinbench {

/// Small signs drawn as shapes, so that they are sharp at any scale and need no font.
enum class Glyph { Proven, Unproven, Flagged, Failed, Play, Pause, Stop, Plus, Close, Refresh };

/// The colour that a sign of state has everywhere; the text colour for the others.
QColor glyphColour(Glyph glyph, const Theme& theme);

void paintGlyph(QPainter& painter, Glyph glyph, const QRectF& square, const QColor& colour);

/// It follows the application's palette.
QIcon glyphIcon(Glyph glyph);

} // namespace twinbench
