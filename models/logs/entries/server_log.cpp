#include "models/logs/entries/server_log.h"

#include <algorithm>

namespace twinbench {
namespace {

std::optional<double> rateOverPrefill(const LogRequest& request, Logged<int> tokens)
{
    // A time of under ten steps of its clock could be wrong by more than a tenth.
    const double shortestMs = 10 * request.prefillStepTenths * 100;
    if (*tokens < fewestTokensForLogRate || *request.prefillMs <= 0 || *request.prefillMs < shortestMs)
        return std::nullopt;
    return *tokens * 1000.0 / *request.prefillMs;
}

} // namespace

std::optional<int> LogRequest::promptTokens() const
{
    if (wholePromptTokens || isPartial || !processedTokens || !cachedTokens)
        return wholePromptTokens.get();
    return *processedTokens + *cachedTokens;
}

std::optional<double> LogRequest::prefillTps() const
{
    return rateOverPrefill(*this, processedTokens);
}

std::optional<double> LogRequest::promptOverTtftTps() const
{
    return processedTokens ? std::nullopt : rateOverPrefill(*this, wholePromptTokens);
}

std::optional<double> LogRequest::decodeTps() const
{
    if (*outputTokens < fewestTokensForLogRate || *decodeMs <= 0)
        return std::nullopt;
    return (*outputTokens - 1) * 1000.0 / *decodeMs;
}

std::optional<double> LogAccess::wholeTps() const
{
    if (*outputTokens < fewestTokensForLogRate || *durationMs <= 0)
        return std::nullopt;
    return *outputTokens * 1000.0 / *durationMs;
}

const LogSource& ServerLog::sourceOf(quint32 line) const
{
    const auto after = std::partition_point(sources.begin() + 1, sources.end(),
                                            [&](const LogSource& source) { return source.linesBefore < line; });
    return *(after - 1);
}

} // namespace twinbench
