#include "app/desktop/run_window.h"

#include "app/cli/command.h"
#include "app/desktop/display_check.h"
#include "app/desktop/workbench.h"
#include "app/settings/settings.h"
#include "ui/common/appearance.h"
#include "ui/window/main_window.h"

#include <QApplication>

namespace twinbench {

int runWindow(int& argc, char** argv)
{
    // Read now, since Qt takes its own options out of them.
    const QStringList arguments(argv, argv + argc);
    const bool namesStyle = arguments.contains("-style");
    if (lacksDisplay(displayFactsHere(arguments)))
        return refuse(
            {"There is no display to open the window on.", "“twinbench run” needs none; see “twinbench --help”."});
    const QApplication application(argc, argv);
    QApplication::setApplicationName("Twinbench");
    QApplication::setApplicationDisplayName("Twinbench");
    QApplication::setApplicationVersion(TWINBENCH_VERSION);
    QApplication::setDesktopFileName("twinbench");
    // A bundle has a sharper icon of its own, which this one would replace in the Dock.
    if (!QApplication::applicationDirPath().endsWith(".app/Contents/MacOS"))
        QApplication::setWindowIcon(QIcon(":/icons/twinbench.png"));
    if (!namesStyle)
        useOwnStyle();
    applyAppearance(Settings().get(setting::appearance));
    Workbench workbench;
    workbench.mainWindow().show();
    workbench.openFiles(QApplication::arguments().mid(1));
    return QApplication::exec();
}

} // namespace twinbench
