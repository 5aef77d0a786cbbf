#include "models/compare/pattern_hint.h"

#include "models/common/text.h"
#include "models/compare/cell_evidence.h"
#include "models/compare/disturbances.h"
#include "models/compare/headline.h"
#include "models/plan/spelling.h"

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

/// How one metric looks from the slower side.
struct Deficit {
    /// The logarithm of how many times slower it is overall.
    double size = 0;
    /// The largest `size` that the 95% interval allows.
    double largest = 0;
    bool shown = false;
    bool erratic = false;
    std::optional<int> onlyFromTier;
};

double medianTrialSpread(const std::vector<const CellRatio*>& cells, std::optional<Estimate> CellRatio::*side)
{
    std::vector<double> spreads;
    for (const CellRatio* cell : cells) {
        if (cell->logRatio)
            spreads.push_back(std::sqrt(trialSpreadOf(*(cell->*side)).variance));
    }
    return median(spreads).value_or(0);
}

Mode modeOfPattern(const SessionComparison& comparison)
{
    return comparison.overall(baselineMode, Metric::Prefill) || !comparison.overall(Mode::OnePass, Metric::Prefill)
               ? baselineMode
               : Mode::OnePass;
}

/// None if the metric has no interval, or if only one side speculates, so that the ratio is not down to the hardware.
std::optional<Deficit> deficitOf(const SessionComparison& comparison, Metric metric, bool bIsSlow)
{
    // A healthy machine repeats within 1 or 2%.
    constexpr double erraticSpread = 0.05;
    const PooledRatio* pool = comparison.overall(modeOfPattern(comparison), metric);
    const auto cells = comparison.ratiosOf(modeOfPattern(comparison), metric);
    if (!pool || !pool->logRatio ||
        std::any_of(cells.begin(), cells.end(), [](const CellRatio* cell) { return cell->servingResult; }))
        return std::nullopt;
    const double slowSpread = medianTrialSpread(cells, bIsSlow ? &CellRatio::b : &CellRatio::a);
    const double fastSpread = medianTrialSpread(cells, bIsSlow ? &CellRatio::a : &CellRatio::b);
    Deficit deficit{bIsSlow ? -pool->logRatio->mean : pool->logRatio->mean,
                    bIsSlow ? -std::log(pool->interval()->low) : std::log(pool->interval()->high),
                    pool->verdict == (bIsSlow ? RatioVerdict::Slower : RatioVerdict::Faster),
                    slowSpread > erraticSpread && slowSpread > 2 * fastSpread, differsFromTier(cells)};
    // Short tiers may lack a verdict only because they are noisy. The deficit belongs to the long tiers only if theirs
    // is three times as large.
    std::vector<double> gaps[2];
    for (const CellRatio* cell : cells)
        gaps[cell->differs()].push_back(std::abs(std::log(*cell->ratio)));
    if (deficit.onlyFromTier && *median(gaps[0]) > *median(gaps[1]) / 3)
        deficit.onlyFromTier.reset();
    return deficit;
}

std::optional<PatternHint> readPattern(const Deficit& prefill, const Deficit& decode, const QString& slow)
{
    const bool longOnly = (prefill.onlyFromTier || !prefill.shown) && (decode.onlyFromTier || !decode.shown);
    if (longOnly && (prefill.onlyFromTier || decode.onlyFromTier)) {
        const int tier =
            std::min(prefill.onlyFromTier.value_or(limits::maxTier), decode.onlyFromTier.value_or(limits::maxTier));
        return PatternHint{
            "long-context",
            text("%1 is slower only from %2 up, which points to memory or attention.", slow, tierText(tier)),
            text("watch memory pressure and swap on %1 during a long tier, and compare flash attention and the KV "
                 "cache type.",
                 slow)};
    }
    const bool bothDown = prefill.shown && decode.shown;
    if (bothDown && (prefill.erratic || decode.erratic)) {
        return PatternHint{
            "load",
            text("Prefill and decode are both down and erratic on %1, which points to other load or memory.", slow),
            text("end other work on %1, leftover servers above all, look at memory pressure, and measure again.",
                 slow)};
    }
    if (prefill.shown && decode.largest < prefill.size / 3) {
        return PatternHint{
            "compute",
            text("Prefill is down on %1 with decode %2, which points to compute or clocks.", slow,
                 decode.largest < 0 ? "no slower" : "near normal"),
            text("look at the power mode and the GPU's frequency under load on %1; if they make no sense, restart it "
                 "and measure again.",
                 slow)};
    }
    if (decode.shown && prefill.largest < decode.size / 3) {
        return PatternHint{
            "bandwidth", text("Decode is down on %1 with prefill near normal, which points to memory bandwidth.", slow),
            text("look for another process that is using the memory or the GPU of %1.", slow)};
    }
    return std::nullopt;
}

/// What was seen to disturb the slower side comes before any guess at its hardware. A failed hardware check does not:
/// the pattern tells what kind of fault it is.
std::optional<PatternHint> hintOfDisturbance(const SessionComparison& comparison, bool bIsSlow)
{
    for (const CellRatio& cell : comparison.cells) {
        for (const Finding& mark : bIsSlow ? cell.disturbancesOfB : cell.disturbancesOfA) {
            const bool slows = mark.code == FindingCode::Drift ||
                               (isAboutTheMachine(mark.code) && mark.code != FindingCode::MachineSuspect);
            if (slows && cell.differs() && !(cell.isPaired && comparison.ofRows)) {
                const QString nextStep = infoOf(mark.code).nextStep;
                return PatternHint{"load",
                                   text("%1 on %2, which may be part of the cause.", disturbanceWords(mark.code),
                                        bIsSlow ? comparison.nameB : comparison.nameA),
                                   nextStep.left(1).toLower() + nextStep.mid(1)};
            }
        }
    }
    return std::nullopt;
}

} // namespace

std::optional<PatternHint> patternHint(const SessionComparison& comparison)
{
    // A side that prefills slower and decodes faster has no overall verdict, but it does have a pattern. So prefill
    // decides which side is the slow one.
    const PooledRatio* pool = comparison.overall(modeOfPattern(comparison), Metric::Prefill);
    const RatioVerdict verdict = pool && pool->differs() ? pool->verdict : comparison.verdict;
    if (verdict != RatioVerdict::Slower && verdict != RatioVerdict::Faster)
        return std::nullopt;
    const bool bIsSlow = verdict == RatioVerdict::Slower;
    const auto prefill = deficitOf(comparison, Metric::Prefill, bIsSlow);
    const auto decode = deficitOf(comparison, Metric::Decode, bIsSlow);
    if (!prefill || !decode)
        return std::nullopt;
    const auto disturbed = hintOfDisturbance(comparison, bIsSlow);
    auto hint = disturbed ? disturbed : readPattern(*prefill, *decode, bIsSlow ? comparison.nameB : comparison.nameA);
    QStringList suspects;
    for (const SideDifference& difference : comparison.differences) {
        if (difference.affectsSpeed && difference.what != "disturbances" && !suspects.contains(difference.what))
            suspects << difference.what;
    }
    if (hint && comparison.ofRows && !disturbed)
        hint->nextCheck =
            suspects.isEmpty()
                ? QString("measure both rows again: the machine may have changed between them.")
                : text("both rows ran on one machine, so look to what differs (%1).", suspects.join(", "));
    else if (hint && !suspects.isEmpty())
        hint->nextCheck =
            text("what differs (%1) may be the whole cause. If not, %2", suspects.join(", "), hint->nextCheck);
    return hint;
}

} // namespace twinbench
