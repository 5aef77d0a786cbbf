#pragma once

namespace twinbench {

/// `twinbench guard PROGRAM ARGS…`: runs a child in a process group of its own, and ends the group when standard
/// input closes. That happens however Twinbench ends, even by SIGKILL. Linux's parent-death signal would reach only
/// the child itself, and macOS has none. The group gets SIGTERM, and SIGKILL at most three seconds later.
///
/// The child's output goes to standard error. Standard output gets "started PID MICROSECONDS", and then
/// "exited CODE" or "signalled NUMBER" if the child ends by itself. `GuardedProcess` starts it and reads those lines.
int runGuard(char** command);

} // namespace twinbench
