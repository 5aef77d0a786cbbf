#include "models/health/readings/load_ledger.h"

#include "models/health/readings/process_names.h"

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

constexpr double notableCores = 0.1;
constexpr size_t mostNamed = 5;

double hundredths(double value)
{
    return std::round(value * 100) / 100;
}

/// How much a counter has grown. None if either value is unknown, or if the counter was reset or has wrapped.
template <class T>
std::optional<T> growth(std::optional<T> before, std::optional<T> after)
{
    return before && after && *after >= *before ? std::optional(*after - *before) : std::nullopt;
}

} // namespace

double LoadLedger::Entry::cores() const
{
    return seenAt > earlierAt ? std::max(0.0, now.cpuSeconds - earlierCpu) / (seenAt - earlierAt) : lastCores;
}

void LoadLedger::noteProcesses(const std::vector<ProcessCounters>& processes, bool complete, double seconds)
{
    for (const ProcessCounters& process : processes) {
        const auto [place, isNew] = m_entries.try_emplace(process.pid);
        Entry& entry = place->second;
        if (entry.now.name != process.name)
            entry.isServer = isInferenceServer(process.name);
        entry.now = process;
        entry.seenAt = seconds;
        if (!m_listedAt) {
            entry.earlierAt = seconds;
            entry.rebase();
        } else if (isNew) {
            // All the CPU time of a newly seen process is charged to the current span, even if the last full list is
            // older. Had the process used much CPU in an earlier span, that unexplained load would have made the
            // sampler list all processes then.
            entry.earlierAt = std::max(*m_listedAt, m_spanStart);
        }
    }
    if (!complete)
        return;
    m_listedAt = seconds;
    for (auto& [pid, entry] : m_entries)
        entry.ended = entry.seenAt < seconds;
}

void LoadLedger::noteEnded(qint64 pid)
{
    if (const auto found = m_entries.find(pid); found != m_entries.end())
        found->second.ended = true;
}

HostRecord LoadLedger::reading(const HostCounters& counters, double seconds) const
{
    const double span = seconds - m_spanStart;
    HostRecord reading{.spanMs = std::llround(span * 1000),
                       .load = counters.load,
                       .memoryPressure = counters.memoryPressure,
                       .availableBytes = counters.memory.availableBytes,
                       .wiredBytes = counters.memory.wiredBytes,
                       .swappedBytes = growth(m_counters.memory.swappedBytes, counters.memory.swappedBytes),
                       .thermalLevel = counters.thermalLevel};
    if (const auto events = growth(m_counters.throttleEvents, counters.throttleEvents))
        reading.thermalLevel = *events > 0 ? 2 : 0;
    if (const auto server = m_entries.find(m_own.server.value_or(-1)); server != m_entries.end())
        reading.serverNice = server->second.now.nice;

    const auto busy = growth(m_counters.busySeconds, counters.busySeconds);
    const auto own = ownCores(span);
    if (!busy || !own)
        return reading;
    reading.ownCores = hundredths(std::min(*own, *busy / span));
    reading.otherCores = hundredths(std::max(0.0, *busy / span - *own));
    for (const auto& [pid, entry] : m_entries) {
        const double cores = std::min(entry.cores(), *reading.otherCores);
        if (!entry.ended && cores >= notableCores && !isOwn(pid))
            reading.processes.push_back({pid, entry.now.name, hundredths(cores), entry.now.memoryBytes});
    }
    std::sort(reading.processes.begin(), reading.processes.end(),
              [](const ProcessReading& a, const ProcessReading& b) { return a.cores > b.cores; });
    reading.processes.resize(std::min(reading.processes.size(), mostNamed));
    return reading;
}

void LoadLedger::closeSpan(const HostCounters& counters, double seconds)
{
    std::erase_if(m_entries, [](const auto& item) { return item.second.ended; });
    for (auto& [pid, entry] : m_entries)
        entry.rebase();
    m_counters = counters;
    m_spanStart = seconds;
}

void LoadLedger::Entry::rebase()
{
    lastCores = cores();
    earlierCpu = now.cpuSeconds;
    earlierChildren = now.childSeconds;
    earlierAt = seenAt;
}

std::vector<ProcessCounters> LoadLedger::tracked() const
{
    std::vector<ProcessCounters> processes;
    for (const auto& [pid, entry] : m_entries) {
        if (entry.isServer || entry.cores() >= notableCores || isOwn(pid))
            processes.push_back(entry.now);
    }
    return processes;
}

std::vector<ProcessReading> LoadLedger::residentServers() const
{
    std::vector<ProcessReading> servers;
    for (const auto& [pid, entry] : m_entries) {
        if (entry.isServer && !entry.ended && !isOwn(pid))
            servers.push_back({pid, entry.now.name, hundredths(entry.cores()), entry.now.memoryBytes});
    }
    std::sort(servers.begin(), servers.end(),
              [](const ProcessReading& a, const ProcessReading& b) { return a.memoryBytes > b.memoryBytes; });
    return servers;
}

bool LoadLedger::isOwn(qint64 pid) const
{
    // Processes start and end while they are listed, and ids are reused, so the chain of parents can form a cycle.
    constexpr int deepest = 32;
    const bool anyServerMayBeOurs = m_own.serverIsAttached && !knows(m_own.server.value_or(-1));
    for (int depth = 0; depth < deepest; ++depth) {
        const auto found = m_entries.find(pid);
        if (found == m_entries.end())
            return false;
        // Metal compiles a program's shaders in this service, which is a child of launchd.
        if (pid == m_own.self || pid == m_own.server || found->second.now.name == "MTLCompilerService" ||
            (anyServerMayBeOurs && found->second.isServer))
            return true;
        pid = found->second.now.parent;
    }
    return false;
}

std::optional<double> LoadLedger::ownCores(double span) const
{
    double cores = 0;
    double ofEndedChildren = 0;
    bool seesServer = !m_own.serverIsAttached;
    for (const auto& [pid, entry] : m_entries) {
        if (!isOwn(pid))
            continue;
        seesServer |= entry.isServer || pid == m_own.server;
        if (!entry.ended) {
            cores += entry.cores();
            ofEndedChildren += entry.now.childSeconds - entry.earlierChildren;
        } else if (isOwn(entry.now.parent)) {
            // When a child ends, its whole CPU time is added to its parent's `childSeconds`. Subtract the part that
            // earlier spans have already counted.
            ofEndedChildren -= entry.earlierCpu + entry.earlierChildren;
        }
    }
    // If the server's process cannot be identified, its load cannot be separated from that of other programs.
    if (!seesServer || !m_entries.contains(m_own.self) || span <= 0)
        return std::nullopt;
    return cores + std::max(0.0, ofEndedChildren) / span;
}

double unexplainedCores(const HostRecord& reading)
{
    double cores = reading.otherCores.value_or(0);
    for (const ProcessReading& process : reading.processes)
        cores -= process.cores.value_or(0);
    return cores;
}

} // namespace twinbench
