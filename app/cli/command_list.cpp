#include "app/cli/command_list.h"

#include "app/cli/compare_command.h"
#include "app/cli/contract_command.h"
#include "app/cli/doctor_command.h"
#include "app/cli/export_command.h"
#include "app/cli/import_command.h"
#include "app/cli/logs_command.h"
#include "app/cli/predict_command.h"
#include "app/cli/probe_command.h"
#include "app/cli/remote_command.h"
#include "app/cli/rename_command.h"
#include "app/cli/run_command.h"
#include "app/cli/servers_command.h"

namespace twinbench {

QList<Command> allCommands()
{
    QList<Command> commands;
    commands << runCommand() << tuneCommand();
    commands << serversCommand();
    commands << exportCommand();
    commands << compareCommand();
    commands << contractCommand();
    commands << logsCommand();
    commands << importCommand();
    commands << predictCommand();
    commands << renameCommand();
    commands << remoteCommand();
    commands << probeCommand() << doctorCommand() << cpuProbeCommand();
    return commands;
}

} // namespace twinbench
