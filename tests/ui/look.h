#pragma once

#include "ui/common/flat_style.h"
#include "ui/common/theme.h"

#include <QApplication>
#include <QStyleFactory>

namespace twinbench::test {

/// Takes words separated by commas, as in "Windows,15,dark": a style of Qt's or "Flat", which is our own; the font's
/// size in pixels; "light" or "dark". Call it before any widget is made.
inline void useLook(const QString& look)
{
    for (const QString& word : look.split(',', Qt::SkipEmptyParts)) {
        if (const int pixels = word.toInt(); pixels > 0) {
            QFont font = QApplication::font();
            font.setPixelSize(pixels);
            QApplication::setFont(font);
        } else if (word == "light" || word == "dark") {
            QApplication::setPalette(word == "dark" ? darkPalette() : lightPalette());
        } else if (QStyle* style = word == "Flat" ? new FlatStyle : QStyleFactory::create(word)) {
            QApplication::setStyle(style);
        } else {
            qFatal("“%s” is neither a style, a font size, “light” nor “dark”.", qPrintable(word));
        }
    }
}

} // namespace twinbench::test
