#pragma once

#include "models/common/names.h"

#include <QByteArray>

#include <array>
#include <vector>

namespace twinbench {

namespace limits {
constexpr int maxTurns = 20'000;
} // namespace limits

/// What a turn of the cache audit does to the prompt.
enum class AuditCase { Append, EditTail, EditMiddle, ChangeHead, Compact, OtherConversation, Idle };

template <>
struct EnumNames<AuditCase> {
    static constexpr std::array names{"append",  "edit-tail",          "edit-middle", "change-head",
                                      "compact", "other-conversation", "idle"};
};

/// One request of an agent. Its prompt is the start of an earlier turn's, and then tokens of its own.
struct Turn {
    /// The main conversation is 1, and each sub-agent has a number of its own.
    int conversation = 1;
    /// The index of the turn that first sent, or was answered with, the last of the shared tokens.
    std::optional<int> base;
    /// More than the base's prompt if its reply is kept too. Always less than `promptTokens`.
    int sharedTokens = 0;
    int promptTokens = 0;
    int outputTokens = 0;
    /// How long a tool or a person took before it, from the end of the last reply.
    qint64 pauseMs = 0;
    std::optional<AuditCase> auditCase;
    /// JSON, where a trace holds the request's own text. The token counts are then estimates.
    QByteArray messages;
    QByteArray tools;

    bool operator==(const Turn&) const = default;
};

/// What one agent sends, in order. Each turn waits for the reply to the one before.
struct Conversation {
    std::vector<Turn> turns;

    /// Adds a turn that shares `turn.sharedTokens` with the prompt and reply of the turn at `from`.
    void add(Turn turn, std::optional<int> from);
    /// The most tokens that a prompt and its reply hold together.
    int longestRequest() const;
    bool hasOwnText() const { return !turns.empty() && !turns.front().messages.isEmpty(); }
};

} // namespace twinbench
