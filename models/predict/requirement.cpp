#include "models/predict/requirement.h"

#include <algorithm>

namespace twinbench {

Fulfilment fulfilmentOf(const SpeedRequirement& requirement, const RowResult& row, const Prediction& predicted)
{
    const CellResult* cell = row.cell({row.spec.key, requirement.context});
    const auto failedToFit = [&](const Findings& findings) {
        return hasCode(findings, Code::TooBig) || hasCode(findings, Code::OutOfMemory) ||
               hasCode(findings, Code::OverContext);
    };
    if (cell && cell->roundsAccepted == 0 && cell->origin == Origin::Measured && failedToFit(cell->findings))
        return Fulfilment::Fails;
    if (cell && hasCode(cell->findings, Code::OffCurve))
        cell = nullptr;
    const auto judge = [](std::optional<double> known, const std::optional<Estimate>& expected, const auto& passes) {
        if (known)
            return passes(*known) ? Fulfilment::Meets : Fulfilment::Fails;
        if (!expected)
            return Fulfilment::Unknown;
        const bool lowPasses = passes(expected->interval->low);
        return lowPasses != passes(expected->interval->high) ? Fulfilment::Borderline
               : lowPasses                                   ? Fulfilment::Predicted
                                                             : Fulfilment::Fails;
    };
    Fulfilment worst = Fulfilment::Meets;
    if (const auto least = requirement.leastDecodeTps) {
        const auto known = cell && cell->decodeTps ? std::optional(cell->decodeTps->median) : std::nullopt;
        worst = judge(known, predicted.decodeTps, [&](double rate) { return rate >= *least; });
    }
    if (const auto most = requirement.mostTtftS) {
        std::optional<double> known;
        if (const auto ms = cell ? tokenMs(Phase::Prefill, *cell) : std::nullopt)
            known = cell->ttftMs ? cell->ttftMs->median : *ms * requirement.context;
        worst = std::max(worst, judge(known, predicted.ttftMs, [&](double ms) { return ms <= *most * 1000; }));
    }
    return worst;
}

} // namespace twinbench
