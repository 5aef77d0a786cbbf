#pragma once

#include "models/session/session.h"

namespace twinbench {

/// One cause, with every cell that it touched.
struct Warning {
    FindingCode code;
    /// "Other programs were using the CPU".
    QString heading;
    /// Where, and what that means for the figures: "In 12 of 42 cells: Qwen 32B Q4 and Q8. They may read low."
    QString extent;
    /// What was seen in the worst or first of them, with its numbers.
    QString example;
    /// The likely cause and the next step.
    QString advice;
    QList<CellKey> cells;
    /// Whether measuring the cells again, once the cause is gone, can give better figures.
    bool measuringAgainHelps = false;

    bool operator==(const Warning&) const = default;
};

/// The cell's findings, without the marks on trials that were dropped anyway, which bear on no figure.
Findings findingsThatMatter(const CellResult& cell);

/// One for each cause, the gravest first. That imported figures are unproven is no warning.
QList<Warning> warningsOf(const Session& session);

} // namespace twinbench
