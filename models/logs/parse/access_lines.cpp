#include "models/logs/parse/access_lines.h"

#include "models/logs/parse/error_lines.h"

#include <algorithm>

namespace twinbench {

bool isCompletionRoute(LogCursor message)
{
    if (!message.seek("POST", 120))
        return false;
    message.skipSpaces().skip("\"");
    const std::string_view path = LogCursor{LogCursor{message.until(' ')}.until('"')}.until('?');
    const auto endings = {"/completions", "/completion", "/api/chat", "/api/generate", "/responses", "/messages"};
    return std::any_of(endings.begin(), endings.end(), [&](const char* ending) { return path.ends_with(ending); });
}

std::optional<int> completionStatus(LogCursor message)
{
    return isCompletionRoute(message) && message.seek("HTTP/") && message.seek("\"") ? message.count() : std::nullopt;
}

void addAnswer(LogRecorder& recorder, std::optional<int> status, std::optional<double> milliseconds)
{
    recorder.addAccess(status, milliseconds);
    if (status >= 400)
        noteFailedRequest(recorder, FailureSource::accessLog);
}

void addSummedUpAnswer(LogRecorder& recorder, double milliseconds, int outputTokens)
{
    // A stream's access line comes before its summary, and that of any other request after it.
    std::vector<size_t>& waiting = recorder.process().accessesWithoutSummary;
    if (waiting.empty()) {
        ++recorder.process().summariesWithoutAccess;
        waiting.push_back(recorder.log.accesses.size());
        recorder.addAccess(200);
    }
    recorder.log.accesses[waiting.back()] = {recorder.here(), false, static_cast<float>(milliseconds), outputTokens};
    waiting.pop_back();
}

void readUvicornLine(LogRecorder& recorder, LogKind server, LogCursor message)
{
    // oMLX is left out: it logs its failures itself, so they would count twice.
    const bool sumsUp = server == LogKind::vllmMlx || server == LogKind::rapidMlx;
    if (!sumsUp && server != LogKind::vllm && server != LogKind::mlxVlm)
        return;
    if (server != LogKind::vllm && message.skip("Started server process"))
        return recorder.noteBanner();
    const auto status = completionStatus(message);
    if (!status)
        return;
    LogProcess& process = recorder.process();
    if (sumsUp && *status < 400) {
        if (process.summariesWithoutAccess > 0) {
            --process.summariesWithoutAccess;
            return;
        }
        process.accessesWithoutSummary.push_back(recorder.log.accesses.size());
    }
    addAnswer(recorder, status);
}

} // namespace twinbench
