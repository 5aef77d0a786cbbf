#pragma once

#include "models/session/session.h"

namespace twinbench {

/// The speed of the longest prompt in one warm-up. Kept over time, these show when a machine slowed down.
struct WarmUp {
    QDateTime at;
    QString machine;
    /// With its quant, setup and server: only warm-ups that agree in all of them are compared.
    QString model;
    int tokens = 0;
    double prefillTps = 0;
    /// Of the weights, since two files can bear one name. Empty where it is not known.
    QString digest;

    bool isLike(const WarmUp& other) const;
    bool operator==(const WarmUp&) const = default;
};

/// One for each visit to the row's server, in order.
QList<WarmUp> warmUpsOf(const RowResult& row);
QList<WarmUp> warmUpsOf(const Session& session);

/// In order of time, each once.
QList<WarmUp> mergedWarmUps(QList<WarmUp> warmUps);

/// The usual rate of earlier warm-ups that are comparable with `latest`, without those taken while the machine was
/// slow. One earlier warm-up makes no usual rate.
std::optional<double> usualRate(const WarmUp& latest, const QList<WarmUp>& history);

/// A warning if `latest` is under half the usual rate. It names the two dates between which the rate fell. `history` is
/// in order.
std::optional<QString> warmUpWarning(const WarmUp& latest, const QList<WarmUp>& history);

QByteArray warmUpLine(const WarmUp& warmUp);
/// Damaged lines are left out.
QList<WarmUp> parseWarmUps(const QByteArray& lines);

} // namespace twinbench
