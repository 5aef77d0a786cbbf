#pragma once

#include "app/async/task.h"
#include "models/common/result.h"

namespace twinbench {

/// The name under which `rememberProgram` keeps the analyst's choice.
constexpr const char* mlxPythonName = "mlx-python";

/// The chosen Python, else the first that has MLX: Twinbench's own, the one beside mlx_lm.server, the usual ones.
Result<QString> findMlxPython();

/// Remembers this Python for the probe, if it has MLX.
Result<> chooseMlxPython(const QString& path);

/// Makes a venv in Twinbench's cache, installs MLX into it with pip, and chooses it.
Task<Result<>> installMlx();

/// Runs the probe script with this Python.
QStringList mlxProbeCommand(const QString& python, int sustainSeconds);

} // namespace twinbench
