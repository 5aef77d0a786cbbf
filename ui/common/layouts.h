#pragma once

#include <QBoxLayout>
#include <QSplitter>

class QAbstractButton;
class QLabel;

namespace twinbench {

/// A widget or a layout in a box, with its stretch. `stretch` alone is empty space that grows.
struct BoxItem {
    BoxItem(QWidget* widget, int stretch = 0) : widget(widget), stretch(stretch) {}
    BoxItem(QLayout* layout, int stretch = 0) : layout(layout), stretch(stretch) {}
    static BoxItem space() { return {static_cast<QWidget*>(nullptr), 1}; }

    QWidget* widget = nullptr;
    QLayout* layout = nullptr;
    int stretch = 0;
};

QBoxLayout* across(const QList<BoxItem>& items, int spacing = 8, QMargins margins = {});
QBoxLayout* down(const QList<BoxItem>& items, int spacing = 0, QMargins margins = {});

/// A widget that holds the layout, with the same background colour as lists and charts.
QWidget* panelOf(QLayout* layout);

/// A line one pixel thick.
QWidget* hairline();

/// Two panes with a hairline between them. The name is its key in the saved layout.
QSplitter* splitterOf(const QString& name, Qt::Orientation orientation, QWidget* first, QWidget* second);

/// Secondary plain text. It is cut short with an ellipsis, and never widens the window.
QLabel* quietLabel(const QString& text = {});
/// Like `quietLabel`, but in the normal text colour, bold, and `scale` times as large.
QLabel* titleLabel(double scale);

/// Repeats the dialog's title, since on macOS a dialog is a sheet, which has no title bar.
QLabel* headingOf(const QWidget& dialog);

/// A push button that shows and triggers an action.
QAbstractButton* buttonFor(QAction* action);

} // namespace twinbench
