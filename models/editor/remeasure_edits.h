#pragma once

#include "models/session/session.h"

namespace twinbench {

/// Whether it was skipped on a prediction that the plan does not overrule yet.
bool canRunAnyway(const Plan& plan, const CellResult& cell);

Plan withRunAnyway(Plan plan, const CellKey& cell);

/// Adding trials to a slow cell would only blend two states of the machine, so its trials are replaced.
struct Remeasurement {
    Plan plan;
    QList<AnnotationRecord> exclusions;
};

Remeasurement remeasureOffCurve(const Plan& plan, const Session& session);

} // namespace twinbench
