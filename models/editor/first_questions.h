#pragma once

#include "models/editor/catalogue.h"

namespace twinbench {

/// The questions that a sweep of the grid answers. "Is B really faster than A?" has a dialog of its own.
enum class SweepQuestion { ByContext, CacheSaving, ColdStart, Streams, AgentWait, AgentCapacity, Quant };

/// A plan that answers the question. It has no rows yet if there are models to choose from, and else measures the
/// reference model, which has no quality to ask about.
Plan planToAnswer(SweepQuestion question, const Catalogue& catalogue);

/// The models to tick for such a plan at first, so that it can run at once: the analyst's smallest, and where the
/// question sets quants side by side, the other quants of that model too. For quality, a model that has several.
QList<ModelChoice> modelsToSuggest(const Plan& plan, const Catalogue& catalogue);

} // namespace twinbench
