#pragma once

#include "models/prompts/prompt_maker.h"

namespace twinbench {

// A search is judged on real text, since random words would mislead about speculation. No two trials of a launch end
// alike, because a server that speculates from earlier replies would know the second one by heart.

/// How many characters the analyst's own text must have beyond one prompt, for that many different endings.
constexpr int spareCharactersOfOwnText = 4000;

/// The prompt with that number, of about `characters`. It is a stretch of the analyst's own text, further on for each
/// number. Or else `maker` holds only filler, and the prompt ends in a built-in start, whose kinds take turns.
Prompt realPrompt(const PromptMaker& maker, bool isOwnText, quint64 salt, int characters, int number);

} // namespace twinbench
