#pragma once

#include "models/records/trial.h"

namespace twinbench {

/// Names one request of a run, so that no two share a salt and twins with one seed share them all.
struct TrialSlot {
    CellKey cell;
    Role role = Role::Measure;
    int trial = 1;
    int attempt = 1;
    int launch = 1;
};

quint64 saltOf(quint64 seed, const TrialSlot& slot, int stream);

} // namespace twinbench
