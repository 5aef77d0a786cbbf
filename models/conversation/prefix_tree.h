#pragma once

#include "models/conversation/conversation.h"

#include <QHash>

namespace twinbench {

/// A stretch of a prompt. Two prompts share all up to a block if they have the same ids up to there.
struct PromptBlock {
    quint64 id = 0;
    int tokens = 0;
};

/// Builds a conversation from prompts that are given as blocks, by finding what each shares with the earlier ones.
class PrefixTree {
public:
    void add(Turn turn, const std::vector<PromptBlock>& blocks);
    /// Later prompts share nothing with the earlier ones, whatever their ids.
    void forgetPrompts() { m_children.clear(); }

    Conversation conversation;

private:
    struct Node {
        int number = 0;
        /// The turn that first sent it, and where the block ended there.
        int turn = 0;
        int endTokens = 0;
    };

    /// By the number of the parent, and the block's id. The root is 0.
    QHash<std::pair<int, quint64>, Node> m_children;
};

} // namespace twinbench
