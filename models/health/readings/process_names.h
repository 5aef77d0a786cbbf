#pragma once

#include <QStringList>

namespace twinbench {

/// Whether this is a Python interpreter, whose process name does not say which program it runs.
bool isInterpreter(const QString& name);

/// The module or script in an interpreter's command line, such as "mlx_lm.server"; else `name`. It never returns the
/// script's arguments or inline code, which can hold secrets.
QString scriptName(const QString& name, const QStringList& commandLine);

bool isInferenceServer(const QString& name);

} // namespace twinbench
