#pragma once

#include "models/records/trial.h"

namespace twinbench {

/// One stream of the running round, as far as it has come.
struct LiveStream {
    /// From 0 to 1, where the server reports it.
    std::optional<double> prefillShare;
    TokenEvents events;
    PrefillReports prefill;
    int promptTokens = 0;
};

/// A step before a run's first trial, once it is over.
struct TimedStep {
    QString activity;
    double seconds = 0;
    bool skipped = false;
};

/// Where a running sweep stands. Never stored.
struct Progress {
    /// "Starting llama-server", "Warming up", "Measuring"…
    QString activity;
    QString row;
    /// The cell of the running round; absent during preparation.
    std::optional<CellKey> cell;
    QList<LiveStream> streams;
    int roundsDone = 0;
    int roundsPlanned = 0;
    std::optional<double> secondsLeft;
    bool paused = false;
    /// How long the activity has lasted.
    double activitySeconds = 0;
    /// More about the activity, such as where a file is being written.
    QString detail;
    /// Above 0, the activity can be skipped, by handing this number to `SweepJob::skip`.
    int skippable = 0;
    QString costOfSkipping;
    /// The run's first trial has not begun.
    bool preparing = false;
    /// What came before that trial, as far as it is over.
    QList<TimedStep> steps;
};

} // namespace twinbench
