#include "models/analysis/off_curve.h"

#include "models/analysis/family.h"
#include "models/common/text.h"

#include <algorithm>

namespace twinbench {
namespace {

using CellMarks = std::map<CellKey, QString>;

/// Catches a row that ran slow at every tier, which its own curve cannot show. Decoding is bound by reading the
/// weights, so a quant with twice the weights of another should take at most twice as long for a token.
CellMarks slowerThanOtherQuants(const RowFamily& family)
{
    constexpr double tooSlow = 3;
    constexpr size_t mostOthers = 16;
    const FamilyPoints found = pointsOf(family, Phase::Decode);
    const auto sizes = weightSizes(family);
    std::map<int, std::vector<size_t>> byTier;
    for (size_t index = 0; index < found.points.size(); ++index) {
        if (auto& tier = byTier[found.cells[index]->key.context];
            sizes[found.points[index].row] && tier.size() < mostOthers)
            tier.push_back(index);
    }
    CellMarks marks;
    for (size_t index = 0; index < found.points.size(); ++index) {
        const CurvePoint& own = found.points[index];
        std::vector<double> bounds;
        for (const size_t other : byTier[found.cells[index]->key.context]) {
            const CurvePoint& point = found.points[other];
            if (other != index && sizes[own.row])
                bounds.push_back(point.ms * std::max(1.0, *sizes[own.row] / *sizes[point.row]));
        }
        std::sort(bounds.begin(), bounds.end());
        // With three or more bounds the second lowest is used, since the lowest may come from a cell that is itself
        // wrong.
        const double bound = bounds.empty() ? own.ms : bounds[bounds.size() >= 3 ? 1 : 0];
        if (own.ms > tooSlow * bound) {
            marks[found.cells[index]->key] = text(
                "Decode is %1 tok/s, where the model's other quants suggest at least %2.", 1000 / own.ms, 1000 / bound);
        }
    }
    return marks;
}

/// Whether a prefill's excess time could be the fixed cost of a request, which lowers the rate of short prompts. It
/// cannot be if another prompt of the row took less than that excess in all.
bool isFixedCost(const FamilyPoints& found, size_t index, double expectedMs)
{
    const double excessMs = (found.points[index].ms - expectedMs) * found.cells[index]->key.context;
    for (size_t other = 0; other < found.points.size(); ++other) {
        const bool sameRow = other != index && found.points[other].row == found.points[index].row;
        if (sameRow && found.points[other].ms * found.cells[other]->key.context < excessMs)
            return false;
    }
    return excessMs > 0;
}

CellMarks farFromCurve(const RowFamily& family, Phase phase)
{
    constexpr double far = 2;
    const FamilyPoints found = pointsOf(family, phase);
    if (found.points.size() < 4)
        return {};
    const std::vector<bool> agreeing = agreeingPoints(found.points);
    std::vector<CurvePoint> sound;
    for (size_t index = 0; index < agreeing.size(); ++index) {
        if (agreeing[index])
            sound.push_back(found.points[index]);
    }
    const auto curve = sound.size() < agreeing.size() ? SharedCurve::fit(sound, uncertaintyOf(phase)) : std::nullopt;
    CellMarks marks;
    for (size_t index = 0; curve && index < agreeing.size(); ++index) {
        const CurvePoint& point = found.points[index];
        const auto expected = agreeing[index] ? std::nullopt : curve->at(point.row, point.load);
        if (!expected)
            continue;
        const bool slow = point.ms > std::max(far * expected->median, expected->interval->high);
        const bool fast = point.ms < std::min(expected->median / far, expected->interval->low);
        if ((!slow && !fast) || (phase == Phase::Prefill && isFixedCost(found, index, expected->median)))
            continue;
        marks[found.cells[index]->key] = text("%1 is %2 tok/s, %3× %4 than the %5 that the other cells predict.",
                                              phase == Phase::Decode ? "Decode" : "Prefill", 1000 / point.ms,
                                              slow ? point.ms / expected->median : expected->median / point.ms,
                                              slow ? "slower" : "faster", 1000 / expected->median);
    }
    return marks;
}

/// Catches a reply that was held back and then sent in haste, in a row with too few tiers for a curve. Decoding never
/// gets much faster with a longer prompt.
CellMarks fasterThanShorterPrompts(const RowResult& row)
{
    constexpr double tooFast = 4;
    constexpr size_t mostWarmUps = 12;
    double bestTps = 0;
    for (size_t index = 0; index < std::min(row.preparation.size(), mostWarmUps); ++index) {
        if (const RoundResult& round = row.preparation[index]; round.first().role == Role::WarmUp)
            bestTps = std::max(bestTps, round.figure(&TrialFigures::decodeTps).value_or(0));
    }
    CellMarks marks;
    bool hasShorter = false;
    for (const CellResult& cell : row.cells) {
        if (cell.rounds.empty() || !isCurveCell(cell.key) || !cell.decodeTps || isImplausible(cell.findings) ||
            hasCode(cell.findings, FindingCode::Speculative))
            continue;
        const double tps = cell.decodeTps->median;
        if (std::exchange(hasShorter, true) && tps > tooFast * bestTps) {
            marks[cell.key] = text("Decode is %1 tok/s, where shorter prompts reached at most %2. The reply may have "
                                   "been held back and then sent in haste.",
                                   tps, bestTps);
        } else {
            bestTps = std::max(bestTps, tps);
        }
    }
    return marks;
}

CellMarks takeMarks(RowResult& row)
{
    CellMarks marks;
    for (CellResult& cell : row.cells) {
        if (!hasCode(cell.findings, FindingCode::OffCurve))
            continue;
        cell.findings.removeIf([&](const Finding& finding) {
            if (finding.code == FindingCode::OffCurve)
                marks[cell.key] = finding.detail;
            return finding.code == FindingCode::OffCurve;
        });
    }
    return marks;
}

} // namespace

QStringList markOffCurve(const std::vector<RowResult*>& rows)
{
    std::vector<CellMarks> before;
    for (RowResult* row : rows)
        before.push_back(takeMarks(*row));
    std::vector<CellMarks> after(rows.size());
    // Each check leaves out what those before it marked.
    const auto mark = [&](const CellMarks& marks) {
        for (size_t index = 0; !marks.empty() && index < rows.size(); ++index) {
            for (CellResult& cell : rows[index]->cells) {
                if (const auto found = marks.find(cell.key); found != marks.end()) {
                    cell.findings << Finding{FindingCode::OffCurve, found->second};
                    after[index].insert(*found);
                }
            }
        }
    };
    const RowFamily family(rows.begin(), rows.end());
    mark(farFromCurve(family, Phase::Decode));
    if (const CellMarks slow = family.size() > 1 ? slowerThanOtherQuants(family) : CellMarks(); !slow.empty()) {
        // Those cells may have outvoted the sound ones of their row, so the curve is judged again without them.
        for (size_t index = 0; index < rows.size(); ++index) {
            takeMarks(*rows[index]);
            after[index].clear();
        }
        mark(slow);
        mark(farFromCurve(family, Phase::Decode));
    }
    for (const RowResult* row : rows)
        mark(fasterThanShorterPrompts(*row));
    mark(farFromCurve(family, Phase::Prefill));
    QStringList changed;
    for (size_t index = 0; index < rows.size(); ++index) {
        if (before[index] != after[index])
            changed << rows[index]->spec.key;
    }
    return changed;
}

} // namespace twinbench
