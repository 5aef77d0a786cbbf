#include "models/logs/entries/server_log.h"

#include <algorithm>

namespace twinbench {

std::optional<int> LogRequest::promptTokens() const
{
    if (!processedTokens || !cachedTokens)
        return std::nullopt;
    return *processedTokens + *cachedTokens;
}

std::optional<double> LogRequest::prefillTps() const
{
    if (*processedTokens < fewestTokensForLogRate || *prefillMs <= 0)
        return std::nullopt;
    return *processedTokens * 1000.0 / *prefillMs;
}

std::optional<double> LogRequest::decodeTps() const
{
    if (*outputTokens < fewestTokensForLogRate || *decodeMs <= 0)
        return std::nullopt;
    return (*outputTokens - 1) * 1000.0 / *decodeMs;
}

const LogSource& ServerLog::sourceOf(quint32 line) const
{
    const auto after = std::partition_point(sources.begin() + 1, sources.end(),
                                            [&](const LogSource& source) { return source.linesBefore < line; });
    return *(after - 1);
}

} // namespace twinbench
