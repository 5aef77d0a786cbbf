#include "models/analysis/preparation_findings.h"

#include "models/common/text.h"

namespace twinbench {

Findings preparationFindings(const TrialRecord& trial)
{
    Findings findings;
    if (trial.checkSkipped)
        findings << Finding{FindingCode::CheckSkipped, "Nothing shows that the machine was fit to be measured."};
    if (trial.warmUpSkipped)
        findings << Finding{FindingCode::WarmUpSkipped, "The server was measured without a full warm-up."};
    if (trial.warmUpTps && trial.usualWarmUpTps && *trial.warmUpTps < slowWarmUpShare * *trial.usualWarmUpTps) {
        findings << Finding{FindingCode::SlowWarmUp,
                            text("It warmed up at %1 tok/s; on this machine it usually does %2.", *trial.warmUpTps,
                                 *trial.usualWarmUpTps)};
    }
    return findings;
}

} // namespace twinbench
