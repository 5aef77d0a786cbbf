#include "models/views/quality_words.h"

#include "models/common/text.h"
#include "models/views/figure_text.h"
#include "models/views/model_rows.h"

namespace twinbench {

QString referenceName(const Session& session, const RowResult& row, const Agreement& agreement)
{
    const RowResult& reference = session.result(agreement.reference);
    if (reference.label.quant.isEmpty() || modelKey(reference) != modelKey(row))
        return oneLine(reference.title(), 100);
    const QString setup =
        reference.setupName().isEmpty() ? QString() : text(" (%1)", oneLine(reference.setupName(), 60));
    const bool isSameQuant = reference.label.quant == row.label.quant && !agreement.isOfReference;
    const QString server = isSameQuant && reference.serverName() != row.serverName()
                               ? " on " + oneLine(reference.serverName(), 40)
                               : QString();
    return oneLine(reference.label.quant, 40) + setup + server;
}

QString agreementText(double share)
{
    return significant(share * 100) + '%';
}

QString agreementText(const Estimate& share)
{
    if (!share.interval)
        return agreementText(share.median);
    return text("%1 (%2 to %3)", agreementText(share.median), share.interval->low * 100,
                agreementText(share.interval->high));
}

QString divergenceText(const Agreement& agreement)
{
    return qualityText(Metric::Kl, agreement.kl.median, agreement.isLowerBound());
}

QString closenessSentence(const Session& session, const RowResult& row, const Agreement& agreement)
{
    constexpr double bitsOfTrainedWeights = 16;
    const bool isQuant = bitsPerWeight(session.result(agreement.reference).label.quant).value_or(bitsOfTrainedWeights) <
                         bitsOfTrainedWeights;
    return text("This measures closeness to %1%2, not skill at tasks.", referenceName(session, row, agreement),
                isQuant ? ", which is a quant itself" : "");
}

std::vector<std::pair<TextKind, Agreement>> agreementByKind(const CellResult& cell)
{
    std::vector<std::pair<TextKind, Agreement>> kinds;
    for (size_t index = 0; cell.agreement && index < EnumNames<TextKind>::names.size(); ++index) {
        if (const auto agreement = agreementOver(cell.passages, static_cast<TextKind>(index)))
            kinds.emplace_back(static_cast<TextKind>(index), *agreement);
    }
    return kinds;
}

QString memoryWords(const RowResult& row, const CellResult& cell)
{
    if (const CellResult* timed = cellBeside(row, cell, Metric::PeakMemory))
        return metricText(Metric::PeakMemory, timed->peakMemoryGb) + " at peak";
    return cell.weightsGb ? metricText(Metric::Weights, cell.weightsGb) + " of weights" : QString();
}

} // namespace twinbench
