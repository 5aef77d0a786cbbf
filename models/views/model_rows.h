#pragma once

#include "models/analysis/family.h"
#include "models/analysis/metrics.h"

namespace twinbench {

/// The same for rows that show one model, however its name is punctuated.
QString modelKey(const RowResult& row);

/// The cells of one mode and number of streams. Only cells of one kind are set against each other.
struct CellKind {
    Mode mode = baselineMode;
    int concurrency = 1;

    auto operator<=>(const CellKind&) const = default;
};

/// Whether an answer may quote this figure: the cell has it, and does not lie off its curve.
bool isQuotable(const CellResult* cell, Metric metric);

/// The row's cells of one kind whose figure may be quoted, by rising tier.
std::vector<const CellResult*> quotableCells(const RowResult& row, CellKind kind, Metric metric);

/// How many times as fast `a` is as `b`, by their medians. Both must have the figure.
double timesAsFast(const CellResult& a, const CellResult& b, Metric metric);

/// 1 if `a` is clearly the faster, -1 if `b` is, and 0 if the evidence does not tell them apart.
int clearLead(const CellResult& a, const CellResult& b, Metric metric);

/// Medians this far apart without a clear lead speak of noise, and must not be made to sound alike.
constexpr double gapThatNoiseHides = 1.25;

/// Whether even the ends of their intervals leave `a` less than `ratio` times as fast as `b`. One trial cannot show it.
bool leadStaysUnder(double ratio, const CellResult& a, const CellResult& b, Metric metric);

/// The rows of one model, with the shortest names that tell them apart.
class ModelRows {
public:
    explicit ModelRows(RowFamily rows);

    const RowFamily& rows() const { return m_rows; }
    /// Those of its quant, setup, server and machine in which the rows differ. Empty for a model's only row.
    QString nameOf(const RowResult& row) const;

private:
    RowFamily m_rows;
    QStringList m_names;
};

/// "16K context", or "no context given".
QString contextWords(int context);

/// "at 16K", or "at 512 tokens".
QString atTier(int context);

/// "at 16K", or "at 16K (repeated prompt, 8 streams)".
QString placeInWords(const CellKey& cell);

/// "With 8 streams, " or "From a cold start, ". Empty for one stream of new prompts, which goes without saying.
QString openingFor(CellKind kind);

} // namespace twinbench
