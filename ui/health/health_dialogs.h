#pragma once

#include "models/common/result.h"

#include <functional>

class QObject;
class QWidget;

namespace twinbench {

class FormDialog;

enum class GoOn { Yes, No, CheckAgain };

/// Asks whether to go on with a sweep that paused after a bad hardware check. The dialog closes if `sweep` is
/// destroyed.
void askWhetherToGoOn(QWidget* parent, const QString& why, QObject* sweep, const std::function<void(GoOn)>& answer);

/// Shows the powermetrics command to run while the GPU is under load, and passes its pasted output to `submit`. The
/// caller answers with the dialog's `conclude`.
FormDialog* askForPowermetrics(QWidget* parent, std::function<void(const QString& pasted)> submit);

} // namespace twinbench
