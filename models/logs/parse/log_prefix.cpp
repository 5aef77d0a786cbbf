#include "models/logs/parse/log_prefix.h"

#include "models/common/json.h"

#include <functional>

namespace twinbench {
namespace {

void addWriter(LogPrefix& prefix, std::string_view name)
{
    prefix.writer = prefix.writer * 31 + std::hash<std::string_view>{}(name);
}

bool stripStamp(LogPrefix& prefix, LogCursor& at)
{
    const LogStamp stamp = readLogStamp(at);
    if (!prefix.stamp)
        prefix.stamp = stamp;
    return static_cast<bool>(stamp);
}

std::optional<LogLevel> readLevel(LogCursor& at)
{
    for (const std::string_view word :
         {"INFO", "DEBUG", "WARNING", "WARN", "ERROR", "ERR", "VERB", "CRITICAL", "TRACE"}) {
        if (at.skip(word))
            return logLevelOf(word.front());
    }
    return std::nullopt;
}

/// The server that a Python logger such as "omlx.scheduler" belongs to.
std::optional<LogKind> kindOfLogger(std::string_view logger)
{
    static constexpr std::pair<std::string_view, LogKind> packages[]{{"omlx", LogKind::oMlx},
                                                                     {"vllm_mlx", LogKind::vllmMlx},
                                                                     {"rapid_mlx", LogKind::rapidMlx},
                                                                     {"mlx_vlm", LogKind::mlxVlm}};
    for (const auto& [package, kind] : packages) {
        if (logger.substr(0, logger.find('.')) == package)
            return kind;
    }
    return std::nullopt;
}

/// Strips what Python's logging puts after the time: " - INFO - ", or " - omlx.server - INFO - [request] - ".
bool stripPythonFields(LogPrefix& prefix)
{
    LogCursor at = prefix.message;
    if (!at.skip(" - "))
        return false;
    std::string_view logger;
    auto level = readLevel(at);
    if (!level) {
        logger = at.until(' ');
        level = at.skip(" - ") ? readLevel(at) : std::nullopt;
    }
    if (!level || !at.skip(" - "))
        return false;
    if (LogCursor request = at; request.skip("[") && request.seek("]", 64) && request.skip(" - "))
        at = request;
    prefix.kind = kindOfLogger(logger);
    prefix.level = *level;
    prefix.message = at;
    return true;
}

/// Strips the start of `127.0.0.1 - - [01/Apr/2026 12:00:10] "POST …`.
void stripClient(LogPrefix& prefix)
{
    LogCursor at = prefix.message;
    at.until(' ');
    const LogStamp stamp = at.skip(" - - [") ? readLogStamp(at) : LogStamp();
    if (!stamp || !at.skip("] "))
        return;
    prefix.stamp = prefix.stamp ? prefix.stamp : stamp;
    prefix.level = LogLevel::info;
    prefix.isAccess = true;
    prefix.message = at;
}

/// Strips journald's "host unit[123]: " or "unit[123]: ".
void stripUnit(LogPrefix& prefix)
{
    const std::string_view head = prefix.message.skipSpaces().rest.substr(0, 120);
    const size_t open = head.find('[');
    if (open == 0 || open == std::string_view::npos || head[open - 1] == ' ')
        return;
    const std::string_view name = head.substr(0, open);
    LogCursor at{prefix.message.rest.substr(open + 1)};
    const auto pid = at.count();
    if (name.find(' ') != name.rfind(' ') || !pid || !at.skip("]:"))
        return;
    addWriter(prefix, name);
    prefix.pid = pid;
    prefix.message = at;
}

bool stripTime(LogPrefix& prefix)
{
    LogCursor& at = prefix.message;
    // Dates with slashes come from Go's default logger, which writes only occasional lines. They are ignored, since the
    // lines around them would still have no time.
    const bool isSpacedDate = at.peek(4) == '-' && at.peek(10) == ' ';
    if (at.peek(4) == '/' || !stripStamp(prefix, at))
        return false;
    LogCursor level = at;
    prefix.opensRecord = isSpacedDate && level.skipSpaces().skip("[") && readLevel(level);
    if (!stripPythonFields(prefix) && !at.skip(" stdout F") && !at.skip(" stderr F"))
        stripUnit(prefix);
    return true;
}

bool stripBrackets(LogPrefix& prefix)
{
    LogCursor at{prefix.message.rest.substr(1)};
    LogCursor port = at;
    if (const auto number = port.count(); number && port.skip("]")) {
        prefix.writer = prefix.writer * 31 + *number + 1;
        at = port;
    } else if (at.skip("GIN] ") && stripStamp(prefix, at)) {
        prefix.kind = LogKind::ollama;
        prefix.level = LogLevel::info;
    } else if (stripStamp(prefix, at) && at.skip("]")) {
        prefix.opensRecord = at.peek() == '[';
    } else {
        const bool isDebug = at.startsWith("DEBUG");
        const auto level = readLevel(at);
        if (!level || !at.skip("]"))
            return false;
        // LM Studio passes on all that its engines print as DEBUG, their errors too.
        prefix.level = isDebug ? LogLevel::unknown : *level;
    }
    prefix.message = at;
    return true;
}

/// Strips vLLM's "INFO 05-09 09:52:10 [loggers.py:259]", Python's "INFO:vllm_mlx.server:", Uvicorn's "INFO:", or the
/// "INFO [  print_timings] … | timestamp=…" that llama-server wrote in 2024.
bool stripLevel(LogPrefix& prefix)
{
    LogCursor at = prefix.message;
    const auto level = readLevel(at);
    if (!level)
        return false;
    if (at.skip(":")) {
        if (LogCursor name = at; at.peek() != ' ' && at.seek(":", 80))
            prefix.kind = kindOfLogger(name.until(':'));
    } else if (!at.skip(" ")) {
        return false;
    } else if (at.peek(2) == '-' && stripStamp(prefix, at) && at.skip(" ")) {
        if (at.seek(".py:", 60) && at.seek("]", 8))
            prefix.kind = LogKind::vllm;
    } else if (LogCursor fields = at; at.skip("[") && at.seek("]", 40) && fields.seek(" timestamp=")) {
        prefix.kind = LogKind::llamaServer;
        if (const auto seconds = fields.digits(10, 10); seconds && !prefix.stamp)
            prefix.stamp = {LogClock::dated, static_cast<double>(*seconds), 0};
    } else {
        return false;
    }
    prefix.level = *level;
    prefix.message = at;
    return true;
}

/// Strips docker compose's "name  | ".
bool stripService(LogPrefix& prefix)
{
    LogCursor at = prefix.message;
    const std::string_view name = at.until(' ');
    if (name.empty() || !at.skipSpaces().skip("|"))
        return false;
    addWriter(prefix, name);
    prefix.message = at;
    return true;
}

/// Strips the next prefix. Returns whether another may follow.
bool stripOnePrefix(LogPrefix& prefix)
{
    LogCursor& at = prefix.message.skipSpaces();
    const char first = at.peek();
    if (LogCursor::isDigit(first) && stripLogUptime(prefix, at)) {
        // The message comes right after the uptime, unless a router is passing on a child's line, which begins with
        // "[port]".
        return at.peek() == '[';
    }
    if (at.startsWith("slot ") || at.startsWith("srv "))
        return false;
    if (first == '[')
        return stripBrackets(prefix);
    if (LogCursor process = at; first == '(' && process.seek(" pid=", 40) && process.count() && process.skip(")")) {
        at = process;
        return true;
    }
    if (LogCursor own = at; own.skip("time=") && stripStamp(prefix, own) && own.skip(" level=")) {
        prefix.level = logLevelOf(own.peek());
        if (own.contains(".go:") && own.seek(" msg=", 80)) {
            prefix.kind = LogKind::ollama;
            at = own;
        }
        return false;
    }
    if (at.skip("I ") || at.skip("W ") || at.skip("E ") || at.skip("D ")) {
        prefix.level = logLevelOf(first);
        return true;
    }
    const bool isCapital = first >= 'A' && first <= 'Z';
    return ((isCapital || LogCursor::isDigit(first)) && stripTime(prefix)) || (isCapital && stripLevel(prefix)) ||
           stripService(prefix);
}

} // namespace

LogLevel logLevelOf(char firstLetter)
{
    if (firstLetter == 'E' || firstLetter == 'C')
        return LogLevel::error;
    return firstLetter == 'W' ? LogLevel::warning : LogLevel::info;
}

bool stripLogUptime(LogPrefix& prefix, LogCursor at)
{
    const auto uptime = readLogUptime(at);
    if (!uptime)
        return false;
    prefix.uptime = uptime;
    prefix.level = logLevelOf(at.peek());
    prefix.message.rest = at.rest.substr(1);
    prefix.message.skipSpaces();
    return true;
}

LogPrefix stripLogPrefixes(std::string_view line)
{
    LogPrefix prefix{{line}};
    for (int depth = 0; depth < 10 && !prefix.kind && stripOnePrefix(prefix);)
        ++depth;
    if (const char first = prefix.message.skipSpaces().peek(); LogCursor::isDigit(first) || first == ':')
        stripClient(prefix);
    return prefix;
}

std::string unwrapJsonLogLine(std::string_view line)
{
    const Json json = line.size() < 65'536 ? parseJson({line.data(), std::ssize(line)}) : Json();
    QString plain;
    if (const QString message = textAt(json, "log"); !message.isEmpty()) {
        plain = textAt(json, "time") + ' ' + message.trimmed();
    } else if (QString micros = textAt(json, "__REALTIME_TIMESTAMP"); micros.size() == 16) {
        plain = QString("%1 %2[%3]: %4")
                    .arg(micros.insert(10, '.'), textAt(json, "SYSLOG_IDENTIFIER"), textAt(json, "_PID"),
                         textAt(json, "MESSAGE"));
    } else if (const QString function = textAt(json, "function"); !function.isEmpty()) {
        plain = QString("%1 [%2] %3%4 |")
                    .arg(textAt(json, "level").startsWith("ERR") ? "ERR" : "INFO", function.left(30),
                         textAt(json, "msg"), textAt(json, "message"));
        for (const char* key : {"timestamp", "id_slot", "slot_id", "id_task", "task_id", "n_batch"}) {
            if (const auto value = sizeAt(json, key))
                plain += QString(" %1=%2").arg(key).arg(*value);
        }
        if (flagAt(json, "truncated").value_or(false))
            plain += " truncated=true";
    }
    return plain.toStdString();
}

} // namespace twinbench
