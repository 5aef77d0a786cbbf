#include "models/logs/parse/open_requests.h"
#include "models/logs/parse/server_lines.h"

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

/// The words after tags such as "[model] " or "[cache_wrapper][INFO]: ".
LogCursor afterLmStudioTags(LogCursor message)
{
    while (message.peek() == '[' && message.seek("]", 200)) {
        message.skip(":");
        message.skipSpaces();
    }
    return message;
}

/// The lines that tell of the cache are written as a prefill begins. The GGUF engine of 0.4 and later has none of them:
/// its requests are read from llama-server's lines.
void beginLmStudioPrefill(LogRecorder& recorder, std::optional<int> promptTokens, std::optional<int> cachedTokens)
{
    if (!promptTokens || !cachedTokens)
        return;
    abandonRequests(recorder, abandonedPrefillSeconds);
    openRequest(recorder, promptTokens, cachedTokens);
}

void advanceLmStudioPrefill(LogRecorder& recorder, std::optional<double> percent)
{
    std::vector<LogOpenRequest>& all = recorder.process().openRequests;
    if (all.empty() || !percent || *percent > 100)
        return;
    LogOpenRequest& open = all.back();
    // A percentage says nothing of whose it is, so with two prefills neither can be followed.
    open.isShared |= all.size() > 1;
    const int goal = std::max(0, *open.promptTokens - *open.cachedTokens);
    // Nor does it say whether it includes cached tokens, so it becomes a count only where there are none.
    const double share = *percent == 100 || *open.cachedTokens == 0 ? *percent / 100 : 0;
    const int done = std::max(open.doneTokens, static_cast<int>(std::lround(goal * share)));
    advancePrefill(recorder, {done, goal, *percent == 100, 10});
}

} // namespace

bool isLmStudioMessage(LogCursor message)
{
    if (message.startsWith("[LM STUDIO SERVER]") || message.startsWith("LlamaV4"))
        return true;
    const LogCursor words = afterLmStudioTags(message);
    return words.startsWith("Running chat completion") || words.startsWith("Running completion") ||
           words.startsWith("Prompt processing progress: ") || words.startsWith("Prompt cache: using ") ||
           words.startsWith("Prompt cache restore: ") || words.startsWith("Cache reuse summary: ");
}

void readLmStudioLine(LogRecorder& recorder, LogCursor message)
{
    message = afterLmStudioTags(message);
    if (message.skip("Running chat completion") || message.skip("Running completion")) {
        recorder.addAccess(std::nullopt);
    } else if (message.skip("Prompt cache: using") || message.skip("Cache reuse summary:")) {
        const auto cached = message.count();
        beginLmStudioPrefill(recorder, message.skip("/") ? message.count() : std::nullopt, cached);
    } else if (message.skip("Prompt cache restore:")) {
        const auto cached = message.countAfter(" cached_tokens=");
        if (const auto uncached = message.countAfter(" uncached_tokens="); cached && uncached)
            beginLmStudioPrefill(recorder, *cached + *uncached, cached);
    } else if (message.skip("Prompt processing progress:")) {
        advanceLmStudioPrefill(recorder, message.decimalAfter("", "%"));
    } else if (message.skip("First token generated")) {
        advanceLmStudioPrefill(recorder, 100);
    }
}

} // namespace twinbench
