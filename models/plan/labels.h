#pragma once

#include <QString>

namespace twinbench {

struct ModelLabel {
    QString model;
    /// Empty when nothing states it.
    QString quant;

    bool operator==(const ModelLabel&) const = default;
};

/// Model and quant as far as a file name, hub id or Ollama tag states them.
ModelLabel labelFromId(const QString& id);

/// Takes each part from the metadata, and from the id where the metadata lacks it. The id also wins where it names the
/// quant more exactly: a GGUF header calls "UD-Q4_K_XL" just "Q4_K_M".
ModelLabel bestLabel(const ModelLabel& metadata, const QString& id);

/// Turns an MLX label such as "4bit" into "4bit-DWQ" or "mixed-3-6bit" where the id says so. Any other stays as it is.
ModelLabel withMlxRecipe(const ModelLabel& label, const QString& id);

} // namespace twinbench
