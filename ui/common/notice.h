#pragma once

#include <QString>

class QWidget;

namespace twinbench {

/// Shows a few words at the foot of the widget's main window for some seconds, to confirm something that leaves no
/// other trace, such as a copy.
void showNotice(QWidget* near, const QString& words);

} // namespace twinbench
