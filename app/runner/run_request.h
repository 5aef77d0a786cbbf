#pragma once

#include "app/runner/timeouts.h"
#include "models/common/result.h"
#include "models/records/records.h"

#include <memory>

namespace twinbench {

class Clock;
struct ProbeOptions;
template <class T>
class Task;

struct RunRequest {
    /// For a resume, a revision of the session's plan, or absent to go on with it as it is.
    std::optional<Plan> plan;
    QString sessionPath;
    bool resume = false;
    bool replace = false;
    /// For a resume: the last record that the caller has seen. Any later ones in the file are sent to it first.
    std::optional<qint64> lastKnownRecord;
    /// Check the hardware before the sweep and within it, where the servers are on this machine.
    bool probe = false;
    bool skipsWarmUps = false;
    /// Off: a new session that is stopped before it has a measured trial is removed.
    bool keepsEmptySession = true;
    /// Sample this machine while the sweep runs, and keep its warm-up history. Off only in tests.
    bool watchHost = false;
    /// Where the run was started, to name it to others who want this machine: "in the window", "over ssh".
    QString startedFrom = "on the command line";
    /// Refuse to start while this machine is measuring something else. Otherwise it warns, and marks the trials.
    bool needsIdleMachine = false;
    /// Empty: the host's name.
    QString machineName;
    /// Typed API keys, by the plan's server name. They stay in memory.
    TextMap apiKeys;
    /// Set so that twins draw the same prompts. Absent: a fresh one from the system.
    std::optional<quint64> seed;
    Timeouts timeouts;
    /// How often progress is reported while it changes. Each report wakes three threads on the measured machine.
    int progressMs = 100;
    /// Null: the real one.
    std::shared_ptr<Clock> clock;
    /// Somebody answers `SweepJob::asked`.
    bool canAsk = false;
    /// Takes the hardware checks. Null: the real probe.
    Task<ProbeRecord> (*prober)(ProbeOptions) = nullptr;
};

struct RunOutcome {
    enum class Kind {
        /// Nothing was measured, and no new file is left.
        NotStarted,
        /// It began, and could not go on. What was measured is in the file.
        Broken,
        Stopped,
        Finished,
    };

    Kind kind = Kind::Finished;
    /// Why, for the first two kinds.
    Error error;
    /// The file that holds the run's records: the one asked for, unless that was taken away. Empty if none was kept,
    /// as when a run that was to replace a session ends before its first trial.
    QString savedIn;
};

} // namespace twinbench
