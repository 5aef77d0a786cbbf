#pragma once

#include <cstdio>

namespace twinbench::bench {

/// Prints a benchmark's figures beside their targets, and remembers a miss for the exit code.
class Report {
public:
    void note(const char* what, double value, const char* unit) const
    {
        std::printf("       %-64s %10.3f %s\n", what, value, unit);
    }

    void atMost(const char* what, double value, double limit, const char* unit)
    {
        m_missed |= !(value <= limit);
        std::printf("%-6s %-64s %10.3f %s (at most %g)\n", value <= limit ? "ok" : "MISSED", what, value, unit, limit);
        std::fflush(stdout);
    }

    void atLeast(const char* what, double value, double limit, const char* unit)
    {
        m_missed |= !(value >= limit);
        std::printf("%-6s %-64s %10.3f %s (at least %g)\n", value >= limit ? "ok" : "MISSED", what, value, unit, limit);
        std::fflush(stdout);
    }

    int exitCode() const { return m_missed ? 1 : 0; }

private:
    bool m_missed = false;
};

} // namespace twinbench::bench
