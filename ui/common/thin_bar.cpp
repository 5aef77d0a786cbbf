#include "ui/common/thin_bar.h"

#include "ui/common/theme.h"

#include <QPainter>

namespace twinbench {

ThinBar::ThinBar(int width)
{
    setTextVisible(false);
    // The macOS style would otherwise let it reach into its neighbours, by the margins of the native bar.
    setAttribute(Qt::WA_LayoutUsesWidgetRect);
    setFixedHeight(6);
    if (width > 0)
        setFixedWidth(width);
}

void ThinBar::paintEvent(QPaintEvent*)
{
    const Theme theme(palette());
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    const double radius = height() / 2.0;
    painter.setBrush(blend(theme.hairline, theme.text, 0.05));
    painter.drawRoundedRect(rect(), radius, radius);
    if (value() <= minimum())
        return;
    const double share = static_cast<double>(value() - minimum()) / std::max(1, maximum() - minimum());
    painter.setBrush(theme.accent);
    painter.drawRoundedRect(QRectF(0, 0, std::max(2 * radius, share * width()), height()), radius, radius);
}

} // namespace twinbench
