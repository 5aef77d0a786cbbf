#include "models/analysis/pool_passages.h"

#include "models/common/text.h"

#include <algorithm>

namespace twinbench {
namespace {

Findings findingsOfScores(const CellResult& cell, const Agreement& agreement)
{
    Findings findings;
    if (agreement.isLowerBound()) {
        findings << Finding{FindingCode::KlLowerBound,
                            text("The lists of %1 alternatives shared %2 of the reference's probability.",
                                 agreement.alternatives, wholePercentText(agreement.massCovered))};
    }
    if (agreement.positions < 0.9 * agreement.offeredPositions) {
        findings << Finding{FindingCode::FewerPositions, text("It was scored at %1 of %2 positions.",
                                                              agreement.positions, agreement.offeredPositions)};
    }
    int deepest = 0;
    for (const auto& [number, passage] : cell.passages)
        deepest = std::max(deepest, passage.record->promptTokens);
    if (deepest < 0.7 * cell.key.context)
        findings << Finding{FindingCode::OffTier, text("Its deepest position follows %1.", counted(deepest, "token"))};
    return findings;
}

} // namespace

void poolPassages(CellResult& cell)
{
    cell.progress.finished = static_cast<int>(cell.passages.size());
    cell.visit = cell.passages.rbegin()->second.visit;
    if (cell.skip && refusesScoring(cell.skip->code))
        return;
    cell.agreement = agreementOver(cell.passages);
    if (!cell.agreement) {
        cell.findings << Finding{FindingCode::FewerPositions, "No position could be scored."};
        return;
    }
    cell.kl = cell.agreement->kl;
    cell.klP99 = cell.agreement->klP99;
    cell.top1 = cell.agreement->top1;
    cell.findings << findingsOfScores(cell, *cell.agreement);
}

bool refusesScoring(FindingCode code)
{
    return code == FindingCode::OtherTokenizer || code == FindingCode::NoProbabilities ||
           code == FindingCode::SpeculationOn || code == FindingCode::RandomWeights;
}

} // namespace twinbench
