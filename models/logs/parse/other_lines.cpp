#include "models/logs/parse/other_lines.h"

#include "models/logs/parse/access_lines.h"
#include "models/logs/parse/open_requests.h"
#include "models/logs/parse/server_lines.h"

namespace twinbench {
namespace {

void readVllmLine(LogRecorder& recorder, const LogPrefix& prefix)
{
    LogCursor message = prefix.message;
    if (const auto generation = message.decimalAfter("Avg generation throughput:", "tokens/s")) {
        if (const auto prompt = message.decimalAfter("Avg prompt throughput:", "tokens/s")) {
            recorder.log.intervals.push_back({recorder.here(), message.countAfter("Running:"),
                                              message.countAfter("Waiting:"), *prompt, *generation,
                                              message.decimalAfter("refix cache hit rate:", "%")});
            recorder.process().isServing = true;
        }
    } else if (message.skip("SpecDecoding metrics:")) {
        if (message.contains("Per-position"))
            addLoggedDrafts(recorder, message.countAfter("Drafted:"), message.countAfter("Accepted:"));
    } else if (message.skip("Initializing a") && message.contains("LLM engine")) {
        recorder.noteBanner();
        if (message.seek("model='"))
            recorder.beginLoad(message.until('\''));
    } else if (message.skip("Model loading took")) {
        // Each worker of a parallel engine logs this line. Only the first is counted.
        const auto seconds = message.decimalAfter(" and ", "seconds");
        if (seconds && recorder.process().loadStart)
            recorder.endLoad(*seconds * 1000);
    } else if (prefix.level == LogLevel::error && message.contains("Error: ") &&
               message.contains("maximum context length is")) {
        recorder.addIncident(LogTrouble::oversizePrompt);
    }
}

void readSwapLine(LogRecorder& recorder, LogCursor message)
{
    if (message.skip("<")) {
        const std::string_view model = message.until('>');
        if (!recorder.process().loggedLoad) {
            recorder.beginLoad(model);
            recorder.endLoad();
        }
        recorder.process().loggedLoad = false;
    } else if (const auto status = completionStatus(message)) {
        LogCursor duration{message.rest.substr(message.rest.rfind(' ') + 1)};
        addAnswer(recorder, status, readGoDuration(duration));
    }
}

bool isSwapMessage(LogCursor message)
{
    return message.startsWith("llama-swap listening on") ||
           (message.startsWith("<") && message.contains("> Health check passed")) ||
           (message.startsWith("Request ") && message.contains(" HTTP/") && message.rest.ends_with('s'));
}

} // namespace

std::optional<LogKind> findOtherMessage(const LogPrefix& prefix)
{
    const LogCursor& message = prefix.message;
    if (message.startsWith("slot ") || message.startsWith("srv "))
        return std::nullopt;
    if (isMlxLmMessage(prefix))
        return LogKind::mlxLm;
    if (isMlxVlmMessage(message))
        return LogKind::mlxVlm;
    if (isLmStudioMessage(message))
        return LogKind::lmStudio;
    if (isSwapMessage(message))
        return LogKind::llamaSwap;
    if (isSplashMessage(message))
        return LogKind::splash;
    return kindOfSummaryLine(message);
}

void readOtherLine(LogRecorder& recorder, LogKind kind, const LogPrefix& prefix)
{
    const LogCursor& message = prefix.message;
    switch (kind) {
    case LogKind::ollama:
        return readOllamaLine(recorder, message);
    case LogKind::mlxLm:
        return readMlxLmLine(recorder, prefix);
    case LogKind::mlxVlm:
        return readMlxVlmLine(recorder, message);
    case LogKind::oMlx:
        return readOmlxLine(recorder, message);
    case LogKind::vllmMlx:
    case LogKind::rapidMlx:
        return readVllmMlxLine(recorder, message);
    case LogKind::vllm:
        return readVllmLine(recorder, prefix);
    case LogKind::llamaSwap:
        return readSwapLine(recorder, message);
    case LogKind::splash:
        return readSplashLine(recorder, message);
    case LogKind::lmStudio:
        return readLmStudioLine(recorder, message);
    case LogKind::llamaServer:
        return;
    }
}

} // namespace twinbench
