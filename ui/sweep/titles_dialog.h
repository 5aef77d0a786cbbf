#pragma once

#include "models/figures/picture.h"

#include <functional>

class QWidget;

namespace twinbench {

/// Asks for a figure's title, subtitle, credit and footer. What is left as `automatic` has it stays automatic, and so
/// follows a later renaming. It does not block, and does not call back if the analyst cancels.
void askForTitles(QWidget* parent, const Figure& figure, const PictureHeadings& automatic,
                  std::function<void(const Figure&)> done);

} // namespace twinbench
