#include "models/logs/parse/log_parser.h"

#include "models/common/decoding.h"
#include "models/common/text.h"
#include "models/logs/parse/access_lines.h"
#include "models/logs/parse/error_lines.h"
#include "models/logs/parse/llama_lines.h"
#include "models/logs/parse/other_lines.h"

#include <algorithm>
#include <utility>

namespace twinbench {
namespace {

/// llama.cpp's command-line tools and bindings print timings that look like the server's.
bool isCommandLineTiming(LogCursor message)
{
    if (message.startsWith("slot ") || message.startsWith("srv "))
        return false;
    const std::string_view head = message.rest.substr(0, 80);
    const size_t colon = head.find(": ");
    const std::string_view name = head.substr(0, colon);
    return colon != std::string_view::npos &&
           (name.ends_with("llama_print_timings") || name.ends_with("_context_print") || name.ends_with("_perf_print"));
}

bool isHiddenByJournal(LogCursor message)
{
    return message.peek() == '[' && message.rest.ends_with(" blob data]");
}

} // namespace

void LogParser::beginSource(const QString& name, bool continues)
{
    m_lines = {};
    m_recordStamp = {};
    m_recordLevel = LogLevel::unknown;
    m_lastKind.reset();
    m_recorder.beginSource(name, continues);
}

Result<> LogParser::feed(QByteArrayView bytes)
{
    ServerLog& all = log();
    QByteArray& head = all.sources.back().head;
    head.append(bytes.first(std::min<qint64>(bytes.size(), logHeadBytes - head.size())));
    const bool hasWarned = m_lines.firstUndecodedLine().has_value();
    if (const auto fed = m_lines.feed(bytes, [this](std::string_view line) { readLine(line); }); !fed)
        return fed;
    if (const auto line = m_lines.firstUndecodedLine(); line && !hasWarned)
        all.undecoded << text("%1: %2 The figures are read as usual.", all.sources.back().name,
                              undecodedWarning(*line));
    const size_t records =
        all.requests.size() + all.incidents.size() + all.accesses.size() + all.intervals.size() + all.runs.size();
    if (records > mostLogRecords || all.tally.lines > 4'000'000'000)
        return Error{
            text("The log is beyond the limit of %1 requests and incidents, or of 4 billion lines.", mostLogRecords),
            "Read it in parts."};
    return {};
}

void LogParser::endSource()
{
    std::string line = m_lines.unfinished();
    m_lines = {};
    if (line.empty())
        return;
    // The line may have been cut off inside a number, so a number at its end is dropped. "truncated = 1" is always
    // complete.
    if (!line.ends_with("truncated = 1"))
        line.erase(line.find_last_not_of("0123456789.,") + 1);
    readLine(line);
}

ServerLog LogParser::takeLog()
{
    m_recorder.endProcesses();
    return std::move(m_recorder.log);
}

ServerLog LogParser::copyLog() const
{
    LogRecorder copy = m_recorder;
    copy.endProcesses();
    return std::move(copy.log);
}

void LogParser::readLine(std::string_view line)
{
    ++log().tally.lines;
    // A post or a mail marks the lines that it quotes.
    if (LogCursor{line}.skipSpaces().peek() == '>')
        line.remove_prefix(std::min(line.find_first_not_of("> "), line.size()));
    if (LogCursor{line}.startsWith("{\""))
        readPlainLine(unwrapJsonLogLine(line));
    else if (!line.empty())
        readPlainLine(line);
}

void LogParser::readPlainLine(std::string_view line)
{
    LogPrefix prefix = stripLogPrefixes(line);
    LogTally& tally = log().tally;
    if (isCommandLineTiming(prefix.message)) {
        if (prefix.message.seek("prompt eval time")) {
            ++tally.commandLineTimings;
            // LM Studio 0.3 and Python's bindings print these for a request.
            if (const auto tokens = prefix.message.decimalAfter("ms /", "tokens"); tokens && *tokens < 1e9)
                m_recorder.proof.addProcessed(static_cast<int>(*tokens));
        }
        return;
    }
    tally.hiddenLines += isHiddenByJournal(prefix.message) ? 1 : 0;
    std::optional<LogKind> kind = prefix.kind || prefix.uptime ? prefix.kind : findOtherMessage(prefix);
    if (!kind && findLlamaMessage(prefix))
        kind = LogKind::llamaServer;
    continueRecord(prefix, kind);

    // A crash can come before any line that names the server. But in a journal, other programs' errors are left out.
    const LogAlarm alarm = alarmOf(prefix);
    if (!m_recorder.enter(prefix, kind || (alarm != LogAlarm::none && prefix.writer == 0)))
        return;
    if (alarm == LogAlarm::outOfMemory)
        noteOutOfMemory(m_recorder);
    if (kind)
        readMessage(*kind, prefix);
    else if (prefix.level == LogLevel::unknown)
        noteUnmarkedLine(m_recorder);
    else if (m_lastKind)
        readUvicornLine(m_recorder, *m_lastKind, prefix.message);
    if (alarm == LogAlarm::error && !m_recorder.isLineUsed())
        noteUnreadError(m_recorder, prefix.message);
}

/// LM Studio writes a record's time and level on its first line only.
void LogParser::continueRecord(LogPrefix& prefix, std::optional<LogKind> kind)
{
    const LogLevel level = std::exchange(m_recordLevel, LogLevel::unknown);
    if (prefix.stamp) {
        m_recordStamp = prefix.opensRecord && kind != LogKind::llamaSwap ? prefix.stamp : LogStamp();
        if (prefix.opensRecord && prefix.message.rest.empty())
            m_recordLevel = prefix.level;
        return;
    }
    prefix.stamp = m_recordStamp;
    if (prefix.level == LogLevel::unknown)
        prefix.level = level;
}

void LogParser::readMessage(LogKind kind, const LogPrefix& prefix)
{
    if (kind == LogKind::llamaServer)
        readLlamaLine(m_recorder, prefix);
    else
        readOtherLine(m_recorder, kind, prefix);
    // vLLM's benchmark client logs in the same format as its server, so a log counts as vLLM's only once it shows a
    // model loading or requests being served.
    const LogProcess& process = m_recorder.process();
    if (kind != m_lastKind && (kind != LogKind::vllm || process.isServing || process.loadStart)) {
        m_lastKind = kind;
        log().kinds.insert(kind);
        log().sources.back().isKnownKind = true;
    }
}

Result<> LogParser::checkKind() const
{
    const ServerLog& all = m_recorder.log;
    if (!all.kinds.empty())
        return {};
    const QString known = text("Twinbench reads the logs of %1, also inside those of journald and docker.",
                               namesOf<LogKind>().join(", "));
    const QString name = all.sources.size() == 1 ? all.sources.front().name : "The input";
    if (all.tally.lines == 0)
        return Error{text("%1 is empty.", name), "Servers log to standard error: redirect it with 2>&1. " + known};
    if (all.tally.commandLineTimings > 0)
        return Error{text("%1 holds the timings of a llama.cpp command-line tool, and is no known server log.", name),
                     known};
    const auto lack = std::find_if(all.incidents.begin(), all.incidents.end(),
                                   [](const LogIncident& each) { return each.trouble == LogTrouble::outOfMemory; });
    if (lack != all.incidents.end())
        return Error{
            text("%1 says from line %2 that memory ran out, but is no known server log.", name, lack->firstLine),
            "Include the lines from the server's start. " + known};
    return Error{text("%1 is no known server log.", name), known};
}

Result<ServerLog> parseServerLog(QByteArrayView bytes, const QString& name)
{
    LogParser parser;
    parser.beginSource(name);
    if (const auto fed = parser.feed(bytes); !fed)
        return fed.error();
    parser.endSource();
    if (const auto known = parser.checkKind(); !known)
        return known.error();
    return parser.takeLog();
}

} // namespace twinbench
