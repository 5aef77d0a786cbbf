#pragma once

#include "models/records/trial.h"

namespace twinbench {

struct Prompt {
    PromptKind kind = PromptKind::TokenIds;
    std::vector<int> ids;
    QString text;
    /// In a chat, the messages before `text`: the user's and the assistant's in turn.
    QStringList earlierMessages;
    /// The reply is to become part of a later prompt, so its token ids are asked for.
    bool wantsReplyIds = false;
    /// JSON. In a chat, a trace's own messages and tools, in place of the text above.
    QByteArray recordedMessages;
    QByteArray recordedTools;
};

/// What a model wrote. It is never stored.
struct Generated {
    /// UTF-8.
    QByteArray text;
    /// Empty unless they were asked for, and the server tells them.
    std::vector<int> ids;
};

/// Adds ids or text to the prompt, and then the reply that they got, if any. In a chat, a reply ends a message.
void appendExchange(Prompt& whole, const Prompt& added, const Generated& reply);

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

/// The first `words` of an endless run of common words, and with `endsInCue` the cue to keep writing in place of the
/// last of them.
QString wordRun(quint64 salt, int words, bool endsInCue);

/// The start of the analyst's own text, behind a few shuffled words.
QString filePrompt(quint64 salt, const QString& source, int characters);

/// A later stretch of that text, behind two such words.
QString fileTurn(quint64 salt, const QString& source, int from, int characters);

} // namespace twinbench
