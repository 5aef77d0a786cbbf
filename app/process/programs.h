#pragma once

#include "models/common/result.h"

#include <QStringList>

namespace twinbench {

/// PATH with the usual installation folders, which a program that was started from Finder lacks.
QStringList searchPath();

/// Looks at the path that the analyst chose for it, and then along `searchPath()`.
/// The error says how to get it.
Result<QString> findProgram(const QString& name);

/// Remembers where the analyst located a program, such as one inside a venv.
void rememberProgram(const QString& name, const QString& path);

} // namespace twinbench
