#include "app/process/guard.h"

#include "app/platform/monotonic_clock.h"
#include "app/platform/platform.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

namespace twinbench {
namespace {

volatile std::sig_atomic_t toldToEnd = 0;

[[noreturn]] void becomeServer(char** command)
{
    ::setpgid(0, 0);
    platform::dieWithParent();
    std::signal(SIGPIPE, SIG_DFL);
    std::signal(SIGXFSZ, SIG_DFL);
    ::dup2(::open("/dev/null", O_RDONLY), STDIN_FILENO);
    ::dup2(STDERR_FILENO, STDOUT_FILENO);
    ::execvp(command[0], command);
    std::fprintf(stderr, "Cannot run %s: %s\n", command[0], std::strerror(errno));
    ::_exit(127);
}

bool inputHasClosed()
{
    pollfd input{STDIN_FILENO, POLLIN, 0};
    char byte = 0;
    return ::poll(&input, 1, 200) > 0 && ::read(STDIN_FILENO, &byte, 1) <= 0;
}

void endGroup(pid_t group)
{
    constexpr qint64 graceUs = 3'000'000;
    const qint64 askedAt = monotonicUs();
    ::kill(-group, SIGTERM);
    while (::waitpid(group, nullptr, WNOHANG) == 0 && monotonicUs() - askedAt < graceUs)
        ::poll(nullptr, 0, 2);
    ::kill(-group, SIGKILL);
    ::waitpid(group, nullptr, 0);
}

} // namespace

int runGuard(char** command)
{
    if (!command[0])
        return 2;
    // Out of Twinbench's process group, so that what is sent to that group does not take the guard first.
    ::setsid();
    for (const int signal : {SIGTERM, SIGINT, SIGHUP})
        std::signal(signal, [](int) { toldToEnd = 1; });
    // Only to interrupt the poll.
    std::signal(SIGCHLD, [](int) {});

    const qint64 launchedUs = monotonicUs();
    const pid_t server = ::fork();
    if (server == 0)
        becomeServer(command);
    if (server < 0)
        return 1;
    ::setpgid(server, server);
    ::dprintf(STDOUT_FILENO, "started %d %lld\n", server, static_cast<long long>(launchedUs));

    while (toldToEnd == 0 && !inputHasClosed()) {
        if (int status = 0; ::waitpid(server, &status, WNOHANG) == server) {
            ::dprintf(STDOUT_FILENO, WIFSIGNALED(status) ? "signalled %d\n" : "exited %d\n",
                      WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
            break;
        }
    }
    endGroup(server);
    return 0;
}

} // namespace twinbench
