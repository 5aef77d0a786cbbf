#pragma once

namespace twinbench {

/// `twinbench guard PROGRAM ARGS…`: runs a server in a process group of its own, and ends the group when standard
/// input closes, which it does however Twinbench ends. macOS has no parent-death signal to do that.
///
/// The server's output goes to standard error. Standard output gets "started PID MICROSECONDS", and then
/// "exited CODE" or "signalled NUMBER" if the server ends by itself.
int runGuard(char** command);

} // namespace twinbench
