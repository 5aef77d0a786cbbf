#pragma once

#include "ui/common/theme.h"

#include <QIcon>

namespace twinbench {

/// Small icons drawn as shapes, so that they are sharp at any scale and need no font.
enum class Glyph { Proven, Unproven, Flagged, Failed, Play, Pause, Stop, Plus, Close, Refresh };

/// The fixed colour of an icon that shows a state, such as a warning. Other icons take the text colour.
QColor glyphColour(Glyph glyph, const Theme& theme);

void paintGlyph(QPainter& painter, Glyph glyph, const QRectF& square, const QColor& colour);

/// An icon whose colour follows the application's palette when that changes.
QIcon glyphIcon(Glyph glyph);

} // namespace twinbench
