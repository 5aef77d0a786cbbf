#include "models/editor/quality_evidence.h"

#include "models/common/text.h"
#include "models/views/figure_text.h"
#include "models/views/quality_words.h"

namespace twinbench {

QStringList qualityFacts(const Session& session, const RowResult& row, const CellResult& cell)
{
    if (!cell.agreement)
        return {};
    const Agreement& agreement = *cell.agreement;
    const QString extent = text("Means over %1, with %2.", counted(agreement.positions, "position"),
                                agreement.passages > 1 ? text("95% intervals over the %1 passages", agreement.passages)
                                                       : "no interval, since they are of one passage");
    if (agreement.isOfReference)
        return {"This row is the reference. It read each passage twice, in two ways that round differently, and the "
                "figures are "
                "how far the two readings lie apart: the noise floor.",
                extent};
    return {closenessSentence(session, row, agreement), extent,
            text("Each side listed %1 alternatives, and those in both lists held %2 of the reference's probability.",
                 agreement.alternatives, agreementText(agreement.massCovered)),
            text("The reference's divergence from itself is %1%2.", qualityText(Metric::Kl, agreement.klFloor, false),
                 agreement.isWithinNoise() ? ", and this row is not clearly above that" : "")};
}

} // namespace twinbench
