#include "models/compare/ratio_words.h"

#include "models/common/text.h"

namespace twinbench {
namespace {

QString directionOf(const JudgedRatio& judged)
{
    const bool rose = *judged.multiple() > 1;
    return isSpeed(judged.metric) ? (rose ? "faster" : "slower") : (rose ? "higher" : "lower");
}

QString signedRangeOf(const JudgedRatio& judged)
{
    const auto range = judged.multipleInterval();
    return range ? signedRange(*range, metricInfo(judged.metric).compared.quantity)
                 : signedGap(*judged.multiple()) + ", with no interval";
}

QString phraseWithoutGap(const JudgedRatio& judged, double margin)
{
    return judged.verdict == RatioVerdict::Same ? text("the same within %1", percentText(margin)) : "not comparable";
}

} // namespace

QString gapWithInterval(const JudgedRatio& judged)
{
    return gapWithInterval(*judged.multiple(), judged.multipleInterval(), directionOf(judged));
}

QString ratioPhrase(const JudgedRatio& judged, double margin)
{
    if (judged.verdict == RatioVerdict::Unresolved)
        return text("unresolved (%1)", signedRangeOf(judged));
    return judged.differs() ? gapWithInterval(judged) : phraseWithoutGap(judged, margin);
}

QString shortRatioPhrase(const JudgedRatio& judged, double margin)
{
    if (judged.verdict == RatioVerdict::Unresolved)
        return text("unresolved (%1)", signedGap(*judged.multiple()));
    return judged.differs() ? gapSize(*judged.multiple()) + ' ' + directionOf(judged)
                            : phraseWithoutGap(judged, margin);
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
