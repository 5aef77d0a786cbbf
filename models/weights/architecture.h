#pragma once

#include "models/plan/model_shape.h"

#include <QHash>
#include <QString>

#include <nlohmann/json_fwd.hpp>

namespace twinbench {

/// The numbers in a GGUF header, by key. A value that differs between layers has one entry for each layer.
using GgufNumbers = QHash<QString, QList<double>>;

/// Numbers of parameters, counted from a GGUF file's table of tensors.
struct TensorCounts {
    double all = 0;
    double experts = 0;
    double inputEmbeddings = 0;
    /// In other tensors that a token reads at most a few rows of: per-layer embeddings, vision and audio encoders, and
    /// the head that drafts tokens.
    double unread = 0;
    double lookupTableBytes = 0;
    bool hasOutputLayer = false;
    bool hasFirstLayer = false;

    TensorCounts& operator+=(const TensorCounts& other);
};

// In the result of each function below, a field that the source does not give stays unknown. All of them do for an
// architecture that is not understood: a wrong size would skip tiers that fit.

ModelShape shapeFromGguf(const QString& architecture, const GgufNumbers& numbers, const TensorCounts& tensors);

/// From Ollama's `model_info`, which repeats the GGUF metadata.
ModelShape shapeFromModelInfo(const nlohmann::ordered_json& info);

/// From a Hugging Face `config.json`, with the caches as mlx-lm keeps them.
ModelShape shapeFromConfig(const nlohmann::ordered_json& config);

} // namespace twinbench
