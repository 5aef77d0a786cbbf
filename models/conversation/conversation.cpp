#include "models/conversation/conversation.h"

#include <algorithm>

namespace twinbench {

void Conversation::add(Turn turn, std::optional<int> from)
{
    // A server reads the last token in any case, and mlx_lm.server dies of a prompt that is wholly in its cache.
    turn.sharedTokens = from ? std::min(turn.sharedTokens, turn.promptTokens - 1) : 0;
    while (from && turn.sharedTokens <= turns[*from].sharedTokens)
        from = turns[*from].base;
    turn.base = from;
    turns.push_back(std::move(turn));
}

int Conversation::longestRequest() const
{
    int longest = 0;
    for (const Turn& turn : turns)
        longest = std::max(longest, turn.promptTokens + turn.outputTokens);
    return longest;
}

} // namespace twinbench
