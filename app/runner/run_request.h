#pragma once

#include "app/runner/patience.h"
#include "models/common/result.h"
#include "models/session/records.h"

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
    /// Check the hardware before the sweep and within it, where the servers are on this machine.
    bool probe = false;
    /// Sample this machine while the sweep runs, and keep its warm-up history. Off only in tests.
    bool watchHost = false;
    /// Empty: the host's name.
    QString machineName;
    /// Typed API keys, by the plan's server name. They stay in memory.
    TextMap apiKeys;
    /// Set so that twins draw the same prompts. Absent: a fresh one from the system.
    std::optional<quint64> seed;
    Patience patience;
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
};

} // namespace twinbench
