#pragma once

#include "models/session/session.h"

namespace twinbench {

/// The top rung of one warm-up ladder.
struct WarmUp {
    QDateTime at;
    QString machine;
    /// With its quant, setup and server: only ladders that agree in all of them are compared.
    QString model;
    int tokens = 0;
    double prefillTps = 0;

    bool isLike(const WarmUp& other) const;
    bool operator==(const WarmUp&) const = default;
};

/// One for each time that the row's server was met, in order.
QList<WarmUp> warmUpsOf(const RowResult& row);
QList<WarmUp> warmUpsOf(const Session& session);

/// In order of time, each once.
QList<WarmUp> mergedWarmUps(QList<WarmUp> warmUps);

/// The usual rate of the earlier ladders like `latest`, leaving out those of a sick machine.
std::optional<double> usualRate(const WarmUp& latest, const QList<WarmUp>& history);

/// Set if `latest` is under half its usual. It says between which two dates that changed. `history` is in order.
std::optional<QString> warmUpWarning(const WarmUp& latest, const QList<WarmUp>& history);

QByteArray warmUpLine(const WarmUp& warmUp);
/// Damaged lines are left out.
QList<WarmUp> parseWarmUps(const QByteArray& lines);

} // namespace twinbench
