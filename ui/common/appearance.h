#pragma once

#include <QObject>

namespace twinbench {

/// Applies "light" or "dark"; anything else follows the system. It has no effect on macOS, where the program always
/// uses the native style and the system's choice.
void applyAppearance(const QString& name);

/// Does nothing on macOS, where the controls are the system's.
void useOwnStyle();

bool hasAppearanceChoice();

/// For as long as `owner` lives, the placeholders of all fields have the colour of secondary text.
void keepPlaceholdersReadable(QObject* owner);

} // namespace twinbench
