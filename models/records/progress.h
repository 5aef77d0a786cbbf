#pragma once

#include "models/records/trial.h"

namespace twinbench {

/// One stream of the running round, as far as it has come.
struct LiveStream {
    /// From 0 to 1, where the server reports it.
    std::optional<double> prefillShare;
    TokenEvents events;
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
};

} // namespace twinbench
