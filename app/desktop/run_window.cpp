#include "app/desktop/run_window.h"

#include "app/cli/command.h"
#include "app/desktop/workbench.h"
#include "app/settings/settings.h"
#include "ui/common/appearance.h"
#include "ui/window/main_window.h"

#include <QApplication>

namespace twinbench {
namespace {

/// Checked first, because without a display Qt aborts with a confusing message about its plugins.
bool lacksDisplay(int argc, char** argv)
{
    const bool namesPlatform = std::any_of(argv, argv + argc, [](const char* word) {
        return qstrcmp(word, "-platform") == 0 || qstrcmp(word, "-display") == 0;
    });
    return QSysInfo::kernelType() == "linux" && !namesPlatform && qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM") &&
           qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY");
}

} // namespace

int runWindow(int& argc, char** argv)
{
    if (lacksDisplay(argc, argv))
        return refuse(
            {"There is no display to open the window on.", "“twinbench run” needs none; see “twinbench --help”."});
    const QApplication application(argc, argv);
    QApplication::setApplicationName("Twinbench");
    QApplication::setApplicationVersion(TWINBENCH_VERSION);
    QApplication::setDesktopFileName("twinbench");
    QApplication::setWindowIcon(QIcon(":/icons/twinbench.png"));
    applyAppearance(Settings().get(setting::appearance));
    Workbench workbench;
    workbench.mainWindow().show();
    workbench.openFiles(QApplication::arguments().mid(1));
    return QApplication::exec();
}

} // namespace twinbench
