#include "models/logs/parse/log_recorder.h"

#include <algorithm>
#include <utility>

namespace twinbench {
namespace {

constexpr double secondsInDay = 86'400;
/// Lines from different threads can be out of order by this many seconds. A larger step back means a restart or a
/// changed clock.
constexpr double uptimeToleranceSeconds = 0.25;
constexpr double wallToleranceSeconds = 60;
constexpr size_t mostLogWriters = 4096;

} // namespace

void LogRecorder::beginSource(const QString& name, bool continues)
{
    if (continues && log.sources.back().name == name)
        log.sources.back().wasRotated = true;
    log.sources.push_back({name, line(), continues});
    if (continues)
        return;
    endProcesses();
    m_loadedModels.clear();
    m_zoneShift = 0;
    m_rolledOver = 0;
    m_lastStamp = 0;
}

void LogRecorder::endProcesses()
{
    const auto first = std::ssize(log.requests);
    for (auto& entry : m_processes)
        endProcess(entry.second);
    m_processes.clear();
    std::sort(log.requests.begin() + first, log.requests.end(),
              [](const LogRequest& a, const LogRequest& b) { return a.lastLine < b.lastLine; });
}

void LogRecorder::endProcess(LogProcess& process)
{
    for (auto& entry : process.tasks)
        addPartial(entry.second.progress, entry.second.wasLaunched);
    for (LogOpenRequest& open : process.openRequests)
        addPartial(open.progress);
}

bool LogRecorder::enter(const LogPrefix& prefix, bool isRecognised)
{
    const auto found = m_processes.find(prefix.writer);
    if (found != m_processes.end()) {
        m_process = &found->second;
    } else if (isRecognised) {
        if (m_processes.size() >= mostLogWriters)
            endProcesses();
        m_process = &m_processes[prefix.writer];
        beginRun(false);
    } else {
        return false;
    }
    // A new process id, or an uptime that goes back, means a restart. Not so under Ollama, which starts and stops
    // runners that each have their own id and uptime.
    LogProcess& process = *m_process;
    process.isOllama |= prefix.kind == LogKind::ollama;
    const bool isOtherProcess =
        isRecognised && process.isServing && process.pid && prefix.pid && prefix.pid != process.pid;
    const bool wentBack =
        prefix.uptime && process.lastUptime && *prefix.uptime < *process.lastUptime - uptimeToleranceSeconds;
    if (!process.isOllama && (isOtherProcess || wentBack))
        beginRun(true);
    else if (wentBack)
        process.startedAt.reset();
    if (isRecognised && prefix.pid)
        process.pid = prefix.pid;
    readClock(prefix);
    return true;
}

void LogRecorder::beginRun(bool isRestart)
{
    endProcess(*m_process);
    *m_process = {.run = static_cast<quint32>(log.runs.size()), .isOllama = m_process->isOllama};
    log.runs.push_back({.firstLine = line(), .isRestart = isRestart});
}

void LogRecorder::noteBanner()
{
    if (!m_process->isServing)
        return;
    beginRun(true);
    if (m_time)
        setTime(*m_time);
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
    if (stamp.seconds < m_lastStamp - (isYearless ? 180 * secondsInDay : 3600 + wallToleranceSeconds))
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
    LogProcess& process = *m_process;
    if (prefix.uptime) {
        process.lastUptime = prefix.uptime;
        // The server's uptime is more precise than the wall clock, so the wall clock is used only once, to find when
        // the server started.
        if (hasWall && !process.startedAt)
            process.startedAt = wallTime(prefix.stamp) - *prefix.uptime;
        if (m_clock == LogClock::uptime || process.startedAt)
            setTime(process.startedAt.value_or(0) + *prefix.uptime);
    } else if (hasWall) {
        const double time = wallTime(prefix.stamp);
        if (time < run().to - wallToleranceSeconds && !process.startedAt) {
            beginRun(false);
            run().steppedBack = true;
        }
        m_isCoarse = prefix.stamp.isCoarse;
        setTime(time);
    }
}

void LogRecorder::setTime(double time)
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

void LogRecorder::refineTimes(LogRequest& request)
{
    LogRun& current = run();
    const double seconds = (request.prefillMs.orZero() + request.decodeMs.orZero()) / 1000;
    if (m_isCoarse && !m_process->startedAt) {
        current.isCoarse = true;
        // The timestamp is only exact to the second. But a slot serves one request at a time, so this request cannot
        // have ended before the slot's last one did, plus its own duration.
        if (request.slot && m_process->slotFreeAt.size() < mostLogWriters) {
            const auto [entry, isFirst] = m_process->slotFreeAt.try_emplace(*request.slot);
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
    m_process->isServing = true;
    m_process->errors = {};
    if (request.time)
        refineTimes(request);
    else if (m_process->isOllama)
        m_process->undatedRequests.push_back(log.requests.size());
    log.requests.push_back(request);
    return log.requests.size() - 1;
}

void LogRecorder::addPartial(std::optional<LogRequest>& progress, bool isUntimed)
{
    if (!progress)
        return;
    LogRequest& request = log.requests.emplace_back(*std::exchange(progress, {}));
    request.isPartial = true;
    ++log.tally.partialRequests;
    log.tally.untimedPartials += isUntimed ? 1 : 0;
    if (LogRun& own = log.runs[request.run]; request.time)
        own.from = std::min(own.from, *request.time - (request.prefillMs.orZero() + request.decodeMs.orZero()) / 1000);
}

void LogRecorder::noteModel(std::string_view name)
{
    if (m_namedModels.size() < mostLogWriters && m_namedModels.insert(std::hash<std::string_view>{}(name)).second)
        ++log.tally.namedModels;
}

void LogRecorder::dateRequests()
{
    for (const size_t index : std::exchange(m_process->undatedRequests, {})) {
        log.requests[index].time = m_time;
        if (m_time)
            refineTimes(log.requests[index]);
    }
}

LogIncident& LogRecorder::addIncident(LogTrouble trouble, std::optional<size_t>& open)
{
    if (!open) {
        open = log.incidents.size();
        return addIncident(trouble);
    }
    LogIncident& incident = log.incidents[*open];
    incident.lines += incident.lastLine < line() ? 1 : 0;
    incident.lastLine = m_usedLine = line();
    return incident;
}

LogIncident& LogRecorder::addIncident(LogTrouble trouble)
{
    m_usedLine = line();
    return log.incidents.emplace_back(LogIncident{here(), trouble});
}

void LogRecorder::beginLoad(std::string_view model)
{
    m_process->loadStart = here();
    m_process->errors = {};
    m_process->loadingModel = std::hash<std::string_view>{}(model);
}

void LogRecorder::endLoad(std::optional<double> milliseconds)
{
    const bool isNamed = m_process->loadStart.has_value();
    const LogPlace start = std::exchange(m_process->loadStart, {}).value_or(here());
    if (!milliseconds && start.time && m_time && start.firstLine != line())
        milliseconds = std::max(0.0, *m_time - *start.time) * 1000;
    m_process->isServing = m_process->loggedLoad = true;
    ++log.tally.modelLoads;
    if (milliseconds)
        log.tally.modelLoadMs = log.tally.modelLoadMs.orZero() + *milliseconds;
    if (!isNamed || m_loadedModels.insert(m_process->loadingModel).second)
        return;
    LogIncident& reload = addIncident(LogTrouble::modelReload);
    reload.firstLine = start.firstLine;
    reload.costMs = static_cast<float>(milliseconds.value_or(-1));
}

void LogRecorder::addAccess(std::optional<int> status, std::optional<double> milliseconds)
{
    m_process->isServing = true;
    m_usedLine = line();
    log.accesses.push_back({here(), status >= 400, static_cast<float>(milliseconds.value_or(-1))});
}

} // namespace twinbench
