#include "models/logs/parse/llama_lines.h"

#include "models/logs/parse/error_lines.h"
#include "models/logs/parse/llama_task.h"

#include <algorithm>

namespace twinbench {
namespace {

/// Retries further apart than this are separate incidents.
constexpr double exhaustionGapSeconds = 30;

bool isTimingMessage(LogCursor message)
{
    const bool isTiming = message.skip("prompt eval time") || message.skip("eval time") ||
                          message.skip("generation eval time") || message.skip("total time") ||
                          message.skip("draft acceptance rate");
    return isTiming && message.skipSpaces().skip("=");
}

/// Whether the message begins with one of llama-server's tags: "slot launch_slot_: id", "srv  update_slots:", or "slot
/// 0 is" as in 2023.
bool isTaggedMessage(LogCursor message)
{
    if (message.skip("srv "))
        return message.peek(13) == ':' || message.skipSpaces().until(' ').ends_with(':');
    if (!message.skip("slot "))
        return false;
    if (message.count())
        return message.skip(" is processing [") || message.skip(" released (") || message.skip(" : ") ||
               message.skip(": context shift");
    return message.until(' ').ends_with(':');
}

bool isBanner(LogCursor message)
{
    return message.skip("build_info: b") || message.skip("main: loading model") || message.skip("build info |") ||
           (message.skip("build: ") && message.count() && message.skip(" ("));
}

bool isLlamaMessage(LogCursor message)
{
    return isTaggedMessage(message) || isTimingMessage(message) || message.skip("print_timings:") ||
           message.skip("update_slots :") || message.skip("main: model loaded") ||
           message.skip("main: server is listening") || message.skip("Context size has been exceeded");
}

void readKvRetry(LogRecorder& recorder, LogCursor message)
{
    LogProcess& process = recorder.process();
    const Logged<double> now = recorder.here().time;
    const auto sinceStart = [&](const LogIncident& incident) { return std::max(0.0, *now - *incident.time); };
    if (process.exhaustion && now) {
        const LogIncident& open = recorder.log.incidents[*process.exhaustion];
        if (open.time && sinceStart(open) - open.costMs.orZero() / 1000 > exhaustionGapSeconds)
            process.exhaustion.reset();
    }
    process.exceeded.reset();
    ++recorder.log.tally.kvRetryLines;
    LogIncident& incident = recorder.addIncident(LogTrouble::kvExhaustion, process.exhaustion);
    if (now && incident.time)
        incident.costMs = static_cast<float>(sinceStart(incident) * 1000);
    const auto batch = message.countAfter(message.contains("n_batch =") ? "n_batch =" : "n_batch=");
    if (batch && (!incident.amount || static_cast<float>(*batch) < *incident.amount))
        incident.amount = static_cast<float>(*batch);
}

void readLlamaError(LogRecorder& recorder, LogCursor message)
{
    if (message.skip("Context size has been exceeded")) {
        LogIncident& incident = recorder.addIncident(LogTrouble::contextExceeded, recorder.process().exceeded);
        incident.amount = incident.amount.orZero() + 1;
    } else if (message.contains("exceeds the available context size") || message.contains("is too large to process") ||
               message.contains("is larger than the max context size")) {
        const int tokens = message.countAfter("(").value_or(-1);
        recorder.addIncident(LogTrouble::oversizePrompt).amount = static_cast<float>(tokens);
    } else {
        noteFailedRequest(recorder, FailureSource::engine);
    }
}

void readServerMessage(LogRecorder& recorder, LogCursor message)
{
    LogProcess& process = recorder.process();
    if (message.skip("created context checkpoint") || message.skip("saved context checkpoint") ||
        message.skip("SWA checkpoint create")) {
        const auto size = message.decimalAfter("size =", "MiB");
        recorder.addIncident(LogTrouble::checkpoint).amount = static_cast<float>(size.value_or(-1));
    } else if (message.skip("prompt cache update took")) {
        if (const auto milliseconds = message.decimalAfter("", "ms")) {
            ++recorder.log.tally.cacheUpdates;
            recorder.log.tally.cacheUpdateMs += *milliseconds;
            if (*milliseconds >= slowCacheUpdateMs)
                recorder.addIncident(LogTrouble::slowCacheUpdate).costMs = static_cast<float>(*milliseconds);
        }
    } else if (message.skip("failed to find free space in the KV cache")) {
        readKvRetry(recorder, message);
    } else if (message.skip("Context size has been exceeded") ||
               (message.skip("failed to decode the batch") &&
                (message.contains("ret = 1") || message.contains("KV cache")))) {
        process.exhaustion = process.exceeded = std::nullopt;
        recorder.addIncident(LogTrouble::contextExceeded, process.exceeded);
    } else if (message.skip("task id =") && message.seek("error: ", 16)) {
        readLlamaError(recorder, message);
    } else if (message.skip("proxying request") || message.skip("spawning server instance") ||
               message.skip("router server is listening") || message.skip("starting router server")) {
        recorder.run().isRouter = true;
    } else if (!process.isOllama && message.skip("loading model '")) {
        recorder.beginLoad(message.until('\''));
    } else if (!process.isOllama && process.loadStart &&
               (message.skip("model loaded") || (process.isServing && message.skip("initializing")))) {
        // A server that wakes from sleep loads its model again without logging “model loaded”, so “initializing” ends
        // the load too.
        recorder.endLoad();
    }
}

/// The number after `name`, or after the name that older versions used.
std::optional<int> fieldOf(LogCursor message, std::string_view name, std::string_view earlierName)
{
    return message.countAfter(message.contains(name) ? name : earlierName);
}

} // namespace

bool findLlamaMessage(LogPrefix& prefix)
{
    if (prefix.uptime || isLlamaMessage(prefix.message) || isBanner(prefix.message))
        return true;
    // Search only up to the first quote. Quoted text is a user's prompt, even if it looks like a log line.
    const std::string_view head = LogCursor{prefix.message.rest.substr(0, 160)}.until('"');
    for (size_t at = head.find(' '); at != std::string_view::npos; at = head.find(' ', at + 1)) {
        LogCursor candidate{prefix.message.rest.substr(at + 1)};
        const char first = candidate.peek();
        if (LogCursor::isDigit(first) && stripLogUptime(prefix, candidate))
            return true;
        const bool mayBegin = first == 's' || first == 'p' || first == 'e' || first == 't' || first == 'd';
        if (mayBegin && (isTaggedMessage(candidate) || (isTimingMessage(candidate) && candidate.contains(" ms /")))) {
            prefix.message = candidate;
            return true;
        }
    }
    return false;
}

void readLlamaLine(LogRecorder& recorder, const LogPrefix& prefix)
{
    LogCursor message = prefix.message;
    if (!prefix.uptime && !recorder.process().isOllama && isBanner(message))
        return recorder.noteBanner();
    std::optional<int> slot;
    std::optional<int> task;
    if (!prefix.kind && message.skip("slot ")) {
        if ((slot = message.count())) {
            task = message.countAfter("[task id:");
            message.skipSpaces().skip(":");
        } else if (message.seek(":", 40) && message.skip(" id ")) {
            slot = message.count();
            task = message.skip(" | task ") ? message.count() : std::nullopt;
            if (!message.seek("|", 4) || !task)
                slot.reset();
        }
    } else if (prefix.kind) {
        slot = fieldOf(message, " id_slot=", " slot_id=");
        task = fieldOf(message, " id_task=", " task_id=");
    } else if (message.skip("srv ") || message.skip("update_slots ")) {
        message.seek(":", 40);
    } else if (!message.skip("main:")) {
        message.skip("print_timings:");
    }
    message.skipSpaces();
    if (!slot && isTimingMessage(message))
        slot = recorder.process().timingSlot;
    if (!slot || !LlamaTaskLine(recorder, *slot, task).read(message))
        readServerMessage(recorder, message);
}

} // namespace twinbench
