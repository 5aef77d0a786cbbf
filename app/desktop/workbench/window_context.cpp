#include "app/desktop/workbench/window_context.h"

#include "ui/common/save_dialog.h"
#include "ui/window/main_window.h"

namespace twinbench {

void WindowContext::showError(const Error& error) const
{
    showProblem(&window, error.cause, error.remedy);
}

} // namespace twinbench
