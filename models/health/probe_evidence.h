#pragma once

#include "models/health/diagnosis.h"
#include "models/health/probe_signs.h"

namespace twinbench {

/// The reference's name as it reads after "slower than": "studio-b" or "its own past".
QString referenceName(const ProbeRecord& probe);

QStringList evidenceOf(const ProbeSigns& signs);

/// The causes that the readings rule out, a sentence each. A cause whose reading is unavailable is not listed.
QStringList ruledOutBy(const ProbeSigns& signs, Health verdict);

} // namespace twinbench
