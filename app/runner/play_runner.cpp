#include "app/runner/play_runner.h"

#include "app/platform/monotonic_clock.h"
#include "models/analysis/failure.h"
#include "models/plan/plays.h"
#include "models/schedule/forecast.h"

#include <algorithm>

namespace twinbench {
namespace {

/// A request is handed to the timing thread this long before it is due, which leaves time to build it and to connect.
/// Much sooner, and its idle connection would take up one of the server's threads.
constexpr qint64 handOverUs = 50'000;

} // namespace

PlayRunner::PlayRunner(Sweep& sweep, RowServer& server, RoundSender& sender, RoundRequest play)
    : m_sweep(sweep), m_server(server), m_sender(sender), m_play(std::move(play)),
      m_contextLimit(sweep.session().result(m_play.cell.row).visit->server.contextLimit)
{
    const DialectTraits& traits = server.dialect().traits;
    const bool takesChat = traits.takesRecordedChat && traits.promptKinds.contains(PromptKind::Chat);
    RoundRequest longest = m_play;
    for (const quint64 salt : m_play.salts) {
        const int number = static_cast<int>(m_agents.size()) + 1;
        const auto conversation =
            sweep.trace ? sweep.trace : std::make_shared<Conversation>(conversationOf(sweep.plan, m_play.cell, number));
        m_agents.push_back({number, conversation, TurnPrompts(*conversation, sender.prompts, salt, takesChat)});
        longest.promptTokens = std::max(longest.promptTokens, conversation->longestRequest());
    }
    // Any turn may lose its cache, and may have to wait until each other agent's has been read and answered.
    constexpr qint64 forAnotherReplyMs = 120'000;
    m_patienceMs = sender.prefillDeadlineMs(longest) + forAnotherReplyMs * (m_play.cell.concurrency - 1);
}

/// The agents' starts are spread over the time of a usual turn, so that they do not move in step.
qint64 PlayRunner::staggerUs() const
{
    const Conversation& conversation = *m_agents.front().conversation;
    std::vector<double> pausesMs;
    for (const Turn& turn : conversation.turns)
        pausesMs.push_back(static_cast<double>(pauseBefore(turn, m_sweep.plan, m_play.cell)));
    const CellKey usualTurn{m_play.cell.row, 512};
    const double turnS = expectedRoundSeconds(m_sweep.session().result(usualTurn.row), usualTurn,
                                              conversation.turns.front().outputTokens)
                             .value_or(0);
    return qRound64((turnS * 1e6 + median(pausesMs).value_or(0) * 1000) / m_play.cell.concurrency);
}

bool PlayRunner::fitsWindow(const Agent& agent, int index) const
{
    const Turn& turn = agent.conversation->turns[index];
    const bool isExact = m_sender.prompts.kind == PromptKind::TokenIds && !agent.conversation->hasOwnText();
    // Ollama would cut a prompt that is too long without a word, so text keeps some room.
    const double tokens = turn.promptTokens * agent.tokenRatio * (isExact ? 1 : 1.05) + turn.outputTokens;
    return !m_contextLimit || tokens < *m_contextLimit;
}

RoundRequest PlayRunner::requestFor(const Agent& agent, int index) const
{
    const Turn& turn = agent.conversation->turns[index];
    RoundRequest request = m_play;
    request.salts = {agent.prompts.saltOf(index)};
    request.promptTokens = turn.promptTokens;
    request.outputTokens = turn.outputTokens;
    request.expectedCachedTokens = agent.prompts.expectedCachedTokens(index);
    request.turn = TurnRequest{agent.prompts.promptOf(index), agent.prompts.placeOf(index), agent.number, m_beganUs};
    request.turn->place.pauseMs = pauseBefore(turn, m_sweep.plan, m_play.cell);
    request.turn->prompt.wantsReplyIds &= m_sweep.plan.keepsReplies();
    return request;
}

/// A lone agent holds nobody up, so its wait simply counts from when it sends.
Task<> PlayRunner::restUntilDue(RoundRequest& request, qint64 readyUs)
{
    const qint64 pauseMs = request.turn->place.pauseMs;
    if (m_agents.size() == 1) {
        if (pauseMs > 0)
            co_await m_sweep.clock().rest(pauseMs);
        co_return;
    }
    request.turn->dueUs = readyUs + pauseMs * 1000;
    if (const qint64 spareUs = *request.turn->dueUs - handOverUs - monotonicUs(); spareUs > 0)
        co_await sleepFor(spareUs / 1000);
}

Task<> PlayRunner::play(Agent& agent, qint64 startUs)
{
    qint64 readyUs = startUs;
    bool goesOn = true;
    for (int index = 0; goesOn; ++index) {
        RoundRequest request = requestFor(agent, index);
        co_await restUntilDue(request, readyUs);
        Observation seen = co_await m_sender.observe(std::move(request), m_patienceMs);
        TrialRecord& turn = seen.trials.front();
        const bool hasFailed = brokeOff(turn);
        const StreamTiming timing = timeStream(turn.events, turn.usage.outputTokens);
        readyUs = hasFailed ? monotonicUs() : m_beganUs + turn.offsetUs + timing.lastUs;
        agent.prompts.addReply(hasFailed ? Generated() : std::move(seen.firstReport.generated),
                               hasFailed ? 0 : timing.tokens);
        if (turn.usage.promptTokens)
            agent.tokenRatio = 1.0 * *turn.usage.promptTokens / turn.sentTokens;
        goesOn = co_await conclude(std::move(turn), agent, index);
    }
}

/// An overloaded server may refuse a request now and then, which is a miss. One that has broken refuses them all.
bool PlayRunner::breaksPlay(const TrialRecord& turn)
{
    constexpr int mostFailuresOfAnAgent = 3;
    const bool hasFailed = brokeOff(turn) || !turn.otherModel.isEmpty();
    m_failuresInARow = hasFailed ? m_failuresInARow + 1 : 0;
    // Without its failed turn a lone agent's play has no total, so it had better begin again at once.
    return hasFailed &&
           (m_agents.size() == 1 || m_server.hasDied() || turn.ending == Ending::Stalled ||
            suggestsOutOfMemory(turn.error) || m_failuresInARow >= mostFailuresOfAnAgent * std::ssize(m_agents));
}

Task<bool> PlayRunner::conclude(TrialRecord turn, const Agent& agent, int index)
{
    if (m_lastTurn)
        co_return false;
    const bool hasMore = index + 1 < std::ssize(agent.conversation->turns);
    const bool wasTooLong = m_agents.size() == 1 && index > 0 && brokeOff(turn) && saysOverContext(turn.error);
    const bool isBroken = !wasTooLong && breaksPlay(turn);
    const bool goesOn = hasMore && !wasTooLong && !isBroken && fitsWindow(agent, index + 1);
    m_isCut |= wasTooLong || (hasMore && !goesOn);
    if (!goesOn && (--m_agentsPlaying == 0 || isBroken)) {
        turn.turn->end = isBroken ? PlayEnd::Broken : m_isCut ? PlayEnd::Cut : PlayEnd::Whole;
        m_lastTurn = std::move(turn);
        m_over.notify();
        co_return false;
    }
    co_await record(std::move(turn));
    co_return goesOn;
}

Task<> PlayRunner::record(TrialRecord turn)
{
    if (m_round == 0)
        m_round = m_sweep.session().lastNumber() + 1;
    turn.round = m_round;
    return m_sweep.record(std::move(turn));
}

Task<RoundResult> PlayRunner::run()
{
    const ServerState before = co_await m_sender.waitForIdle();
    const qint64 apartUs = staggerUs();
    m_beganUs = monotonicUs();
    m_agentsPlaying = m_agents.size();
    std::vector<Task<>> playing;
    playing.reserve(m_agents.size());
    for (Agent& agent : m_agents) {
        playing.push_back(play(agent, m_beganUs + 2 * handOverUs + (agent.number - 1) * apartUs));
        playing.back().start();
    }
    co_await m_over.wait();
    playing.clear();

    std::vector<TrialRecord> last(1, *m_lastTurn);
    if (brokeOff(last.front()))
        co_await m_sender.explainFailure(last);
    else
        co_await m_sender.addTraffic(last, before);
    co_await record(last.front());
    co_return *m_sweep.session().result(m_play.cell.row).round(m_round);
}

} // namespace twinbench
