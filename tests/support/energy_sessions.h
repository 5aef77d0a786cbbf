#pragma once

#include "tests/support/session_builder.h"

namespace twinbench::test {

inline const CellKey energyCell{"r1", 4096};

/// Three trials of one cell, each two seconds of prefill at about 2,048 tok/s and two of decode at about 32 tok/s.
/// With `watts`, the GPU's power is read each second, so 64 W make 2 J for each decoded token.
inline SessionBuilder sessionDrawing(std::optional<double> watts, const QString& machine = "studio-a")
{
    Plan plan = planOf({"qwen-32b-Q4_K_M"}, {energyCell.context});
    plan.modes = {Mode::Uncached};
    SessionBuilder builder(plan, machine);
    int second = 100;
    for (const double pace : {1.0, 1.001, 0.999}) {
        TrialRecord trial = trialOf(energyCell, 2000 * pace, 32 / pace);
        trial.startedAt = trial.startedAt.addSecs(second += 10);
        builder.addTrial(trial);
        for (int elapsed = 1; watts && elapsed <= 5; ++elapsed) {
            HostRecord reading;
            reading.at = trial.startedAt.addSecs(elapsed);
            reading.spanMs = 1000;
            reading.gpuWatts = watts;
            builder.add(reading);
        }
    }
    return builder;
}

} // namespace twinbench::test
