#pragma once

#include "models/health/diagnosis.h"
#include "models/health/probe_signs.h"

namespace twinbench {

/// "studio-b" or "its own past", to follow "slower than".
QString referenceName(const ProbeRecord& probe);

QStringList evidenceOf(const ProbeSigns& signs);

/// Only what a reading speaks against: a cause whose reading is unavailable is not ruled out.
QStringList ruledOutBy(const ProbeSigns& signs, Health verdict);

} // namespace twinbench
