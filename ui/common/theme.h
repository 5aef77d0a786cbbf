#pragma once

#include <QColor>
#include <QFont>
#include <QPalette>

namespace twinbench {

/// The colours of everything that Twinbench draws itself, following the system's light or dark palette.
struct Theme {
    explicit Theme(const QPalette& palette);

    /// From a colour-blind-safe palette, or one of `chartColour`.
    QColor series(int colour) const;

    bool dark;
    QColor background;
    QColor text;
    QColor mutedText;
    QColor hairline;
    QColor accent;
    QColor good;
    QColor warning;
    QColor bad;
};

/// The background of a heat-map cell, for `heat` from 0 to 1. Text is readable on every shade.
QColor heatColour(const Theme& theme, double heat);

/// `share` of the way from one colour to the other.
QColor blend(const QColor& from, const QColor& to, double share);

QFont scaledFont(QFont font, double factor, QFont::Weight weight = QFont::Normal);

/// The font with digits of equal width, so that figures line up, where this version of Qt supports that.
QFont tabularFont(QFont font);

/// Fixed palettes, for exported pictures and for systems that have no palette of their own.
QPalette lightPalette();
QPalette darkPalette();

/// A tooltip that shows its text as it is, whatever markup it holds.
QString plainTip(const QString& text);

} // namespace twinbench
