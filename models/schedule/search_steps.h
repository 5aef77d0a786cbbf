#pragma once

#include "models/schedule/scheduler.h"

namespace twinbench {

/// What a search for settings does between two launches.
struct SearchStep {
    Step step;
    /// Once that is to finish: the rows whose quality is scored first, with the baseline in front.
    QStringList rowsToScore;
};

SearchStep nextOfSearch(const Session& session, const RunState& state);

/// The length in characters of the prompts that the search has had so far, in that form. Every row gets the same, so
/// only the first launch has to fit the text to the server's count.
std::optional<int> promptUnitsOfSearch(const Session& session, PromptKind kind);

} // namespace twinbench
