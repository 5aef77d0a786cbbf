#include "app/runner/sweep_watch.h"

#include "app/health/health_store.h"
#include "app/health/take_probe.h"
#include "app/host/host_readings.h"
#include "models/analysis/machine_findings.h"
#include "models/common/text.h"
#include "models/health/diagnosis.h"

#include <algorithm>
#include <cmath>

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
    const QString cost = "The figures will be marked as measured on an unchecked machine.";
    for (bool wanted = true; wanted;) {
        const bool checked = co_await m_sweep.unlessSkipped(cost, check(ProbeOccasion::BeforeSweep));
        if (!checked) {
            // If it was a second check, the first one stands.
            m_sweep.checkSkipped = !m_checkedAt.isValid();
            co_return;
        }
        const ProbeRecord probe = m_sweep.session().machineLog().probes.last().record;
        if (isFine(verdictOf(probe)))
            co_return;
        if (!isWorthPausingFor(probe)) {
            emit m_sweep.warned(warningOf(probe));
            co_return;
        }
        wanted = co_await m_sweep.askOrWarn(warningOf(probe));
    }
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

WarmUpFacts SweepWatch::afterWarmUp(const QString& rowKey)
{
    const RowResult& row = m_sweep.session().result(rowKey);
    const QList<WarmUp> warmUps = warmUpsOf(row);
    // If this visit's warm-up failed, the last one on record is an earlier visit's.
    const bool isOfThisVisit =
        std::any_of(row.preparation.begin(), row.preparation.end(), [&](const RoundResult& round) {
            return round.streams.front().visit == row.visit &&
                   round.first().startedAt == warmUps.value(warmUps.size() - 1).at;
        });
    if (!m_sweep.request().watchHost || !isOfThisVisit)
        return {};
    const WarmUp& latest = warmUps.last();
    const QList<WarmUp> history = loadWarmUps();
    if (const auto warning = warmUpWarning(latest, history))
        emit m_sweep.warned(*warning + " Check the hardware in Health, or with “twinbench probe”.");
    if (const Result<> kept = keepWarmUp(latest); !kept)
        emit m_sweep.warned(kept.error().message());
    const std::optional<double> usual = usualRate(latest, history);
    if (!usual)
        return {};
    return {.tps = std::round(latest.prefillTps * 10) / 10, .usualTps = std::round(*usual * 10) / 10};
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
    const auto sayChecking = [this] { m_sweep.setActivity("Checking the hardware"); };
    sayChecking();
    const auto measure = m_sweep.request().prober ? m_sweep.request().prober : takeProbe;
    const ProbeOptions options{.occasion = occasion,
                               .machineName = m_sweep.session().runs().last().machine.name,
                               .writing = [this](const WriteNotice& notice) { m_sweep.announceWriting(notice); },
                               .written = sayChecking};
    ProbeRecord probe;
    // A failed check excludes trials, so it counts only if a second one fails too.
    for (int attempt = 1; attempt <= 2; ++attempt) {
        if (attempt > 1)
            co_await m_sweep.clock().rest(waitBeforeRecheckMs);
        probe = co_await measure(options);
        probe.machine.gpuMemoryBytes = m_sweep.session().runs().last().machine.gpuMemoryBytes;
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
