#pragma once

#include "models/plan/plan.h"

namespace twinbench {

constexpr const char* llamaServerName = "llama-server";
constexpr const char* mlxServerName = "mlx_lm.server";

/// How Twinbench starts llama-server for a GGUF file.
ServerSpec launchedLlamaServer();

/// How Twinbench starts mlx_lm.server for a model folder.
ServerSpec launchedMlxServer();

/// The small reference model in three quants, which needs no download.
Plan defaultPlan();

} // namespace twinbench
