#pragma once

#include "models/compare/comparison.h"

namespace twinbench {

struct HistoryPoint {
    QDateTime measuredAt;
    QString session;
    Estimate figure;
    /// This point against all launches since the last change. The first point has no ratio.
    JudgedRatio change;
    /// Where it changed: what differs from the session before.
    QStringList differences;
};

struct CellHistory {
    /// "Decode of Qwen 32B Q4_K_M at 4K, uncached, on studio-b".
    QString title;
    Metric metric = Metric::Decode;
    /// By date.
    std::vector<HistoryPoint> points;

    /// A sentence for each change, or one that says there was none.
    QStringList sentences() const;
};

/// Follows a cell of `session` through those of `others` that the same machine measured with the same row.
CellHistory cellHistory(const Session& session, const CellKey& cell, Metric metric, const QList<const Session*>& others,
                        double margin = defaultMargin);

} // namespace twinbench
