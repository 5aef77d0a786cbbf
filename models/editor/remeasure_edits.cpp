#include "models/editor/remeasure_edits.h"

#include "models/editor/plan_edits.h"

#include <algorithm>

namespace twinbench {

bool canRunAnyway(const Plan& plan, const CellResult& cell)
{
    const RowSpec* row = plan.row(cell.key.row);
    return row && !row->runAnyway.contains(cell.key.context) && cell.skip &&
           (cell.skip->code == FindingCode::TooSlow || cell.skip->code == FindingCode::TooBig);
}

Plan withRunAnyway(Plan plan, const CellKey& cell)
{
    for (RowSpec& row : plan.rows) {
        if (row.key == cell.row) {
            row.runAnyway << cell.context;
            std::sort(row.runAnyway.begin(), row.runAnyway.end());
        }
    }
    return withTicks(std::move(plan), {{cell.row, cell.context}}, true);
}

Remeasurement remeasureOffCurve(const Plan& plan, const Session& session)
{
    QList<GridSpot> spots;
    QList<AnnotationRecord> exclusions;
    for (const RowSpec& spec : session.plan().rows) {
        const RowResult& row = session.result(spec.key);
        for (const CellResult& cell : row.cells) {
            // Only the baseline cell is ever marked off the curve. The tier's other modes were measured in turn with
            // it, so their trials are replaced too.
            const CellResult* onCurve = row.cell({spec.key, cell.key.context});
            if (!onCurve || !hasCode(onCurve->findings, FindingCode::OffCurve) || !plan.row(spec.key))
                continue;
            if (onCurve == &cell)
                spots << GridSpot{spec.key, cell.key.context};
            for (const RoundResult& round : cell.rounds) {
                if (round.status == Status::Accepted)
                    exclusions << AnnotationRecord{AnnotationKind::Exclude, round.streams.front().number,
                                                   "Off the curve; measured again."};
            }
        }
    }
    return {withMeasuredAgain(plan, session, spots, Repeat::AllLaunches), exclusions};
}

} // namespace twinbench
