#pragma once

#include <QSocketNotifier>

#include <functional>

namespace twinbench {

/// While it exists, the first Ctrl-C, SIGTERM or SIGHUP calls `stop` from the event loop. A second one ends the
/// program.
class Interrupts {
public:
    explicit Interrupts(const std::function<void()>& stop);
    Interrupts(const Interrupts&) = delete;
    ~Interrupts();

private:
    QSocketNotifier m_notifier{QSocketNotifier::Read};
};

} // namespace twinbench
