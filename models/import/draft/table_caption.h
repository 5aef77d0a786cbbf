#pragma once

#include "models/import/draft/columns.h"
#include "models/input/raw_table.h"
#include "models/plan/labels.h"

namespace twinbench {

/// What the line and the headings above a table say of it, as in "Qwen 32B — TPS grid:".
struct TableCaption {
    /// Empty unless one of them begins with something that is clearly a model's name.
    ModelLabel label;
    /// Likewise.
    QString machine;
    /// What its figures are. None unless exactly one speed is named.
    std::optional<ColumnRole> figures;
    /// It names TTFT, though perhaps not its unit.
    bool namesTtft = false;
};

TableCaption captionOf(const RawTable& table);

/// The headings without the words that only say which figure a table holds. "Decode" and "TTFT" head two tables of one
/// thing, and "Try 1" and "Try 2" those of two.
QStringList withoutFigureWords(QStringList headings);

/// Whether a line by itself seems to head what follows.
bool looksLikeHeading(const QString& line);

/// "Q4", "F16", "8-bit".
bool looksLikeQuant(const QString& word);
/// "Qwen 32B", "gemma3:12b".
bool looksLikeModel(const QString& words);
/// "M3 Ultra", "Mac mini", "RTX 4090".
bool looksLikeMachine(const QString& words);

/// Like `labelFromId`, but a space may come before the quant: "Qwen 32B Q4".
ModelLabel labelFromWords(const QString& words);

} // namespace twinbench
