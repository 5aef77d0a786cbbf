#pragma once

#include "models/prompts/calibration.h"
#include "models/prompts/prompt.h"

namespace twinbench {

/// The prompts of one row, in the form that its server has been found to take.
struct PromptMaker {
    /// First guesses, until the server has counted something.
    static constexpr double tokensPerWord = 1.05;
    static constexpr double tokensPerCharacter = 0.27;

    /// `ownText` is the analyst's prompt file, or empty for synthetic prompts.
    explicit PromptMaker(QString ownText)
        : ownText(std::move(ownText)),
          calibration(this->ownText.isEmpty() ? tokensPerWord : tokensPerCharacter, this->ownText.isEmpty())
    {
    }

    /// `units` are ids, words, or characters of the analyst's text. A further turn of `addedTokens` follows them.
    Prompt make(quint64 salt, int units, int addedTokens = 0) const;
    int unitsFor(int tokens) const;
    /// False if the analyst's text is too short.
    bool canMake(int units, int addedTokens = 0) const;
    /// How many more tokens than intended the server may count in a prompt of this tier.
    int headroom(int tier) const { return kind == PromptKind::TokenIds ? 0 : tier / 100 + 2; }

    QString ownText;
    Calibration calibration;
    PromptKind kind = PromptKind::TokenIds;
    /// For a server that caches whole blocks. A tier is a multiple of its block, so a prompt a token short of the tier
    /// would have a whole block read again.
    bool aimsAboveTier = false;
    IdRange ids = ordinaryIds(std::nullopt);
};

} // namespace twinbench
