#pragma once

#include "models/editor/sweep_document.h"

class QWidget;

namespace twinbench {

/// A row's labels and setup. A row without a key is added to the plan.
void openRowDialog(QWidget* parent, SweepDocument& document, const RowSpec& row);

/// Trials, launches, output length and the other settings that have good defaults.
void openOptionsDialog(QWidget* parent, SweepDocument& document);

} // namespace twinbench
