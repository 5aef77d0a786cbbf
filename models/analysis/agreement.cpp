#include "models/analysis/agreement.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace twinbench {
namespace {

using Sums = std::vector<double>;

template <class Values>
double sumOf(const Values& values)
{
    return std::accumulate(values.begin(), values.end(), 0.0);
}

constexpr double usualQuantile = 0.975;
/// A few real passages diverge twice as much as the rest. With the usual quantile, the interval of a mean divergence
/// would then hold the truth only about 92 times in 100.
constexpr double quantileForDivergence = 0.985;

double studentFor(const Sums& passages, double quantile = usualQuantile)
{
    return studentQuantile(quantile, static_cast<double>(passages.size() - 1));
}

/// The standard error of the logarithm of Σ`above` ÷ Σ`below`, where each passage gives one of each.
double logErrorOfRatio(const Sums& above, const Sums& below)
{
    const double aboveTotal = sumOf(above);
    const double belowTotal = sumOf(below);
    double squares = 0;
    for (size_t index = 0; index < above.size(); ++index)
        squares += std::pow(above[index] / aboveTotal - below[index] / belowTotal, 2);
    const auto count = static_cast<double>(above.size());
    return std::sqrt(squares * count / (count - 1));
}

/// A few positions carry much of a divergence, so the interval is taken on the logarithm.
Estimate ratioOfSums(const Sums& above, const Sums& below, double quantile)
{
    const double ratio = sumOf(above) / sumOf(below);
    if (above.size() < 2)
        return {ratio};
    const double factor = ratio > 0 ? std::exp(studentFor(above, quantile) * logErrorOfRatio(above, below)) : 1;
    return {ratio, Interval{ratio / factor, ratio * factor}};
}

/// Wilson's interval, for as many independent positions as would scatter like these passages, and never for more than
/// there are. So passages that happen to agree, even at 100%, do not give an interval of no width.
Estimate shareOfSums(const Sums& hits, const Sums& counts)
{
    const double share = std::min(1.0, sumOf(hits) / sumOf(counts));
    if (hits.size() < 2)
        return {share};
    const double variance = share > 0 ? std::pow(share * logErrorOfRatio(hits, counts), 2) : 0;
    const double independent = share * (1 - share) > variance * sumOf(counts) || !(variance > 0)
                                   ? sumOf(counts)
                                   : share * (1 - share) / variance;
    const double pull = std::pow(studentFor(hits), 2) / independent;
    const double middle = (share + pull / 2) / (1 + pull);
    const double half = std::sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull);
    return {share, Interval{std::clamp(middle - half, 0.0, share), std::clamp(middle + half, share, 1.0)}};
}

/// The records must have a position each.
Agreement agreementOfRecords(const std::vector<const PassageRecord*>& records)
{
    const PassageRecord& first = *records.front();
    Agreement agreement{first.reference, first.isOfReference(), static_cast<int>(records.size())};
    agreement.alternatives = first.alternatives;
    Sums counts;
    Sums kl;
    Sums commonKl;
    Sums sameTop;
    std::vector<double> allKl;
    std::vector<double> allCommonKl;
    for (const PassageRecord* record : records) {
        counts.push_back(static_cast<double>(record->positions.size()));
        kl.push_back(sumOf(record->kl));
        commonKl.push_back(sumOf(record->commonKl));
        sameTop.push_back(sumOf(record->sameTop));
        allKl.insert(allKl.end(), record->kl.begin(), record->kl.end());
        allCommonKl.insert(allCommonKl.end(), record->commonKl.begin(), record->commonKl.end());
        agreement.alternatives = std::min(agreement.alternatives, record->alternatives);
        agreement.massCovered += sumOf(record->massCovered);
        agreement.klFloor += record->floorKl * counts.back();
    }
    agreement.positions = static_cast<int>(allKl.size());
    agreement.massCovered /= agreement.positions;
    agreement.klFloor /= agreement.positions;
    agreement.kl = ratioOfSums(kl, counts, quantileForDivergence);
    agreement.klP99 = *quantileInPlace(allKl, 0.99);
    agreement.commonKl = ratioOfSums(commonKl, counts, quantileForDivergence);
    agreement.commonKlP99 = *quantileInPlace(allCommonKl, 0.99);
    agreement.top1 = shareOfSums(sameTop, counts);
    return agreement;
}

/// With only the positions that `other` has too, and only the common alternatives if the two were told different
/// numbers of them.
PassageRecord onSharedPositions(const PassageRecord& own, const PassageRecord& other)
{
    const bool isAlike = own.alternatives == other.alternatives;
    PassageRecord shared{.cell = own.cell,
                         .reference = own.reference,
                         .alternatives = isAlike ? own.alternatives : commonAlternatives,
                         .floorKl = own.floorKl};
    for (size_t index = 0; index < own.positions.size(); ++index) {
        if (!std::ranges::binary_search(other.positions, own.positions[index]))
            continue;
        shared.positions.push_back(own.positions[index]);
        shared.kl.push_back((isAlike ? own.kl : own.commonKl)[index]);
        shared.commonKl.push_back(own.commonKl[index]);
        shared.massCovered.push_back(own.massCovered[index]);
        shared.sameTop.push_back(own.sameTop[index]);
    }
    return shared;
}

} // namespace

bool Agreement::isLowerBound() const
{
    // Much of a divergence lies in tokens that the reference finds unlikely, so a short list misses a good part of it
    // even where it covers most of the probability.
    constexpr int longList = 1024;
    return massCovered < (alternatives >= longList ? 0.9 : 0.999);
}

bool Agreement::isWithinNoise() const
{
    return isOfReference || (kl.interval ? kl.interval->low : kl.median) <= klFloor;
}

std::optional<Agreement> agreementOver(const ScoredPassages& passages, std::optional<TextKind> kind)
{
    std::vector<const PassageRecord*> records;
    qint64 offered = 0;
    for (const auto& [number, passage] : passages) {
        if (passage.record->kind != kind.value_or(passage.record->kind))
            continue;
        offered += passage.record->offeredPositions;
        if (!passage.record->positions.empty())
            records.push_back(passage.record.get());
    }
    if (records.empty())
        return std::nullopt;
    Agreement agreement = agreementOfRecords(records);
    agreement.offeredPositions = static_cast<int>(std::min<qint64>(offered, std::numeric_limits<int>::max()));
    return agreement;
}

int PairedAgreement::order() const
{
    if (a.isWithinNoise() && b.isWithinNoise())
        return 0;
    // One of them is the reference to the last digit, and the other is clearly not.
    if (!klRatio)
        return a.isWithinNoise() ? 1 : -1;
    if (!klRatio->interval)
        return 0;
    return klRatio->interval->low > 1 ? 1 : klRatio->interval->high < 1 ? -1 : 0;
}

std::optional<PairedAgreement> pairedAgreement(const ScoredPassages& a, const ScoredPassages& b)
{
    std::vector<std::pair<PassageRecord, PassageRecord>> pairs;
    for (const auto& [number, own] : a) {
        const auto other = b.find(number);
        if (other == b.end() || other->second.record->fingerprint != own.record->fingerprint)
            continue;
        if (PassageRecord shared = onSharedPositions(*own.record, *other->second.record); !shared.positions.empty())
            pairs.emplace_back(std::move(shared), onSharedPositions(*other->second.record, *own.record));
    }
    if (pairs.empty())
        return std::nullopt;
    std::vector<const PassageRecord*> ofA;
    std::vector<const PassageRecord*> ofB;
    Sums klOfA;
    Sums klOfB;
    for (const auto& [own, other] : pairs) {
        ofA.push_back(&own);
        ofB.push_back(&other);
        klOfA.push_back(sumOf(own.kl));
        klOfB.push_back(sumOf(other.kl));
    }
    const bool hasRatio = sumOf(klOfA) > 0 && sumOf(klOfB) > 0;
    return PairedAgreement{agreementOfRecords(ofA), agreementOfRecords(ofB),
                           hasRatio ? std::optional(ratioOfSums(klOfB, klOfA, usualQuantile)) : std::nullopt};
}

} // namespace twinbench
