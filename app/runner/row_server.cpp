#include "app/runner/row_server.h"

#include "app/async/offload.h"
#include "app/async/time_limit.h"
#include "app/platform/monotonic_clock.h"
#include "app/platform/page_cache.h"
#include "app/platform/paths.h"
#include "app/platform/platform.h"
#include "app/servers/meet_server.h"
#include "models/common/text.h"
#include "models/logs/parse/log_proof.h"
#include "models/logs/parse/logged_offload.h"
#include "models/plan/secrets.h"

namespace twinbench {
namespace {

bool asksForSpeculation(const QStringList& arguments, const QByteArray& requestFields)
{
    const auto draft = flagValue(arguments, {"-md", "--model-draft", "--spec-draft-model", "-hfd", "--draft-model",
                                             "--spec-type", "--speculative-config", "--speculative-algorithm"});
    return draft.value_or("none") != "none" || requestFields.contains(R"("draft_model")");
}

} // namespace

RowServer::RowServer(Sweep& sweep, RowTarget target)
    : m_sweep(sweep), m_target(std::move(target)), m_client(sweep.timingThread, m_target.endpoint, m_target.apiKey),
      m_freeMemoryBefore(platform::availableMemoryBytes())
{
    if (!m_target.server.log.isEmpty())
        m_attachedLog.emplace(sweep.plan.absolutePath(m_target.server.log));
}

Task<Result<>> RowServer::open()
{
    const qint64 beganUs = monotonicUs();
    if (m_target.server.isLaunched()) {
        m_sweep.setActivity("Starting " + oneLine(m_target.server.launch.first().section('/', -1), 60),
                            m_target.spec.key);
        std::ignore = co_await release(m_sweep.request().timeouts.unloadMs);
        const Result<> launched = co_await launch();
        if (!launched)
            co_return launched;
    }
    auto met = co_await meetServer(m_client, m_target.server.dialect, true, m_target.model.id);
    if (!met)
        co_return met.error();
    m_dialect = std::move(*met);
    m_replyNames = {};
    const Result<> chosen = co_await chooseModel(*m_dialect, m_sweep.plan, m_target);
    if (!chosen)
        co_return chosen;
    const bool absent = m_dialect->model.info.loaded == false;
    m_loadedByUs |= absent && m_dialect->traits.canUnload;
    m_freshLoad = absent || m_process;
    m_sweep.setActivity("Loading the model", m_target.spec.key);
    // A model that stayed in memory would carry one launch's luck into the next.
    if (!m_freshLoad && m_dialect->traits.canUnload && m_sweep.plan.launchesOf(m_target.spec) > 1) {
        const Result<> released = co_await release(m_sweep.request().timeouts.unloadMs);
        if (!released)
            co_return released;
        m_freshLoad = true;
    }
    const Result<> loaded = co_await m_dialect->load();
    const QString logged = takeLog();
    m_loggedSettings = readLoggedSettings(logged);
    m_loggedMemory = readLoggedMemory(logged);
    if (m_process)
        m_offload =
            readOffload(logged, m_target.allArguments(), m_target.files ? m_target.files->layers : std::nullopt);
    m_openingMs = (monotonicUs() - beganUs) / 1000;
    co_return loaded;
}

Task<ServerRecord> RowServer::describe(const StreamReport& firstReply)
{
    const ModelInfo model = m_dialect->model.info;
    ServerRecord record;
    record.row = m_target.spec.key;
    record.dialect = m_dialect->name;
    record.label = model.label;
    record.contextLimit = model.contextLimit;
    record.weightsBytes = model.bytes;
    record.shape = model.shape;
    // A server that loads at the first request has that time in the request's own record.
    record.openingMs = m_openingMs;
    if (m_target.files) {
        const QString cost =
            "Nothing will show whether another sweep ran the same weights. The figures will be marked.";
        const bool hashed = co_await m_sweep.unlessSkipped(cost, hashWeights(record.digest));
        record.digestSkipped = !hashed;
        m_sweep.setActivity("Sending a first request", m_target.spec.key);
    }
    record.arguments = m_target.command.arguments;
    record.settings = m_loggedSettings;
    record.offload = m_offload;
    record.loggedMemory = m_loggedMemory;
    if (m_target.helperWeightsBytes > 0)
        record.helperWeightsBytes = m_target.helperWeightsBytes;
    record.omitsZeroCached = m_dialect->traits.omitsZeroCached;
    record.cacheOutlivesLoad = m_dialect->traits.cacheOutlivesLoad;
    record.version = co_await m_dialect->version();
    co_await m_dialect->describe(record, firstReply);
    for (const QString& notice : std::exchange(m_dialect->notices, {}))
        emit m_sweep.warned(redacted(notice, m_sweep.secrets));
    // LM Studio's fingerprint is the model's name.
    if (record.version.isEmpty() && firstReply.fingerprint != model.id &&
        firstReply.fingerprint != m_dialect->model.requestName)
        record.version = firstReply.fingerprint;
    record.version = oneLine(record.version, 100);
    record.speculative |= asksForSpeculation(record.arguments, m_target.spec.setup.request);
    record.arguments = withoutSecrets(record.arguments);
    record.identity = co_await identity();
    const QList<ModelInfo> listed = co_await m_dialect->models();
    for (const ModelInfo& other : listed) {
        if (other.loaded == true && other.id != model.id)
            record.otherModels << other.id;
    }
    if (!record.otherModels.isEmpty()) {
        const QStringList aliases = co_await m_dialect->aliases();
        record.otherModels.removeIf([&](const QString& id) { return aliases.contains(id); });
    }
    if (!m_target.endpoint.isLoopback())
        record.roundTripMs = static_cast<double>(m_dialect->greeting().models.connectUs.value_or(0)) / 1000;
    co_return record;
}

Task<TextMap> RowServer::identity(qint64 timeoutMs)
{
    const std::optional<TextMap> told = co_await withinTimeLimit(timeoutMs, m_dialect->identity());
    TextMap facts = told.value_or(TextMap());
    for (QString& fact : facts)
        fact = redacted(oneLine(fact, 1000), m_sweep.secrets);
    co_return facts;
}

Task<> RowServer::hashWeights(QString& digest)
{
    m_sweep.setActivity("Hashing the weights", m_target.spec.key);
    const auto hash = [weights = m_target.files->weights](const std::atomic_bool&) { return sampledDigest(weights); };
    digest = co_await offload(hash);
}

Task<Result<ColdStart>> RowServer::startCold()
{
    const Result<> released = co_await release(m_sweep.request().timeouts.unloadMs);
    if (!released)
        co_return released.error();
    co_await waitForMemory();
    const auto inspect = [weights = m_target.files ? m_target.files->weights : QStringList(),
                          evict = m_target.spec.setup.evict](const std::atomic_bool&) {
        if (evict)
            evictFromPageCache(weights);
        return weights.isEmpty() ? std::nullopt : pageCacheShare(weights);
    };
    ColdStart start;
    start.residentShare = co_await offload(inspect);
    const bool loadShows = !m_dialect->traits.loadsByRequest;
    if (m_target.server.isLaunched()) {
        const Result<> launched = co_await launch();
        if (!launched)
            co_return launched.error();
        start.beganUs = m_process->launchedAtUs();
    } else if (loadShows) {
        start.beganUs = monotonicUs();
    }
    const Result<> loaded = co_await m_dialect->load();
    if (!loaded)
        co_return loaded.error();
    if (loadShows)
        start.readyUs = monotonicUs();
    m_freshLoad = true;
    co_return start;
}

Task<> RowServer::close(Closing closing)
{
    if (!m_process && !m_loadedByUs)
        co_return;
    const Timeouts& timeouts = m_sweep.request().timeouts;
    const qint64 timeoutMs = closing == Closing::AfterStop ? timeouts.unloadAfterStopMs : timeouts.unloadMs;
    const Result<> released = co_await release(timeoutMs);
    m_loadedByUs = false;
    if (!released)
        emit m_sweep.warned(redacted(released.error().message(), m_sweep.secrets));
    else if (closing == Closing::EndOfRow)
        co_await waitForMemory();
}

QString RowServer::whyNoColdStart() const
{
    if (m_target.noColdStart.isEmpty() && m_target.spec.setup.evict && !m_target.files)
        return "The weights cannot be evicted, since their file is not known on this machine.";
    return m_target.noColdStart;
}

QString RowServer::takeLog()
{
    const QString lines = m_process ? m_process->takeOutput() : m_attachedLog ? m_attachedLog->take() : QString();
    if (const qsizetype death = lines.indexOf(threadDeathWords); death >= 0)
        m_threadDeath = lines.mid(lines.lastIndexOf('\n', death) + 1).section('\n', 0, 0) + '\n';
    return lines;
}

Task<Result<>> RowServer::launch()
{
    const QString logPath = serverLogPath(m_sweep.file->path(), m_target.spec.key);
    m_threadDeath.clear();
    m_process = std::make_unique<LaunchedServer>(m_target.command, m_sweep.plan.folder, logPath, m_sweep.secrets);
    return m_process->waitUntilReady(m_client, m_sweep.request().timeouts.launchMs);
}

Task<Result<>> RowServer::release(qint64 timeoutMs)
{
    if (m_target.server.isLaunched()) {
        // This needs no time limit: the guard kills a server that does not end when asked.
        if (m_process)
            co_await m_process->stop();
        m_process.reset();
        co_return Result<>();
    }
    const std::optional<Result<>> unloaded = co_await withinTimeLimit(timeoutMs, unloadAndWait());
    if (unloaded)
        co_return *unloaded;
    co_return Error{text("%1 was asked to unload %2, and does not show it gone after %3.", m_target.endpoint.url(),
                         oneLine(m_target.model.id), roughDuration(static_cast<double>(timeoutMs) / 1000)),
                    "The server may have hung, or another client may be using the model."};
}

Task<Result<>> RowServer::unloadAndWait()
{
    ServerState state = co_await m_dialect->state();
    Result<> asked;
    if (state.loaded != false)
        asked = co_await m_dialect->unload();
    while (asked && state.loaded != false) {
        co_await sleepFor(20);
        state = co_await m_dialect->state();
    }
    co_return asked;
}

Task<> RowServer::waitForMemory()
{
    // macOS hands wired memory back some time after the process has gone. Small models make no difference.
    const qint64 slack = m_target.model.bytes.value_or(0) / 10;
    constexpr qint64 leastSlack = 100'000'000;
    // The wait ends when this many looks in a row show no more memory coming back.
    constexpr int mostIdleLooks = 20;
    if (slack < leastSlack || !m_freeMemoryBefore || !m_target.endpoint.isLoopback())
        co_return;
    qint64 best = 0;
    for (int idleLooks = 0; idleLooks < mostIdleLooks; ++idleLooks) {
        const qint64 available = platform::availableMemoryBytes().value_or(*m_freeMemoryBefore);
        if (available >= *m_freeMemoryBefore - slack)
            break;
        if (available > best + leastSlack) {
            best = available;
            idleLooks = 0;
        }
        co_await sleepFor(250);
    }
}

} // namespace twinbench
