#include "app/host/host_sampler.h"

#include "app/host/host_readings.h"
#include "app/platform/monotonic_clock.h"
#include "models/health/readings/process_names.h"

#include <QCoreApplication>
#include <QSet>

#include <cerrno>
#include <csignal>

namespace twinbench {
namespace {

constexpr int sampleMs = 1000;
constexpr double shortestSpan = 0.3;

double monotonicSeconds()
{
    return static_cast<double>(monotonicUs()) / 1e6;
}

} // namespace

HostSampler::HostSampler(std::function<void(const HostRecord&)> take, const WatchedServer& server, double listingShare)
    : m_take(std::move(take)), m_listingShare(listingShare)
{
    watchServer(server);
    m_sampledAt = monotonicSeconds();
    m_ledger.closeSpan(platform::hostCounters(), m_sampledAt);
    m_timer.callOnTimeout([this] { sample(); });
    m_timer.start(sampleMs);
}

void HostSampler::watchServer(const WatchedServer& server)
{
    m_ledger.setOwn({QCoreApplication::applicationPid(), server.processId, server.attached});
    listAll();
}

void HostSampler::addGpuReading(const HostRecord& gpu)
{
    if (monotonicSeconds() - m_sampledAt >= shortestSpan)
        sample(gpu);
    // The GPU meter now sets the pace. The longer timer fires only if its readings stop.
    m_timer.start(sampleMs * 3 / 2);
}

void HostSampler::finishSpan()
{
    if (monotonicSeconds() - m_sampledAt >= shortestSpan)
        sample();
}

void HostSampler::sample(const HostRecord& gpu)
{
    const HostCounters counters = platform::hostCounters();
    const QDateTime at = QDateTime::currentDateTimeUtc();
    const double now = m_sampledAt = monotonicSeconds();
    const bool renewedAll = renewTracked(now);
    HostRecord reading = m_ledger.reading(counters, now);

    // List all processes as soon as the time budget allows if some load is unexplained, and otherwise only rarely.
    const bool wanted = !renewedAll || unexplainedCores(reading) >= 0.3;
    const double rest = m_listingSeconds / m_listingShare;
    if (now - m_listedAt >= (wanted ? rest : std::max(20.0, 5 * rest))) {
        listAll();
        reading = m_ledger.reading(counters, now);
    }
    m_ledger.closeSpan(counters, now);
    reading.at = at;
    reading.gpuMhz = gpu.gpuMhz;
    reading.gpuWatts = gpu.gpuWatts;
    reading.gpuActive = gpu.gpuActive;
    m_timer.start(sampleMs);
    m_take(reading);
}

bool HostSampler::renewTracked(double now)
{
    std::vector<ProcessCounters> waiting = m_ledger.tracked();
    std::vector<ProcessCounters> renewed;
    QSet<qint64> seen;
    for (const ProcessCounters& process : waiting)
        seen << process.pid;
    bool renewedAll = true;
    for (size_t index = 0; index < waiting.size(); ++index) {
        ProcessCounters process = waiting[index];
        if (!platform::renewProcess(process)) {
            const bool ended = ::kill(static_cast<pid_t>(process.pid), 0) != 0 && errno == ESRCH;
            if (ended)
                m_ledger.noteEnded(process.pid);
            renewedAll &= ended;
            continue;
        }
        name(process);
        renewed.push_back(process);
        // Follow the children of our own processes now. Otherwise a server or probe that has just started would be
        // reported as another program's load until the next full list.
        const bool isOwn = m_ledger.isOwn(process.pid) || !m_ledger.knows(process.pid);
        for (const qint64 child : isOwn ? platform::childrenOf(process.pid) : QList<qint64>()) {
            if (!seen.contains(child))
                waiting.push_back({.pid = child, .parent = process.pid});
            seen << child;
        }
    }
    m_ledger.noteProcesses(renewed, false, now);
    return renewedAll;
}

void HostSampler::listAll()
{
    const double began = monotonicSeconds();
    std::vector<ProcessCounters> processes = platform::listProcesses();
    m_listedAt = monotonicSeconds();
    m_listingSeconds = m_listedAt - began;
    for (ProcessCounters& process : processes)
        name(process);
    // An empty list means that the tool gave no answer, not that every process has ended.
    m_ledger.noteProcesses(processes, !processes.empty(), m_listedAt);
}

void HostSampler::name(ProcessCounters& process)
{
    if (!isInterpreter(process.name))
        return;
    if (!m_scriptNames.contains(process.pid))
        m_scriptNames[process.pid] = scriptName(process.name, platform::commandLineOf(process.pid));
    process.name = m_scriptNames[process.pid];
}

} // namespace twinbench
