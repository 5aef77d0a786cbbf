#pragma once

#include "models/session/session.h"

#include <functional>

namespace twinbench {

/// Which cells a chart or table shows. Empty: all.
using CellFilter = std::function<bool(const CellKey&)>;

/// A line of the full footer: "studio-a (Apple M3 Ultra, 512 GB) · llama-server b6500 · new prompts ·
/// 3 trials each · cache state proven · 2026-01-02".
QString provenanceOf(const Session& session, const CellFilter& shown = {});

/// Measured or imported.
bool hasFigures(const CellResult& cell);

/// The findings that stand against a cell's figures: the cell's own and its accepted trials', not those of dropped
/// trials.
Findings marksOf(const CellResult& cell);

/// Memory as it is sold, in binary units: "512 GB". Empty if unknown.
QString memoryText(const MachineIdentity& machine);

/// "llama-server b6500".
QString serverText(const ServerRecord& server);

} // namespace twinbench
