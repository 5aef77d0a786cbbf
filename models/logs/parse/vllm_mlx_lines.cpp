#include "models/logs/parse/access_lines.h"
#include "models/logs/parse/error_lines.h"
#include "models/logs/parse/open_requests.h"
#include "models/logs/parse/server_lines.h"

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

/// "Chat completion: 300 tokens in 12.00s (30.0 tok/s)", with what each server adds to it.
struct RequestSummary {
    int outputTokens = 0;
    /// Of the whole request, prefill included.
    double seconds = 0;
    std::optional<double> tps;
    std::optional<int> promptTokens;
    std::string_view model;
    bool saysStream = false;
};

/// Moves past "Chat completion (stream): " or its like, and returns the route's name.
std::optional<std::string_view> readSummaryName(LogCursor& message)
{
    if (!message.startsWith("Chat completion") && !message.startsWith("Completion") &&
        !message.startsWith("Anthropic message") && !message.startsWith("Responses"))
        return std::nullopt;
    const std::string_view name = message.until(':');
    return name.size() < 40 && message.skip(": ") ? std::optional(name) : std::nullopt;
}

std::optional<RequestSummary> readRequestSummary(LogCursor message)
{
    const auto name = readSummaryName(message);
    if (!name)
        return std::nullopt;
    RequestSummary summary{.saysStream = name->ends_with("stream)")};
    if (message.skip("model=")) {
        summary.model = message.until(',');
        message.skip(",");
    }
    message.skip("prompt=");
    auto tokens = message.count();
    if (message.skip(" prompt +") || message.skip(" + completion=")) {
        summary.promptTokens = tokens;
        tokens = message.count();
        message.skip(" completion");
    }
    const auto seconds = tokens && message.skip(" tokens in") ? message.decimal() : std::nullopt;
    if (!seconds || !message.skip("s ("))
        return std::nullopt;
    summary.outputTokens = *tokens;
    summary.seconds = *seconds;
    // A diffusion model's rate is followed by other words, and is no decode rate.
    summary.tps = message.decimalAfter("", "tok/s)");
    if (!summary.promptTokens)
        summary.promptTokens = message.countAfter(", prompt:");
    return summary;
}

/// oMLX prints the decode rate for a stream, and output ÷ the whole time for any other request, in the same words.
void timeOmlxRequest(LogRequest& request, const RequestSummary& summary, LogCursor message)
{
    constexpr double rateRounding = 0.05;
    constexpr double timeRounding = 0.005;
    if (const auto seconds = message.decimalAfter("stream_model_ttft=", "s")) {
        request.prefillMs = *seconds * 1000;
        request.decodeMs = decodeMsAtRate(summary.outputTokens, summary.tps);
    } else if (summary.tps && (*summary.tps - rateRounding) * (summary.seconds - timeRounding) > summary.outputTokens) {
        // Older versions log no TTFT. It is the time that decoding leaves, if the rounded rate gives that to a tenth.
        request.decodeMs = decodeMsAtRate(summary.outputTokens, summary.tps);
        const double decoding = summary.outputTokens / *summary.tps;
        if (const double left = summary.seconds - decoding;
            left > 10 * (decoding * rateRounding / *summary.tps + timeRounding))
            request.prefillMs = left * 1000;
    }
}

void readOmlxSummary(LogRecorder& recorder, const RequestSummary& summary, LogCursor message)
{
    // The summary does not name its request, so its line about the cache is found by the length of the prompt.
    const std::vector<LogOpenRequest>& all = recorder.process().openRequests;
    const auto restored = std::find_if(all.rbegin(), all.rend(), [&](const LogOpenRequest& open) {
        return open.promptTokens.get() == summary.promptTokens;
    });
    LogRequest request = restored != all.rend() ? closeRequest(recorder, *restored) : LogRequest{recorder.here()};
    request.wholePromptTokens = summary.promptTokens;
    request.outputTokens = summary.outputTokens;
    timeOmlxRequest(request, summary, message);
    if (!summary.model.empty())
        recorder.noteModel(summary.model);
    recorder.addRequest(request);
    addSummedUpAnswer(recorder, summary.seconds * 1000, summary.outputTokens);
}

void readOmlxRefusal(LogRecorder& recorder, LogCursor message)
{
    const auto status = message.countAfter("→");
    if (!status)
        return;
    if (status == 507 || message.contains("memory guard"))
        noteOutOfMemory(recorder);
    addAnswer(recorder, status);
    if (message.seek("Prompt too long:"))
        recorder.addIncident(LogTrouble::oversizePrompt).amount = static_cast<float>(message.count().value_or(-1));
}

/// The stream that a summary sums up. The summary does not name it, but follows its end and has much the same duration.
const LogOpenRequest* streamOf(const std::vector<LogOpenRequest>& all, const RequestSummary& summary)
{
    const LogOpenRequest* nearest = nullptr;
    double leastMs = 2000;
    for (const LogOpenRequest& open : all) {
        if (const double apart = std::abs(summary.seconds * 1000 - *open.totalMs); open.totalMs && apart <= leastMs) {
            leastMs = apart;
            nearest = &open;
        }
    }
    return nearest;
}

void readVllmMlxSummary(LogRecorder& recorder, const RequestSummary& summary)
{
    // Both ends of the decode are rounded to 0.1 s, so a shorter one could be wrong by more than a tenth.
    constexpr double shortestDecodeMs = 1000;
    LogRequest request{recorder.here()};
    if (const LogOpenRequest* stream =
            summary.saysStream ? streamOf(recorder.process().openRequests, summary) : nullptr) {
        const double decodeMs = stream->ttftMs ? *stream->totalMs - *stream->ttftMs : 0;
        request = closeRequest(recorder, *stream);
        request.prefillStepTenths = 1;
        if (decodeMs >= shortestDecodeMs)
            request.decodeMs = decodeMs;
    }
    if (!request.wholePromptTokens)
        request.wholePromptTokens = summary.promptTokens;
    request.outputTokens = summary.outputTokens;
    recorder.addRequest(request);
    addSummedUpAnswer(recorder, summary.seconds * 1000, summary.outputTokens);
}

void readVllmMlxStream(LogRecorder& recorder, LogCursor message)
{
    const std::string_view id = message.until(' ');
    if (const auto wait = message.decimalAfter(" first token after", "s"))
        openRequestNamed(recorder, id).ttftMs = *wait * 1000;
    // This line's "tokens" are pieces of the stream, which can hold several tokens each. So only its time is read.
    else if (const auto whole = message.skip(" finished normally") ? message.decimalAfter(" in ", "s") : std::nullopt)
        openRequestNamed(recorder, id).totalMs = *whole * 1000;
}

} // namespace

std::optional<LogKind> kindOfSummaryLine(LogCursor message)
{
    const auto summary = readRequestSummary(message);
    if (!summary)
        return std::nullopt;
    return !summary->model.empty() || message.contains(", prompt:") ? LogKind::oMlx : LogKind::vllmMlx;
}

void readOmlxLine(LogRecorder& recorder, LogCursor message)
{
    if (const auto summary = readRequestSummary(message)) {
        readOmlxSummary(recorder, *summary, message);
    } else if (message.skip("Prefix cache restore for ")) {
        const auto cached = message.countAfter(" cached=");
        if (const auto suffix = message.countAfter(" suffix="); cached && suffix)
            openRequest(recorder, *cached + *suffix, cached);
    } else if (message.startsWith("POST ") && isCompletionRoute(message)) {
        readOmlxRefusal(recorder, message);
    } else if (message.skip("Preflight rejected") ||
               (message.skip("Aborted ") && message.contains("due to memory pressure"))) {
        noteOutOfMemory(recorder);
    } else if (message.skip("Server initialized with")) {
        recorder.noteBanner();
    } else if (message.skip("Loading model: ")) {
        recorder.beginLoad(message.rest);
    } else if (message.skip("Loaded model: ")) {
        recorder.endLoad();
    }
}

void readVllmMlxLine(LogRecorder& recorder, LogCursor message)
{
    if (const auto summary = readRequestSummary(message)) {
        readVllmMlxSummary(recorder, *summary);
    } else if (message.skip("[stream_outputs] ")) {
        readVllmMlxStream(recorder, message);
    } else if (message.skip("[schedule] request=")) {
        LogOpenRequest& open = openRequestNamed(recorder, message.until(' '));
        const auto prompt = message.countAfter(" prompt_tokens=");
        if (const auto uncached = message.countAfter(" tokens_to_prefill="); prompt && uncached)
            setPromptCounts(recorder, open, prompt, *prompt - *uncached);
    }
}

} // namespace twinbench
