#include "app/runner/sweep_watch.h"

#include "app/health/health_store.h"
#include "app/health/take_probe.h"
#include "app/host/host_readings.h"
#include "models/analysis/machine_findings.h"
#include "models/common/text.h"
#include "models/health/diagnosis.h"

namespace twinbench {
namespace {

constexpr qint64 checkIntervalSeconds = 30 * 60;
/// macOS hands a dead server's memory back only after a while.
constexpr qint64 waitBeforeRecheckMs = 5000;

} // namespace

SweepWatch::~SweepWatch()
{
    stopSampling();
    m_sweep.writeReadings();
}

Task<> SweepWatch::beforeSweep()
{
    co_await m_sweep.waitWhilePaused();
    if (!m_isHere || !m_sweep.request().probe)
        co_return;
    co_await check(ProbeOccasion::BeforeSweep);
    const ProbeRecord probe = m_sweep.session().machineLog().probes.last().record;
    if (!isFine(verdictOf(probe)))
        co_await m_sweep.askOrWarn(warningOf(probe));
}

Task<> SweepWatch::betweenRows()
{
    stopSampling();
    co_await m_sweep.waitWhilePaused();
    if (m_checkedAt.isValid() && m_checkedAt.secsTo(m_sweep.clock().now()) >= checkIntervalSeconds)
        co_await checkUntilSound(ProbeOccasion::BetweenRows);
}

Task<> SweepWatch::afterServerDeath()
{
    stopSampling();
    co_await m_sweep.waitWhilePaused();
    if (m_checkedAt.isValid())
        co_await checkUntilSound(ProbeOccasion::AfterServerDeath);
}

Task<> SweepWatch::afterWarmUp(QString rowKey)
{
    const QList<WarmUp> warmUps = warmUpsOf(m_sweep.session().result(rowKey));
    if (m_sweep.request().watchHost && !warmUps.isEmpty()) {
        if (const auto warning = warmUpWarning(warmUps.last(), loadWarmUps()))
            emit m_sweep.warned(*warning + " Check the hardware in Health, or with “twinbench probe”.");
        if (const Result<> kept = keepWarmUp(warmUps.last()); !kept)
            emit m_sweep.warned(kept.error().message());
    }
    return m_sweep.waitWhilePaused();
}

void SweepWatch::serverChanged(RowServer& server)
{
    if (!m_sweep.request().watchHost || !server.target().endpoint.isLoopback())
        return stopSampling();
    const LaunchedServer* launched = server.process();
    const auto processId = launched ? launched->processId() : platform::listenerOn(server.target().endpoint.port);
    const WatchedServer watched{processId, !launched};
    if (m_sampler) {
        m_sampler->watchServer(watched);
    } else {
        const auto take = [this](const HostRecord& reading) {
            if (reading.serverNice > 0 && !std::exchange(m_toldOfNice, true))
                emit m_sweep.warned(
                    text("The server runs at nice %1, so other processes come before it.", *reading.serverNice));
            m_sweep.addReading(reading);
        };
        m_sampler.emplace(take, watched);
        m_meter.emplace(1000, [this](const HostRecord& gpu) { m_sampler->addGpuReading(gpu); });
    }
    // What listens may be a proxy or a tunnel, whose memory is not the server's.
    server.attachedProcess =
        !launched && processId && m_sampler->isInferenceServer(*processId) ? processId : std::nullopt;
}

Task<> SweepWatch::check(ProbeOccasion occasion)
{
    m_sweep.setActivity("Checking the hardware");
    const auto measure = m_sweep.request().prober ? m_sweep.request().prober : takeProbe;
    const ProbeOptions options{.occasion = occasion, .machineName = m_sweep.session().runs().last().machine.name};
    ProbeRecord probe;
    // A failed check excludes trials, so it counts only if a second one fails too.
    for (int attempt = 1; attempt <= 2; ++attempt) {
        if (attempt > 1)
            co_await m_sweep.clock().rest(waitBeforeRecheckMs);
        probe = co_await measure(options);
        chooseReference(probe, keptTwinProbe());
        MachineLog log{.probes = m_sweep.session().machineLog().probes};
        if (occasion != ProbeOccasion::BeforeSweep && probe.reference.series.empty())
            probe.reference = {"the check before the sweep", false, openingCheck(log)->record.series};
        if (const Result<> kept = keepProbe(probe); !kept)
            emit m_sweep.warned(kept.error().message());
        log.probes << LoggedProbe{.record = probe};
        judgeLatestCheck(log);
        if (!log.probes.last().failure)
            break;
    }
    m_checkedAt = m_sweep.clock().now();
    const RecordBody body = probe;
    co_await m_sweep.record(body);
}

Task<> SweepWatch::checkUntilSound(ProbeOccasion occasion)
{
    while (true) {
        co_await check(occasion);
        const LoggedProbe latest = m_sweep.session().machineLog().probes.last();
        if (!latest.failure) {
            if (!isFine(verdictOf(latest.record)))
                emit m_sweep.warned(warningOf(latest.record));
            co_return;
        }
        const Error why{
            warningOf(latest.record),
            "Trials since the last good check are excluded, and are measured again when the sweep is resumed."};
        co_await m_sweep.askOrEnd(why);
    }
}

void SweepWatch::stopSampling()
{
    m_meter.reset();
    if (m_sampler)
        m_sampler->finishSpan();
    m_sampler.reset();
}

} // namespace twinbench
