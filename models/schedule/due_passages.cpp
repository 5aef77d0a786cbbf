#include "models/schedule/due_passages.h"

#include "models/common/text.h"
#include "models/plan/quality_plan.h"
#include "models/plan/spelling.h"
#include "models/plan/tuning_plan.h"
#include "models/schedule/obstacles.h"
#include "models/tuning/objections.h"

#include <algorithm>

namespace twinbench {
namespace {

CellKey inRow(CellKey cell, const QString& row)
{
    cell.row = row;
    return cell;
}

const PassageRecord* scoringOf(const Session& session, const CellKey& key, int passage)
{
    const CellResult* cell = session.cell(key);
    return cell && cell->passages.contains(passage) ? cell->passages.at(passage).record.get() : nullptr;
}

bool isAwaitedByOthers(const Session& session, const CellKey& ofReference, int passage, const ScoringState& scoring,
                       const std::set<CellKey>& leftOut)
{
    return std::ranges::any_of(session.plan().rows, [&](const RowSpec& row) {
        const CellKey key = inRow(ofReference, row.key);
        const CellResult* cell = session.cell(key);
        // The cells that a search scores are in no plan.
        const bool isWanted =
            session.plan().tune ? !outputChangesOf(session.plan(), row).isEmpty() : cell && cell->planned;
        return scoring.references.value(row.key) == ofReference.row && isWanted && !leftOut.contains(key) &&
               !(cell && cell->passages.contains(passage));
    });
}

} // namespace

std::vector<DuePassage> duePassages(const Session& session, const RowSpec& row, const ScoringState& scoring,
                                    const std::set<CellKey>& leftOut)
{
    const Plan& plan = session.plan();
    const QString reference = scoring.references.value(row.key);
    std::vector<DuePassage> due;
    for (const int tier : plan.scoresQuality() || plan.tune ? scoredTiersOf(plan, row) : QList<int>()) {
        const CellKey cell{row.key, tier, Mode::Quality};
        const int count = leftOut.contains(cell) ? 0 : passageCount(plan, tier);
        for (int passage = 1; passage <= count; ++passage) {
            const PassageRecord* read = scoringOf(session, inRow(cell, reference), passage);
            const bool isHeld = read && !scoring.lost.contains(read->heldAs);
            const bool isDue =
                !scoringOf(session, cell, passage) ||
                (reference == row.key && !isHeld && isAwaitedByOthers(session, cell, passage, scoring, leftOut));
            if (isDue) {
                due.push_back({cell, passage, reference, isHeld ? std::optional(read->heldAs) : std::nullopt});
                break;
            }
        }
    }
    return due;
}

Finding whyNoReference(const Session& session, const DuePassage& due)
{
    const QString name = oneLine(session.result(due.reference).title(), 100);
    const CellResult* cell = session.cell(inRow(due.cell, due.reference));
    const QString tier = tierText(due.cell.context);
    if (cell && cell->skip)
        return {FindingCode::NoReference, text("%1 at %2: %3.", name, tier, headingOf(cell->skip->code))};
    return {FindingCode::NoReference,
            cell && cell->passages.contains(due.passage)
                ? text("The cache no longer holds the passages of %1, which the plan does not score at %2.", name, tier)
                : text("%1 is not ticked at %2.", name, tier)};
}

std::optional<Finding> obstacleToScoring(const Session& session, const CellKey& cell)
{
    const ServerRecord& server = session.result(cell.row).visit->server;
    if (hasRandomWeights(session.result(cell.row)))
        return Finding{FindingCode::RandomWeights, text("%1 is only for timing.", server.label.model)};
    if (server.speculative)
        return Finding{FindingCode::SpeculationOn, "Its server was started with speculative decoding."};
    if (auto forecast = forecastObstacle(session, cell))
        return forecast;
    if (server.contextLimit && cell.context > *server.contextLimit) {
        return Finding{FindingCode::TooBig, text("A passage of %1 tokens does not fit the context window of %2.",
                                                 cell.context, *server.contextLimit)};
    }
    return std::nullopt;
}

int passageTokensOn(const Session& session, const CellKey& cell)
{
    // The reference writes a few more tokens than are scored, and servers keep a place or two free.
    constexpr int spare = 16;
    const std::optional<int> limit = session.result(cell.row).visit->server.contextLimit;
    return limit ? std::max(limits::minTier, std::min(cell.context, *limit - spare)) : cell.context;
}

} // namespace twinbench
