#pragma once

// Real ways to slow a real server down.

#include "models/common/random.h"

#include <QThread>

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <thread>
#include <vector>

namespace twinbench::bench {

/// Runs a program, and keeps it stopped for part of every few milliseconds, so that it has `share` of its speed.
inline int runHandicapped(const char* program, char** arguments, double share)
{
    constexpr std::chrono::microseconds period(5000);
    static volatile std::sig_atomic_t isEnding = 0;
    const pid_t child = ::fork();
    if (child == 0) {
        ::execv(program, arguments);
        ::_exit(127);
    }
    std::signal(SIGTERM, [](int) { isEnding = 1; });
    const auto running = std::chrono::duration_cast<std::chrono::microseconds>(period * share);
    for (auto start = std::chrono::steady_clock::now(); isEnding == 0; start += period) {
        std::this_thread::sleep_until(start + running);
        ::kill(child, SIGSTOP);
        std::this_thread::sleep_until(start + period);
        ::kill(child, SIGCONT);
    }
    ::kill(child, SIGTERM);
    ::waitpid(child, nullptr, 0);
    return 0;
}

/// While it exists, it keeps every core busy for 2 to 12 seconds, rests for as long, and so on.
class CpuHog {
public:
    CpuHog()
    {
        for (int core = 0; core < QThread::idealThreadCount(); ++core)
            m_threads.emplace_back([this] { comeAndGo(); });
    }

    ~CpuHog()
    {
        m_ending = true;
        for (std::thread& thread : m_threads)
            thread.join();
    }

private:
    void comeAndGo() const
    {
        // One seed for all threads, so that they come and go together.
        Random random(1);
        auto until = m_start;
        for (bool isBusy = true; !m_ending; isBusy = !isBusy) {
            until += std::chrono::milliseconds(2000 + random.below(10'000));
            while (!m_ending && std::chrono::steady_clock::now() < until) {
                if (!isBusy)
                    std::this_thread::sleep_for(std::chrono::milliseconds(50));
            }
        }
    }

    std::chrono::steady_clock::time_point m_start = std::chrono::steady_clock::now();
    std::atomic_bool m_ending = false;
    std::vector<std::thread> m_threads;
};

} // namespace twinbench::bench
