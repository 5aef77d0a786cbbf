#pragma once

#include "models/editor/catalogue.h"

namespace twinbench {

/// The questions that a sweep of the grid answers. "Is B really faster than A?" has a dialog of its own.
enum class SweepQuestion { ByContext, CacheSaving, ColdStart, Streams, AgentWait, AgentCapacity, Quant };

/// A plan that answers the question. It has no rows yet if there are models to choose from, and else measures the
/// reference model, which has no quality to ask about.
Plan planToAnswer(SweepQuestion question, const Catalogue& catalogue);

} // namespace twinbench
