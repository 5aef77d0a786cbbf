#include "models/prompts/prompt_maker.h"

namespace twinbench {
namespace {

int followUpUnits(const Calibration& calibration, bool followUp)
{
    return followUp ? qRound(followUpTokens / calibration.tokensPerUnit()) : 0;
}

} // namespace

Prompt PromptMaker::make(quint64 salt, int units, bool followUp) const
{
    if (kind == PromptKind::TokenIds)
        return {kind, idPrompt(salt, units + (followUp ? followUpTokens : 0), ids)};
    const int more = followUpUnits(calibration, followUp);
    return {kind, {}, ownText.isEmpty() ? wordPrompt(salt, units, more) : filePrompt(salt, ownText, units + more)};
}

bool PromptMaker::canMake(int units, bool followUp) const
{
    return ownText.isEmpty() || units + followUpUnits(calibration, followUp) <= ownText.size();
}

} // namespace twinbench
