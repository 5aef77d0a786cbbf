#include "app/cli/interrupts.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <tuple>

namespace twinbench {
namespace {

int interruptPipe[2] = {-1, -1};

void handleInterruptsWith(void (*handler)(int))
{
    std::signal(SIGINT, handler);
    std::signal(SIGTERM, handler);
    // A signal that was ignored when the program started, as SIGHUP is under nohup, stays ignored.
    if (std::signal(SIGHUP, handler) == SIG_IGN)
        std::signal(SIGHUP, SIG_IGN);
}

} // namespace

Interrupts::Interrupts(const std::function<void()>& stop)
{
    if (::pipe(interruptPipe) != 0)
        return;
    for (const int end : interruptPipe)
        ::fcntl(end, F_SETFD, FD_CLOEXEC);
    m_notifier.setSocket(interruptPipe[0]);
    m_notifier.setEnabled(true);
    QObject::connect(&m_notifier, &QSocketNotifier::activated, [this, stop] {
        m_notifier.setEnabled(false);
        handleInterruptsWith(SIG_DFL);
        stop();
    });
    handleInterruptsWith([](int) { std::ignore = ::write(interruptPipe[1], "!", 1); });
}

Interrupts::~Interrupts()
{
    handleInterruptsWith(SIG_DFL);
    m_notifier.setEnabled(false);
    for (const int end : interruptPipe)
        ::close(end);
}

} // namespace twinbench
