#pragma once

#include "models/compare/comparison.h"
#include "models/display/table.h"

namespace twinbench {

/// One row of a factor study against the study's baseline.
struct FactorLine {
    TextMap levels;
    double value = 0;
    double speedUp = 1;
    std::optional<Interval> interval;
    /// The speed-up from workers, at the same other levels, ÷ how many times more workers there are.
    std::optional<double> efficiency;
    /// Where several factors changed: the product of their speed-ups, each measured alone.
    std::optional<double> ifIndependent;
    /// `value` with the digits of its source, if it was imported.
    QString valueText;

    /// Below 1, the factors get in each other's way.
    std::optional<double> interaction() const;
};

/// The rows of one model whose setups differ by tags, in one cell and metric.
struct FactorStudy {
    QString model;
    int context = 0;
    Mode mode = Mode::Uncached;
    int concurrency = 1;
    Metric metric = Metric::Decode;
    /// A worker count, if there is one, comes first.
    QStringList factors;
    /// The baseline comes first.
    std::vector<FactorLine> lines;
    /// "workers give 2.18× (73%), speculation 4.06×, both 7.57× where independence would give 8.86×".
    QString summary;

    QString title() const;
};

std::vector<FactorStudy> factorStudies(const Session& session);

Table factorTable(const FactorStudy& study);

} // namespace twinbench
