#pragma once

#include "models/analysis/row_result.h"

namespace twinbench {

/// Gives a cell the figures of its `summaries`.
void poolSummaries(CellResult& cell);

/// One aspect of how a figure is defined, such as "timing": "in-process".
struct DefinitionPart {
    QString aspect;
    QString value;

    bool operator==(const DefinitionPart&) const = default;
};

/// For measured and imported cells alike. Aspects that do not bear on the cell are left out.
QList<DefinitionPart> definitionOf(const CellResult& cell);

/// The same for a reader.
QStringList definitionSentences(const CellResult& cell);

/// Where an imported cell comes from and what its figures mean, a sentence each.
QStringList importedEvidence(const CellResult& cell);

} // namespace twinbench
