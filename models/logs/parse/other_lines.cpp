#include "models/logs/parse/other_lines.h"

#include <algorithm>

namespace twinbench {
namespace {

constexpr size_t mostOpenPrefills = 256;
/// A prefill that has shown no progress for this long was cancelled.
constexpr double abandonedPrefillSeconds = 120;

bool isCompletionRoute(LogCursor message)
{
    if (!message.seek("POST", 120))
        return false;
    message.skipSpaces().skip("\"");
    const std::string_view path = LogCursor{LogCursor{message.until(' ')}.until('"')}.until('?');
    const auto endings = {"/completions", "/completion", "/api/chat", "/api/generate", "/responses", "/messages"};
    return std::any_of(endings.begin(), endings.end(), [&](const char* ending) { return path.ends_with(ending); });
}

void beginPrefill(LogRecorder& recorder, LogPrefill prefill)
{
    LogProcess& process = recorder.process();
    std::erase_if(process.prefills, [&](const LogPrefill& open) {
        return process.prefills.size() >= mostOpenPrefills ||
               *prefill.start.time - *open.lastSeen > abandonedPrefillSeconds;
    });
    process.prefillsOverlap = !process.prefills.empty();
    prefill.lastSeen = prefill.start.time;
    process.prefills.push_back(prefill);
}

/// The progress lines do not name their request, so a prefill that overlaps another gets no time.
void advancePrefill(LogRecorder& recorder, int tokens, bool isDone)
{
    LogProcess& process = recorder.process();
    LogRequest request{recorder.here()};
    if (process.prefills.empty())
        return;
    process.prefills.back().lastSeen = request.time;
    if (!isDone)
        return;
    const LogPrefill prefill = process.prefills.front();
    process.prefills.erase(process.prefills.begin());
    request.firstLine = prefill.start.firstLine;
    request.processedTokens = tokens;
    if (!process.prefillsOverlap) {
        request.cachedTokens = prefill.cachedTokens;
        if (prefill.promptTokens && prefill.cachedTokens)
            request.processedTokens = *prefill.promptTokens - *prefill.cachedTokens;
        if (request.time && prefill.start.time)
            request.prefillMs = (*request.time - *prefill.start.time) * 1000;
    }
    recorder.addRequest(request);
}

void addDrafts(LogTally& tally, std::optional<int> drafted, std::optional<int> accepted)
{
    if (drafted && accepted && *accepted <= *drafted) {
        tally.draftedTokens += *drafted;
        tally.acceptedTokens += *accepted;
    }
}

void readOllamaLine(LogRecorder& recorder, LogCursor message)
{
    if (message.skip("|")) {
        const auto status = message.count();
        if (!message.seek("|", 4) || !isCompletionRoute(message))
            return;
        recorder.addAccess(status, readGoDuration(message));
        recorder.dateRequests();
    } else if (message.skip("\"server config\"")) {
        recorder.noteBanner();
    } else if (message.skip("\"starting llama") || message.skip("\"starting runner")) {
        if (message.seek("--model ") || message.seek(" -m "))
            recorder.beginLoad(message.rest.substr(0, message.rest.find(" -")));
    } else if (message.skip("\"llama runner started in") || message.skip("\"llama-server started in")) {
        if (const auto seconds = message.decimalAfter("", "seconds"))
            recorder.endLoad(*seconds * 1000);
    } else if (message.skip("\"truncating input prompt\"")) {
        const auto kept = message.countAfter(" new=");
        const int lost = kept ? message.countAfter(" prompt=").value_or(0) - *kept : -1;
        recorder.addIncident(LogTrouble::truncation).amount = static_cast<float>(lost);
    } else if (message.skip("\"cache hit\"") || message.skip("\"cache miss\"")) {
        // Ollama's MLX runner serves one request at a time, so any earlier prefill is over.
        recorder.process().prefills.clear();
        beginPrefill(recorder, {recorder.here(), message.countAfter(" total="), message.countAfter(" cached=")});
    } else if (message.skip("\"Prompt processing progress\"")) {
        if (const auto total = message.countAfter(" total="))
            advancePrefill(recorder, *total, message.countAfter(" processed=") >= *total - 1);
    } else if (message.skip("\"speculative decode stats\"")) {
        addDrafts(recorder.log.tally, message.countAfter(" drafted="), message.countAfter(" accepted="));
    }
}

void readMlxLine(LogRecorder& recorder, LogCursor message)
{
    if (message.skip("Starting httpd at")) {
        recorder.noteBanner();
    } else if (message.skip("Prompt Cache:")) {
        beginPrefill(recorder, {recorder.here()});
    } else if (message.skip("Prompt processing progress:")) {
        const auto processed = message.count();
        if (const auto total = message.skip("/") ? message.count() : std::nullopt)
            advancePrefill(recorder, *total, processed == total);
    }
}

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
            addDrafts(recorder.log.tally, message.countAfter("Drafted:"), message.countAfter("Accepted:"));
    } else if (message.skip("Initializing a") && message.contains("LLM engine")) {
        recorder.noteBanner();
        if (message.seek("model='"))
            recorder.beginLoad(message.until('\''));
    } else if (message.skip("Model loading took")) {
        // Each worker of a parallel engine logs this line. Only the first is counted.
        const auto seconds = message.decimalAfter(" and ", "seconds");
        if (seconds && recorder.process().loadStart)
            recorder.endLoad(*seconds * 1000);
    } else if (prefix.isError && message.contains("Error: ") && message.contains("maximum context length is")) {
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
    } else if (isCompletionRoute(message) && message.seek("HTTP/") && message.seek("\"")) {
        LogCursor duration{message.rest.substr(message.rest.rfind(' ') + 1)};
        recorder.addAccess(message.count(), readGoDuration(duration));
    }
}

std::optional<int> groupedCountAfter(LogCursor message, std::string_view key)
{
    auto value = message.seek(key) ? message.digits(1, 9) : std::nullopt;
    while (value && message.skip(",")) {
        const auto group = message.digits(3, 3);
        value = group && *value < 1'000'000 ? std::optional(*value * 1000 + *group) : std::nullopt;
    }
    return value ? std::optional(static_cast<int>(*value)) : std::nullopt;
}

std::optional<double> splashRate(LogCursor message)
{
    const size_t end = message.rest.find(" tok/s");
    if (end == std::string_view::npos)
        return std::nullopt;
    std::string number(message.rest.substr(0, end));
    std::erase(number, ',');
    return LogCursor{std::string_view(number).substr(number.rfind(' ') + 1)}.decimal();
}

void readSplashLine(LogRecorder& recorder, LogCursor message)
{
    std::vector<LogPrefill>& open = recorder.process().prefills;
    const Logged<int> input = groupedCountAfter(message, "input ");
    Logged<int> cached = groupedCountAfter(message, "cached ");
    if (message.skip("Error")) {
        if (message.contains("context_length_exceeded"))
            recorder.addIncident(LogTrouble::oversizePrompt);
        return;
    }
    if (message.skip("Started")) {
        if (open.size() >= mostOpenPrefills)
            open.erase(open.begin());
        open.push_back({recorder.here(), input, cached});
        ++recorder.log.tally.untimedRequests;
        return;
    }
    LogRequest request{recorder.here()};
    const bool isDone = message.skip("Done");
    const auto start =
        std::find_if(open.rbegin(), open.rend(), [&](const auto& each) { return each.promptTokens == input; });
    if (start != open.rend()) {
        request.firstLine = start->start.firstLine;
        cached = cached ? cached : start->cachedTokens;
        recorder.log.tally.untimedRequests -= isDone ? 1 : 0;
        open.erase(std::next(start).base());
    }
    if (!isDone)
        return;
    if (input && cached && *cached <= *input) {
        request.cachedTokens = cached;
        request.processedTokens = *input - *cached;
    }
    request.outputTokens = groupedCountAfter(message, "output ");
    if (const auto rate = splashRate(message); rate >= 0.1 && *request.outputTokens > 1)
        request.decodeMs = (*request.outputTokens - 1) * 1000 / *rate;
    // Splash prints seconds with one decimal, which is too imprecise for a TTFT under 1 s.
    if (const auto seconds = message.decimalAfter("TTFT ", "s"); seconds >= 1)
        request.prefillMs = *seconds * 1000;
    else
        request.prefillMs = message.decimalAfter("TTFT ", "ms");
    recorder.addRequest(request);
}

bool isSplashMessage(LogCursor message)
{
    if (message.skip("Error "))
        return message.skip("·");
    return (message.skip("Started ") || message.skip("Done ") || message.skip("Cancelled ")) &&
           message.seek(" input ", 8) && message.count();
}

} // namespace

std::optional<LogKind> findOtherMessage(const LogPrefix& prefix)
{
    const LogCursor& message = prefix.message;
    if (message.startsWith("Prompt Cache: ") || message.startsWith("Starting httpd at ") ||
        (message.startsWith("Prompt processing progress: ") && !message.contains("%")))
        return LogKind::mlxLm;
    if (message.startsWith("[LM STUDIO SERVER]") || message.startsWith("LlamaV4") ||
        (prefix.opensRecord &&
         (message.contains("Running chat completion") || message.contains("Prompt processing progress"))))
        return LogKind::lmStudio;
    if (message.startsWith("llama-swap listening on") ||
        (message.startsWith("<") && message.contains("> Health check passed")) ||
        (message.startsWith("Request ") && message.contains(" HTTP/") && message.rest.ends_with('s')))
        return LogKind::llamaSwap;
    if (isSplashMessage(message))
        return LogKind::splash;
    return std::nullopt;
}

void readOtherLine(LogRecorder& recorder, LogKind kind, const LogPrefix& prefix)
{
    const LogCursor& message = prefix.message;
    switch (kind) {
    case LogKind::ollama:
        return readOllamaLine(recorder, message);
    case LogKind::mlxLm:
        return readMlxLine(recorder, message);
    case LogKind::vllm:
        return readVllmLine(recorder, prefix);
    case LogKind::llamaSwap:
        return readSwapLine(recorder, message);
    case LogKind::splash:
        return readSplashLine(recorder, message);
    case LogKind::lmStudio:
        if (message.contains("Running chat completion") || message.contains("Running completion"))
            recorder.addAccess(std::nullopt);
        return;
    case LogKind::llamaServer:
        return;
    }
}

void readUvicornLine(LogRecorder& recorder, LogCursor message)
{
    if (isCompletionRoute(message) && message.seek("HTTP/") && message.seek("\""))
        recorder.addAccess(message.count());
}

} // namespace twinbench
