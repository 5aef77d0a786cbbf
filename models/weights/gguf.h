#pragma once

#include "models/common/result.h"
#include "models/plan/labels.h"
#include "models/weights/architecture.h"

#include <QIODevice>

namespace twinbench {

/// The types of GGUF metadata values that Twinbench reads or writes.
enum class GgufType : quint32 { UInt32 = 4, Int32 = 5, Float32 = 6, String = 8, Array = 9, UInt64 = 10 };

/// What the metadata of a GGUF file says about the model.
struct GgufHeader {
    QString architecture;
    ModelLabel label;
    std::optional<int> contextLength;
    GgufNumbers numbers;
    /// Of this file alone, which may be one part of the model. All 0 if its table of tensors is damaged.
    TensorCounts tensors;
};

Result<GgufHeader> readGgufHeader(QIODevice& file);

} // namespace twinbench
