#pragma once

#include <QFutureWatcher>
#include <QPromise>
#include <QThreadPool>

#include <atomic>
#include <memory>

namespace twinbench {

/// Runs one piece of blocking work at a time, off the calling thread. Starting another, or destroying the job, cancels
/// it. Cancelling does not wait: it sets the work's flag and drops its result.
class BackgroundJob {
public:
    BackgroundJob() = default;
    BackgroundJob(const BackgroundJob&) = delete;
    BackgroundJob& operator=(const BackgroundJob&) = delete;
    ~BackgroundJob() { cancel(); }

    /// `work(const std::atomic_bool& cancelled)` runs on a pool thread and must capture values only.
    /// `done(result)` runs on this thread, unless the job was cancelled.
    template <class Work, class Done>
    void start(Work work, Done done)
    {
        using Outcome = std::invoke_result_t<Work, const std::atomic_bool&>;
        cancel();
        m_cancelled = std::make_shared<std::atomic_bool>(false);
        const auto outcome = std::make_shared<std::optional<Outcome>>();
        const auto promise = std::make_shared<QPromise<void>>();
        m_watcher = new QFutureWatcher<void>;
        QObject::connect(m_watcher, &QFutureWatcherBase::finished, m_watcher, [this, outcome, done]() mutable {
            cancel();
            done(std::move(**outcome));
        });
        m_watcher->setFuture(promise->future());
        promise->start();
        QThreadPool::globalInstance()->start([work, outcome, promise, cancelled = m_cancelled]() mutable {
            outcome->emplace(work(*cancelled));
            promise->finish();
        });
    }

    void cancel()
    {
        if (QFutureWatcher<void>* watcher = std::exchange(m_watcher, nullptr)) {
            *m_cancelled = true;
            watcher->disconnect();
            watcher->deleteLater();
        }
    }

    bool isRunning() const { return m_watcher != nullptr; }

private:
    QFutureWatcher<void>* m_watcher = nullptr;
    std::shared_ptr<std::atomic_bool> m_cancelled;
};

} // namespace twinbench
