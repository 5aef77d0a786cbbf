#pragma once

#include "models/analysis/row_result.h"

#include <map>

namespace twinbench {

/// Every figure and finding of a row, from its observations alone. `machine` is the one that the session began on.
RowResult deriveRow(const Plan& plan, const RowSpec& spec, const RowLog& log,
                    const std::map<qint64, AnnotationRecord>& annotations, const MachineIdentity& machine,
                    const MachineLog& machineLog);

} // namespace twinbench
