#pragma once

#include "models/display/table.h"

namespace twinbench {

/// The result of checking one plan on several machines, before a multi-machine run. Warnings and obstacles are whole
/// sentences.
struct PreflightResult {
    /// A line a row, and a column a machine.
    Table rows;
    /// What differs. The plan can run all the same.
    QStringList warnings;
    /// What keeps it from running.
    QStringList obstacles;
    /// The commands that it would start. A plan can come from anyone's file, so they are shown before Run.
    QStringList launches;
};

} // namespace twinbench
