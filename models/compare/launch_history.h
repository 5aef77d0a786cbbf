#pragma once

#include "models/analysis/metrics.h"
#include "models/analysis/ratio_statistics.h"
#include "models/session/session.h"

namespace twinbench {

/// How far the launches of one subject have scattered on a machine before. It keeps only their medians.
class LaunchHistory {
public:
    /// A session that is being compared. It is no repeat of itself, and its machine is still known if the session is
    /// anonymized afterwards.
    void addCompared(const RunRecord& firstRun);
    /// Takes the undisturbed launches of a session, unless it is compared, imported or a copy of one that was added.
    void addRepeats(const Session& session);

    /// From the repeats on this session's machine that had the row's model and kind of server, in the same cell.
    /// Unknown with too few.
    Spread spreadOf(const Session& session, const RowResult& row, const CellKey& cell, Metric metric) const;

private:
    /// The machine, the server's dialect and the model; then tier, mode, streams and metric.
    using Place = std::tuple<QString, int, Mode, int, Metric>;

    /// For each place, the logarithms of the launches of each build, weights and settings.
    std::map<Place, std::map<QString, std::vector<double>>> m_launches;
    QHash<QString, QString> m_machineOfSession;
    QSet<QString> m_seenSessions;
};

/// The spread of these logarithms of launches. One that lies far from all others was a broken machine and not luck, and
/// is left out, so that it does not hide the next one.
Spread usualSpreadOf(std::vector<double> logs);

} // namespace twinbench
