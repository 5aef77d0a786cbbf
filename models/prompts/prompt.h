#pragma once

#include "models/records/trial.h"

namespace twinbench {

struct Prompt {
    PromptKind kind = PromptKind::TokenIds;
    std::vector<int> ids;
    QString text;
};

struct IdRange {
    int first = 0;
    int end = 0;
};

/// Ids that are valid and not special. Vocabularies keep their control and byte tokens at either end.
IdRange ordinaryIds(std::optional<int> vocabularySize);

/// A longer prompt of the same salt begins with the shorter one, which makes it a follow-up.
std::vector<int> idPrompt(quint64 salt, int count, IdRange range);

/// One fixed bag of words for each length, shuffled by the salt, so every trial of a tier has the same token count.
/// It ends in a cue to keep writing. `followUpWords` add a further turn.
QString wordPrompt(quint64 salt, int words, int followUpWords = 0);

/// The start of the analyst's own text, behind a few shuffled words.
QString filePrompt(quint64 salt, const QString& source, int characters);

} // namespace twinbench
