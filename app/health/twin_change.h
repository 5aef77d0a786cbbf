#pragma once

#include "models/records/records.h"

namespace twinbench {

struct TwinChange {
    ProbeRecord twin;
    QList<ProbeRecord> history;
    /// This machine's latest probe, with the twin's as its reference.
    std::optional<ProbeRecord> judgedAgain;
    QString problem;
};

/// Saves the twin's probe, and judges this machine's latest probe against it. Without a reference, a faulty machine's
/// probe can have passed as healthy, and later probes would be compared with it. This reads the whole history.
TwinChange changeTwin(const ProbeRecord& twin);

} // namespace twinbench
