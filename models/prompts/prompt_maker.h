#pragma once

#include "models/prompts/calibration.h"
#include "models/prompts/prompt.h"

namespace twinbench {

/// The prompts of one row, in the form that its server has been found to take.
struct PromptMaker {
    explicit PromptMaker(QString ownText)
        : ownText(std::move(ownText)), calibration(this->ownText.isEmpty() ? 1.05 : 0.27, this->ownText.isEmpty())
    {
    }

    /// `units` are ids, words, or characters of the analyst's text.
    Prompt make(quint64 salt, int units, bool followUp) const;
    int unitsFor(int tokens) const { return kind == PromptKind::TokenIds ? tokens : calibration.unitsFor(tokens); }
    /// False if the analyst's text is too short.
    bool canMake(int units, bool followUp) const;
    /// What the server may count beyond the aim.
    int headroom(int tier) const { return kind == PromptKind::TokenIds ? 0 : tier / 100 + 2; }

    QString ownText;
    Calibration calibration;
    PromptKind kind = PromptKind::TokenIds;
    IdRange ids = ordinaryIds(std::nullopt);
};

} // namespace twinbench
