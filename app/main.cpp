#include "app/cli/commands.h"
#include "app/desktop/run_window.h"

#include <csignal>

int main(int argc, char** argv)
{
    // A closed pipe or a file size limit must come back as an error, not end the program.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    const auto exitCode = twinbench::runCommandLine(argc, argv);
    return exitCode ? *exitCode : twinbench::runWindow(argc, argv);
}
