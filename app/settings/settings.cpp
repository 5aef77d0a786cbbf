#include "app/settings/settings.h"

#include "app/platform/paths.h"

#include <QSysInfo>

namespace twinbench {

Settings::Settings() : m_file(settingsFile(), QSettings::IniFormat) {}

QString shortHostName()
{
    return QSysInfo::machineHostName().section('.', 0, 0);
}

QString thisMachineName()
{
    const QString name = Settings().get(setting::machineName);
    return name.isEmpty() ? shortHostName() : name;
}

} // namespace twinbench
