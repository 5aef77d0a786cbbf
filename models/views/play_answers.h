#pragma once

#include "models/views/model_rows.h"

namespace twinbench {

/// The answers for a model whose rows played conversations: how many agents they carry, how long one waits and why, or
/// what the cache survives. `spokesman` is the row that speaks where not all can.
QStringList playAnswers(const ModelRows& model, const RowResult& spokesman, const TurnLimits& limits);

} // namespace twinbench
