#include "app/runner/sweep_job.h"

#include "app/runner/runner.h"

namespace twinbench {

SweepJob::SweepJob(RunRequest request, QObject* parent) : QObject(parent), m_request(std::move(request))
{
    m_mailbox.moveToThread(&m_thread);
}

SweepJob::~SweepJob()
{
    stop();
    m_thread.wait();
}

void SweepJob::start()
{
    // Made on its own thread, so that its timers and processes belong there.
    connect(
        &m_thread, &QThread::started, &m_mailbox,
        [this] {
            m_runner = new Runner(m_request);
            Sweep* sweep = &m_runner->sweep();
            connect(sweep, &Sweep::recorded, this, &SweepJob::recorded);
            connect(sweep, &Sweep::progressed, this, &SweepJob::progressed);
            connect(sweep, &Sweep::warned, this, &SweepJob::warned);
            connect(sweep, &Sweep::asked, this, &SweepJob::asked);
            connect(
                m_runner, &Runner::finished, &m_mailbox,
                [this](const RunOutcome& outcome) {
                    delete std::exchange(m_runner, nullptr);
                    QMetaObject::invokeMethod(this, [this, outcome] { emit finished(outcome); });
                    m_thread.quit();
                },
                Qt::QueuedConnection);
            m_runner->start();
        },
        Qt::DirectConnection);
    m_thread.start();
}

void SweepJob::setPaused(bool paused)
{
    tell([paused](Runner& runner) { runner.sweep().setPaused(paused); });
}

void SweepJob::skip(int step)
{
    tell([step](Runner& runner) { runner.sweep().skip(step); });
}

void SweepJob::checkAgain()
{
    tell([](Runner& runner) { runner.sweep().checkAgain(); });
}

void SweepJob::stop()
{
    tell([](Runner& runner) { runner.stop(); });
}

void SweepJob::tell(std::function<void(Runner&)> message)
{
    QMetaObject::invokeMethod(
        &m_mailbox,
        [this, message = std::move(message)] {
            if (m_runner)
                message(*m_runner);
        },
        Qt::QueuedConnection);
}

} // namespace twinbench
