#include "models/session/mode_ratios.h"

namespace twinbench {

std::vector<ModeRatio> modeRatios(const Session& session, ModeRatioKind kind)
{
    const bool saving = kind == ModeRatioKind::CacheSaving;
    std::vector<ModeRatio> ratios;
    for (const RowSpec& spec : session.rows()) {
        const RowResult& row = session.result(spec.key);
        for (const CellResult& cell : row.cells) {
            const CellResult* base = row.cell({spec.key, cell.key.context, baselineMode, cell.key.concurrency});
            if (modeRatioKindOf(cell.key.mode) != kind || !cell.ttftMs || !base || !base->ttftMs ||
                base->visit->server.contextLimit != cell.visit->server.contextLimit)
                continue;
            const double uncached = base->ttftMs->median;
            const auto against = [&](double other) { return saving ? uncached / other : other / uncached; };
            ModeRatio ratio{cell.key, uncached, cell.ttftMs->median, against(cell.ttftMs->median), {}, cell.findings};
            for (const double sample : cell.ttftMs->samples)
                ratio.points.push_back(against(sample));
            mergeFindings(ratio.findings, base->findings);
            ratios.push_back(std::move(ratio));
        }
    }
    return ratios;
}

} // namespace twinbench
