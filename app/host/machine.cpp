#include "app/host/machine.h"

#include "app/host/host_readings.h"
#include "app/platform/platform.h"
#include "app/settings/settings.h"

#include <QStandardPaths>

#include <unistd.h>

namespace twinbench {

MachineIdentity thisMachine(const QString& name)
{
    MachineIdentity machine;
    machine.name = name.isEmpty() ? thisMachineName() : name;
    machine.chip = platform::chipName();
    machine.os = platform::systemName();
    if (const long cores = ::sysconf(_SC_NPROCESSORS_ONLN); cores > 0)
        machine.cores = static_cast<int>(cores);
    if (const qint64 pages = ::sysconf(_SC_PHYS_PAGES); pages > 0)
        machine.memoryBytes = pages * ::sysconf(_SC_PAGESIZE);
    platform::addGpuAndPower(machine);
    return machine;
}

KeepAwake::KeepAwake()
{
    // The tool keeps the machine awake for as long as cat runs. cat ends when our end of its input closes, even if
    // Twinbench crashes, so this needs no guard.
    QStringList command = platform::keepAwakeCommand();
    const QString program = command.isEmpty() ? QString() : QStandardPaths::findExecutable(command.takeFirst());
    if (!program.isEmpty())
        m_process.start(program, command << "cat");
}

KeepAwake::~KeepAwake()
{
    m_process.closeWriteChannel();
    m_process.waitForFinished(1000);
}

} // namespace twinbench
