#include "app/desktop/display_check.h"

#include <QFileInfo>

#include <unistd.h>

namespace twinbench {

DisplayFacts displayFactsHere(const QStringList& arguments)
{
    return {QSysInfo::kernelType(), arguments, QProcessEnvironment::systemEnvironment(),
            QFileInfo("/dev/console").ownerId() == getuid()};
}

bool lacksDisplay(const DisplayFacts& facts)
{
    const auto has = [&](const char* variable) { return !facts.environment.value(variable).isEmpty(); };
    if (facts.arguments.contains("-platform") || facts.arguments.contains("-display") || has("QT_QPA_PLATFORM"))
        return false;
    if (facts.kernel == "darwin")
        return has("SSH_CONNECTION") && !facts.ownsConsole;
    return facts.kernel == "linux" && !has("DISPLAY") && !has("WAYLAND_DISPLAY");
}

} // namespace twinbench
