#pragma once

#include "models/editor/catalogue.h"

namespace twinbench {

/// Adds rows copied from a spreadsheet, all or none. Without a header the columns are model, quant and setup; a header
/// may name `id`, `model`, `quant`, `server`, `setup` and tiers, in any order. Under a tier, a filled cell is a tick.
/// A model is found by its id or by its labels, among the plan's rows and in the catalogue.
Result<Plan> withPastedRows(Plan plan, const QString& pasted, const Catalogue& catalogue);

} // namespace twinbench
