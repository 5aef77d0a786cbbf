#pragma once

#include "models/predict/predictor.h"

namespace twinbench {

/// "Which rows keep 20 tok/s and a TTFT under 30 s at 32K?"
struct SpeedRequirement {
    int context = 0;
    std::optional<double> leastDecodeTps;
    std::optional<double> mostTtftS;
};

/// Ordered from best to worst.
enum class Fulfilment {
    Meets,
    /// The whole range of a prediction meets it.
    Predicted,
    /// A limit lies within the range of a prediction.
    Borderline,
    Unknown,
    Fails,
};

template <>
struct EnumNames<Fulfilment> {
    static constexpr std::array names{"yes", "predicted", "borderline", "unknown", "no"};
};

/// By the row's figures at that context, or else by their prediction.
Fulfilment fulfilmentOf(const SpeedRequirement& requirement, const RowResult& row, const Prediction& predicted);

} // namespace twinbench
