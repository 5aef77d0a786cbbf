#pragma once

#include "models/import/draft/columns.h"
#include "models/input/raw_table.h"
#include "models/plan/labels.h"

namespace twinbench {

/// What the line above a table says of it, as in "Qwen 32B — TPS grid:".
struct TableCaption {
    /// Empty unless the line begins with something that is clearly a model's name.
    ModelLabel label;
    /// What its figures are. None unless the line names exactly one speed.
    std::optional<ColumnRole> figures;
    /// It names TTFT, though perhaps not its unit.
    bool namesTtft = false;
};

TableCaption captionOf(const RawTable& table);

/// "Q4", "F16", "8-bit".
bool looksLikeQuant(const QString& word);

/// Like `labelFromId`, but a space may come before the quant: "Qwen 32B Q4".
ModelLabel labelFromWords(const QString& words);

} // namespace twinbench
