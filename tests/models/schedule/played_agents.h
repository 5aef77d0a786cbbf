#pragma once

#include "models/common/random.h"
#include "models/plan/plays.h"
#include "models/prompts/turn_prompts.h"
#include "tests/models/schedule/played_run.h"

#include <cmath>
#include <cstring>
#include <deque>

namespace twinbench::test {

/// A run of conversations against a simulated server. That reads one prompt at a time, decodes in its slots, and finds
/// its cached tokens by comparing the real prompts, so it knows nothing of what Twinbench expects.
struct PlayedAgents : PlayedRun {
    explicit PlayedAgents(const Plan& plan, quint64 seed = 1) : PlayedRun(plan), random(seed)
    {
        onWarmUp = [this](const QString& row) { warmUp(row); };
        turnsOf = [this](const RoundRequest& request) { return playOut(request); };
        alter = [this](TrialRecord& check) {
            check.events.gapsUs.front() = qRound64(1000 * (overheadMs + prefillMs(0, check.sentTokens)));
        };
    }

    static Plan planOfWorkload(WorkloadKind workload, int tier, const QStringList& rows = {"a"})
    {
        Plan plan = withWorkload(planOf(rows, {tier}), workload);
        plan.trials = 1;
        plan.outputTokens = 20;
        return plan;
    }

    const Session& session() const { return builder.session(); }
    const CellResult& cell(int agents = 1, const QString& row = "r1") const
    {
        return builder.cell({row, session().plan().contexts.first(), session().plan().modes.first(), agents});
    }

    double prefillMs(int from, int to) const { return (to - from) * tokenMs * (1 + (from + to) / 2.0 / 20'000); }

    /// The prompts that the cache holds, and the size of its blocks.
    size_t cachedPrompts = 100;
    int block = 1;
    int mostCachedTokens = 1 << 30;
    bool canRewind = true;
    /// Like llama-server's host cache, it passes over an older prompt of which less than this share would be kept.
    double leastShareFetched = 0;
    double dropsAfterIdleMs = 1e12;
    bool hasCounter = true;
    /// It counts what it found, and reads it all the same.
    bool rereadsWhatItCounts = false;
    bool rereadsEdits = false;
    int slotCount = 8;
    double tokenMs = 1;
    double decodeMs = 25;
    double overheadMs = 20;
    /// Each time is off by up to this share.
    double noise = 0;
    std::optional<Conversation> trace;
    std::function<void(TrialRecord&)> alterTurn;
    /// What the rereading really took, in all.
    double trueLostMs = 0;
    Random random;

private:
    struct Agent {
        Conversation conversation;
        std::optional<TurnPrompts> prompts;
        int next = 0;
        double dueMs = 0;
    };

    double luck() { return std::exp(noise * (random.below(2001) / 1000.0 - 1)); }

    void warmUp(const QString& row)
    {
        for (const auto& [tokens, mode] :
             {std::pair(16, Mode::Uncached), {512, Mode::Uncached}, {512, Mode::Cached}, {2560, Mode::Uncached}}) {
            const int cached = mode == Mode::Cached && cachedPrompts > 0 ? 511 / block * block : 0;
            const double readingMs = tokens > 16 ? prefillMs(rereadsWhatItCounts ? 0 : cached, tokens) * luck() : 0;
            TrialRecord trial = trialOf({row, tokens, mode}, overheadMs + readingMs);
            trial.role = tokens > 16 ? Role::WarmUp : Role::FirstRequest;
            trial.usage.cachedTokens = hasCounter ? std::optional(cached) : std::nullopt;
            builder.addTrial(trial);
        }
    }

    /// By halving with memcmp, since a loop over the ids is slow in a build without optimisation.
    static int sharedBy(const std::vector<int>& one, const std::vector<int>& other)
    {
        size_t low = 0;
        for (size_t high = std::min(one.size(), other.size()); low < high;) {
            const size_t middle = (low + high + 1) / 2;
            const bool isShared = std::memcmp(one.data() + low, other.data() + low, (middle - low) * sizeof(int)) == 0;
            (isShared ? low : high) = isShared ? middle : middle - 1;
        }
        return static_cast<int>(low);
    }

    /// What the cache gives, and what a perfect one would.
    std::pair<int, int> lookUp(const std::vector<int>& ids, const std::vector<int>& reply)
    {
        int cached = 0;
        int reusable = 0;
        auto best = m_cache.end();
        for (auto held = m_cache.begin(); held != m_cache.end(); ++held) {
            const auto shared = sharedBy(ids, *held);
            const bool isFetched = &*held == &m_cache.back() || shared >= leastShareFetched * std::ssize(*held);
            if (isFetched && (canRewind || shared == std::ssize(*held)) && shared > cached)
                std::tie(cached, best) = std::pair(shared, held);
        }
        for (const std::vector<int>& earlier : m_seen)
            reusable = std::max(reusable, sharedBy(ids, earlier));
        if (best != m_cache.end() && cached > 16)
            m_cache.erase(best);
        m_cache.push_back(ids);
        m_cache.back().insert(m_cache.back().end(), reply.begin(), reply.end() - 1);
        if (isTracked())
            m_seen.push_back(m_cache.back());
        while (m_cache.size() > cachedPrompts)
            m_cache.pop_front();
        return {std::min(cached, mostCachedTokens) / block * block, reusable};
    }

    bool isTracked() const { return sent.last().cell.concurrency == 1; }

    TrialRecord serve(const RoundRequest& request, Agent& agent, int number, double& readerFreeMs, double& slotFreeMs)
    {
        const int index = agent.next++;
        const Turn& turn = agent.conversation.turns[index];
        const qint64 pauseMs = pauseBefore(turn, session().plan(), request.cell);
        if (static_cast<double>(pauseMs) > dropsAfterIdleMs)
            m_cache.clear();
        const std::vector<int> reply(turn.outputTokens, 5);
        const auto [cached, reusable] = lookUp(agent.prompts->promptOf(index).ids, reply);
        const bool isEdit = !agent.prompts->placeOf(index).keepsReply;
        const int readFrom = rereadsWhatItCounts || (rereadsEdits && isEdit) ? 0 : cached;
        trueLostMs += prefillMs(readFrom, std::max(readFrom, reusable));
        readerFreeMs = std::max({agent.dueMs, readerFreeMs, slotFreeMs}) +
                       (overheadMs + prefillMs(readFrom, turn.promptTokens)) * luck();
        const double tokenGapMs = decodeMs * luck();
        slotFreeMs = readerFreeMs + (turn.outputTokens - 1) * tokenGapMs;
        TrialRecord trial = trialOf({request.cell.row, turn.promptTokens}, readerFreeMs - agent.dueMs,
                                    1000 / tokenGapMs, turn.outputTokens);
        trial.cell = request.cell;
        std::tie(trial.trial, trial.attempt, trial.stream) = std::tie(request.trial, request.attempt, number);
        trial.laterLaunch = request.launch > 1 ? std::optional(request.launch) : std::nullopt;
        trial.salt = agent.prompts->saltOf(index);
        trial.offsetUs = qRound64(agent.dueMs * 1000);
        trial.expectedCachedTokens = agent.prompts->expectedCachedTokens(index);
        trial.usage.cachedTokens = hasCounter ? std::optional(cached) : std::nullopt;
        trial.turn = agent.prompts->placeOf(index);
        trial.turn->pauseMs = pauseMs;
        agent.prompts->addReply({{}, reply}, turn.outputTokens);
        if (agent.next < std::ssize(agent.conversation.turns))
            agent.dueMs = slotFreeMs + static_cast<double>(pauseBefore(agent.conversation.turns[agent.next],
                                                                       session().plan(), request.cell)) *
                                           luck();
        else
            agent.dueMs = over;
        if (alterTurn)
            alterTurn(trial);
        return trial;
    }

    std::vector<TrialRecord> playOut(const RoundRequest& request)
    {
        m_seen.clear();
        m_cache.clear();
        std::vector<Agent> agents(request.salts.size());
        for (int index = 0; index < std::ssize(agents); ++index) {
            Agent& agent = agents[index];
            agent.conversation = trace.value_or(conversationOf(session().plan(), request.cell, index + 1));
            agent.prompts.emplace(agent.conversation, PromptMaker(QString()),
                                  hashed(request.salts[index], random.next()), true);
            agent.dueMs = 100.0 * index;
        }
        std::vector<double> slotsFreeMs(slotCount);
        double readerFreeMs = 0;
        std::vector<TrialRecord> turns;
        for (auto agent = agents.begin(); agent->dueMs < over;
             agent = std::ranges::min_element(agents, {}, &Agent::dueMs)) {
            turns.push_back(serve(request, *agent, static_cast<int>(agent - agents.begin()) + 1, readerFreeMs,
                                  *std::ranges::min_element(slotsFreeMs)));
        }
        turns.back().turn->end = turns.back().turn->end.value_or(PlayEnd::Whole);
        return turns;
    }

    static constexpr double over = 1e15;
    std::deque<std::vector<int>> m_cache;
    std::vector<std::vector<int>> m_seen;
};

} // namespace twinbench::test
