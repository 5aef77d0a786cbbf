#include "app/cli/command_list.h"

#include "app/cli/compare_command.h"
#include "app/cli/export_command.h"

namespace twinbench {

QList<Command> allCommands()
{
    return {
        exportCommand(),
        compareCommand(),
    };
}

} // namespace twinbench
