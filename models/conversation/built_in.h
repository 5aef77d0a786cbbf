#pragma once

#include "models/conversation/conversation.h"

namespace twinbench {

constexpr int usualTurnCount = 24;
constexpr int usualReplyTokens = 200;

/// A coding agent's conversation in the shape that published traces have. It is the same on every machine, and differs
/// from agent to agent, so that their long turns do not all come at once. `replyTokens` is the median reply.
Conversation builtInConversation(int startTokens, int turns, int replyTokens, int agent = 1);

/// A first turn of about that length, and then one for each `AuditCase`.
Conversation auditConversation(int tokens);

} // namespace twinbench
