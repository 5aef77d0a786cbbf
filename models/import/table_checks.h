#pragma once

#include "models/import/table_layout.h"

namespace twinbench {

// What the analyst must be asked or told about a table. Each remedy is a way out that works as it is written.

/// Refuses a table that lacks a speed or a context, or that could be read in two ways.
Result<> checkLayout(const RawTable& table, const TableLayout& layout, ImportDraft& draft);

/// Some tables give the server's context limit as "context length", and time much shorter prompts.
Result<> checkPromptLengths(const RawTable& table, const TableLayout& layout, std::vector<ImportedResult>& results);

/// Says what was assumed of a table that was read, and which of its columns were not used.
void tellGuesses(const RawTable& table, const TableLayout& layout, const TableMeaning& meaning, ImportDraft& draft);

/// For results without a prompt length.
inline constexpr const char* contextRemedy =
    "Give one length for such results, under Context or with --context 4K, or 0 if none is known.";

} // namespace twinbench
