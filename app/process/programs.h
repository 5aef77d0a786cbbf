#pragma once

#include "models/common/result.h"

namespace twinbench {

/// A located program, else one on PATH, else one in the usual places that Finder's short PATH lacks.
/// The error says how to get it.
Result<QString> findProgram(const QString& name);

/// Remembers where the analyst located a program, such as one inside a venv.
void rememberProgram(const QString& name, const QString& path);

} // namespace twinbench
