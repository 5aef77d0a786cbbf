#pragma once

#include <optional>

namespace twinbench {

/// Where llama-server put a model's weights, by its log or else by its arguments.
struct Offload {
    /// Both count the output layer too, as llama.cpp does.
    std::optional<int> gpuLayers;
    std::optional<int> layers;
    /// Parts of layers that count as the GPU's, such as their experts, stayed on the CPU.
    bool tensorsOnCpu = false;
    /// The server was free to move layers to the CPU, and did not say whether it had.
    bool untold = false;

    bool operator==(const Offload&) const = default;
};

} // namespace twinbench
