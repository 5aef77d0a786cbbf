#pragma once

#include "models/plan/plan.h"

namespace twinbench {

/// A way to measure whatever rows the grid holds.
struct Preset {
    QString name;
    QString description;
    QList<int> contexts;
    QList<Mode> modes;
    int trials = 3;
    int outputTokens = 129;
    QList<int> concurrency{1};
    PlayOptions play;
};

/// The first is the quick look.
QList<Preset> presets();

/// Keeps the rows, the servers and the launches, and ticks every cell.
Plan withPreset(Plan plan, const Preset& preset);

} // namespace twinbench
