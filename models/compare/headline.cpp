#include "models/compare/headline.h"

#include "models/common/text.h"
#include "models/plan/spelling.h"

#include <algorithm>
#include <climits>
#include <cmath>

namespace twinbench {
namespace {

using RatioCells = std::vector<const CellRatio*>;

/// How many times faster or slower: "1.07×", "3.2×", "24×".
QString gapText(double ratio)
{
    const double gap = std::max(ratio, 1 / ratio);
    return QString::number(gap, 'f', gap < 2 ? 2 : gap < 10 ? 1 : 0) + "×";
}

QString gapRangeText(const RatioCells& cells)
{
    std::vector<double> gaps;
    for (const CellRatio* cell : cells)
        gaps.push_back(std::max(*cell->ratio, 1 / *cell->ratio));
    const auto [least, most] = std::minmax_element(gaps.begin(), gaps.end());
    constexpr double widestForOneFigure = 1.1;
    if (*most / *least < widestForOneFigure)
        return gapText(std::exp(logSample(gaps).mean));
    return text("%1 to %2", gapText(*least), gapText(*most));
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
    } else if (!differing.empty()) {
        words = text("%1 %2 %3", gapRangeText(differing), nameOf(differing.front()->verdict),
                     whereText(comparison, differing, all));
    } else if (pool.differs()) {
        words = text("%1 %2 overall", gapText(*pool.ratio), nameOf(pool.verdict));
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
    return modeInfo(pool.mode).isBaseline() ? noun : nameOf(pool.mode) + ' ' + noun;
}

QString undifferingClause(const SessionComparison& comparison, const PooledRatio& pool)
{
    if (pool.verdict == RatioVerdict::Same)
        return text("%1 is within %2", ratioNoun(pool), percentText(comparison.margin));
    if (const auto speeds = pool.multipleInterval()) {
        // Near 1, two decimals can hide that an end lies just past the margin.
        const int decimals = speeds->low > 0.9 && speeds->high < 1.1 ? 3 : 2;
        return text("%1 is unresolved (%2× to %3× the speed)", ratioNoun(pool),
                    QString::number(speeds->low, 'f', decimals), QString::number(speeds->high, 'f', decimals));
    }
    return text("%1 is unresolved (%2× the speed, with no interval)", ratioNoun(pool), *pool.multiple());
}

QString nothingInCommon(const SessionComparison& comparison)
{
    if (comparison.cells.empty())
        return text("%1 and %2 have measured nothing yet.", comparison.nameA, comparison.nameB);
    const auto clash = std::find_if(comparison.cells.begin(), comparison.cells.end(),
                                    [](const CellRatio& cell) { return cell.otherMode.has_value(); });
    if (clash == comparison.cells.end())
        return text("%1 and %2 have no cell in common.", comparison.nameA, comparison.nameB);
    return text("%1 and %2 have no cell in common: %3 is not comparable with %4.", comparison.nameA, comparison.nameB,
                nameOf(clash->mode), nameOf(*clash->otherMode));
}

/// Prefill is the prompt's tokens ÷ TTFT, so where a mode has both, the TTFT's ratio only repeats prefill's.
bool repeatsPrefill(const SessionComparison& comparison, const PooledRatio& pool)
{
    return pool.metric == Metric::Ttft && comparison.overall(pool.mode, Metric::Prefill);
}

QString speedsInWords(const SessionComparison& comparison)
{
    if (!comparison.hasRatios())
        return nothingInCommon(comparison);
    const auto leading = leadingRatios(comparison);
    if (comparison.verdict == RatioVerdict::Same) {
        QStringList nouns;
        for (const PooledRatio* pool : leading)
            nouns << ratioNoun(*pool);
        const QString last = nouns.takeLast();
        return text("%1 is the same as %2: %3 within %4 overall.", comparison.nameB, comparison.nameA,
                    nouns.isEmpty() ? last + " is" : text("%1 and %2 are", nouns.join(", "), last),
                    percentText(comparison.margin));
    }

    QStringList differing;
    QStringList others;
    const auto addDifference = [&](const PooledRatio& pool) {
        const QString words = differenceText(comparison, pool);
        if (words.isEmpty())
            return false;
        const QString mode = modeInfo(pool.mode).isBaseline() ? QString() : text(" (%1)", nameOf(pool.mode));
        differing << (differing.isEmpty()
                          ? text("%1 %2%3 %4", comparison.nameB, metricInfo(pool.metric).compared.verb, mode, words)
                          : text("%1 is %2", ratioNoun(pool), words));
        return true;
    };
    for (const PooledRatio* pool : leading) {
        if (!addDifference(*pool))
            others << undifferingClause(comparison, *pool);
    }
    // Other modes mostly repeat the first, so they are named only when they alone differ.
    for (const PooledRatio* pool : comparison.overallSpeeds()) {
        if (differing.isEmpty())
            addDifference(*pool);
    }
    if (differing.isEmpty())
        return text("%1 against %2: %3.", comparison.nameB, comparison.nameA, others.join("; "));
    return (differing + others).join("; ") + '.';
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
    return leading;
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
    const bool whole =
        comparison.failures(&CellRatio::failedOnA).empty() && comparison.failures(&CellRatio::failedOnB).empty();
    return same && whole && !faster ? RatioVerdict::Same : RatioVerdict::Unresolved;
}

QString headlineOf(const SessionComparison& comparison)
{
    QString headline = speedsInWords(comparison);
    for (const bool isB : {true, false}) {
        if (const auto failed = comparison.failures(isB ? &CellRatio::failedOnB : &CellRatio::failedOnA);
            !failed.empty()) {
            headline += text(" %1 failed in %2 that %3 measured.", isB ? comparison.nameB : comparison.nameA,
                             counted(std::ssize(failed), "cell"), isB ? comparison.nameA : comparison.nameB);
        }
    }
    return headline;
}

} // namespace twinbench
