#include "ui/common/appearance.h"

#include "ui/common/flat_style.h"
#include "ui/common/theme.h"
#include "ui/common/widget_parts.h"

#include <QApplication>
#include <QComboBox>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QToolTip>

namespace twinbench {
namespace {

/// Watches every field, since macOS gives each kind of widget a palette of its own, and changes them at dusk.
class PlaceholderWatch : public QObject {
public:
    using QObject::QObject;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override
    {
        if (event->type() != QEvent::Show && event->type() != QEvent::PaletteChange)
            return false;
        if (qobject_cast<QLineEdit*>(watched) || qobject_cast<QPlainTextEdit*>(watched) ||
            qobject_cast<QComboBox*>(watched))
            makePlaceholderReadable(*static_cast<QWidget*>(watched));
        return false;
    }
};

} // namespace

void keepPlaceholdersReadable(QObject* owner)
{
    qApp->installEventFilter(new PlaceholderWatch(owner));
}

/// By the palette that the program started with, so it is first asked before a style or palette of ours is set.
static bool systemIsDark()
{
    static const bool isDark = Theme(QApplication::palette()).dark;
    return isDark;
}

void useOwnStyle()
{
    if (!hasAppearanceChoice())
        return;
    systemIsDark();
    QApplication::setStyle(new FlatStyle);
}

void applyAppearance(const QString& name)
{
    if (!hasAppearanceChoice())
        return;
    const bool dark = (systemIsDark() && name != "light") || name == "dark";
    QApplication::setPalette(dark ? darkPalette() : lightPalette());
    QToolTip::setPalette(QApplication::palette());
}

bool hasAppearanceChoice()
{
    return QSysInfo::productType() != "macos";
}

} // namespace twinbench
