#pragma once

#include "models/common/result.h"
#include "models/plan/plan.h"

namespace twinbench {

// llama-bench measures each value of "-ub 128,256,512". A server given the same takes the first, and says nothing.

/// A setup for each combination of the values listed after flags that take only one; else just this setup.
Result<QList<Setup>> variantsOf(const Setup& setup);

/// Says what becomes of the lists in these arguments. Empty if they have none, or only where one belongs.
QString listedValuesNote(const QStringList& arguments);

} // namespace twinbench
