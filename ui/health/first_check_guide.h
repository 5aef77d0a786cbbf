#pragma once

class QWidget;

namespace twinbench {

/// Says what a check does. It stands in place of the readings until there are some.
QWidget* firstCheckGuide();

} // namespace twinbench
