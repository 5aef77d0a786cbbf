#pragma once

#include "models/import/draft/tool_reader.h"

namespace twinbench {

/// Gives a role to a column whose name says nothing, if its cells are plainly machines or models. `roles` are those
/// that were chosen.
void findNameColumns(RawTable& table, QMap<QString, ColumnRole>& roles, ImportDraft& draft);

/// Takes ticks and footnote marks off the machines' names. Where one name stands for machines that differ in their
/// cores or memory, those are added to it.
void completeMachineNames(RawTable& table, const QMap<QString, ColumnRole>& roles);

} // namespace twinbench
