#include "models/prompts/turn_prompts.h"

#include "models/common/json.h"
#include "models/common/random.h"

#include <algorithm>

namespace twinbench {
namespace {

void putInFront(Json& content, const QString& words)
{
    if (content.is_array())
        content.insert(content.begin(), Json{{"type", "text"}, {"text", jsonText(words)}});
    else
        content = jsonText(words + textAt(content, {}));
}

/// In the manner of a chat template, so that a turn begins with all of the turn before it.
QString asPlainText(const Json& messages, const Json& tools)
{
    QString plain = tools.is_null() ? QString() : QString::fromUtf8(dumpJson(tools)) + "\n\n";
    for (const Json& message : messages) {
        plain += textAt(message, "role") + ":\n";
        for (const char* part : {"content", "tool_calls"}) {
            if (const Json& value = jsonAt(message, part); !value.is_null())
                plain += (value.is_string() ? textAt(value, {}) : QString::fromUtf8(dumpJson(value))) + "\n\n";
        }
    }
    return plain + "assistant:\n";
}

} // namespace

TurnPrompts::TurnPrompts(const Conversation& conversation, const PromptMaker& maker, quint64 salt, bool takesChat)
    : m_conversation(conversation), m_kind(maker.kind), m_ids(maker.ids),
      m_tokensPerWord(maker.calibration.tokensPerUnit()), m_salt(salt), m_takesChat(takesChat)
{
}

quint64 TurnPrompts::saltOf(int index) const
{
    return hashed(m_salt, static_cast<quint64>(index));
}

void TurnPrompts::addReply(Generated reply, int replyTokens)
{
    const int asked = m_conversation.turns[m_replies.size()].outputTokens;
    if (m_kind == PromptKind::TokenIds) {
        // llama-server leaves out the id of a token that ends within a character.
        const bool isExact = replyTokens > 0 && std::ssize(reply.ids) == replyTokens && replyTokens <= asked;
        reply.ids.resize(std::min<size_t>(reply.ids.size(), asked));
        const auto kept = static_cast<int>(reply.ids.size());
        m_replies.push_back({{{}, std::move(reply.ids)}, kept, isExact});
    } else {
        m_replies.push_back({{std::move(reply.text), {}}, std::min(replyTokens, asked), replyTokens > 0});
    }
}

bool TurnPrompts::keepsReply(int index) const
{
    const Turn& turn = m_conversation.turns[index];
    return turn.base && turn.sharedTokens > m_conversation.turns[*turn.base].promptTokens &&
           m_replies[*turn.base].isExact;
}

TurnRecord TurnPrompts::placeOf(int index) const
{
    const Turn& turn = m_conversation.turns[index];
    return {.number = index + 1,
            .plannedTurns = static_cast<int>(m_conversation.turns.size()),
            .conversation = turn.conversation,
            .base = turn.base ? std::optional(*turn.base + 1) : std::nullopt,
            .keepsReply = keepsReply(index),
            .hasOwnText = m_conversation.hasOwnText(),
            .auditCase = turn.auditCase};
}

int TurnPrompts::expectedCachedTokens(int index) const
{
    const Turn& turn = m_conversation.turns[index];
    if (!turn.base)
        return 0;
    const int basePrompt = m_conversation.turns[*turn.base].promptTokens;
    // A reply's last token was written and never read, so it is in no cache.
    return keepsReply(index) ? basePrompt + m_replies[*turn.base].tokens - 1 : std::min(turn.sharedTokens, basePrompt);
}

Prompt TurnPrompts::filler(quint64 salt, int tokens, bool isWhole) const
{
    if (m_kind == PromptKind::TokenIds)
        return {m_kind, idPrompt(salt, tokens, m_ids)};
    return {m_kind, {}, wordRun(salt, tokens > 0 ? std::max(1, qRound(tokens / m_tokensPerWord)) : 0, isWhole)};
}

Prompt TurnPrompts::promptOf(int index) const
{
    const std::vector<Turn>& turns = m_conversation.turns;
    if (m_conversation.hasOwnText())
        return recordedPrompt(turns[index]);
    // Each turn that the prompt takes tokens from, with the place where those end.
    std::vector<std::pair<int, int>> sources{{index, turns[index].promptTokens}};
    while (const std::optional<int> base = turns[sources.back().first].base)
        sources.emplace_back(*base, turns[sources.back().first].sharedTokens);
    Prompt whole{.kind = m_kind, .wantsReplyIds = m_kind == PromptKind::TokenIds};
    for (auto source = sources.rbegin(); source != sources.rend(); ++source) {
        const auto [from, end] = *source;
        const Turn& turn = turns[from];
        const Prompt own =
            filler(saltOf(from), std::min(end, turn.promptTokens) - turn.sharedTokens, end >= turn.promptTokens);
        if (end <= turn.promptTokens) {
            appendExchange(whole, own, {});
            continue;
        }
        appendExchange(whole, own, m_replies[from].generated);
        // A short reply is made up to its length, so that every server reads prompts of the same lengths.
        appendExchange(whole, filler(~saltOf(from), turn.outputTokens - m_replies[from].tokens, false), {});
    }
    return whole;
}

Prompt TurnPrompts::recordedPrompt(const Turn& turn) const
{
    // A template may put either the tools or the first message at the head, so both get the play's salt.
    constexpr int saltWords = 8;
    const QString salt = wordRun(m_salt, saltWords, false).trimmed() + ". ";
    Json messages = parseJson(turn.messages);
    Json tools = parseJson(turn.tools);
    putInFront(messages[0]["content"], salt);
    if (jsonAt(tools, "0.function").is_object())
        putInFront(tools[0]["function"]["description"], salt);
    if (!m_takesChat)
        return {.kind = PromptKind::Text, .text = salt + asPlainText(messages, tools)};
    return {.kind = PromptKind::Chat,
            .recordedMessages = dumpJson(messages),
            .recordedTools = tools.is_null() ? QByteArray() : dumpJson(tools)};
}

} // namespace twinbench
