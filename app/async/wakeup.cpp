#include "app/async/wakeup.h"

#include <QAbstractEventDispatcher>
#include <QTimer>

#include <algorithm>
#include <limits>

namespace twinbench {

/// Owned by the waiting task, so that a cancelled task is never resumed.
struct Wakeup::Sleeper {
    struct Suspension : std::suspend_always {
        explicit Suspension(Sleeper* sleeper) : sleeper(sleeper) {}
        void await_suspend(std::coroutine_handle<> task) const { sleeper->task = task; }

        Sleeper* sleeper;
    };

    std::coroutine_handle<> task;
    QTimer timer;
};

void Wakeup::notify()
{
    m_notified = true;
    resumeSoon();
}

void Wakeup::resumeSoon()
{
    QMetaObject::invokeMethod(
        QAbstractEventDispatcher::instance(),
        [weak = m_sleeper] {
            if (!weak.expired()) {
                const std::coroutine_handle<> task = weak.lock()->task;
                task.resume();
            }
        },
        Qt::QueuedConnection);
}

Task<bool> Wakeup::wait(std::optional<qint64> timeoutMs)
{
    if (!m_notified) {
        const auto sleeper = std::make_shared<Sleeper>();
        m_sleeper = sleeper;
        if (timeoutMs) {
            QObject::connect(&sleeper->timer, &QTimer::timeout, [this] { resumeSoon(); });
            sleeper->timer.setSingleShot(true);
            sleeper->timer.setTimerType(Qt::PreciseTimer);
            sleeper->timer.start(static_cast<int>(std::clamp<qint64>(*timeoutMs, 0, std::numeric_limits<int>::max())));
        }
        co_await Sleeper::Suspension(sleeper.get());
    }
    co_return std::exchange(m_notified, false);
}

Task<> sleepFor(qint64 milliseconds)
{
    Wakeup never;
    co_await never.wait(milliseconds);
}

} // namespace twinbench
