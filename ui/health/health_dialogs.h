#pragma once

#include "models/common/result.h"

#include <functional>

class QObject;
class QWidget;

namespace twinbench {

class FormDialog;

/// For a sweep that has paused on an unwell machine. The question goes away with `sweep`.
void askWhetherToGoOn(QWidget* parent, const QString& why, QObject* sweep, const std::function<void(bool)>& answer);

/// Shows the command to run while the GPU is loaded, and takes its output. `submit` answers by `conclude`.
FormDialog* askForPowermetrics(QWidget* parent, std::function<void(const QString& pasted)> submit);

} // namespace twinbench
