#pragma once

#include "models/import/draft/draft.h"
#include "models/input/raw_table.h"

namespace twinbench {

// Each returns whether the table or text is its tool's, and if so adds the results to the draft.

bool readLlamaBench(const RawTable& table, ImportDraft& draft);
bool readBatchedBench(const RawTable& table, ImportDraft& draft);
bool readLlamaBenchy(const RawTable& table, ImportDraft& draft);
bool readVllmBench(const RawTable& table, ImportDraft& draft);
bool readMlxBenchmark(const QString& output, ImportDraft& draft);

/// The result blocks that `vllm bench serve` prints, as the table that it would have saved. None if there is no block.
std::optional<RawTable> vllmConsoleTable(const QString& output);

} // namespace twinbench
