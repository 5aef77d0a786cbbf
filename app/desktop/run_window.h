#pragma once

namespace twinbench {

/// Opens the window with the files that the arguments name, and returns the exit code once it is closed.
int runWindow(int& argc, char** argv);

} // namespace twinbench
