#pragma once

#include "models/editor/sweep_document.h"

namespace twinbench {

/// Why a spot cannot be measured, known before Run.
struct Obstacle {
    /// Two or three words, for the cell.
    QString brief;
    Error error;
};

/// The program that a row launches; empty if it attaches to a running server.
QString programOf(const Plan& plan, const RowSpec& row);

/// By tier; tiers that can run are absent.
QMap<int, Obstacle> obstaclesOf(const Plan& plan, const RowSpec& row, Mode mode, const Catalogue& catalogue);

/// Whether the plan asks for trials of this cell that the session does not have.
bool awaitsTrials(const SweepDocument& document, const RowSpec& row, const CellKey& cell);

/// What the Run button does now.
struct Readiness {
    enum class Action { Run, Resume, RunAgain };

    Action action = Action::Run;
    /// Why it is disabled, if it is.
    std::optional<Error> blocker;
    /// The program that was not found, if that is why Run is disabled.
    QString missingProgram;
};

Readiness readinessOf(const SweepDocument& document);

/// What the analyst should know of a session's state, as a sentence or two. Mostly empty.
QString stateNote(const SweepDocument& document, const Readiness& readiness);

/// What a row launches, for the analyst to approve.
struct Launch {
    QString command;
    /// Changes with the program, arguments, environment or model, but not with tiers or trials.
    QString fingerprint;
};

QList<Launch> launchesOf(const Plan& plan, const Catalogue& catalogue);

} // namespace twinbench
