#pragma once

#include <QStringList>

namespace twinbench {

/// Python and the like, whose own name says nothing of what runs.
bool isInterpreter(const QString& name);

/// The module or script in an interpreter's command line, such as "mlx_lm.server"; else `name`. Never an argument.
QString scriptName(const QString& name, const QStringList& commandLine);

bool isInferenceServer(const QString& name);

} // namespace twinbench
