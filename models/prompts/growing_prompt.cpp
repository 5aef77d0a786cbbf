#include "models/prompts/growing_prompt.h"

#include <algorithm>

namespace twinbench {
namespace {

/// A reply that completes a word would change the prompt's last token. Text without spaces is cut where it is.
int endOfWordNear(const QString& text, int place)
{
    constexpr int longestWord = 20;
    for (int end = place; end < text.size() && end < place + longestWord; ++end) {
        if (text[end].isSpace())
            return end;
    }
    return place;
}

} // namespace

Prompt GrowingPrompt::start(const PromptMaker& maker, quint64 salt, int units)
{
    m_kept.clear();
    units = maker.ownText.isEmpty() ? units : endOfWordNear(maker.ownText, units);
    m_latest = {.added = maker.make(salt, units), .endOfOwnText = units};
    return wholePrompt();
}

Prompt GrowingPrompt::extend(const PromptMaker& maker, const Base& base, quint64 salt, int addedTokens)
{
    m_latest = {.base = base, .added = {maker.kind}};
    if (maker.kind == PromptKind::TokenIds) {
        // llama-server leaves out the id of a token that ends within a character.
        m_latest.added.ids = idPrompt(salt, addedTokens + m_kept.at(base.round).lostIds * base.keepsReply, maker.ids);
        return wholePrompt();
    }
    const int from = m_latest.endOfOwnText = m_kept.at(base.round).endOfOwnText;
    if (addedTokens <= 1) {
        m_latest.added.text = maker.kind == PromptKind::Chat ? "Continue" : " and";
        return wholePrompt();
    }
    const int aim = std::clamp(addedTokens - m_excessTokens, addedTokens / 2, 2 * addedTokens);
    if (maker.ownText.isEmpty()) {
        m_latest.added.text = wordPrompt(salt, maker.calibration.unitsFor(aim));
        return wholePrompt();
    }
    m_latest.endOfOwnText = endOfWordNear(maker.ownText, from + qRound(aim / maker.calibration.tokensPerUnit()));
    m_latest.added.text = fileTurn(salt, maker.ownText, from, m_latest.endOfOwnText - from);
    return wholePrompt();
}

void GrowingPrompt::keep(qint64 round, Generated reply, int replyTokens, int excessTokens)
{
    m_excessTokens += excessTokens;
    m_latest.lostIds = std::max(0, replyTokens - static_cast<int>(reply.ids.size()));
    m_latest.reply = std::move(reply);
    m_kept[round] = m_latest;
}

Prompt GrowingPrompt::wholePrompt() const
{
    std::vector<const Piece*> pieces{&m_latest};
    while (const std::optional<Base>& base = pieces.back()->base)
        pieces.push_back(&m_kept.at(base->round));
    std::reverse(pieces.begin(), pieces.end());
    Prompt whole{.kind = m_latest.added.kind, .wantsReplyIds = m_latest.added.kind == PromptKind::TokenIds};
    const Generated nothing;
    for (size_t index = 0; index < pieces.size(); ++index) {
        const Piece& piece = *pieces[index];
        const bool isLast = index + 1 == pieces.size();
        const Generated& reply = !isLast && pieces[index + 1]->base->keepsReply ? piece.reply : nothing;
        appendExchange(whole, piece.added, reply);
    }
    return whole;
}

} // namespace twinbench
