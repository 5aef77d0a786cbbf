#include "models/logs/parse/access_lines.h"
#include "models/logs/parse/open_requests.h"
#include "models/logs/parse/server_lines.h"

namespace twinbench {

bool isMlxLmMessage(const LogPrefix& prefix)
{
    const LogCursor& message = prefix.message;
    return message.startsWith("Prompt Cache: ") || message.startsWith("Starting httpd at ") ||
           (message.startsWith("Prompt processing progress: ") && !message.contains("%")) ||
           (prefix.isAccess && isCompletionRoute(message));
}

void readMlxLmLine(LogRecorder& recorder, const LogPrefix& prefix)
{
    LogCursor message = prefix.message;
    if (prefix.isAccess) {
        if (const auto status = completionStatus(message))
            addAnswer(recorder, status);
    } else if (message.skip("Starting httpd at")) {
        recorder.noteBanner();
    } else if (message.skip("Prompt Cache:")) {
        if (const auto gigabytes = message.decimalAfter("sequences,", "GB"); gigabytes && *gigabytes < 1e6)
            recorder.proof.setHeldCacheBytes(static_cast<qint64>(*gigabytes * 1e9));
        abandonRequests(recorder, abandonedPrefillSeconds);
        openRequest(recorder);
    } else if (message.skip("Prompt processing progress:")) {
        const auto done = message.count();
        if (const auto total = done && message.skip("/") ? message.count() : std::nullopt) {
            recorder.proof.addProgressGoal(*total);
            advancePrefill(recorder, {*done, *total, done == total});
        }
    }
}

bool isMlxVlmMessage(LogCursor message)
{
    return message.startsWith("Prefill completed: request=") || message.startsWith("Decode completed: request=");
}

void readMlxVlmLine(LogRecorder& recorder, LogCursor message)
{
    if (message.skip("Prefill completed: request=")) {
        LogOpenRequest& open = openRequestNamed(recorder, message.until(' '));
        setPromptCounts(recorder, open, message.countAfter(" prompt_tokens="), message.countAfter(" cached_tokens="));
        if (const auto seconds = message.decimalAfter(" elapsed=", "s"))
            open.ttftMs = *seconds * 1000;
    } else if (message.skip("Decode completed: request=")) {
        LogRequest request = closeRequest(recorder, openRequestNamed(recorder, message.until(' ')));
        request.outputTokens = message.countAfter(" generated_tokens=");
        request.decodeMs = decodeMsAtRate(request.outputTokens, message.decimalAfter(" rate=", "tok/s"));
        recorder.addRequest(request);
    }
}

} // namespace twinbench
