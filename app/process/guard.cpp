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

constexpr int endingSignals[] = {SIGTERM, SIGINT, SIGHUP};

/// `how` is SIG_BLOCK or SIG_UNBLOCK.
void maskEndingSignals(int how)
{
    sigset_t set;
    sigemptyset(&set);
    for (const int signal : endingSignals)
        sigaddset(&set, signal);
    ::sigprocmask(how, &set, nullptr);
}

[[noreturn]] void execCommand(char** command)
{
    ::setpgid(0, 0);
    platform::dieWithParent();
    for (const int signal : endingSignals)
        std::signal(signal, SIG_DFL);
    maskEndingSignals(SIG_UNBLOCK);
    // Twinbench ignores these two, and a program inherits that.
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
    // Leave Twinbench's process group: a signal to that group must not kill the guard before it has ended the child.
    ::setsid();
    for (const int signal : endingSignals)
        std::signal(signal, [](int) { toldToEnd = 1; });
    // An empty handler, so that the child's end interrupts the poll.
    std::signal(SIGCHLD, [](int) {});

    // Until the child has dropped the guard's handlers, they would swallow a request to end it.
    maskEndingSignals(SIG_BLOCK);
    const qint64 launchedUs = monotonicUs();
    const pid_t child = ::fork();
    if (child == 0)
        execCommand(command);
    maskEndingSignals(SIG_UNBLOCK);
    if (child < 0)
        return 1;
    ::setpgid(child, child);
    ::dprintf(STDOUT_FILENO, "started %d %lld\n", child, static_cast<long long>(launchedUs));

    while (toldToEnd == 0 && !inputHasClosed()) {
        if (int status = 0; ::waitpid(child, &status, WNOHANG) == child) {
            ::dprintf(STDOUT_FILENO, WIFSIGNALED(status) ? "signalled %d\n" : "exited %d\n",
                      WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
            break;
        }
    }
    endGroup(child);
    return 0;
}

} // namespace twinbench
