#include "models/session/round_count.h"

#include <algorithm>

namespace twinbench {

int trialsLeftOf(const Plan& plan, const RowSpec& row, const CellResult& cell)
{
    if (!cell.planned || cell.skip)
        return 0;
    return std::max(0, plan.trialsInAll(row, cell.key) - cell.progress.finished);
}

RoundCount roundCountOf(const Plan& plan, const RowResult& row)
{
    RoundCount count;
    for (const CellResult& cell : row.cells) {
        if (!cell.planned)
            continue;
        count.roundsDone += cell.progress.finished;
        count.roundsPlanned += cell.progress.finished + trialsLeftOf(plan, row.spec, cell);
    }
    return count;
}

} // namespace twinbench
