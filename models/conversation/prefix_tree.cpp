#include "models/conversation/prefix_tree.h"

#include <algorithm>

namespace twinbench {

void PrefixTree::add(Turn turn, const std::vector<PromptBlock>& blocks)
{
    const auto index = static_cast<int>(conversation.turns.size());
    std::optional<int> from;
    int parent = 0;
    int endTokens = 0;
    for (const PromptBlock& block : blocks) {
        endTokens = std::min(endTokens + block.tokens, turn.promptTokens);
        Node& node = m_children[{parent, block.id}];
        if (node.number == 0) {
            node = {static_cast<int>(m_children.size()), index, endTokens};
        } else {
            from = node.turn;
            turn.sharedTokens = std::min(endTokens, node.endTokens);
        }
        parent = node.number;
    }
    conversation.add(std::move(turn), from);
}

} // namespace twinbench
