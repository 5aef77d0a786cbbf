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

/// Metadata first, the id for what it lacks. A header knows "UD-Q4_K_XL" only as "Q4_K_M", so a finer name wins.
ModelLabel bestLabel(const ModelLabel& metadata, const QString& id);

} // namespace twinbench
