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

Remeasurement remeasure(const Plan& plan, const Session& session, const QList<CellKey>& cells, const QString& reason)
{
    QList<GridSpot> spots;
    std::map<CellKey, QList<AnnotationRecord>> exclusions;
    for (const CellKey& key : cells) {
        if (!plan.row(key.row) || spots.contains({key.row, key.context}))
            continue;
        spots << GridSpot{key.row, key.context};
        // A tier's modes and stream counts are measured in turn, so the trials of all of them are replaced.
        for (const CellResult& cell : session.result(key.row).cells) {
            for (const RoundResult& round : cell.rounds) {
                if (cell.key.context == key.context && cell.planned && round.status == Status::Accepted)
                    exclusions[cell.key] << AnnotationRecord{AnnotationKind::Exclude, round.streams.front().number,
                                                             reason};
            }
        }
    }
    return {withMeasuredAgain(plan, session, spots, Repeat::AllLaunches), exclusions};
}

} // namespace twinbench
