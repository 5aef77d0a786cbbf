#include "models/logs/parse/llama_lines.h"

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

/// "slot launch_slot_: id", "srv  update_slots:" or the "slot 0 is" of 2023.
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
    LogStream& stream = recorder.stream();
    const Logged<double> now = recorder.here().time;
    const auto sinceStart = [&](const LogIncident& incident) { return std::max(0.0, *now - *incident.time); };
    if (stream.exhaustion && now) {
        const LogIncident& open = recorder.log.incidents[*stream.exhaustion];
        if (open.time && sinceStart(open) - open.costMs.orZero() / 1000 > exhaustionGapSeconds)
            stream.exhaustion.reset();
    }
    stream.exceeded.reset();
    ++recorder.log.tally.kvRetryLines;
    LogIncident& incident = recorder.note(LogTrouble::kvExhaustion, stream.exhaustion);
    if (now && incident.time)
        incident.costMs = static_cast<float>(sinceStart(incident) * 1000);
    const auto batch = message.countAfter(message.has("n_batch =") ? "n_batch =" : "n_batch=");
    if (batch && (!incident.amount || static_cast<float>(*batch) < *incident.amount))
        incident.amount = static_cast<float>(*batch);
}

void readLlamaError(LogRecorder& recorder, LogCursor message)
{
    if (message.skip("Context size has been exceeded")) {
        LogIncident& incident = recorder.note(LogTrouble::contextExceeded, recorder.stream().exceeded);
        incident.amount = incident.amount.orZero() + 1;
    } else if (message.has("exceeds the available context size") || message.has("is too large to process") ||
               message.has("is larger than the max context size")) {
        const int tokens = message.countAfter("(").value_or(-1);
        recorder.note(LogTrouble::oversizePrompt).amount = static_cast<float>(tokens);
    }
}

void readServerMessage(LogRecorder& recorder, LogCursor message)
{
    LogStream& stream = recorder.stream();
    if (message.skip("created context checkpoint") || message.skip("saved context checkpoint") ||
        message.skip("SWA checkpoint create")) {
        const auto size = message.decimalAfter("size =", "MiB");
        recorder.note(LogTrouble::checkpoint).amount = static_cast<float>(size.value_or(-1));
    } else if (message.skip("prompt cache update took")) {
        if (const auto milliseconds = message.decimalAfter("", "ms")) {
            ++recorder.log.tally.cacheUpdates;
            recorder.log.tally.cacheUpdateMs += *milliseconds;
            if (*milliseconds >= slowCacheUpdateMs)
                recorder.note(LogTrouble::slowCacheUpdate).costMs = static_cast<float>(*milliseconds);
        }
    } else if (message.skip("failed to find free space in the KV cache")) {
        readKvRetry(recorder, message);
    } else if (message.skip("Context size has been exceeded") ||
               (message.skip("failed to decode the batch") && (message.has("ret = 1") || message.has("KV cache")))) {
        stream.exhaustion = stream.exceeded = std::nullopt;
        recorder.note(LogTrouble::contextExceeded, stream.exceeded);
    } else if (message.skip("task id =") && message.seek("error: ", 16)) {
        readLlamaError(recorder, message);
    } else if (message.skip("proxying request") || message.skip("spawning server instance") ||
               message.skip("router server is listening") || message.skip("starting router server")) {
        recorder.run().isRouter = true;
    } else if (!stream.isOllama && message.skip("loading model '")) {
        recorder.beginLoad(message.until('\''));
    } else if (!stream.isOllama && stream.loadStart &&
               (message.skip("model loaded") || (stream.isServing && message.skip("initializing")))) {
        // A server that wakes from sleep loads again without saying “model loaded”.
        recorder.endLoad();
    }
}

std::optional<int> fieldOf(LogCursor message, std::string_view name, std::string_view earlierName)
{
    return message.countAfter(message.has(name) ? name : earlierName);
}

} // namespace

bool findLlamaMessage(LogPrefix& prefix)
{
    if (prefix.uptime || isLlamaMessage(prefix.message) || isBanner(prefix.message))
        return true;
    // What stands in quotes is someone's prompt, even if it looks like a log.
    const std::string_view head = LogCursor{prefix.message.rest.substr(0, 160)}.until('"');
    for (size_t at = head.find(' '); at != std::string_view::npos; at = head.find(' ', at + 1)) {
        LogCursor candidate{prefix.message.rest.substr(at + 1)};
        const char first = candidate.peek();
        const auto uptime = LogCursor::isDigit(first) ? readLogUptime(candidate) : std::nullopt;
        if (uptime) {
            prefix.uptime = uptime;
            prefix.message = candidate;
            prefix.message.skipSpaces();
            return true;
        }
        const bool mayBegin = first == 's' || first == 'p' || first == 'e' || first == 't' || first == 'd';
        if (mayBegin && (isTaggedMessage(candidate) || (isTimingMessage(candidate) && candidate.has(" ms /")))) {
            prefix.message = candidate;
            return true;
        }
    }
    return false;
}

void readLlamaLine(LogRecorder& recorder, const LogPrefix& prefix)
{
    LogCursor message = prefix.message;
    if (!prefix.uptime && !recorder.stream().isOllama && isBanner(message))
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
        slot = recorder.stream().timingSlot;
    if (!slot || !LlamaTaskLine(recorder, *slot, task).read(message))
        readServerMessage(recorder, message);
}

} // namespace twinbench
