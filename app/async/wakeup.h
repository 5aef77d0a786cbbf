#pragma once

#include "app/async/task.h"

#include <QtGlobal>

#include <memory>

namespace twinbench {

/// Lets one task wait for a signal or callback of its own thread. It resumes from the event loop, never inside
/// `notify`.
class Wakeup {
public:
    void notify();
    /// True if notified since the last wait ended; false if the time ran out first.
    Task<bool> wait(std::optional<qint64> timeoutMs = std::nullopt);

private:
    struct Sleeper;

    void resumeSoon();

    bool m_notified = false;
    std::weak_ptr<Sleeper> m_sleeper;
};

Task<> sleepFor(qint64 milliseconds);

} // namespace twinbench
