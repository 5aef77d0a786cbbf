#include "models/logs/parse/access_lines.h"
#include "models/logs/parse/open_requests.h"
#include "models/logs/parse/server_lines.h"

#include <cmath>
#include <utility>

namespace twinbench {
namespace {

void readOllamaLoadTime(LogRecorder& recorder, LogCursor message)
{
    const auto seconds = message.decimalAfter("", "seconds");
    if (!seconds)
        return;
    // Versions 0.13 to 0.24 log this line twice for one load. Both count from the same start.
    LogProcess& process = recorder.process();
    const double start = *recorder.here().time - *seconds;
    const auto earlier = std::exchange(process.timedLoadStart, start);
    if (process.loadStart || !earlier || std::abs(start - *earlier) > 1)
        recorder.endLoad(*seconds * 1000);
}

void readOllamaRunnerLine(LogRecorder& recorder, LogCursor message)
{
    if (message.skip("\"cache hit\"") || message.skip("\"cache miss\"")) {
        // The MLX runner serves one request at a time, so any earlier prefill is over.
        abandonRequests(recorder, 0);
        openRequest(recorder, message.countAfter(" total="), message.countAfter(" cached="));
    } else if (message.skip("\"Prompt processing progress\"")) {
        const auto done = message.countAfter(" processed=");
        // The prompt's last token is left to the first step of decoding.
        if (const auto total = message.countAfter(" total="); total && done)
            advancePrefill(recorder, {*done, *total, *done >= *total - 1});
    } else if (message.skip("\"loading cache slot\"")) {
        if (const auto cached = message.countAfter(" used="))
            recorder.proof.addCached(*cached);
    } else if (message.skip("\"speculative decode stats\"")) {
        addLoggedDrafts(recorder, message.countAfter(" drafted="), message.countAfter(" accepted="));
    } else if (message.skip("\"truncating input prompt\"")) {
        const auto kept = message.countAfter(" new=");
        const int lost = kept ? message.countAfter(" prompt=").value_or(0) - *kept : -1;
        recorder.addIncident(LogTrouble::truncation).amount = static_cast<float>(lost);
    }
}

} // namespace

void readOllamaLine(LogRecorder& recorder, LogCursor message)
{
    if (message.skip("|")) {
        const auto status = message.count();
        if (!message.seek("|", 4) || !isCompletionRoute(message))
            return;
        addAnswer(recorder, status, readGoDuration(message));
        recorder.dateRequests();
    } else if (message.skip("\"server config\"")) {
        recorder.noteBanner();
    } else if (message.skip("\"starting llama") || message.skip("\"starting runner")) {
        if (message.seek("--model ") || message.seek(" -m "))
            recorder.beginLoad(message.rest.substr(0, message.rest.find(" -")));
    } else if (message.skip("\"llama runner started in") || message.skip("\"llama-server started in")) {
        readOllamaLoadTime(recorder, message);
    } else if (message.skip("\"starting mlx runner subprocess\" model=")) {
        recorder.beginLoad(message.until(' '));
    } else if (message.skip("\"mlx runner is ready\"")) {
        if (recorder.process().loadStart)
            recorder.endLoad();
    } else {
        readOllamaRunnerLine(recorder, message);
    }
}

} // namespace twinbench
