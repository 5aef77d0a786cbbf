#include "models/logs/parse/log_recorder.h"

#include <algorithm>
#include <utility>

namespace twinbench {
namespace {

constexpr double secondsInDay = 86'400;
/// Lines of different threads may be this much out of order.
constexpr double uptimeDisorder = 0.25;
constexpr double wallDisorder = 60;
constexpr size_t mostLogWriters = 4096;

} // namespace

void LogRecorder::beginSource(const QString& name, bool continues)
{
    if (continues && log.sources.back().name == name)
        log.sources.back().wasRotated = true;
    log.sources.push_back({name, line(), continues});
    if (continues)
        return;
    m_streams.clear();
    m_loadedModels.clear();
    m_zoneShift = 0;
    m_rolledOver = 0;
    m_lastStamp = 0;
}

bool LogRecorder::enter(const LogPrefix& prefix, bool isRecognised)
{
    const auto found = m_streams.find(prefix.writer);
    if (found != m_streams.end()) {
        m_stream = &found->second;
    } else if (isRecognised) {
        if (m_streams.size() >= mostLogWriters)
            m_streams.clear();
        m_stream = &m_streams[prefix.writer];
        beginRun(false);
    } else {
        return false;
    }
    // Ollama's runners come and go under it, each with a process id and an uptime of its own.
    LogStream& stream = *m_stream;
    stream.isOllama |= prefix.kind == LogKind::ollama;
    const bool isOtherProcess =
        isRecognised && stream.isServing && stream.pid && prefix.pid && prefix.pid != stream.pid;
    const bool wentBack = prefix.uptime && stream.lastUptime && *prefix.uptime < *stream.lastUptime - uptimeDisorder;
    if (!stream.isOllama && (isOtherProcess || wentBack))
        beginRun(true);
    else if (wentBack)
        stream.startedAt.reset();
    if (isRecognised && prefix.pid)
        stream.pid = prefix.pid;
    readClock(prefix);
    return true;
}

void LogRecorder::beginRun(bool isRestart)
{
    *m_stream = {.run = static_cast<quint32>(log.runs.size()), .isOllama = m_stream->isOllama};
    log.runs.push_back({.firstLine = line(), .isRestart = isRestart});
}

void LogRecorder::noteBanner()
{
    if (!m_stream->isServing)
        return;
    beginRun(true);
    if (m_time)
        tick(*m_time);
}

double LogRecorder::wallTime(const LogStamp& stamp)
{
    if (stamp.zone) {
        log.zone = log.zone.value_or(*stamp.zone);
        m_zoneShift = *log.zone - *stamp.zone;
    }
    if (stamp.clock == LogClock::dated)
        return std::max(0.0, stamp.seconds + m_zoneShift);
    const bool isYearless = stamp.clock == LogClock::yearless;
    if (stamp.seconds < m_lastStamp - (isYearless ? 180 * secondsInDay : 3600 + wallDisorder))
        m_rolledOver += isYearless ? 365 * secondsInDay : secondsInDay;
    m_lastStamp = stamp.seconds;
    return stamp.seconds + m_rolledOver;
}

void LogRecorder::readClock(const LogPrefix& prefix)
{
    m_time = {};
    m_isCoarse = false;
    m_clock = run().clock;
    if (m_clock == LogClock::none)
        m_clock = prefix.stamp ? prefix.stamp.clock : prefix.uptime ? LogClock::uptime : LogClock::none;
    const bool hasWall = prefix.stamp && prefix.stamp.clock == m_clock;
    LogStream& stream = *m_stream;
    if (prefix.uptime) {
        stream.lastUptime = prefix.uptime;
        // The server's own stamp is the finer one, and the wall clock only says when it started.
        if (hasWall && !stream.startedAt)
            stream.startedAt = wallTime(prefix.stamp) - *prefix.uptime;
        if (m_clock == LogClock::uptime || stream.startedAt)
            tick(stream.startedAt.value_or(0) + *prefix.uptime);
    } else if (hasWall) {
        const double time = wallTime(prefix.stamp);
        if (time < run().to - wallDisorder && !stream.startedAt) {
            beginRun(false);
            run().steppedBack = true;
        }
        m_isCoarse = prefix.stamp.isCoarse;
        tick(time);
    }
}

void LogRecorder::tick(double time)
{
    m_time = time;
    LogRun& current = run();
    if (current.clock == LogClock::none) {
        current.clock = m_clock;
        current.from = current.to = time;
    }
    current.from = std::min(current.from, time);
    current.to = std::max(current.to, time);
}

void LogRecorder::placeInTime(LogRequest& request)
{
    LogRun& current = run();
    const double seconds = (request.prefillMs.orZero() + request.decodeMs.orZero()) / 1000;
    if (m_isCoarse && !m_stream->startedAt) {
        current.isCoarse = true;
        // A slot serves one request at a time, which narrows down when in that second this one ended.
        if (request.slot && m_stream->slotFreeAt.size() < mostLogWriters) {
            const auto [entry, isFirst] = m_stream->slotFreeAt.try_emplace(*request.slot);
            if (!isFirst)
                request.time = std::clamp(entry->second + seconds, *request.time, *request.time + 1);
            entry->second = *request.time;
        }
    }
    current.from = std::min(current.from, *request.time - seconds);
    current.to = std::max(current.to, *request.time);
}

size_t LogRecorder::addRequest(LogRequest request)
{
    m_stream->isServing = true;
    if (request.time)
        placeInTime(request);
    else if (m_stream->isOllama)
        m_stream->undatedRequests.push_back(log.requests.size());
    log.requests.push_back(request);
    return log.requests.size() - 1;
}

void LogRecorder::dateRequests()
{
    for (const size_t index : std::exchange(m_stream->undatedRequests, {})) {
        log.requests[index].time = m_time;
        if (m_time)
            placeInTime(log.requests[index]);
    }
}

LogIncident& LogRecorder::note(LogTrouble trouble, std::optional<size_t>& open)
{
    if (!open) {
        open = log.incidents.size();
        return note(trouble);
    }
    LogIncident& incident = log.incidents[*open];
    ++incident.lines;
    incident.lastLine = line();
    return incident;
}

LogIncident& LogRecorder::note(LogTrouble trouble)
{
    return log.incidents.emplace_back(LogIncident{here(), trouble});
}

void LogRecorder::beginLoad(std::string_view model)
{
    m_stream->loadStart = here();
    m_stream->loadingModel = std::hash<std::string_view>{}(model);
}

void LogRecorder::endLoad(std::optional<double> milliseconds)
{
    const LogPlace start = std::exchange(m_stream->loadStart, {}).value_or(here());
    if (!milliseconds && start.time && m_time && start.firstLine != line())
        milliseconds = std::max(0.0, *m_time - *start.time) * 1000;
    m_stream->isServing = m_stream->loggedLoad = true;
    ++log.tally.modelLoads;
    if (milliseconds)
        log.tally.modelLoadMs = log.tally.modelLoadMs.orZero() + *milliseconds;
    if (m_loadedModels.insert(m_stream->loadingModel).second)
        return;
    LogIncident& reload = note(LogTrouble::modelReload);
    reload.firstLine = start.firstLine;
    reload.costMs = static_cast<float>(milliseconds.value_or(-1));
}

void LogRecorder::addAccess(std::optional<int> status, std::optional<double> milliseconds)
{
    m_stream->isServing = true;
    log.accesses.push_back({here(), status >= 400, static_cast<float>(milliseconds.value_or(-1))});
}

} // namespace twinbench
