#include "ui/common/appearance.h"

#include "ui/common/flat_style.h"
#include "ui/common/theme.h"

#include <QApplication>
#include <QToolTip>

namespace twinbench {

void applyAppearance(const QString& name)
{
    if (!hasAppearanceChoice())
        return;
    static const bool systemIsDark = Theme(QApplication::palette()).dark;
    if (!dynamic_cast<FlatStyle*>(QApplication::style()))
        QApplication::setStyle(new FlatStyle);
    const bool dark = name == "dark" || (name != "light" && systemIsDark);
    QApplication::setPalette(dark ? darkPalette() : lightPalette());
    QToolTip::setPalette(QApplication::palette());
}

bool hasAppearanceChoice()
{
    return QSysInfo::productType() != "macos";
}

} // namespace twinbench
