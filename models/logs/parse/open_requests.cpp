#include "models/logs/parse/open_requests.h"

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

constexpr size_t mostOpenRequests = 256;

LogRequest requestSoFar(const LogRecorder& recorder, const LogOpenRequest& open)
{
    LogRequest request{recorder.here()};
    request.firstLine = open.start.firstLine;
    request.wholePromptTokens = open.promptTokens;
    request.cachedTokens = open.cachedTokens;
    if (open.promptTokens && open.cachedTokens)
        request.processedTokens = *open.promptTokens - *open.cachedTokens;
    request.prefillMs = open.ttftMs;
    return request;
}

/// The request that a progress line is about: one that runs to the same count, or else one that has logged none yet.
LogOpenRequest* prefillOf(std::vector<LogOpenRequest>& all, const PrefillProgress& progress)
{
    const auto isFresh = [](const LogOpenRequest& open) { return !open.goalTokens; };
    const auto atMost = [&](int tokens) {
        return std::find_if(all.rbegin(), all.rend(), [&](const LogOpenRequest& open) {
            return *open.goalTokens == progress.goalTokens && open.doneTokens <= tokens;
        });
    };
    // A line that repeats a count is more likely that of a second try than of the first.
    auto at = atMost(progress.doneTokens - 1);
    at = at != all.rend() ? at : std::find_if(all.rbegin(), all.rend(), isFresh);
    at = at != all.rend() ? at : atMost(progress.doneTokens);
    LogOpenRequest* found = at != all.rend() ? &*at : nullptr;
    // With two candidates, it is not known when this one began.
    if (found && std::any_of(all.begin(), all.end(), [&](const auto& open) { return &open != found && isFresh(open); }))
        found->isShared = true;
    return found;
}

} // namespace

LogOpenRequest& openRequest(LogRecorder& recorder, Logged<int> promptTokens, Logged<int> cachedTokens)
{
    std::vector<LogOpenRequest>& all = recorder.process().openRequests;
    if (all.size() >= mostOpenRequests) {
        recorder.addPartial(all.front().progress);
        all.erase(all.begin());
    }
    LogOpenRequest& open = all.emplace_back(LogOpenRequest{recorder.here()});
    open.lastSeen = open.start.time;
    setPromptCounts(recorder, open, promptTokens, cachedTokens);
    return open;
}

LogOpenRequest& openRequestNamed(LogRecorder& recorder, std::string_view id)
{
    const size_t hash = std::hash<std::string_view>{}(id);
    std::vector<LogOpenRequest>& all = recorder.process().openRequests;
    const auto found = std::find_if(all.rbegin(), all.rend(), [&](const auto& open) { return open.id == hash; });
    LogOpenRequest& open = found != all.rend() ? *found : openRequest(recorder);
    open.id = hash;
    return open;
}

void setPromptCounts(LogRecorder& recorder, LogOpenRequest& open, Logged<int> promptTokens, Logged<int> cachedTokens)
{
    open.promptTokens = promptTokens;
    if (!cachedTokens || (promptTokens && *cachedTokens > *promptTokens))
        return;
    open.cachedTokens = cachedTokens;
    recorder.proof.addCached(*cachedTokens);
}

LogRequest closeRequest(LogRecorder& recorder, const LogOpenRequest& open)
{
    const LogRequest request = requestSoFar(recorder, open);
    std::vector<LogOpenRequest>& all = recorder.process().openRequests;
    all.erase(all.begin() + (&open - all.data()));
    return request;
}

void abandonRequests(LogRecorder& recorder, double seconds)
{
    const double now = *recorder.here().time;
    const auto isOver = [&](const LogOpenRequest& open) { return seconds <= 0 || now - *open.lastSeen >= seconds; };
    std::vector<LogOpenRequest>& all = recorder.process().openRequests;
    for (LogOpenRequest& open : all) {
        if (isOver(open))
            recorder.addPartial(open.progress);
    }
    std::erase_if(all, isOver);
}

void advancePrefill(LogRecorder& recorder, const PrefillProgress& progress)
{
    std::vector<LogOpenRequest>& all = recorder.process().openRequests;
    LogOpenRequest* open = prefillOf(all, progress);
    if (progress.doneTokens > progress.goalTokens || (!open && progress.isDone))
        return;
    if (!open) {
        // Its start is not in the log, so it is timed from this line on.
        abandonRequests(recorder, abandonedPrefillSeconds);
        open = &openRequest(recorder);
        open->startTokens = progress.doneTokens;
    }
    for (LogOpenRequest& other : all)
        other.isShared |= &other != open;
    open->goalTokens = progress.goalTokens;
    open->doneTokens = progress.doneTokens;
    open->lastSeen = recorder.here().time;

    const bool isWhole = progress.isDone && open->startTokens == 0;
    LogRequest request = requestSoFar(recorder, *open);
    if (!isWhole || !request.processedTokens)
        request.processedTokens = isWhole ? progress.goalTokens : progress.doneTokens - open->startTokens;
    if (!open->isShared && request.time && open->start.time)
        request.prefillMs = std::round((*request.time - *open->start.time) * 1e6) / 1000;
    request.prefillStepTenths = progress.stepTenths;
    if (request.prefillTps())
        open->progress = request;
    if (!progress.isDone)
        return;
    if (isWhole)
        recorder.addRequest(request);
    else
        recorder.addPartial(open->progress);
    closeRequest(recorder, *open);
}

std::optional<double> decodeMsAtRate(Logged<int> outputTokens, std::optional<double> tps)
{
    return tps >= 0.1 && *outputTokens > 1 ? std::optional((*outputTokens - 1) * 1000.0 / *tps) : std::nullopt;
}

void addLoggedDrafts(LogRecorder& recorder, std::optional<int> drafted, std::optional<int> accepted)
{
    if (drafted && accepted && *accepted <= *drafted) {
        recorder.log.tally.draftedTokens += *drafted;
        recorder.log.tally.acceptedTokens += *accepted;
    }
}

} // namespace twinbench
