#include "models/conversation/built_in.h"

#include <algorithm>
#include <span>

// Integers only, so that twins draw the same conversation with any compiler.

namespace twinbench {
namespace {

struct Quantile {
    int perMille = 0;
    int value = 0;
};

// From WEKA's traces of Claude Code: new tokens have a median of 770, a 90th percentile of 4,814 and a 99th of 41K, and
// replies a median of 230 and a 90th percentile of 937. Lengths are in thousandths of their median.
constexpr Quantile newTokenShape[] = {{0, 60},     {250, 350},    {500, 1000},   {750, 2600},
                                      {900, 6250}, {970, 16'000}, {1000, 53'000}};
constexpr Quantile replyShape[] = {{0, 200}, {250, 520}, {500, 1000}, {750, 1800}, {900, 4000}, {1000, 6000}};
// From TraceLab: a tool takes 0.3 s at the median, and a person 1.4 min. In milliseconds.
constexpr Quantile pauseShape[] = {{0, 100}, {450, 300}, {750, 1500}, {900, 6000}, {920, 30'000}, {1000, 140'000}};

/// Steps of an irrational size cover a distribution evenly, so that even ten turns have its median and its tail.
int drawn(std::span<const Quantile> shape, qint64 index, int stepPerMillion)
{
    const auto place = static_cast<int>((500'000 + index * stepPerMillion) % 1'000'000 / 1000);
    const auto above = std::ranges::upper_bound(shape, place, {}, &Quantile::perMille);
    const Quantile& below = *std::prev(above);
    return below.value + (above->value - below.value) * (place - below.perMille) / (above->perMille - below.perMille);
}

int scaled(int tokens, int perMille)
{
    return static_cast<int>(qint64{tokens} * perMille / 1000);
}

/// The turn that follows the last one's prompt and reply, less `droppedTokens`, with `newTokens` of its own.
Turn turnAfter(const Turn& last, int droppedTokens, int newTokens)
{
    const int shared = last.promptTokens + last.outputTokens - droppedTokens;
    return {.conversation = last.conversation, .sharedTokens = shared, .promptTokens = shared + newTokens};
}

} // namespace

Conversation builtInConversation(int startTokens, int turns, int replyTokens, int agent)
{
    constexpr int fewestNewTokens = 24;
    constexpr int longestEdit = 2048;
    // Tools and system prompt are about half of a first request, and the last is about five times as long.
    const int head = startTokens / 2;
    const int compactsAt = 5 * startTokens + 20 * replyTokens;
    const int usualNewTokens = std::min(770, startTokens / 2);
    Conversation conversation;
    for (int number = 0; number < turns; ++number) {
        const int index = number + 37 * (agent - 1);
        Turn turn{.promptTokens = startTokens};
        if (number > 0) {
            const Turn& last = conversation.turns.back();
            const int newTokens =
                std::max(fewestNewTokens,
                         std::min(scaled(usualNewTokens, drawn(newTokenShape, index - 1, 618'034)), startTokens));
            turn = turnAfter(last, 0, newTokens);
            // In those traces one turn in twenty rewrites the end of the prompt, and one in seventy-five cuts deeper.
            if ((index % 75 == 19 && turn.promptTokens > startTokens * 5 / 4) || turn.promptTokens > compactsAt) {
                turn = {.sharedTokens = head, .promptTokens = head + startTokens / 8 + newTokens};
            } else if (index % 20 == 6) {
                const int edited = std::min((last.promptTokens - last.sharedTokens) / 2, longestEdit);
                turn = turnAfter(last, last.outputTokens + edited, last.outputTokens + edited + newTokens);
            }
            turn.pauseMs = drawn(pauseShape, index - 1, 732'051);
        }
        turn.outputTokens = std::max(std::min(replyTokens, 12), scaled(replyTokens, drawn(replyShape, index, 414'214)));
        conversation.add(turn, number > 0 ? std::optional(number - 1) : std::nullopt);
    }
    return conversation;
}

Conversation auditConversation(int tokens)
{
    constexpr int replyTokens = 16;
    constexpr qint64 idleMs = 10'000;
    // The time of fewer tokens would say little, since a small batch is read at another rate.
    const int step = std::clamp(tokens / 16, 80, 256);
    Conversation conversation{{{.promptTokens = tokens, .outputTokens = replyTokens}}};
    int latest = 0;
    const auto add = [&](AuditCase auditCase, Turn turn) {
        turn.auditCase = auditCase;
        turn.outputTokens = replyTokens;
        turn.pauseMs = auditCase == AuditCase::Idle ? idleMs : 0;
        conversation.add(turn, latest);
        if (turn.conversation == 1)
            latest = static_cast<int>(conversation.turns.size()) - 1;
    };
    const auto appended = [&] { return turnAfter(conversation.turns[latest], 0, step); };
    // In this order, a cache that works reads the prompt less than three times in all.
    add(AuditCase::Append, appended());
    add(AuditCase::Idle, appended());
    add(AuditCase::EditTail, turnAfter(conversation.turns[latest], replyTokens + step / 2, step));
    // To a prefix cache, a prompt with another head is another conversation. So one request serves both cases.
    add(AuditCase::ChangeHead, {.conversation = 2, .promptTokens = tokens});
    add(AuditCase::OtherConversation, appended());
    add(AuditCase::EditMiddle, {.sharedTokens = tokens / 2, .promptTokens = tokens});
    add(AuditCase::Compact, {.sharedTokens = tokens / 4, .promptTokens = tokens * 3 / 8});
    return conversation;
}

} // namespace twinbench
