#include "models/compare/ratio_words.h"

#include "models/common/text.h"

#include <cmath>

namespace twinbench {
namespace {

constexpr double largestPercentGap = 1.5;

double gapOf(double multiple)
{
    return std::max(multiple, 1 / multiple);
}

QString timesText(double times)
{
    return times < 0.1 || times >= 1000 ? significant(times)
                                        : QString::number(times, 'f',
                                                          times < 1    ? 2
                                                          : times < 10 ? 1
                                                                       : 0);
}

/// A whole number would hide on which side of a small margin a figure lies.
QString percentNumber(double share, bool withSign = false)
{
    const double percent = std::abs(share) * 100;
    QString digits = QString::number(percent, 'f', percent < 3.5 ? 1 : 0);
    if (digits.endsWith(".0"))
        digits.chop(2);
    return digits == "0" ? digits : (share < 0 ? "−" : withSign ? "+" : "") + digits;
}

QString directionOf(const JudgedRatio& judged)
{
    const bool rose = *judged.multiple() > 1;
    return isSpeed(judged.metric) ? (rose ? "faster" : "slower") : (rose ? "higher" : "lower");
}

QString gapWithDirection(const JudgedRatio& judged)
{
    return gapSize(*judged.multiple()) + ' ' + directionOf(judged);
}

/// "+4%" or "0.55×", which claim no direction in words.
QString signedGap(double multiple)
{
    return gapOf(multiple) < largestPercentGap ? percentNumber(multiple - 1, true) + '%' : timesText(multiple) + "×";
}

QString signedRange(const JudgedRatio& judged)
{
    const auto range = judged.multipleInterval();
    if (!range)
        return signedGap(*judged.multiple()) + ", with no interval";
    if (std::max(gapOf(range->low), gapOf(range->high)) < largestPercentGap)
        return text("%1 to %2%", percentNumber(range->low - 1, true), percentNumber(range->high - 1, true));
    return text("%1 to %2× the %3", timesText(range->low), timesText(range->high),
                metricInfo(judged.metric).compared.quantity);
}

QString phraseWithoutGap(const JudgedRatio& judged, double margin)
{
    return judged.verdict == RatioVerdict::Same ? text("the same within %1", percentText(margin)) : "not comparable";
}

} // namespace

QString gapSize(double multiple)
{
    return gapOf(multiple) < largestPercentGap ? percentNumber(std::abs(multiple - 1)) + '%'
                                               : timesText(gapOf(multiple)) + "×";
}

QString gapWithInterval(const JudgedRatio& judged)
{
    constexpr double widestUnstated = 1.25;
    const double multiple = *judged.multiple();
    const auto range = judged.multipleInterval();
    const QString gap = gapWithDirection(judged);
    if (!range)
        return gap;
    const bool rose = multiple > 1;
    if (gapOf(multiple) < largestPercentGap) {
        return text("%1 (%2 to %3%)", gap, percentNumber(rose ? range->low - 1 : 1 - range->high),
                    percentNumber(rose ? range->high - 1 : 1 - range->low));
    }
    if (range->high / range->low < widestUnstated)
        return gap;
    return text("%1 (%2 to %3×)", gap, timesText(rose ? range->low : 1 / range->high),
                timesText(rose ? range->high : 1 / range->low));
}

QString ratioPhrase(const JudgedRatio& judged, double margin)
{
    if (judged.verdict == RatioVerdict::Unresolved)
        return text("unresolved (%1)", signedRange(judged));
    return judged.differs() ? gapWithInterval(judged) : phraseWithoutGap(judged, margin);
}

QString shortRatioPhrase(const JudgedRatio& judged, double margin)
{
    if (judged.verdict == RatioVerdict::Unresolved)
        return text("unresolved (%1)", signedGap(*judged.multiple()));
    return judged.differs() ? gapWithDirection(judged) : phraseWithoutGap(judged, margin);
}

QString whyUnresolved(const JudgedRatio& judged, double margin)
{
    if (!judged.logRatio)
        return {};
    if (!judged.seemsToDiffer(margin))
        return text("The launches cannot tell whether the gap is within %1.", percentText(margin));
    return judged.isWithheld ? "Other load or drift could have made this gap."
                             : "There seems to be a gap, but among several ratios it could be chance.";
}

QString basisSentence(const JudgedRatio& judged)
{
    switch (judged.basis) {
    case Basis::Launches:
        return text("From %1 a side%2.", counted(judged.launches, "launch"), judged.isPaired ? ", taken in turn" : "");
    case Basis::History:
        return "From one launch, with the spread of this machine's earlier launches.";
    case Basis::Assumed:
        break;
    }
    return "From one launch, with an assumed spread between launches.";
}

} // namespace twinbench
