#pragma once

#include "models/prompts/growing_prompt.h"
#include "models/prompts/salt.h"

namespace twinbench {

/// One round as a workload plans it: `cell.concurrency` requests of one shape, which start together.
struct PlannedRound {
    /// A round with the role `Measure` is pooled into this cell. Any other is only stored.
    CellKey cell;
    Role role = Role::Measure;
    int promptTokens = 0;
    /// A further turn of this length follows the prompt.
    int addedTokens = 0;
    int outputTokens = 0;
    /// How much of the prompt the server should find in its prefix cache. The trial is judged against this.
    int expectedCachedTokens = 0;
    /// The server is started anew for it.
    bool startsCold = false;

    bool operator==(const PlannedRound&) const = default;
};

/// What one trial of a cell sends, in order. All its rounds use one prompt, so a round that expects tokens in the
/// cache comes after one that puts them there.
struct Workload {
    std::vector<PlannedRound> rounds;

    /// The furthest round that can be sent to a server which holds this much of the prompt.
    const PlannedRound& nextRound(int heldTokens) const;
};

/// `promptTokens` is the cell's tier, or a little less where the context limit needs the room for the output.
Workload workloadOf(const CellKey& cell, int promptTokens, int outputTokens);

/// One turn of a play, ready to be sent.
struct TurnRequest {
    Prompt prompt;
    TurnRecord place;
    int agent = 1;
    /// On the monotonic clock: the start of the play, and among several agents the moment to send.
    qint64 playBeganUs = 0;
    std::optional<qint64> dueUs;
};

/// A planned round with its place in the run and its prompts: all that is needed to send it.
struct RoundRequest : PlannedRound {
    int trial = 1;
    int attempt = 1;
    /// One for each stream. With `promptUnits`, a salt decides the whole prompt.
    std::vector<quint64> salts;
    /// Token ids, words, or characters of the analyst's text.
    int promptUnits = 0;
    int launch = 1;
    /// For a later step of a pass: the step whose prompt it adds to. The salt then decides only what is added.
    std::optional<GrowingPrompt::Base> base;
    /// The scheduler asks for a play as one round. The runner then sends each of its turns as a request with this.
    std::optional<TurnRequest> turn;
    /// In a search for settings: the number of the first stream's `realPrompt`. The other streams have the next ones.
    std::optional<int> textNumber;
};

/// With prompts that no other request of the run has. `trial` and `attempt` must be new for the round's cell, role and
/// launch.
RoundRequest withNewPrompts(const PlannedRound& round, int trial, int attempt, int promptUnits, quint64 seed,
                            int launch = 1);

} // namespace twinbench
