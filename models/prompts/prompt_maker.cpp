#include "models/prompts/prompt_maker.h"

namespace twinbench {
namespace {

int unitsOfTurn(const Calibration& calibration, int tokens)
{
    return qRound(tokens / calibration.tokensPerUnit());
}

} // namespace

Prompt PromptMaker::make(quint64 salt, int units, int addedTokens) const
{
    if (kind == PromptKind::TokenIds)
        return {kind, idPrompt(salt, units + addedTokens, ids)};
    const int more = unitsOfTurn(calibration, addedTokens);
    return {kind, {}, ownText.isEmpty() ? wordPrompt(salt, units, more) : filePrompt(salt, ownText, units + more)};
}

int PromptMaker::unitsFor(int tokens) const
{
    if (kind == PromptKind::TokenIds)
        return tokens;
    return aimsAboveTier ? calibration.unitsJustAbove(tokens) : calibration.unitsFor(tokens);
}

bool PromptMaker::canMake(int units, int addedTokens) const
{
    return ownText.isEmpty() || units + unitsOfTurn(calibration, addedTokens) <= ownText.size();
}

} // namespace twinbench
