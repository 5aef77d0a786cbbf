#include "ui/common/theme.h"

#include "models/display/chart_spec.h"

#include <algorithm>
#include <array>

namespace twinbench {
namespace {

QPalette paletteOf(QColor window, QColor base, QColor button, QColor text, QColor accent)
{
    QPalette palette(button, window);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, text);
        palette.setColor(QPalette::Disabled, role, blend(window, text, 0.38));
    }
    palette.setColor(QPalette::Base, base);
    palette.setColor(QPalette::AlternateBase, blend(base, text, 0.035));
    palette.setColor(QPalette::ToolTipBase, button);
    palette.setColor(QPalette::PlaceholderText, blend(base, text, 0.5));
    palette.setColor(QPalette::Highlight, accent);
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::Link, accent);
    return palette;
}

template <size_t Count>
QColor alongRamp(const std::array<QRgb, Count>& stops, double share)
{
    const double place = std::clamp(share, 0.0, 1.0) * (Count - 1);
    const size_t below = std::min(static_cast<size_t>(place), Count - 2);
    return blend(QColor(stops[below]), QColor(stops[below + 1]), place - static_cast<double>(below));
}

QColor shadeColour(const Theme& theme, int colour)
{
    // From warm to cool, and on white also from light to dark, so that the order survives in grey and for readers who
    // confuse hues.
    static constexpr std::array<QRgb, 6> onLight{0xEE9A12, 0xE2582F, 0xC02F74, 0x8A35AE, 0x3B5BC9, 0x12365F};
    static constexpr std::array<QRgb, 6> onDark{0xFFC94D, 0xFF8F5C, 0xF4639F, 0xC583F2, 0x8298FF, 0x6FD3EE};
    const int hue = (colour - chartColour::firstShade) / chartColour::shadeSteps - 1;
    const double share = (colour % chartColour::shadeSteps) / (chartColour::shadeSteps - 1.0);
    if (hue < 0)
        return alongRamp(theme.dark ? onDark : onLight, share);
    const QColor middle = theme.series(hue);
    return share < 0.5 ? blend(middle, theme.background, 0.4 - 0.8 * share) : blend(middle, theme.text, share - 0.5);
}

} // namespace

Theme::Theme(const QPalette& palette)
    : dark(palette.color(QPalette::Active, QPalette::Base).lightness() < 128),
      background(palette.color(QPalette::Active, QPalette::Base)),
      text(palette.color(QPalette::Active, QPalette::Text)), mutedText(blend(background, text, 0.64)),
      hairline(blend(background, text, dark ? 0.15 : 0.11)), accent(dark ? 0x4DA3FF : 0x0A66D6),
      good(dark ? 0x3FCF9E : 0x00795A), warning(dark ? 0xF2B134 : 0xA86400), bad(dark ? 0xFF7B63 : 0xC4341C)
{
}

QColor Theme::series(int colour) const
{
    // Okabe and Ito's colour-blind-safe palette, without its yellow, which is hard to see on white. The colours are
    // lightened for dark backgrounds.
    static constexpr std::array<QRgb, 7> onLight{0x0072B2, 0xE69F00, 0x009E73, 0xCC79A7, 0xD55E00, 0x56B4E9, 0x55555C};
    static constexpr std::array<QRgb, 7> onDark{0x4A9FE0, 0xF0B030, 0x27C096, 0xE094BF, 0xF07A30, 0xA0DAF8, 0xC4C4CC};
    if (colour >= chartColour::firstShade)
        return shadeColour(*this, colour);
    switch (colour) {
    case chartColour::good:
        return good;
    case chartColour::warning:
        return warning;
    case chartColour::bad:
        return bad;
    default:
        return colour < 0 ? mutedText : QColor((dark ? onDark : onLight)[colour % onLight.size()]);
    }
}

QColor heatColour(const Theme& theme, double heat)
{
    static constexpr std::array<QRgb, 4> onLight{0xFCFBE6, 0xDDF1CF, 0xA9DDD0, 0x7DBBE6};
    static constexpr std::array<QRgb, 4> onDark{0x2B2A24, 0x24402F, 0x175359, 0x1B5C9C};
    return alongRamp(theme.dark ? onDark : onLight, heat);
}

QColor blend(const QColor& from, const QColor& to, double share)
{
    const auto mix = [&](int a, int b) { return qRound(a + (b - a) * share); };
    return {mix(from.red(), to.red()), mix(from.green(), to.green()), mix(from.blue(), to.blue())};
}

QFont scaledFont(QFont font, double factor, QFont::Weight weight)
{
    if (font.pointSizeF() > 0)
        font.setPointSizeF(font.pointSizeF() * factor);
    else
        font.setPixelSize(qRound(font.pixelSize() * factor));
    font.setWeight(weight);
    return font;
}

QFont tabularFont(QFont font)
{
#if QT_VERSION >= QT_VERSION_CHECK(6, 7, 0)
    font.setFeature("tnum", 1);
#endif
    return font;
}

QPalette lightPalette()
{
    return paletteOf(0xF3F3F5, 0xFFFFFF, 0xFAFAFB, 0x1D1D1F, 0x0A6CE0);
}

QPalette darkPalette()
{
    return paletteOf(0x2A2A2D, 0x1C1C1E, 0x3C3C40, 0xEDEDF0, 0x1F6FD8);
}

QString plainTip(const QString& text)
{
    if (text.isEmpty())
        return {};
    return QString(text.size() > 90 ? "<p style='white-space:pre-wrap'>" : "<p style='white-space:pre'>") +
           text.toHtmlEscaped() + "</p>";
}

} // namespace twinbench
