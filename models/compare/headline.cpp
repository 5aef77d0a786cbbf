#include "models/compare/headline.h"

#include "models/common/text.h"
#include "models/compare/disturbances.h"
#include "models/compare/quality_comparison.h"
#include "models/compare/ratio_words.h"
#include "models/compare/verdicts.h"
#include "models/plan/spelling.h"
#include "models/views/wording.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <set>

namespace twinbench {
namespace {

using RatioCells = std::vector<const CellRatio*>;

/// "9% faster (6 to 12%)", or "2.1× to 3.4× slower" where these cells lie far apart. All have one verdict.
QString gapRangeText(const RatioCells& cells, const PooledRatio& pool)
{
    const auto gapOf = [](const CellRatio* cell) { return std::max(*cell->ratio, 1 / *cell->ratio); };
    const auto [least, most] = std::minmax_element(cells.begin(), cells.end(),
                                                   [&](const auto* x, const auto* y) { return gapOf(x) < gapOf(y); });
    if (cells.size() == 1)
        return gapWithInterval(*cells.front());
    constexpr double widestForOneFigure = 1.1;
    const bool areClose = gapOf(*most) / gapOf(*least) < widestForOneFigure;
    if (std::ssize(cells) == pool.cells && pool.verdict == cells.front()->verdict && areClose)
        return gapWithInterval(pool);
    const QString from = gapSize(*(*least)->multiple());
    const QString to = gapSize(*(*most)->multiple());
    return text("%1 %2", from == to ? from : text("%1 to %2", from, to), nameOf(cells.front()->verdict));
}

RatioCells withVerdict(RatioCells cells, RatioVerdict verdict)
{
    std::erase_if(cells, [&](const CellRatio* cell) { return cell->verdict != verdict; });
    return cells;
}

QString whereText(const SessionComparison& comparison, const RatioCells& differing, const RatioCells& all)
{
    const CellRatio& first = *differing.front();
    const auto count = [](const RatioCells& cells, auto matches) {
        return static_cast<size_t>(std::count_if(cells.begin(), cells.end(), matches));
    };
    const auto inTier = [&](const CellRatio* cell) { return cell->context == first.context; };
    const auto inRow = [&](const CellRatio* cell) { return cell->row == first.row; };
    if (count(differing, inTier) == differing.size() && count(all, inTier) == differing.size())
        return "at " + tierText(first.context);
    if (differing.size() == all.size())
        return "at every tier";
    if (const auto tier = differsFromTier(all))
        return text("at %1 and above", tierText(*tier));
    if (count(differing, inRow) == differing.size() && count(all, inRow) == differing.size())
        return "on " + oneLine(comparison.rows[first.row].nameB, 80);
    return text("in %1 of %2 cells", differing.size(), all.size());
}

/// Whether every cell's interval allows for the pooled ratio. A cell without a verdict is then only noisier.
bool isOneGap(const RatioCells& cells, const PooledRatio& pool)
{
    return std::all_of(cells.begin(), cells.end(), [&](const CellRatio* cell) {
        const auto interval = cell->interval();
        return interval && interval->low <= *pool.ratio && *pool.ratio <= interval->high;
    });
}

/// "3.2× slower at every tier"; empty if nothing is shown to differ.
QString differenceText(const SessionComparison& comparison, const PooledRatio& pool)
{
    const RatioCells all = comparison.ratiosOf(pool.mode, pool.metric);
    const RatioCells faster = withVerdict(all, RatioVerdict::Faster);
    const RatioCells slower = withVerdict(all, RatioVerdict::Slower);
    const RatioCells& differing = faster.empty() ? slower : faster;
    QString words;
    if (!faster.empty() && !slower.empty()) {
        words = text("faster in %1 and slower in %2 of %3 cells", faster.size(), slower.size(), all.size());
    } else if (pool.differs() && differing.size() < all.size() && isOneGap(all, pool)) {
        words = gapWithInterval(pool) + " overall";
    } else if (!differing.empty()) {
        words = text("%1 %2", gapRangeText(differing, pool), whereText(comparison, differing, all));
    } else if (pool.differs()) {
        words = gapWithInterval(pool) + " overall";
    } else {
        return {};
    }
    const RatioCells& judged = differing.empty() || (!faster.empty() && !slower.empty()) ? all : differing;
    const auto unlike = std::count_if(judged.begin(), judged.end(), [&](const CellRatio* cell) {
        return comparison.rows[cell->row].differentWeights;
    });
    if (unlike > 0 && !comparison.ofRows)
        words += unlike == std::ssize(judged) ? " (different weights)" : " (in part, different weights)";
    const bool serving = std::any_of(all.begin(), all.end(), [](const CellRatio* cell) { return cell->servingResult; });
    return serving ? words + " (speculation on one side: a serving result, not a kernel one)" : words;
}

QString ratioNoun(const PooledRatio& pool)
{
    const QString noun = metricInfo(pool.metric).compared.noun;
    return modeInfo(pool.mode).isBaseline() || plays(pool.mode) ? noun : nameOf(pool.mode) + ' ' + noun;
}

/// Pooling can show a speed to be the same where most of its cells, each alone, cannot.
QString sameOnlyOverallSentence(const SessionComparison& comparison, const PooledRatio& pool)
{
    const size_t open = withVerdict(comparison.ratiosOf(pool.mode, pool.metric), RatioVerdict::Unresolved).size();
    if (pool.verdict != RatioVerdict::Same || 2 * open <= static_cast<size_t>(pool.cells))
        return {};
    return text("%1 is the same only on average: taken one by one, %2 of its %3 cells are unresolved.",
                capitalized(ratioNoun(pool)), open, pool.cells);
}

QString nothingInCommon(const SessionComparison& comparison)
{
    if (comparison.cells.empty())
        return text("%1 and %2 have measured nothing yet.", comparison.nameA, comparison.nameB);
    if (std::ranges::any_of(comparison.cells, &CellRatio::isOtherConversation))
        return text("%1 and %2 played different conversations, so their times are not comparable.", comparison.nameA,
                    comparison.nameB);
    const auto clash = std::find_if(comparison.cells.begin(), comparison.cells.end(),
                                    [](const CellRatio& cell) { return cell.otherMode.has_value(); });
    if (clash == comparison.cells.end())
        return text("%1 and %2 have no cell in common.", comparison.nameA, comparison.nameB);
    return text("%1 and %2 have no cell in common: %3 is not comparable with %4.", comparison.nameA, comparison.nameB,
                nameOf(clash->mode), nameOf(*clash->otherMode));
}

/// "2 cells (64K, 128K)".
QString cellsText(const RatioCells& cells)
{
    constexpr qsizetype mostNamed = 3;
    QStringList tiers;
    for (const CellRatio* cell : cells)
        tiers << cell->tier();
    tiers.removeDuplicates();
    const QString count = counted(std::ssize(cells), "cell");
    return tiers.size() > mostNamed ? count : text("%1 (%2)", count, tiers.join(", "));
}

QStringList notComparedSentences(const SessionComparison& comparison)
{
    QStringList sentences;
    for (const bool isB : {true, false}) {
        const QString own = isB ? comparison.nameB : comparison.nameA;
        const QString other = isB ? comparison.nameA : comparison.nameB;
        if (const auto failed = comparison.cellsThatAre(isB ? &CellRatio::failedOnB : &CellRatio::failedOnA);
            !failed.empty())
            sentences << text("%1 failed in %2 that %3 measured.", own, counted(std::ssize(failed), "cell"), other);
        if (const auto missing = comparison.cellsThatAre(isB ? &CellRatio::missingOnB : &CellRatio::missingOnA);
            !missing.empty() && comparison.hasRatios())
            sentences << text("Not compared: %1 that %2 lacks.", cellsText(missing), own);
        if (!comparison.cellsThatAre(isB ? &CellRatio::lostLaunchOnB : &CellRatio::lostLaunchOnA).empty())
            sentences << text("Some launches failed on %1.", own);
    }
    return sentences;
}

/// Why intervals are wider than the launches alone would make them. Empty if they are not.
QString widenedIntervalsSentence(const SessionComparison& comparison)
{
    const auto& cells = comparison.cells;
    if (std::any_of(cells.begin(), cells.end(),
                    [](const CellRatio& cell) { return cell.evidence.unfinishedPlanOf > 0; }))
        return "Intervals are wider until all planned launches are measured.";
    if (std::any_of(cells.begin(), cells.end(), [](const CellRatio& cell) { return cell.evidence.looks > 1; }))
        return "Intervals are wider because launches were added after a first look.";
    return {};
}

/// Whether no cell failed on one side alone, and b has every cell that a measured.
bool isWhole(const SessionComparison& comparison)
{
    return std::none_of(comparison.cells.begin(), comparison.cells.end(),
                        [](const CellRatio& cell) { return cell.failedOnA || cell.failedOnB || cell.missingOnB; });
}

} // namespace

std::optional<int> differsFromTier(const RatioCells& cells)
{
    int shortestDiffering = INT_MAX;
    int longestOther = 0;
    for (const CellRatio* cell : cells) {
        if (cell->differs())
            shortestDiffering = std::min(shortestDiffering, cell->context);
        else
            longestOther = std::max(longestOther, cell->context);
    }
    const bool splits = longestOther > 0 && shortestDiffering < INT_MAX && longestOther < shortestDiffering;
    return splits ? std::optional(shortestDiffering) : std::nullopt;
}

std::vector<const PooledRatio*> leadingRatios(const SessionComparison& comparison)
{
    std::vector<const PooledRatio*> leading;
    const auto speeds = comparison.overallSpeeds();
    for (const PooledRatio* pool : speeds) {
        if (pool->mode == speeds.front()->mode && !repeatsPrefill(comparison, *pool))
            leading.push_back(pool);
    }
    // The time of a whole conversation leads, since that is what an agent's user waits for.
    std::stable_partition(leading.begin(), leading.end(),
                          [](const PooledRatio* pool) { return pool->metric == Metric::PlayTime; });
    return leading;
}

const PooledRatio* ratioInFocus(const SessionComparison& comparison)
{
    const auto leading = leadingRatios(comparison);
    for (const auto& pools : {leading, comparison.overallSpeeds()}) {
        for (const PooledRatio* pool : pools) {
            if (!differenceText(comparison, *pool).isEmpty())
                return pool;
        }
    }
    return leading.empty() ? nullptr : leading.front();
}

RatioVerdict overallVerdict(const SessionComparison& comparison)
{
    if (!comparison.hasRatios())
        return RatioVerdict::NotComparable;
    const auto anyIs = [&](RatioVerdict verdict) {
        return std::any_of(comparison.cells.begin(), comparison.cells.end(),
                           [&](const CellRatio& cell) { return cell.verdict == verdict; }) ||
               std::any_of(comparison.pooled.begin(), comparison.pooled.end(),
                           [&](const PooledRatio& pool) { return pool.model.isEmpty() && pool.verdict == verdict; });
    };
    const bool faster = anyIs(RatioVerdict::Faster);
    const bool slower = anyIs(RatioVerdict::Slower);
    if (faster != slower)
        return faster ? RatioVerdict::Faster : RatioVerdict::Slower;
    const auto leading = leadingRatios(comparison);
    const bool same = std::all_of(leading.begin(), leading.end(),
                                  [](const PooledRatio* pool) { return pool->verdict == RatioVerdict::Same; });
    return same && isWhole(comparison) && !faster ? RatioVerdict::Same : RatioVerdict::Unresolved;
}

QString answerOf(const SessionComparison& comparison)
{
    if (!comparison.hasRatios())
        return comparison.quality.empty() ? nothingInCommon(comparison) : qualitySentence(comparison);
    const auto leading = leadingRatios(comparison);
    if (comparison.verdict == RatioVerdict::Same) {
        QStringList nouns;
        for (const PooledRatio* pool : leading)
            nouns << ratioNoun(*pool);
        return text("%1 against %2: %3 %4.", comparison.nameB, comparison.nameA,
                    listWithAnd(nouns) + (nouns.size() == 1 ? " is" : " are"),
                    ratioPhrase(*leading.front(), comparison.margin));
    }

    QStringList differing;
    QStringList others;
    const auto addDifference = [&](const PooledRatio& pool) {
        const QString words = differenceText(comparison, pool);
        if (words.isEmpty())
            return false;
        const QString mode =
            modeInfo(pool.mode).isBaseline() || plays(pool.mode) ? QString() : text(" (%1)", nameOf(pool.mode));
        differing << (differing.isEmpty()
                          ? text("%1 %2%3 %4", comparison.nameB, metricInfo(pool.metric).compared.verb, mode, words)
                          : text("%1 is %2", ratioNoun(pool), words));
        return true;
    };
    for (const PooledRatio* pool : leading) {
        if (!addDifference(*pool))
            others << text("%1 is %2", ratioNoun(*pool), ratioPhrase(*pool, comparison.margin));
    }
    // Other modes mostly repeat the first, so they are named only when they alone differ.
    for (const PooledRatio* pool : comparison.overallSpeeds()) {
        if (differing.isEmpty())
            addDifference(*pool);
    }
    // A reader who stops at "the same" would miss that one side could not do all of the job.
    if (differing.isEmpty() && !isWhole(comparison)) {
        return text("%1 against %2: some cells have figures on one side only, and no difference shows in the rest.",
                    comparison.nameB, comparison.nameA);
    }
    if (differing.isEmpty())
        return text("%1 against %2: %3.", comparison.nameB, comparison.nameA, others.join("; "));
    return (differing + others).join("; ") + '.';
}

QStringList disturbanceSentences(const SessionComparison& comparison)
{
    using Place = std::tuple<int, Mode, int, int>;
    struct Extent {
        std::set<Place> cells;
        bool onA = false;
        bool onB = false;
    };
    std::set<Place> compared;
    std::map<FindingCode, Extent> extents;
    for (const CellRatio& cell : comparison.cells) {
        if (!cell.ratio)
            continue;
        const Place place{cell.row, cell.mode, cell.context, cell.concurrency};
        compared.insert(place);
        for (const bool isB : {false, true}) {
            for (const Finding& mark : isB ? cell.disturbancesOfB : cell.disturbancesOfA) {
                Extent& extent = extents[mark.code];
                extent.cells.insert(place);
                (isB ? extent.onB : extent.onA) = true;
            }
        }
    }
    QStringList sentences;
    for (const auto& [code, extent] : extents) {
        sentences << text("%1 on %2%3.", disturbanceWords(code), comparison.sidesText(extent.onA, extent.onB),
                          extent.cells == compared ? QString()
                                                   : text(", in %1 of %2 cells", extent.cells.size(), compared.size()));
    }
    return sentences;
}

QString headlineOf(const SessionComparison& comparison)
{
    QStringList sentences = QStringList{comparison.answer, qualitySentence(comparison)} +
                            notComparedSentences(comparison) + disturbanceSentences(comparison);
    const JudgedRatio* weakest = nullptr;
    for (const PooledRatio* pool : leadingRatios(comparison)) {
        if (pool->logRatio && (!weakest || pool->basis > weakest->basis))
            weakest = pool;
        sentences << sameOnlyOverallSentence(comparison, *pool);
        if (pool->verdict == RatioVerdict::Unresolved && pool->seemsToDiffer(comparison.margin))
            sentences << whyUnresolved(*pool, comparison.margin);
    }
    const bool claimsAGap = comparison.verdict == RatioVerdict::Faster || comparison.verdict == RatioVerdict::Slower;
    if (claimsAGap && weakest && weakest->basis == Basis::Launches && !weakest->isPaired &&
        comparison.machineA == comparison.machineB)
        sentences << "The sides did not take turns, so a change in the machine would look the same.";
    if (weakest)
        sentences << basisSentence(*weakest);
    sentences << widenedIntervalsSentence(comparison);
    sentences.removeAll(QString());
    sentences.removeDuplicates();
    return sentences.join(' ');
}

} // namespace twinbench
