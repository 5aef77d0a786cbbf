#pragma once

#include "models/prompts/prompt_maker.h"

namespace twinbench {

/// The prompts of one agent in one play. They are filler that follows from the salt, around the replies that the server
/// really gave, unless the trace has text of its own.
class TurnPrompts {
public:
    /// The conversation must outlive it. Without `takesChat`, a trace's messages are sent as plain text.
    TurnPrompts(const Conversation& conversation, const PromptMaker& maker, quint64 salt, bool takesChat);

    /// All turns before it must have been given their reply.
    Prompt promptOf(int index) const;
    quint64 saltOf(int index) const;
    /// In the order of the turns. A turn that failed has an empty one.
    void addReply(Generated reply, int replyTokens);
    /// What is recorded of the turn, but for its times.
    TurnRecord placeOf(int index) const;
    /// How many of the turn's tokens the server has certainly seen, in that order.
    int expectedCachedTokens(int index) const;

private:
    struct Reply {
        Generated generated;
        int tokens = 0;
        /// The prompt can hold it as the server has it.
        bool isExact = false;
    };

    /// Whether the prompt holds the base's reply just as the server wrote it.
    bool keepsReply(int index) const;
    Prompt filler(quint64 salt, int tokens, bool isWhole) const;
    Prompt recordedPrompt(const Turn& turn) const;

    const Conversation& m_conversation;
    PromptKind m_kind;
    IdRange m_ids;
    /// Fixed for the play, since a later estimate would change the text of earlier turns.
    double m_tokensPerWord;
    quint64 m_salt;
    bool m_takesChat;
    std::vector<Reply> m_replies;
};

} // namespace twinbench
