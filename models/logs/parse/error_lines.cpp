#include "models/logs/parse/error_lines.h"

#include "models/analysis/failure.h"
#include "models/common/text.h"

#include <algorithm>
#include <utility>

namespace twinbench {
namespace {

/// Error lines that are further apart than either of these are separate incidents.
constexpr quint32 errorGapLines = 8;
constexpr double errorGapSeconds = 30;
constexpr size_t mostLogQuotes = 5;

std::string lowerCaseStart(std::string_view words, size_t length)
{
    std::string lower(words.substr(0, length));
    for (char& letter : lower)
        letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    return lower;
}

bool holdsAnyOf(std::string_view words, std::initializer_list<std::string_view> parts)
{
    return std::any_of(parts.begin(), parts.end(),
                       [&](std::string_view part) { return LogCursor{words}.contains(part); });
}

constexpr std::array<std::string_view, 12> failureWords{
    "error",      "failed",      "panic",         "fatal",
    "traceback",  "exception",   "assert",        "segmentation fault",
    "zsh: abort", "zsh: killed", "out of memory", "insufficient memory"};

/// Adds a letter, in either case, to a number that stands for the last three.
constexpr size_t withLetter(size_t letters, char next)
{
    return (letters << 5 | (next & 31)) & 0x7fff;
}

/// A first look, for the first three letters of a failure word. Nearly all lines have none, and searching each line for
/// every word would double the time to read a log.
bool mayNameFailure(std::string_view words)
{
    static const auto starts = [] {
        std::array<bool, 0x8000> table{};
        for (const std::string_view word : failureWords)
            table[withLetter(withLetter(withLetter(0, word[0]), word[1]), word[2])] = true;
        return table;
    }();
    size_t letters = 0;
    return std::any_of(words.begin(), words.end(),
                       [&](char next) { return starts[letters = withLetter(letters, next)]; });
}

/// The level of a line, or for one that has none, the level that its words suggest. A warning that names no failure
/// is only advice, and counts as `info`.
LogLevel apparentLevel(const LogPrefix& prefix)
{
    const LogCursor& message = prefix.message;
    if (prefix.level == LogLevel::error)
        return message.rest.empty() ? LogLevel::info : LogLevel::error;
    // Ollama gives the reason for a failed load or request at any level.
    if (prefix.kind == LogKind::ollama)
        return message.contains(" error=") ? LogLevel::warning : LogLevel::info;
    if (prefix.level == LogLevel::info || message.startsWith("slot ") || message.rest.ends_with("tokens per second)"))
        return LogLevel::info;
    // Quoted text is a user's prompt, whatever it says.
    const std::string_view start = LogCursor{message.rest.substr(0, 120)}.until('"');
    if (!mayNameFailure(start))
        return LogLevel::info;
    const std::string head = lowerCaseStart(start, start.size());
    const bool namesFailure = holdsAnyOf(head, {"error", "failed"});
    if (std::none_of(failureWords.begin(), failureWords.end(),
                     [&](std::string_view word) { return LogCursor{head}.contains(word); }))
        return LogLevel::info;
    // llama.cpp tries again with a smaller batch, and the line after this one is read.
    if (holdsAnyOf(head, {"failed to find a memory slot"}))
        return LogLevel::info;
    if (prefix.level == LogLevel::warning || holdsAnyOf(head, {"warning"}))
        return namesFailure ? LogLevel::warning : LogLevel::info;
    return LogLevel::error;
}

bool tellsOfMemoryRunningOut(LogCursor message)
{
    const std::string words = lowerCaseStart(message.rest, 1000);
    // After these, the server carries on in another way.
    if (holdsAnyOf(words, {"pinned memory", "retrying without"}))
        return false;
    return saysOutOfMemory(QString::fromStdString(words));
}

/// The incident that the current line continues, if any.
LogIncident* nearbyErrors(LogRecorder& recorder)
{
    const LogErrorBurst& burst = recorder.process().errors;
    const LogPlace now = recorder.here();
    const bool isLater = now.time && burst.lastTime && *now.time - *burst.lastTime > errorGapSeconds;
    const bool isNear = burst.incident && now.lastLine - burst.lastLine <= errorGapLines && !isLater;
    return isNear ? &recorder.log.incidents[*burst.incident] : nullptr;
}

LogIncident& addErrorLine(LogRecorder& recorder, LogTrouble trouble)
{
    LogErrorBurst& burst = recorder.process().errors;
    const LogPlace now = recorder.here();
    burst.lastTime = now.time || !burst.incident ? now.time : burst.lastTime;
    burst.lastLine = now.lastLine;
    LogIncident& incident = recorder.addIncident(trouble, burst.incident);
    // A crash prints no time, but the line that reports it does.
    incident.time = incident.time ? incident.time : now.time;
    return incident;
}

void quoteError(ServerLog& log, size_t incident, LogCursor message)
{
    if (log.quotes.size() >= mostLogQuotes)
        return;
    const std::string_view start = message.rest.substr(0, 800);
    const QString words = oneLine(QString::fromUtf8(start.data(), std::ssize(start)), 200);
    if (std::none_of(log.quotes.begin(), log.quotes.end(), [&](const LogQuote& quote) { return quote.words == words; }))
        log.quotes.push_back({incident, words});
}

} // namespace

LogAlarm alarmOf(const LogPrefix& prefix)
{
    if (prefix.level == LogLevel::info && prefix.kind != LogKind::ollama)
        return LogAlarm::none;
    const LogLevel level = apparentLevel(prefix);
    if (level != LogLevel::info && tellsOfMemoryRunningOut(prefix.message))
        return LogAlarm::outOfMemory;
    return level == LogLevel::error ? LogAlarm::error : LogAlarm::none;
}

void noteOutOfMemory(LogRecorder& recorder)
{
    LogErrorBurst& burst = recorder.process().errors;
    if (!nearbyErrors(recorder))
        burst.incident.reset();
    addErrorLine(recorder, LogTrouble::outOfMemory).trouble = LogTrouble::outOfMemory;
    if (std::exchange(burst.outOfMemory, burst.incident) != burst.incident)
        burst.failures = {};
    std::erase_if(recorder.log.quotes, [&](const LogQuote& quote) { return quote.incident == burst.incident; });
}

void noteUnreadError(LogRecorder& recorder, LogCursor message)
{
    LogErrorBurst& burst = recorder.process().errors;
    // Once Metal has run out of memory, llama.cpp fails every later request with these words.
    if (burst.outOfMemory && message.contains("backend is in error state")) {
        burst.incident = burst.outOfMemory;
    } else if (!nearbyErrors(recorder)) {
        burst.incident.reset();
        quoteError(recorder.log, recorder.log.incidents.size(), message);
    }
    addErrorLine(recorder, LogTrouble::unreadError);
}

void noteUnmarkedLine(LogRecorder& recorder)
{
    if (nearbyErrors(recorder))
        recorder.process().errors.lastLine = recorder.here().lastLine;
}

void noteFailedRequest(LogRecorder& recorder, FailureSource source)
{
    if (const LogIncident* near = nearbyErrors(recorder); !near || near->trouble != LogTrouble::outOfMemory)
        return;
    std::array<int, 2>& failures = recorder.process().errors.failures;
    ++failures[static_cast<size_t>(source)];
    addErrorLine(recorder, LogTrouble::outOfMemory).amount = static_cast<float>(std::max(failures[0], failures[1]));
}

} // namespace twinbench
