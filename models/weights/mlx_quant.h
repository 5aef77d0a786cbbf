#pragma once

#include <QString>

#include <nlohmann/json_fwd.hpp>

namespace twinbench {

/// The quant that an MLX folder's `config.json` describes: "4bit", "4bit-gs32", "mixed-3-6bit", "MXFP4" or "BF16".
/// Empty if another tool quantised it. `index` is its `model.safetensors.index.json`, or null.
QString quantOfConfig(const nlohmann::ordered_json& config, const nlohmann::ordered_json& index);

} // namespace twinbench
