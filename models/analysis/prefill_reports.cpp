#include "models/analysis/prefill_reports.h"

#include "models/records/timing.h"

#include <algorithm>

namespace twinbench {
namespace {

struct PrefillReport {
    int tokensLeft = 0;
    double atMs = 0;
};

size_t reportCount(const PrefillReports& reports)
{
    return std::min(reports.tokensLeft.size(), reports.atUs.size());
}

/// Those that lie far enough from both ends and from each other to give a rate.
std::vector<PrefillReport> innerReports(const PrefillReports& reports, int readTokens)
{
    std::vector<PrefillReport> inner;
    PrefillReport last{readTokens, 0};
    for (size_t index = 0; index < reportCount(reports); ++index) {
        const PrefillReport report{reports.tokensLeft[index], toMs(reports.atUs[index])};
        if (std::min(report.tokensLeft, last.tokensLeft - report.tokensLeft) >= fewestTokensForMarginalRate &&
            report.atMs > last.atMs)
            last = inner.emplace_back(report);
    }
    return inner;
}

/// A server that waits for its work before it reports has its last report just ahead of the first token.
bool reportsOnTime(const PrefillReports& reports, double prefillMs, double firstTokenMs)
{
    constexpr double mostLag = 0.02;
    const size_t count = reportCount(reports);
    return count > 0 && reports.tokensLeft[count - 1] == 0 &&
           firstTokenMs - toMs(reports.atUs[count - 1]) <= mostLag * prefillMs;
}

double msPerTokenOf(const PrefillStretch& stretch)
{
    return stretch.ms / stretch.tokens;
}

} // namespace

std::optional<double> prefillStartMs(const PrefillReports& reports, int readTokens)
{
    if (reportCount(reports) == 0 || reports.tokensLeft.front() < readTokens)
        return std::nullopt;
    return toMs(reports.atUs.front());
}

std::vector<PrefillStretch> innerStretches(const PrefillReports& reports, int readTokens)
{
    const std::vector<PrefillReport> inner = innerReports(reports, readTokens);
    std::vector<PrefillStretch> stretches;
    for (size_t index = 1; index < inner.size(); ++index) {
        stretches.push_back({inner[index].tokensLeft, inner[index - 1].tokensLeft - inner[index].tokensLeft,
                             inner[index].atMs - inner[index - 1].atMs});
    }
    return stretches;
}

std::vector<PrefillStretch> anchoredStretches(const PrefillReports& reports, int readTokens, double prefillMs,
                                              double firstTokenMs)
{
    const PrefillStretch whole{0, readTokens, prefillMs};
    const std::vector<PrefillReport> inner = innerReports(reports, readTokens);
    const bool isOnTime = reportsOnTime(reports, prefillMs, firstTokenMs);
    if (inner.size() < (isOnTime ? 1U : 2U))
        return {whole};
    std::vector<PrefillStretch> stretches = innerStretches(reports, readTokens);
    PrefillStretch first{inner.front().tokensLeft, readTokens - inner.front().tokensLeft};
    PrefillStretch last{0, inner.back().tokensLeft};
    const double endsMs = prefillMs - (inner.back().atMs - inner.front().atMs);
    if (isOnTime) {
        // The little that follows the last report belongs to no stretch in particular.
        const double reportedMs = toMs(reports.atUs[reportCount(reports) - 1]) - inner.back().atMs;
        const std::optional<double> startMs = prefillStartMs(reports, readTokens);
        last.ms = startMs ? endsMs * reportedMs / (reportedMs + inner.front().atMs - *startMs) : reportedMs;
    } else {
        // Only the sum of the two ends is known. It is shared out by their neighbours' rates, if it fits those.
        constexpr double mostMisfit = 1.25;
        const double likelyLastMs = last.tokens * msPerTokenOf(stretches.back());
        const double misfit = endsMs / (first.tokens * msPerTokenOf(stretches.front()) + likelyLastMs);
        if (misfit > mostMisfit || misfit < 1 / mostMisfit)
            return {whole};
        last.ms = likelyLastMs * misfit;
    }
    first.ms = endsMs - last.ms;
    stretches.insert(stretches.begin(), first);
    stretches.push_back(last);
    // Reports that a proxy held back arrive together, and would make some stretches absurdly quick.
    const auto isAbsurd = [&](const PrefillStretch& stretch) {
        return !(msPerTokenOf(stretch) >= msPerTokenOf(whole) / 20);
    };
    return std::ranges::any_of(stretches, isAbsurd) ? std::vector{whole} : stretches;
}

} // namespace twinbench
