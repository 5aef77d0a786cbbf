#include "app/health/twin_change.h"

#include "app/health/health_store.h"

#include <algorithm>

namespace twinbench {

TwinChange changeTwin(const ProbeRecord& twin)
{
    TwinChange change{twin, loadProbeHistory()};
    if (const Result<> kept = keepTwinProbe(twin); !kept)
        change.problem = kept.error().message();
    const auto latest =
        std::max_element(change.history.cbegin(), change.history.cend(),
                         [](const ProbeRecord& a, const ProbeRecord& b) { return a.startedAt < b.startedAt; });
    if (latest == change.history.cend() || latest->startedAt == twin.startedAt)
        return change;
    ProbeRecord probe = *latest;
    chooseReference(probe, twin);
    if (!probe.reference.twin) {
        change.problem = probe.unavailable.value("twin");
        return change;
    }
    if (const Result<> kept = keepProbe(probe); !kept)
        change.problem = kept.error().message();
    change.judgedAgain = probe;
    return change;
}

} // namespace twinbench
