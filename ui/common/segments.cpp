#include "ui/common/segments.h"

#include "ui/common/theme.h"

#include <QPainter>
#include <QWheelEvent>

namespace twinbench {

Segments::Segments(const QString& accessibleName, const QStringList& titles)
{
    setAccessibleName(accessibleName);
    setDrawBase(false);
    setExpanding(false);
    setUsesScrollButtons(false);
    setElideMode(Qt::ElideNone);
    setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    for (const QString& title : titles)
        addTab(title);
}

void Segments::setOffered(int index, bool offered)
{
    if (isTabVisible(index) == offered)
        return;
    setTabVisible(index, offered);
    updateGeometry();
}

QSize Segments::tabSizeHint(int index) const
{
    return {fontMetrics().horizontalAdvance(tabText(index)) + 26, fontMetrics().height() + 10};
}

void Segments::paintEvent(QPaintEvent*)
{
    const Theme theme(palette());
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setOpacity(isEnabled() ? 1 : 0.55);
    painter.setPen(Qt::NoPen);
    painter.setBrush(blend(theme.background, theme.text, theme.dark ? 0.13 : 0.1));
    painter.drawRoundedRect(rect(), 7, 7);
    painter.setPen(QPen(hasFocus() ? theme.accent : blend(theme.background, theme.text, theme.dark ? 0.3 : 0.16)));
    painter.setBrush(blend(theme.background, theme.text, theme.dark ? 0.28 : 0));
    painter.drawRoundedRect(QRectF(tabRect(currentIndex())).adjusted(1.5, 1.5, -1.5, -1.5), 5.5, 5.5);
    for (int index = 0; index < count(); ++index) {
        painter.setPen(index == currentIndex() ? theme.text : blend(theme.background, theme.text, 0.75));
        painter.drawText(tabRect(index), Qt::AlignCenter, tabText(index));
    }
}

void Segments::wheelEvent(QWheelEvent* event)
{
    event->ignore();
}

} // namespace twinbench
