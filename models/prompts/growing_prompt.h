#pragma once

#include "models/prompts/prompt_maker.h"

namespace twinbench {

/// The prompt of the pass that is under way. Each step adds to the prompt and the reply of an earlier one, so that a
/// server which cannot rewind its cache still has all of it.
class GrowingPrompt {
public:
    /// Names an earlier step by the number of its round.
    struct Base {
        qint64 round = 0;
        bool keepsReply = true;

        bool operator==(const Base&) const = default;
    };

    /// Begins a pass, and forgets the one before.
    Prompt start(const PromptMaker& maker, quint64 salt, int units);
    /// The base must have been kept. One token is one word, without the cue to keep writing.
    Prompt extend(const PromptMaker& maker, const Base& base, quint64 salt, int addedTokens);
    /// Lets later steps build on the prompt that was made last. `excessTokens` is by how much the server's count of it
    /// exceeded the aim, if it added to an earlier one.
    void keep(qint64 round, Generated reply, int replyTokens, int excessTokens);

private:
    struct Piece {
        std::optional<Base> base;
        Prompt added;
        Generated reply;
        /// The reply's tokens whose ids the server did not tell. New ids take their place.
        int lostIds = 0;
        /// How far into the analyst's text the prompt has come.
        int endOfOwnText = 0;
    };

    Prompt wholePrompt() const;

    std::map<qint64, Piece> m_kept;
    Piece m_latest;
    /// Replies and chat templates count differently as part of a prompt, but by about the same at each step.
    int m_excessTokens = 0;
};

} // namespace twinbench
