#include "app/runner/round_sender.h"

#include "app/platform/monotonic_clock.h"
#include "app/platform/platform.h"
#include "app/transport/timed_streams.h"
#include "models/analysis/failure.h"
#include "models/common/text.h"
#include "models/logs/parse/log_proof.h"
#include "models/plan/secrets.h"
#include "models/predict/memory_need.h"
#include "models/schedule/forecast.h"
#include "models/tuning/real_prompts.h"

#include <algorithm>

namespace twinbench {
namespace {

/// None if the counter fell, since it was then reset in between.
std::optional<qint64> growth(std::optional<qint64> before, std::optional<qint64> after)
{
    return before && after >= before ? std::optional(*after - *before) : std::nullopt;
}

ServerTraffic trafficBetween(const ServerState& before, const ServerState& after)
{
    ServerTraffic traffic{.promptTokens = growth(before.promptTokens, after.promptTokens),
                          .outputTokens = growth(before.outputTokens, after.outputTokens),
                          .requests = growth(before.requests, after.requests),
                          .busyBefore = before.busy,
                          .busyAfter = after.busy};
    if (!before.slotTasks.isEmpty() && before.slotTasks.size() == after.slotTasks.size()) {
        traffic.changedSlots = 0;
        for (int slot = 0; slot < before.slotTasks.size(); ++slot)
            *traffic.changedSlots +=
                before.slotTasks[slot] != after.slotTasks[slot] && after.slotTasks[slot] >= 0 ? 1 : 0;
    }
    return traffic;
}

void takeReport(TrialRecord& trial, const StreamReport& report, const ColdStart& cold, qint64 earliestUs)
{
    trial.events = report.events;
    if (trial.isStepOfPass())
        trial.prefill = report.prefill;
    trial.usage = report.usage;
    trial.ending = *report.ending;
    trial.finishReason = report.finishReason;
    trial.httpStatus = report.httpStatus;
    trial.error = report.error;
    trial.streamedReasoning = report.streamedReasoning;
    if (report.suspendedUs > 0)
        trial.suspendedMs = report.suspendedUs / 1000;
    trial.residentShare = cold.residentShare;
    const qint64 sentUs = report.sentAtUs.value_or(earliestUs);
    if (!cold.beganUs)
        trial.offsetUs = sentUs - earliestUs;
    else if (!trial.events.gapsUs.empty())
        trial.events.gapsUs.front() += sentUs - *cold.beganUs;
    if (cold.beganUs && cold.readyUs)
        trial.loadUs = *cold.readyUs - *cold.beganUs;
}

void placeTurn(TrialRecord& trial, const TurnRequest& turn, const StreamReport& report)
{
    const qint64 sentUs = report.sentAtUs.value_or(monotonicUs());
    trial.turn = turn.place;
    trial.turn->lateUs = std::max<qint64>(0, sentUs - turn.dueUs.value_or(sentUs));
    trial.stream = turn.agent;
    trial.promptKind = turn.prompt.kind;
    trial.offsetUs = sentUs - turn.playBeganUs;
}

/// Stricter than for a reply, since a log also names the context length when all is well.
bool saysContextOverflowed(const QString& line)
{
    return saysOverContext(line) && (line.contains("exceed") || line.contains("overflow"));
}

/// The line of a server's log that says why it failed. Empty if none does.
QString causeIn(const QString& lines)
{
    for (const QString& line : lines.split('\n')) {
        if (saysOutOfMemory(line) || saysContextOverflowed(line) || line.contains(threadDeathWords))
            return oneLine(line, 300);
    }
    return {};
}

} // namespace

Prompt RoundSender::promptFor(const RoundRequest& request, quint64 salt, std::optional<int> textNumber)
{
    if (textNumber)
        return realPrompt(prompts, !m_sweep.plan.promptFile.isEmpty(), salt, request.promptUnits, *textNumber);
    if (request.turn)
        return request.turn->prompt;
    if (request.base)
        return m_passPrompt.extend(prompts, *request.base, salt, request.addedTokens);
    if (climbs(request.cell.mode))
        return m_passPrompt.start(prompts, salt, request.promptUnits);
    Prompt prompt = prompts.make(salt, request.promptUnits, request.addedTokens);
    // The first request finds out whether prompts that hold earlier replies can go by ids.
    prompt.wantsReplyIds =
        request.role == Role::FirstRequest && prompt.kind == PromptKind::TokenIds && m_sweep.plan.keepsReplies();
    return prompt;
}

Task<Observation> RoundSender::observe(RoundRequest request, std::optional<qint64> patienceMs)
{
    const bool isCold = request.startsCold;
    Observation observation;
    QList<HttpRequest> messages;
    const QList<Mode>& modes = m_sweep.plan.modes;
    // A warm-up is repeated in any plan, to prove the cache counter.
    m_server.dialect().model.promptMayRecur = request.role == Role::WarmUp || std::ranges::any_of(modes, [](Mode mode) {
                                                  return modeInfo(mode).repeatsPrompt || climbs(mode) || plays(mode);
                                              });
    for (const quint64 salt : request.salts) {
        std::optional<int> textNumber = request.textNumber;
        if (textNumber)
            *textNumber += static_cast<int>(messages.size());
        messages << m_server.dialect().completion(promptFor(request, salt, textNumber), request.outputTokens, fields);
        observation.trials.push_back({.cell = request.cell,
                                      .role = request.role,
                                      .trial = request.trial,
                                      .attempt = request.attempt,
                                      .stream = static_cast<int>(messages.size()),
                                      .salt = salt,
                                      .promptKind = prompts.kind,
                                      .sentTokens = request.promptTokens + request.addedTokens,
                                      .promptUnits = request.promptUnits,
                                      .askedTokens = request.outputTokens,
                                      .expectedCachedTokens = request.expectedCachedTokens,
                                      .laterLaunch = request.launch > 1 ? std::optional(request.launch) : std::nullopt,
                                      .textNumber = textNumber});
    }

    std::optional<ServerState> before;
    if (!isCold && !patienceMs)
        before = co_await waitForIdle();
    const bool isHere = m_server.target().endpoint.isLoopback();
    const bool sharedBefore = isHere && m_sweep.isMachineShared();
    const qint64 asleepBeforeMs = m_sweep.clock().asleepMs();
    Result<ColdStart> cold = ColdStart();
    if (isCold)
        cold = co_await m_server.startCold();
    // Host readings are matched with a trial by its start, so that must be its t0: for a cold start the launch, which
    // comes after the old server has gone.
    const qint64 sinceLaunchUs = cold && cold->beganUs ? monotonicUs() - *cold->beganUs : 0;
    const QDateTime startedAt = m_sweep.clock().now().addMSecs(-sinceLaunchUs / 1000);
    m_server.takeLog();
    m_peakMemory.reset();
    const StreamReport failedStart{.ending = Ending::Unreachable, .error = cold ? QString() : cold.error().cause};
    std::vector<StreamReport> reports(messages.size(), failedStart);
    if (cold)
        reports = co_await stream(request, messages, patienceMs.value_or(prefillDeadlineMs(request)));

    const qint64 sleptMs = m_sweep.clock().asleepMs() - asleepBeforeMs;
    const bool freshLoad = m_server.takeFreshLoad();
    const bool shared = sharedBefore || (isHere && m_sweep.isMachineShared());
    for (size_t index = 0; index < reports.size(); ++index) {
        TrialRecord& trial = observation.trials[index];
        takeReport(trial, reports[index], cold ? *cold : ColdStart(), reports.front().sentAtUs.value_or(0));
        trial.startedAt = startedAt;
        trial.freshLoad = freshLoad;
        trial.loadedBefore = before ? before->loaded : std::nullopt;
        trial.peakMemoryBytes = m_peakMemory;
        trial.machineShared = shared;
        const bool givesFigures = request.role == Role::Measure || request.role == Role::Step;
        trial.checkSkipped = givesFigures && isHere && m_sweep.checkSkipped;
        if (givesFigures && !isCold) {
            trial.warmUpSkipped = warmUp.skipped;
            trial.warmUpTps = warmUp.tps;
            trial.usualWarmUpTps = warmUp.usualTps;
        }
        trial.sleptMs = sleptMs > 1000 ? std::optional(sleptMs) : std::nullopt;
    }
    observation.firstReport = reports.front();
    co_await addWhatFollowed(observation, before);
    for (size_t index = 0; index < reports.size(); ++index) {
        const bool isAnother = co_await m_server.isAnotherModel(reports[index].model);
        if (isAnother)
            observation.trials[index].otherModel = redacted(reports[index].model, m_sweep.secrets);
    }
    if (request.turn)
        placeTurn(observation.trials.front(), *request.turn, reports.front());
    for (TrialRecord& trial : observation.trials) {
        if (const MachineIdentity& machine = m_server.target().machine;
            isHere && machine.gpuMemoryBytes && suggestsOutOfMemory(trial.error))
            trial.error = trial.error.trimmed() + ' ' + gpuLimitAdvice(machine);
        trial.error = redacted(trial.error, m_sweep.secrets);
    }
    co_return observation;
}

Task<> RoundSender::addWhatFollowed(Observation& observation, const std::optional<ServerState>& before)
{
    if (std::any_of(observation.trials.begin(), observation.trials.end(), brokeOff)) {
        if (!plays(observation.trials.front().cell.mode))
            co_await explainFailure(observation.trials);
        co_return;
    }
    if (before)
        co_await addTraffic(observation.trials, *before);
    co_await addLogProof(observation);
}

Task<> RoundSender::explainFailure(std::vector<TrialRecord>& trials)
{
    co_await explainDeath(trials);
    co_await addCauseFromLog(trials);
    for (TrialRecord& trial : trials)
        trial.error = redacted(trial.error, m_sweep.secrets);
}

Task<RoundResult> RoundSender::store(std::vector<TrialRecord> trials)
{
    const qint64 number = m_sweep.session().lastNumber() + 1;
    const TrialRecord& first = trials.front();
    // A further turn is not part of `promptUnits`, so its count says nothing about them. Nor does that of
    // another text.
    const bool measuresLength = !cacheExpectationOf(first).addsTurn() && !first.textNumber &&
                                first.role != Role::FirstRequest && !brokeOff(first);
    if (prompts.kind != PromptKind::TokenIds && measuresLength && first.usage.promptTokens)
        prompts.calibration.learn(first.promptUnits, *first.usage.promptTokens);
    std::vector<RecordBody> bodies;
    for (TrialRecord& trial : trials) {
        trial.round = number;
        bodies.emplace_back(std::move(trial));
    }
    co_await m_sweep.record(std::move(bodies));
    co_return *m_sweep.session().result(m_server.target().spec.key).round(number);
}

Task<RoundResult> RoundSender::send(RoundRequest request, std::optional<qint64> patienceMs)
{
    Observation observation = co_await observe(request, patienceMs);
    const RoundResult round = co_await store(std::move(observation.trials));
    if (const TrialResult& step = round.streams.front(); step.record->isStepOfPass()) {
        const int aim = step.record->sentTokens;
        m_passPrompt.keep(step.record->round, std::move(observation.firstReport.generated),
                          step.figures.outputTokens.value_or(step.timing.tokens),
                          round.status == Status::Accepted && request.addedTokens > 1
                              ? step.figures.promptTokens.value_or(aim) - aim
                              : 0);
    }
    co_return round;
}

Task<ServerState> RoundSender::waitForIdle()
{
    // A server that stayed busy through the last wait will probably do so again, so this wait is much shorter.
    const qint64 idleMs = m_sweep.request().timeouts.idleMs;
    const qint64 allowedUs = (m_staysBusy ? idleMs / 20 : idleMs) * 1000;
    const qint64 beganUs = monotonicUs();
    ServerState state = co_await m_server.dialect().state();
    for (int polls = 1; state.busy > 0 && monotonicUs() - beganUs < allowedUs; ++polls) {
        if (polls == 10 && !m_staysBusy)
            emit m_sweep.warned("The server is busy with other requests; waiting for it to be idle.");
        co_await sleepFor(std::min(25 * polls, 500));
        state = co_await m_server.dialect().state();
    }
    m_staysBusy = state.busy > 0;
    co_return state;
}

Task<std::vector<StreamReport>> RoundSender::stream(const RoundRequest& request, const QList<HttpRequest>& messages,
                                                    qint64 prefillMs)
{
    std::vector<StreamReader> readers;
    readers.reserve(messages.size());
    while (std::ssize(readers) < messages.size())
        readers.emplace_back(m_server.dialect().decoder(), request.outputTokens);
    const int progressMs = m_sweep.request().progressMs;
    qint64 shownUs = 0;
    // Turns follow each other without a break, so they share one reading a second.
    if (!request.turn)
        m_sampledUs = monotonicUs();
    const std::function<void()> tick = [&] {
        if (monotonicUs() - m_sampledUs > 1'000'000)
            sampleMemory();
        if (monotonicUs() - shownUs < progressMs * qint64{1000} || (request.turn && request.turn->agent > 1))
            return;
        shownUs = monotonicUs();
        QList<LiveStream> live;
        for (const StreamReader& reader : readers)
            live << LiveStream{reader.report().prefillShare, reader.report().events, reader.report().prefill,
                               request.promptTokens + request.addedTokens};
        m_sweep.showStreams(std::move(live));
    };
    const StreamDeadlines deadlines{prefillMs, m_sweep.request().timeouts.betweenTokensMs};
    const WireTiming timing{progressMs * 2 / 5, request.turn ? request.turn->dueUs : std::nullopt};
    co_await runStreams(m_server.client(), messages, readers, deadlines, tick, timing);
    if (!request.turn)
        sampleMemory();
    std::vector<StreamReport> reports;
    reports.reserve(readers.size());
    for (const StreamReader& reader : readers)
        reports.push_back(reader.report());
    m_showsPrefillSteps |= reports.front().showedPrefillSteps && request.expectedCachedTokens == 0;
    co_return reports;
}

Task<> RoundSender::addTraffic(std::vector<TrialRecord>& trials, const ServerState& before)
{
    ServerState after = co_await m_server.dialect().state();
    // For a moment, the server may still count our own request as running.
    for (int polls = 0; after.busy > 0 && polls < 3; ++polls) {
        co_await sleepFor(15);
        after = co_await m_server.dialect().state();
    }
    for (TrialRecord& trial : trials)
        trial.traffic = trafficBetween(before, after);
    Usage& usage = trials.front().usage;
    if (const auto drafted = growth(before.draftTokens, after.draftTokens); drafted > 0 && !usage.draftTokens) {
        usage.draftTokens = static_cast<int>(*drafted);
        usage.draftAccepted = static_cast<int>(growth(before.draftAccepted, after.draftAccepted).value_or(0));
    }
}

Task<> RoundSender::addLogProof(Observation& observation)
{
    TrialRecord& trial = observation.trials.front();
    m_counterRose |= trial.usage.cachedTokens > trial.sentTokens / 2;
    if (!m_server.hasLog() || trial.cell.concurrency > 1 || m_counterRose)
        co_return;
    // The line may be written just after the reply. A log that has never had one is not waited for.
    constexpr int mostSilentRounds = 3;
    QString lines = m_server.takeLog();
    for (int polls = 0; polls < 20 && m_silentLogRounds < mostSilentRounds && !readLogProof(lines).provesCache();
         ++polls) {
        co_await sleepFor(5);
        lines += m_server.takeLog();
    }
    const LogProof proof = readLogProof(lines);
    m_silentLogRounds = proof.provesCache() ? 0 : m_silentLogRounds + 1;
    trial.logCachedTokens = proof.cachedTokens;
    trial.logProcessedTokens = proof.processedTokens;
    observation.heldCacheBytes = proof.heldCacheBytes;
}

Task<> RoundSender::explainDeath(std::vector<TrialRecord>& trials)
{
    LaunchedServer* process = m_server.process();
    if (!process)
        co_return;
    const bool died = co_await process->diesWithin(trials.front().ending == Ending::ServerError ? 0 : 500);
    if (!died || trials.front().error.contains(process->exitReport()))
        co_return;
    // The system kills a process when memory runs out, but so may a person. Twice at one tier points to memory.
    const int tier = trials.front().cell.context;
    const bool killedAgain = process->wasKilled() && m_killedAtTiers.contains(tier);
    if (process->wasKilled())
        m_killedAtTiers << tier;
    const QString cause =
        killedAgain ? " It was killed twice at this tier, as happens when the machine is out of memory. " : " ";
    for (TrialRecord& trial : trials) {
        if (brokeOff(trial)) {
            trial.ending = Ending::Cut;
            trial.error += cause + process->exitReport();
        }
    }
}

Task<> RoundSender::addCauseFromLog(std::vector<TrialRecord>& trials)
{
    const auto isUnexplained = [](const TrialRecord& trial) {
        const bool blamesRequest = trial.httpStatus >= 400 && trial.httpStatus < 500 && trial.httpStatus != 404;
        return brokeOff(trial) && !blamesRequest && !saysOutOfMemory(trial.error);
    };
    if (!m_server.hasLog() || std::none_of(trials.begin(), trials.end(), isUnexplained))
        co_return;
    // The line may be written just after the reply.
    QString lines = m_server.threadDeath();
    lines += m_server.takeLog();
    for (int polls = 0; polls < 10 && causeIn(lines).isEmpty() && !m_server.hasDied(); ++polls) {
        co_await sleepFor(20);
        lines += m_server.takeLog();
    }
    const QString cause = causeIn(lines);
    for (TrialRecord& trial : trials) {
        if (!cause.isEmpty() && isUnexplained(trial) && !trial.error.contains(cause))
            trial.error = text("%1 Its log says “%2”.", trial.error.trimmed(), cause);
    }
}

qint64 RoundSender::prefillDeadlineMs(const RoundRequest& request) const
{
    const Timeouts& timeouts = m_sweep.request().timeouts;
    const CellKey& cell = request.cell;
    const double forecastMs = expectedTtftMs(m_sweep.session().result(cell.row), request.promptTokens).value_or(0);
    // A forecast from short prompts misses the cost of attention, and more so the longer the prompt is.
    const double mostTimesForecast = 20 * std::max(1.0, request.promptTokens / 65'536.0);
    const double byTokenMs = request.promptTokens * timeouts.prefillPerTokenMs;
    const double streamMs =
        forecastMs > 0 ? std::clamp(byTokenMs, 5 * forecastMs, mostTimesForecast * forecastMs) : byTokenMs;
    const bool first = request.role == Role::FirstRequest || request.startsCold;
    if (m_showsPrefillSteps && forecastMs > 0 && !first) {
        // A step is usually 2,048 tokens, and at the end of a prompt it takes up to four times the average.
        constexpr double longestStepTokens = 8192;
        const double stepMs = forecastMs * std::min(1.0, longestStepTokens / request.promptTokens);
        return std::max(timeouts.prefillMs, qRound64(5 * stepMs * cell.concurrency));
    }
    const bool mayLoad = first && m_server.dialect().traits.loadsByRequest;
    return (mayLoad ? timeouts.firstRequestMs : timeouts.prefillMs * (first ? 2 : 1)) +
           qRound64(streamMs * cell.concurrency);
}

void RoundSender::sampleMemory()
{
    m_sampledUs = monotonicUs();
    if (const auto processId = m_server.process() ? m_server.process()->processId() : m_server.attachedProcess)
        m_peakMemory = std::max(m_peakMemory, platform::memoryOfProcessTree(*processId));
}

} // namespace twinbench
