#pragma once

#include "models/schedule/due_passages.h"
#include "models/schedule/open_row.h"
#include "models/schedule/workload.h"
#include "models/session/session.h"

#include <set>
#include <variant>

namespace twinbench {

/// The things that the scheduler can tell the runner to do.
namespace step {

/// Start or greet the row's server, load its model, and find the request form that it takes.
struct Open {
    QString row;
    Errand errand;
};

struct WarmUp {};

/// Find how much text the server counts as this many tokens.
struct FitPrompt {
    int tokens = 0;
};

struct Send {
    RoundRequest request;
};

struct Score {
    DuePassage due;
    /// The length of the passage, if the row is the reference that makes it.
    int tokens = 0;
};

/// Record why these cells are not measured, and add them to `RunState::leftOut`.
struct LeaveOut {
    std::vector<std::pair<CellKey, Finding>> cells;
};

/// Put a search's next launches on record.
struct BeginStage {
    StageRecord stage;
};

/// Leave the open row's server as it was found.
struct Close {};

struct Finish {
    /// Trials are still due, but `finish_by` or a search's budget leaves no time for them.
    bool outOfTime = false;
};

} // namespace step

using Step = std::variant<step::Open, step::WarmUp, step::FitPrompt, step::Send, step::Score, step::LeaveOut,
                          step::BeginStage, step::Close, step::Finish>;

/// What the scheduler needs to know of a run, beyond its session.
struct RunState {
    QDateTime now;
    /// The keys of the plan's rows that this run may open, in order.
    QStringList rows;
    /// Cells that this run does not try again.
    std::set<CellKey> leftOut;
    ScoringState scoring;
    std::optional<OpenRow> open;
    /// A row has been opened for the closing check, whatever came of it.
    bool triedClosingCheck = false;
};

/// What to do next. It reads nothing but its arguments, so a resumed run goes on where the last one stopped. The plan,
/// the seed and the time of the start are those of the session's latest run.
Step nextStep(const Session& session, const RunState& state);

} // namespace twinbench
