#pragma once

#include <QString>

namespace twinbench {

/// Applies "light" or "dark"; anything else follows the system. It has no effect on macOS, where the program always
/// uses the native style and the system's choice.
void applyAppearance(const QString& name);

bool hasAppearanceChoice();

} // namespace twinbench
