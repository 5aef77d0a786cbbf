#include "app/settings/settings.h"

#include "app/platform/paths.h"
#include "app/platform/platform.h"

#include <QSysInfo>

namespace twinbench {

Settings::Settings() : m_file(settingsFile(), QSettings::IniFormat) {}

QString networkHostName()
{
    return QSysInfo::machineHostName().section('.', 0, 0);
}

QString shortHostName()
{
    const QString steady = platform::steadyHostName();
    return steady.isEmpty() ? networkHostName() : steady;
}

QString thisMachineName()
{
    const QString name = Settings().get(setting::machineName);
    return name.isEmpty() ? shortHostName() : name;
}

} // namespace twinbench
