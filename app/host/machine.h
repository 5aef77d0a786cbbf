#pragma once

#include "app/platform/platform.h"
#include "models/records/records.h"

#include <QProcess>

namespace twinbench {

/// This machine, under `name` or else under `thisMachineName()`.
MachineIdentity thisMachine(const QString& name = {});

/// Keeps the machine from idle sleep while it exists, where the system has a tool for that.
class KeepAwake {
public:
    KeepAwake();
    ~KeepAwake();

private:
    QProcess m_process;
    std::shared_ptr<void> m_fullSpeed = platform::holdFullSpeed();
};

} // namespace twinbench
