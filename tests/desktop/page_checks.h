#pragma once

#include "models/figures/picture.h"
#include "tests/desktop/window_fixture.h"
#include "ui/common/export_event.h"
#include "ui/common/exporting_page.h"

#include <QAbstractButton>
#include <QApplication>
#include <QTest>

namespace twinbench::test {

/// What the Export menu's Copy would put on the clipboard. Throws if the page offers nothing.
inline Picture copiedFigure(QWidget& widget, ExportingPage& page)
{
    struct Catcher : QObject {
        Picture picture;

        bool eventFilter(QObject*, QEvent* event) override
        {
            if (event->type() != ExportEvent::eventType())
                return false;
            const ViewExport& content = static_cast<ExportEvent*>(event)->content;
            const auto* bars = std::get_if<BarSpec>(&content);
            picture = bars ? Picture(*bars) : Picture(std::get<ChartSpec>(content));
            event->accept();
            return true;
        }
    } catcher;
    widget.installEventFilter(&catcher);
    page.exports().copyFigure();
    return catcher.picture;
}

/// The size that the window takes when it is asked for that of a small laptop's screen.
inline QSize sizeWhenSmall(const WindowFixture& fixture)
{
    QCoreApplication::processEvents();
    fixture.window().resize(1100, 700);
    QCoreApplication::processEvents();
    return fixture.window().size().expandedTo(fixture.window().minimumSizeHint());
}

/// Above macOS's 13 pixels the window must still fit, but its sidebar may give way and a wide table may scroll.
inline bool hasUsualFont()
{
    return QFontInfo(QApplication::font()).pixelSize() <= 13;
}

/// The names of the page's controls, in the order in which Tab visits them.
inline QStringList tabStopsOf(const QWidget& page)
{
    QStringList names;
    for (QWidget* widget = page.window()->nextInFocusChain(); widget != page.window();
         widget = widget->nextInFocusChain()) {
        if (!page.isAncestorOf(widget) || !widget->isVisible() || !widget->isEnabled() || widget->focusProxy() ||
            !(widget->focusPolicy() & Qt::TabFocus))
            continue;
        const auto* button = qobject_cast<QAbstractButton*>(widget);
        names << (button && button->accessibleName().isEmpty() ? button->text() : widget->accessibleName());
    }
    return names;
}

} // namespace twinbench::test
