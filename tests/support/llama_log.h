#pragma once

#include <QByteArray>

#include <cmath>
#include <cstdio>

namespace twinbench::test {

/// A line with llama-server's stamp of `uptime` seconds.
inline QByteArray llamaLogLine(double uptime, const QByteArray& message)
{
    const long long micros = std::llround(uptime * 1e6);
    char stamp[48];
    std::snprintf(stamp, sizeof stamp, "%lld.%02lld.%03lld.%03lld I ", micros / 60'000'000, micros / 1'000'000 % 60,
                  micros / 1000 % 1000, micros % 1000);
    return stamp + message + '\n';
}

/// A request as llama-server logs it, at a known time.
struct LoggedRequest {
    double end = 10;
    double decodeSeconds = 1;
    int outputTokens = 101;
    int slot = 0;
    int task = 0;
    double prefillSeconds = 0.5;
    int processedTokens = 100;
    int cachedTokens = 0;

    QByteArray about() const
    {
        return "id  " + QByteArray::number(slot) + " | task " + QByteArray::number(task) + " | ";
    }

    /// The timing lines and the line that releases the slot. The rates in them are wrong on purpose: a reader must
    /// compute its own from the counts and times.
    QByteArray lines() const
    {
        const auto timing = [&](const char* what, double seconds, int tokens) {
            return llamaLogLine(end, "slot print_timing: " + about() + what +
                                         " time = " + QByteArray::number(seconds * 1000, 'f', 2).rightJustified(10) +
                                         " ms / " + QByteArray::number(tokens).rightJustified(5) +
                                         " tokens (    1.00 ms per token,   999.00 tokens per second)");
        };
        return timing("prompt eval", prefillSeconds, processedTokens) +
               timing("       eval", decodeSeconds, outputTokens) +
               llamaLogLine(end, "slot      release: " + about() + "stop processing: n_tokens = " +
                                     QByteArray::number(cachedTokens + processedTokens + outputTokens - 1) +
                                     ", truncated = 0");
    }
};

} // namespace twinbench::test
