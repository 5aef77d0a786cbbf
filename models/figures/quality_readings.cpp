#include "models/figures/quality_readings.h"

#include "models/common/text.h"
#include "models/compare/differences.h"
#include "models/views/figure_text.h"
#include "models/views/like_scorings.h"
#include "models/views/model_rows.h"
#include "models/views/quality_words.h"
#include "models/views/wording.h"

namespace twinbench {
namespace {

const Agreement* agreementIn(const FigureReading& reading)
{
    const CellResult* cell = reading.qualityCell();
    return cell && cell->agreement ? &*cell->agreement : nullptr;
}

Estimate overCommonAlternatives(const Agreement& agreement, Metric metric)
{
    return metric == Metric::Kl ? agreement.commonKl : Estimate{agreement.commonKlP99};
}

} // namespace

void equaliseAlternatives(FigureReadings& readings, const Figure& figure)
{
    const Metric metric = readings.slice.figure();
    std::set<int> counts;
    for (const FigureReading& reading : readings.all) {
        if (const Agreement* agreement = agreementIn(reading))
            counts.insert(agreement->alternatives);
    }
    readings.showsDivergence = isDivergence(metric) || isDivergence(figure.x);
    readings.usesCommonAlternatives = counts.size() > 1 && readings.showsDivergence;
    for (FigureReading& reading : readings.all) {
        const Agreement* agreement = readings.usesCommonAlternatives ? agreementIn(reading) : nullptr;
        if (agreement && isDivergence(figure.x))
            reading.x = overCommonAlternatives(*agreement, *figure.x).median;
        if (agreement && isDivergence(metric)) {
            reading.estimate = overCommonAlternatives(*agreement, metric);
            reading.text = qualityText(metric, reading.estimate.median, true);
            reading.detail = estimateText(metric, reading.estimate);
        }
    }
}

bool isWithinNoise(const FigureReading& reading)
{
    const Agreement* agreement = agreementIn(reading);
    return agreement && agreement->isWithinNoise();
}

std::set<const CellResult*> cellsScoredApart(const FigureReadings& readings)
{
    std::map<std::pair<QString, int>, std::vector<ScoredCell>> byModelAndTier;
    for (const FigureReading& reading : readings.all) {
        const Agreement* agreement = agreementIn(reading);
        if (!agreement)
            continue;
        const RowResult& reference = readings.rows[reading.row].session->result(agreement->reference);
        std::vector<ScoredCell>& rivals = byModelAndTier[{modelKey(reference), reading.qualityCell()->key.context}];
        const auto alike = std::ranges::find_if(
            rivals, [&](const ScoredCell& rival) { return isSameReference(*rival.reference, reference); });
        rivals.push_back({reading.qualityCell(), alike == rivals.end() ? &reference : alike->reference});
    }
    std::set<const CellResult*> apart;
    for (const auto& rivals : byModelAndTier)
        apart.merge(scoredApart(rivals.second));
    return apart;
}

QStringList qualitySentences(const FigureReadings& readings)
{
    constexpr qsizetype mostNamed = 3;
    std::set<int> positions;
    std::set<int> passages;
    std::set<int> otherTiers;
    QStringList references;
    QString closeness;
    bool anyLowerBound = false;
    for (const FigureReading& reading : readings.all) {
        if (reading.cellOfX && reading.cellOfX->key.context != reading.cell->key.context)
            otherTiers.insert(reading.cellOfX->key.context);
        const Agreement* agreement = agreementIn(reading);
        if (!agreement)
            continue;
        const SourceRow& row = readings.rows[reading.row];
        anyLowerBound |= readings.showsDivergence && agreement->isLowerBound();
        positions.insert(agreement->positions);
        passages.insert(agreement->passages);
        references << referenceName(*row.session, row.session->result(agreement->reference),
                                    {.reference = agreement->reference, .isOfReference = true});
        closeness = closenessSentence(*row.session, *row.result, *agreement);
    }
    references.removeDuplicates();
    QStringList sentences;
    if (!positions.empty()) {
        sentences << text("Quality is the mean over %1 in %2.", countRangeWords(positions, "position"),
                          countRangeWords(passages, "passage"))
                  << (references.size() == 1
                          ? closeness
                          : text("It measures closeness to each model's reference%1, not skill at tasks.",
                                 references.size() <= mostNamed ? text(" (%1)", references.join(", ")) : QString()));
    }
    if (!cellsScoredApart(readings).empty())
        sentences << "Not all rows of a model were scored on the same passages against the same reference.";
    if (anyLowerBound)
        sentences << "Where a server lists few alternatives, KL divergence is a lower bound.";
    if (readings.usesCommonAlternatives)
        sentences << text("The servers list different numbers of alternatives, so all rows are taken at %1.",
                          commonAlternatives);
    if (!otherTiers.empty()) {
        const int tier = *otherTiers.begin();
        sentences << text("%1 is from %2.", scores(readings.all.front().cell->key.mode) ? "The other axis" : "Quality",
                          otherTiers.size() > 1 ? "the nearest context that has it"
                          : tier == 0           ? "a source that gives no context"
                                                : contextWords(tier));
    }
    return sentences;
}

} // namespace twinbench
