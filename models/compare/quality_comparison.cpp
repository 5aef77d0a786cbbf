#include "models/compare/quality_comparison.h"

#include "models/common/text.h"
#include "models/compare/differences.h"
#include "models/plan/spelling.h"
#include "models/views/figure_text.h"
#include "models/views/model_rows.h"
#include "models/views/quality_words.h"

#include <algorithm>

namespace twinbench {
namespace {

QualityPair pairOfCells(const CompareSide& sideA, const CellResult& a, const CompareSide& sideB, const CellResult& b)
{
    const RowResult& referenceOfA = sideA.session->result(a.agreement->reference);
    const RowResult& referenceOfB = sideB.session->result(b.agreement->reference);
    QualityPair pair{.context = a.key.context,
                     .reference = referenceName(*sideA.session, sideA.result(a.key.row), *a.agreement),
                     .figures = {*a.agreement, *b.agreement}};
    const auto paired = pairedAgreement(a.passages, b.passages);
    if (!isSameReference(referenceOfA, referenceOfB)) {
        pair.reason = "The references differ.";
    } else if (!paired) {
        pair.reason = "They were scored on different text. Give both the same prompt file.";
    } else {
        pair.figures = *paired;
        pair.verdict = paired->order() > 0   ? RatioVerdict::Higher
                       : paired->order() < 0 ? RatioVerdict::Lower
                                             : RatioVerdict::Unresolved;
        if (paired->a.isWithinNoise() && paired->b.isWithinNoise())
            pair.reason = "Both are within the reference's own noise.";
    }
    return pair;
}

QString verdictWords(const SessionComparison& comparison, const QualityPair& pair)
{
    if (pair.verdict == RatioVerdict::NotComparable)
        return "Not comparable. " + pair.reason;
    if (pair.verdict == RatioVerdict::Unresolved)
        return pair.reason.isEmpty() ? "The passages do not tell them apart." : pair.reason;
    return text("%1 is closer.", pair.verdict == RatioVerdict::Lower ? comparison.nameB : comparison.nameA);
}

} // namespace

std::vector<QualityPair> qualityPairsOf(const SessionComparison& comparison, const CompareSide& a, const CompareSide& b)
{
    std::vector<QualityPair> pairs;
    for (int index = 0; index < comparison.rows.size(); ++index) {
        const ComparedRow& row = comparison.rows[index];
        if (!row.isPair())
            continue;
        for (const CellResult& own : a.result(row.a).cells) {
            const CellResult* other = b.result(row.b).cell({row.b, own.key.context, own.key.mode});
            if (!own.agreement || !other || !other->agreement ||
                (own.agreement->isOfReference && other->agreement->isOfReference))
                continue;
            pairs.push_back(pairOfCells(a, own, b, *other));
            pairs.back().row = index;
        }
    }
    return pairs;
}

QString qualitySentence(const SessionComparison& comparison)
{
    const std::vector<QualityPair>& pairs = comparison.quality;
    const auto countOf = [&](RatioVerdict verdict) {
        return std::ranges::count(pairs, verdict, &QualityPair::verdict);
    };
    if (pairs.empty())
        return {};
    if (countOf(RatioVerdict::NotComparable) == std::ssize(pairs))
        return "Quality cannot be compared. " + pairs.front().reason;
    if (const QualityPair& only = pairs.front(); pairs.size() == 1) {
        return text("%1 picks the same token as %2 %3 of the time %4, and %5 %6%7.", comparison.nameB, only.reference,
                    agreementText(only.figures.b.top1.median), atTier(only.context), comparison.nameA,
                    agreementText(only.figures.a.top1.median),
                    only.verdict == RatioVerdict::Unresolved ? ", which is no clear difference in quality" : "");
    }
    QStringList clauses;
    for (const auto& [verdict, words] : {std::pair(RatioVerdict::Higher, "further from the reference"),
                                         {RatioVerdict::Lower, "closer to the reference"},
                                         {RatioVerdict::Unresolved, "not clearly closer or further"},
                                         {RatioVerdict::NotComparable, "not comparable"}}) {
        if (countOf(verdict) > 0)
            clauses << text("%1 in %2", words, counted(countOf(verdict), "cell"));
    }
    return text("In quality, %1 is %2.", comparison.nameB, clauses.join(", and "));
}

Table qualityComparisonTable(const SessionComparison& comparison)
{
    Table table{text("Quality on the same positions: %1 against %2", comparison.nameB, comparison.nameA),
                {"row", "tier", "reference", "positions", "top-1 agreement", "KL divergence", "KL ratio", "verdict"}};
    table.figureColumns = {"tier", "positions", "top-1 agreement", "KL divergence", "KL ratio"};
    for (const QualityPair& pair : comparison.quality) {
        const auto& [a, b, ratio] = pair.figures;
        const bool hasRatio = ratio && ratio->interval && !a.isWithinNoise() && !b.isWithinNoise();
        table.rows.push_back({comparison.rows[pair.row].title(), tierText(pair.context), pair.reference,
                              pair.verdict == RatioVerdict::NotComparable ? Value() : Value(a.positions),
                              text("%1 against %2", agreementText(b.top1.median), agreementText(a.top1.median)),
                              text("%1 against %2", divergenceText(b), divergenceText(a)),
                              hasRatio ? Value(text("%1 (%2 to %3)", timesAsText(ratio->median), ratio->interval->low,
                                                    ratio->interval->high))
                                       : Value(),
                              verdictWords(comparison, pair)});
    }
    return table;
}

Table qualityPairsTable(const SessionComparison& comparison)
{
    Table table{"Quality",
                QString("row context reference positions alternatives top1_a top1_b kl_a kl_b ratio ratio_low "
                        "ratio_high verdict reason")
                    .split(' ')};
    for (const QualityPair& pair : comparison.quality) {
        const auto& [a, b, ratio] = pair.figures;
        const bool isPaired = pair.verdict != RatioVerdict::NotComparable;
        const auto interval = ratio ? ratio->interval : std::nullopt;
        table.rows.push_back({comparison.rows[pair.row].title(), pair.context, pair.reference,
                              isPaired ? Value(a.positions) : Value(), isPaired ? Value(a.alternatives) : Value(),
                              a.top1.median, b.top1.median, a.kl.median, b.kl.median,
                              ratio ? Value(ratio->median) : Value(), interval ? Value(interval->low) : Value(),
                              interval ? Value(interval->high) : Value(), nameOf(pair.verdict), pair.reason});
    }
    return table;
}

} // namespace twinbench
