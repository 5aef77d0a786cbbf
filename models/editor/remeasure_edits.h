#pragma once

#include "models/session/session.h"

namespace twinbench {

/// Whether it was skipped on a prediction that the plan does not overrule yet.
bool canRunAnyway(const Plan& plan, const CellResult& cell);

Plan withRunAnyway(Plan plan, const CellKey& cell);

/// Adding trials to a disturbed cell would only blend two states of the machine, so its trials are replaced.
struct Remeasurement {
    Plan plan;
    /// For the trials that each cell has now.
    std::map<CellKey, QList<AnnotationRecord>> exclusions;
};

/// `reason` is kept with each trial that is replaced.
Remeasurement remeasure(const Plan& plan, const Session& session, const QList<CellKey>& cells, const QString& reason);

} // namespace twinbench
