#include "models/logs/parse/open_requests.h"
#include "models/logs/parse/server_lines.h"

#include <algorithm>

namespace twinbench {
namespace {

/// Splash does not name its requests. This tells them from those of another server in the same file.
constexpr size_t splashRequestId = 1;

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

} // namespace

void readSplashLine(LogRecorder& recorder, LogCursor message)
{
    std::vector<LogOpenRequest>& open = recorder.process().openRequests;
    const Logged<int> input = groupedCountAfter(message, "input ");
    Logged<int> cached = groupedCountAfter(message, "cached ");
    if (message.skip("Error")) {
        if (message.contains("context_length_exceeded"))
            recorder.addIncident(LogTrouble::oversizePrompt);
        return;
    }
    if (message.skip("Started")) {
        openRequest(recorder, input, cached).id = splashRequestId;
        ++recorder.log.tally.untimedRequests;
        return;
    }
    LogRequest request{recorder.here()};
    const bool isDone = message.skip("Done");
    const auto start = std::find_if(open.rbegin(), open.rend(), [&](const auto& each) {
        return each.id == splashRequestId && each.promptTokens == input;
    });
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
    request.decodeMs = decodeMsAtRate(request.outputTokens, splashRate(message));
    if (const auto seconds = message.decimalAfter("TTFT ", "s")) {
        request.prefillMs = *seconds * 1000;
        request.prefillStepTenths = 1;
    } else {
        request.prefillMs = message.decimalAfter("TTFT ", "ms");
    }
    recorder.addRequest(request);
}

bool isSplashMessage(LogCursor message)
{
    if (message.skip("Error "))
        return message.skip("·");
    return (message.skip("Started ") || message.skip("Done ") || message.skip("Cancelled ")) &&
           message.seek(" input ", 8) && message.count();
}

} // namespace twinbench
