#include "models/views/gap_words.h"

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
                                                          times < 1.1  ? 2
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

} // namespace

QString gapSize(double multiple)
{
    return gapOf(multiple) < largestPercentGap ? percentNumber(std::abs(multiple - 1)) + '%'
                                               : timesText(gapOf(multiple)) + "×";
}

QString signedGap(double multiple)
{
    return gapOf(multiple) < largestPercentGap ? percentNumber(multiple - 1, true) + '%' : timesText(multiple) + "×";
}

QString signedRange(const Interval& range, const QString& quantity)
{
    if (std::max(gapOf(range.low), gapOf(range.high)) < largestPercentGap)
        return text("%1 to %2%", percentNumber(range.low - 1, true), percentNumber(range.high - 1, true));
    return text("%1 to %2× the %3", timesText(range.low), timesText(range.high), quantity);
}

QString gapWithInterval(double multiple, const std::optional<Interval>& range, const QString& direction,
                        bool alwaysStatesRange)
{
    constexpr double widestUnstated = 1.25;
    const QString gap = gapSize(multiple) + ' ' + direction;
    if (!range)
        return gap;
    const bool rose = multiple > 1;
    if (gapOf(multiple) < largestPercentGap) {
        return text("%1 (%2 to %3%)", gap, percentNumber(rose ? range->low - 1 : 1 - range->high),
                    percentNumber(rose ? range->high - 1 : 1 - range->low));
    }
    if (range->high / range->low < widestUnstated && !alwaysStatesRange)
        return gap;
    return text("%1 (%2 to %3×)", gap, timesText(rose ? range->low : 1 / range->high),
                timesText(rose ? range->high : 1 / range->low));
}

} // namespace twinbench
