#pragma once

#include "app/async/task.h"
#include "models/common/result.h"

namespace twinbench {

/// The name under which `rememberProgram` keeps the analyst's choice.
constexpr const char* mlxPythonName = "mlx-python";

/// The chosen Python, else the first that has MLX: Twinbench's own, the one beside mlx_lm.server, the usual ones.
Task<Result<QString>> findMlxPython();

/// Whether that Python has MLX now: a chosen one may have lost it since.
Task<bool> canRunMlx();

/// Remembers this Python for the probe, if it has MLX.
Task<Result<>> chooseMlxPython(QString path);

/// Makes a venv in Twinbench's cache, installs MLX into it with pip, and chooses it.
Task<Result<>> installMlx();

/// The command that runs the probe script with this Python.
QStringList mlxProbeCommand(const QString& python, int sustainSeconds);

} // namespace twinbench
