#pragma once

#include "models/common/result.h"

namespace twinbench {

/// Looks at the path that the analyst chose for it, then on PATH, then in the usual installation folders: a program
/// started from Finder has a PATH without those.
/// The error says how to get it.
Result<QString> findProgram(const QString& name);

/// Remembers where the analyst located a program, such as one inside a venv.
void rememberProgram(const QString& name, const QString& path);

} // namespace twinbench
