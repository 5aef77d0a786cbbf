#pragma once

#include <QString>

namespace twinbench {

/// "light", "dark", or anything else for the system's. macOS always keeps its own look, and the system's choice.
void applyAppearance(const QString& name);

bool hasAppearanceChoice();

} // namespace twinbench
